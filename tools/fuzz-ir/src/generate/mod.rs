//! Generates a kernel together with the numbers of a launch.
//!
//! A kernel starts from one that a person might write. Each *counter*, which is a coordinate of the index or that of a
//! loop or a nested pattern, has a size, and each view is indexed by a mixed-radix number of counters. Then, at a rate
//! of the kernel's own, choices *slip*: a bound is off by one, a type is too narrow, a stride is huge. So most kernels
//! lie just inside or just outside what can be proved. Every kernel is valid and has a defined meaning.

mod access;
mod index;
mod pattern;
mod statement;
mod value;

use crate::Case;
use crate::random::Random;
use einkorn_ir::interpreter::Launch;
use einkorn_ir::{ArrayId, Block, Closure, Domain, ElementId, Expr, Kernel, Label, Pattern, Scalar, Site, Stmt, Var};
use index::Captured;

/// The types of a device without 64-bit numbers.
const NARROW_TYPES: &[Scalar] = {
    use Scalar::*;
    &[Bool, I8, I16, I32, Isize, U8, U16, U32, Usize, F32]
};

/// The counters that loops and nested patterns can have, beyond the index.
const INNER_COUNTERS: usize = 3;

/// A number that is the same in every iteration, and the expression of type `usize` that gives it.
#[derive(Clone)]
struct Size {
    value: u64,
    source: Expr,
}

/// What a statement can use.
#[derive(Clone, Default)]
struct Scope {
    /// Integers that are worth using again.
    values: Vec<Var>,
    /// The counters that are running, each of which should count from 0 to its size.
    counters: Vec<Var>,
    declared: Vec<Var>,
    /// How many of `declared` belong to enclosing closures.
    frozen: usize,
    /// The arrays whose items are all set, and whether this closure may change each.
    arrays: Vec<(ArrayId, bool)>,
    elements: Vec<(ElementId, usize)>,
    labels: Vec<Label>,
    depth: usize,
    no_views: bool,
    no_writes: bool,
    no_faults: bool,
}

struct Generator {
    random: Random,
    /// One in this many choices slips.
    care: usize,
    /// The most statements in a closure's body.
    bulk: usize,
    /// Whether it has one view, whose index is free arithmetic on small numbers of either sign. That tries the intervals.
    is_arithmetic: bool,
    kernel: Kernel,
    launch: Launch,
    /// One for each counter.
    sizes: Vec<Size>,
    views: Vec<Captured>,
    scope: Scope,
    block: Block,
    handles: u32,
}

/// The case of that number. It does not depend on how many others are generated.
pub fn generate(seed: u64, number: u64) -> Case {
    let mut random = Random::of(&[seed, number]);
    let (vars, arrays, params, views, setup) = Default::default();
    let is_arithmetic = random.one_in(3);
    let domain = match random.below(if is_arithmetic { 110 } else { 200 }) {
        0..80 => Domain::Range(1),
        80..110 => Domain::Range(2),
        110..115 => Domain::Range(3),
        115 => Domain::Range(8),
        _ => Domain::Teams,
    };
    let pattern = Pattern::For(Closure::default());
    let generator = Generator {
        care: random.pick(&[100, 25, 12, 12, 6]),
        bulk: if is_arithmetic { 1 } else { random.pick(&[1, 1, 1, 2, 2, 2, 3, 4]) },
        is_arithmetic,
        kernel: Kernel { vars, arrays, params, views, domain, setup, pattern, sink: None },
        launch: Launch { range: Vec::new(), params: Vec::new(), views: Vec::new(), wide_usize: !random.one_in(4) },
        sizes: Vec::new(),
        views: Vec::new(),
        scope: Scope::default(),
        block: Vec::new(),
        handles: 0,
        random,
    };
    generator.case()
}

impl Generator {
    fn case(mut self) -> Case {
        self.choose_sizes();
        for _ in 0..if self.is_arithmetic { 1 } else { self.random.pick(&[1, 1, 1, 2, 2, 3]) } {
            self.capture_view();
        }
        self.take_sizes_from_views();
        self.setup();
        let setup = std::mem::take(&mut self.block);
        let (pattern, sink) = self.launch_pattern();
        let loose = self.views.iter().map(|view| view.is_loose).collect();
        Case { kernel: Kernel { setup, pattern, sink, ..self.kernel }, launch: self.launch, loose }
    }

    fn choose_sizes(&mut self) {
        let rank = self.kernel.domain.rank();
        for counter in 0..rank + INNER_COUNTERS {
            let value = match self.random.below(60) {
                _ if rank > 3 => 1 + u64::from(self.random.one_in(3)),
                // Past the end of a narrow type. The longest ranges are only sampled.
                0 | 1 if counter == 0 && rank == 1 => self.random.pick(&[128, 129, 256, 257]),
                2 if counter == 0 && rank == 1 && self.random.one_in(4) => {
                    self.random.pick(if self.launch.wide_usize { &[65_537, (1 << 32) + 1] } else { &[65_537] })
                }
                _ if counter < rank && self.is_arithmetic => self.random.pick(&[3, 5, 8]),
                _ if counter == 0 => self.random.pick(&[1, 2, 2, 3, 3, 4, 5, 8]),
                _ => self.random.pick(&[1, 2, 2, 2, 3, 3, 4]),
            };
            let source = self.uniform(Scalar::Usize, value.into());
            self.sizes.push(Size { value, source });
        }
    }

    /// The setup holds nothing that can fault, and no branch.
    fn setup(&mut self) {
        (self.scope.no_views, self.scope.no_faults) = (true, true);
        for _ in 0..self.random.below(self.bulk) {
            match self.random.below(6) {
                0 => self.declare_array(),
                1 => _ = self.declare(),
                _ => self.keep_value(),
            }
        }
        (self.scope.no_views, self.scope.no_faults) = (false, false);
    }

    fn slips(&mut self) -> bool {
        self.random.one_in(self.care)
    }

    /// 0, or after a slip 1 or -1.
    fn slack(&mut self) -> i128 {
        if self.slips() { self.random.pick(&[1, -1]) } else { 0 }
    }

    fn scalar(&mut self, fits: impl Fn(Scalar) -> bool) -> Scalar {
        let types = if self.launch.wide_usize { Scalar::ALL } else { NARROW_TYPES };
        loop {
            if let Some(ty) = Some(self.random.pick(types)).filter(|&ty| fits(ty)) {
                return ty;
            }
        }
    }

    /// The type that stands for `ty` on this device.
    fn on_device(&self, ty: Scalar) -> Scalar {
        match ty {
            Scalar::Usize if !self.launch.wide_usize => Scalar::U32,
            Scalar::Isize if !self.launch.wide_usize => Scalar::I32,
            _ => ty,
        }
    }

    /// The word of an integer, wrapped to fit the device.
    fn word(&self, ty: Scalar, value: i128) -> u64 {
        ty.wrap(self.on_device(ty).integer(value as u64))
    }

    /// A constant or a parameter.
    fn uniform(&mut self, ty: Scalar, value: i128) -> Expr {
        let word = self.word(ty, value);
        if self.random.one_in(2) { Expr::Const(word) } else { self.param(ty, word) }
    }

    fn param(&mut self, ty: Scalar, word: u64) -> Expr {
        self.kernel.params.push(ty);
        self.launch.params.push(word);
        Expr::Param(self.kernel.params.len() as u32 - 1)
    }

    fn handle(&mut self) -> u32 {
        self.handles += 1;
        self.handles - 1
    }

    fn site(&mut self) -> Site {
        Site(self.handle())
    }

    fn fresh(&mut self, ty: Scalar) -> Var {
        self.kernel.vars.push(ty);
        Var(self.kernel.vars.len() as u32 - 1)
    }

    fn define(&mut self, ty: Scalar, expr: Expr) -> Var {
        let var = self.fresh(ty);
        self.block.push(Stmt::Let(var, expr));
        var
    }

    /// Generates a block, with a scope of its own.
    fn inner<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let (scope, block) = (self.scope.clone(), std::mem::take(&mut self.block));
        self.scope.depth += 1;
        let made = generate(self);
        self.scope = scope;
        (std::mem::replace(&mut self.block, block), made)
    }

    fn when(&mut self, condition: Var, generate: impl FnOnce(&mut Self)) {
        let then = self.inner(generate).0;
        self.block.push(Stmt::If { condition, then, otherwise: Vec::new() });
    }

    fn fail_if(&mut self, condition: Var) {
        self.when(condition, |this| {
            let (site, values) = (this.site(), this.scope.values.iter().rev().take(2).copied().collect());
            this.block.push(Stmt::Fail { site, values });
        });
    }
}
