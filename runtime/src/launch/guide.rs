//! Finds the access whose way through memory should order a range's dimensions.

use crate::policy::MAX_DIMENSIONS;
use einkorn_abi::ViewArg;
use einkorn_ir::{Access, Binary, Expr, Kernel, Stmt, Var};

/// A longer sum is no index that a person has written.
const MAX_TERMS: usize = 32;

/// A remainder by no more than this is a colour or a component. One by more wraps around a periodic grid.
const SMALL_MODULUS: f64 = 8.0;

/// A product of a constant, some of the launch's numbers, and at most one coordinate.
#[derive(Clone)]
struct Term {
    axis: Option<usize>,
    factor: f64,
    inputs: Vec<Input>,
}

#[derive(Clone, Copy)]
enum Input {
    Param(usize),
    Extent(usize, usize),
}

/// What an integer is in most iterations, leaving out whatever is unknown.
type Sum = Vec<Term>;

pub(super) struct Guide {
    view: usize,
    /// Those with a coordinate, each with its position in the view's index.
    terms: Vec<(usize, Term)>,
}

impl Guide {
    /// Picks the access that uses the most dimensions of the range, and among those one to a written view.
    pub fn of(kernel: &Kernel) -> Option<Self> {
        let rank = Some(kernel.domain.rank()).filter(|&rank| rank > 1)?;
        let (mut sums, mut guides) = (vec![Sum::new(); kernel.vars.len()], Vec::new());
        for (axis, param) in kernel.pattern.map().params.iter().enumerate().take(rank) {
            sums[param.index()] = vec![Term { axis: Some(axis), factor: 1.0, inputs: Vec::new() }];
        }
        for stmt in kernel.statements() {
            match *stmt {
                Stmt::Let(var, ref expr) if kernel.ty(var).is_integer() => {
                    sums[var.index()] = sum_of(kernel, var, expr, &sums)
                }
                Stmt::Set { target, value } => {
                    sums[target.index()] = richer(&sums[target.index()], &sums[value.index()])
                }
                Stmt::For { index, .. } => sums[index.index()] = sums[stmt.operands()[0].index()].clone(),
                Stmt::Locate { view, ref indices, .. } => {
                    let all = indices.iter().enumerate().flat_map(|(position, index)| {
                        sums[index.index()].iter().map(move |term| (position, term.clone()))
                    });
                    guides.push(Self {
                        view: view.index(),
                        terms: all.filter(|(_, term)| term.axis.is_some()).collect(),
                    });
                }
                _ => {}
            }
        }
        let merit = |guide: &Self| {
            let axes = (0..rank).filter(|&axis| guide.terms.iter().any(|(_, term)| term.axis == Some(axis)));
            (axes.count(), kernel.views[guide.view].access != Access::Read)
        };
        guides.into_iter().rev().max_by_key(merit)
    }

    /// The elements by which a step along each axis moves the access. It is infinite for one that does not move it.
    pub fn distances(&self, kernel: &Kernel, params: &[u64], views: &[ViewArg]) -> [f64; MAX_DIMENSIONS] {
        let mut distances = [0.0_f64; MAX_DIMENSIONS];
        for (position, Term { axis, factor, inputs }) in &self.terms {
            let value = |input: &Input| match *input {
                Input::Param(param) => kernel.params[param].integer(params[param]) as f64,
                Input::Extent(view, axis) => views[view].extents[axis] as f64,
            };
            distances[axis.unwrap_or(0)] +=
                factor * inputs.iter().map(value).product::<f64>() * views[self.view].strides[*position] as f64;
        }
        distances.map(|distance| if distance == 0.0 { f64::INFINITY } else { distance.abs() })
    }
}

/// Of two values between which a kernel chooses, the one that says more about its coordinates.
fn richer(a: &Sum, b: &Sum) -> Sum {
    let coordinates = |sum: &Sum| sum.iter().filter(|term| term.axis.is_some()).count();
    if coordinates(b) > coordinates(a) || a.is_empty() { b } else { a }.clone()
}

fn sum_of(kernel: &Kernel, var: Var, expr: &Expr, sums: &[Sum]) -> Sum {
    let single = |factor, input: Option<Input>| vec![Term { axis: None, factor, inputs: input.into_iter().collect() }];
    let times = |sum: &Sum, factor: f64| {
        Sum::from_iter(sum.iter().map(|term| Term { factor: term.factor * factor, ..term.clone() }))
    };
    let (op, a, b) = match *expr {
        Expr::Const(word) => return single(kernel.ty(var).integer(word) as f64, None),
        Expr::Param(param) => return single(1.0, Some(Input::Param(param as usize))),
        Expr::Extent(view, axis) => return single(1.0, Some(Input::Extent(view.index(), axis.into()))),
        Expr::Cast(a) | Expr::Get(a) => return sums[a.index()].clone(),
        Expr::Select(_, a, b) => return richer(&sums[a.index()], &sums[b.index()]),
        Expr::Binary(op, a, b) => (op, &sums[a.index()], &sums[b.index()]),
        _ => return Sum::new(),
    };
    let constant =
        if let [Term { axis: None, factor, inputs }] = &b[..] { inputs.is_empty().then_some(*factor) } else { None };
    let mut sum = match (op, constant) {
        (Binary::Add, _) => [&a[..], b].concat(),
        (Binary::Sub, _) => [a.clone(), times(b, -1.0)].concat(),
        (Binary::Mul, _) if !a.is_empty() && !b.is_empty() => {
            let pairs =
                a.iter().flat_map(|x| b.iter().map(move |y| (x, y))).filter(|(x, y)| x.axis.and(y.axis).is_none());
            pairs
                .map(|(x, y)| Term {
                    axis: x.axis.or(y.axis),
                    factor: x.factor * y.factor,
                    inputs: [&x.inputs[..], &y.inputs].concat(),
                })
                .collect()
        }
        (Binary::Div, Some(divisor)) => times(a, divisor.recip()),
        (Binary::Shl, Some(count)) => times(a, count.exp2()),
        (Binary::Shr, Some(count)) => times(a, (-count).exp2()),
        (Binary::Rem | Binary::And, Some(..=SMALL_MODULUS)) => Sum::new(),
        (Binary::Rem | Binary::Div | Binary::Shl | Binary::Shr, _) => a.clone(),
        _ => richer(a, b),
    };
    sum.retain(|term| term.inputs.len() <= MAX_DIMENSIONS);
    sum.truncate(MAX_TERMS);
    sum
}
