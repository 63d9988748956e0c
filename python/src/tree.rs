//! Hands the trees of `einkorn/_compiler/tree.py` to the front end's builder, which inserts every check.

use crate::dtype::Dtype;
use crate::random;
use einkorn_front::syntax::{Adaptor, Expr, Function, Local, Member, Node, Pat, Stmt};
use einkorn_front::{Builder, Description, Fact, Format, Intrinsic, Kind, Type};
use einkorn_ir::{AtomicOp, Binary, Math, Scalar, Unary};
use pyo3::exceptions::{PyRecursionError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyList, PyString, PyTuple};
use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::Arc;

/// A thread's stack holds this many levels, and no backend takes as many.
const MAX_DEPTH: usize = 400;

const BINARY: [Binary; 16] = {
    use Binary::*;
    [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Min, Max, Eq, Ne, Lt, Le]
};

type Tree<'py> = Bound<'py, PyAny>;

fn malformed<T>(tree: &Tree) -> PyResult<T> {
    Err(PyTypeError::new_err(format!("{tree} is no part of a kernel's tree")))
}

/// Python names an operation as Rust's `Debug` does.
fn named<T: Copy + Debug>(all: &[T], name: &Tree) -> PyResult<T> {
    let text: &str = name.extract()?;
    all.iter().copied().find(|known| format!("{known:?}") == text).map_or_else(|| malformed(name), Ok)
}

fn split<'py>(tree: &Tree<'py>) -> PyResult<(String, Vec<Tree<'py>>)> {
    let mut parts = tree.cast::<PyTuple>()?.iter();
    Ok((parts.next().map_or_else(|| malformed(tree), |tag| tag.extract())?, parts.collect()))
}

pub struct Translator<'a> {
    pub builder: Builder,
    /// The builder's number for each of Python's locals and targets.
    numbers: HashMap<u32, Local>,
    format: &'a dyn Fn(usize) -> Format,
    depth: usize,
}

impl<'a> Translator<'a> {
    /// `format` gives the print of a number.
    pub fn new(format: &'a dyn Fn(usize) -> Format) -> Self {
        Self { builder: Builder::default(), numbers: HashMap::new(), format, depth: 0 }
    }

    pub fn capture(&mut self, number: u32) {
        self.numbers.insert(number, self.builder.capture());
    }

    fn local(&mut self, number: &Tree) -> PyResult<Local> {
        Ok(*self.numbers.entry(number.extract()?).or_insert_with(|| self.builder.local()))
    }

    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> PyResult<T>) -> PyResult<T> {
        if self.depth == MAX_DEPTH {
            return Err(PyRecursionError::new_err(
                "a kernel nests its branches, loops and calls too deeply; flatten it",
            ));
        }
        self.depth += 1;
        work(self).inspect(|_| self.depth -= 1)
    }

    pub fn ty(&mut self, tree: &Tree) -> PyResult<Type> {
        if tree.is_instance_of::<PyString>() {
            return if tree.eq("random")? { Ok(random::ty()) } else { Ok(tree.extract::<Dtype>()?.ty()) };
        }
        let record = |kind, fields: Vec<Type>| Type::Record {
            kind,
            size: 0,
            fields: fields.into_iter().map(|ty| (0, ty)).collect(),
        };
        let (tag, parts) = split(tree)?;
        self.deeper(|this| {
            let mut each = |parts: &[Tree]| parts.iter().map(|part| this.ty(part)).collect::<PyResult<Vec<_>>>();
            Ok(match (&*tag, &parts[..]) {
                ("tuple", fields) => Type::tuple(each(fields)?),
                ("array", [item, len]) => Type::Array { item: this.ty(item)?.into(), len: len.extract()? },
                ("fold", [op]) => record(Kind::Fold(named(&BINARY, op)?), Vec::new()),
                ("located", [op]) => record(Kind::Located(named(&BINARY, op)?), Vec::new()),
                ("skip_nan", inner @ [_]) => record(Kind::SkipNan, each(inner)?),
                ("commutative", inner @ [_]) => record(Kind::Commutative, each(inner)?),
                ("custom", [identity, join]) => {
                    let (identity, join) = (this.ty(identity)?, this.helper(join)?);
                    record(
                        Kind::CustomInSlot(this.builder.slot(Fact::Helper(Arc::new(move || join.clone())))),
                        vec![identity],
                    )
                }
                _ => return malformed(tree),
            })
        })
    }

    fn helper(&mut self, function: &Tree) -> PyResult<Description> {
        let mut inner = Translator { depth: self.depth, ..Translator::new(self.format) };
        let function = inner.function(function)?;
        Ok(inner.builder.finish(vec![function]))
    }

    /// From its parameters, its statements, its result, and the type of that if it gives a pattern's value.
    pub fn function(&mut self, tree: &Tree) -> PyResult<Function> {
        let (params, body, result, ty): (Vec<Tree>, Tree, Tree, Option<Tree>) = tree.extract()?;
        let params = params.iter().map(|param| self.local(param)).collect::<PyResult<Vec<_>>>()?;
        let (body, ty) = (self.block(&body, Some(&result))?, ty.map(|ty| self.ty(&ty)).transpose()?);
        let target = self.builder.target();
        Ok(self.builder.function(&params, target, body, ty))
    }

    fn block(&mut self, list: &Tree, result: Option<&Tree>) -> PyResult<Expr> {
        let mut stmts = Vec::new();
        self.statements(list, &mut stmts)?;
        let tail = result.map(|result| self.expr(result)).transpose()?;
        Ok(Node::Block { stmts, tail: tail.map(Box::new) }.into())
    }

    /// A list inside the list stands for its statements.
    fn statements(&mut self, list: &Tree, into: &mut Vec<Stmt>) -> PyResult<()> {
        self.deeper(|this| {
            for item in list.cast::<PyList>()? {
                if item.is_instance_of::<PyList>() {
                    this.statements(&item, into)?;
                    continue;
                }
                let ((file, line), kind, local, value): ((String, u32), String, Tree, Tree) = item.extract()?;
                if kind == "declare" {
                    let ty = this.ty(&value)?;
                    into.push(Stmt::Declare(this.local(&local)?, this.builder.slot(Fact::Type(ty))));
                    continue;
                }
                this.builder.at(&file, line);
                let value = this.expr(&value)?;
                into.push(match &*kind {
                    "let" => Stmt::binding(this.local(&local)?, value),
                    "variable" => this.local(&local).map(|local| this.builder.variable(local, value))?,
                    _ => Stmt::Expr(value),
                });
            }
            Ok(())
        })
    }

    fn each(&mut self, trees: &[Tree]) -> PyResult<Vec<Expr>> {
        trees.iter().map(|tree| self.expr(tree)).collect()
    }

    fn boxed(&mut self, tree: &Tree) -> PyResult<Box<Expr>> {
        self.expr(tree).map(Box::new)
    }

    fn expr(&mut self, tree: &Tree) -> PyResult<Expr> {
        if tree.is_instance_of::<PyInt>() {
            return self.local(tree).map(|local| self.builder.get(local));
        }
        // The statements inside it move the builder's position.
        let ((tag, parts), at) = (split(tree)?, self.builder.expr(Node::Tuple(Vec::new())).at);
        let node = self.deeper(|this| match this.call(&tag, &parts)? {
            Some(call) => Ok(call.node),
            None => this.node(&tag, &parts)?.map_or_else(|| malformed(tree), Ok),
        })?;
        Ok(Expr { at, node })
    }

    /// The trees that the builder has a method for.
    fn call(&mut self, tag: &str, parts: &[Tree]) -> PyResult<Option<Expr>> {
        let (intrinsic, operands) = match (tag, parts) {
            ("literal", [dtype, value]) => {
                return Ok(Some(match dtype.extract::<Dtype>()?.part() {
                    ty if ty.is_float() => self.builder.float(ty, value.extract()?),
                    ty => self.builder.integer(ty, value.extract()?),
                }));
            }
            ("index", [base, index]) => {
                let (base, index) = (self.expr(base)?, self.expr(index)?);
                return Ok(Some(self.builder.index(base, index)));
            }
            ("assign", [place, op, value]) => {
                let op = (!op.is_none()).then(|| named(&BINARY, op)).transpose()?;
                let (place, value) = (self.expr(place)?, self.expr(value)?);
                return Ok(Some(self.builder.assign(place, op, value)));
            }
            ("random", [name, operands @ ..]) if let Some(method) = random::method(name.extract()?) => {
                let operands = Node::Tuple(self.each(operands)?).into();
                return Ok(Some(self.builder.call(&method, vec![operands])));
            }
            ("binary", [op, operands @ ..]) => (Intrinsic::Binary(named(&BINARY, op)?), operands),
            ("unary", [op, operand @ ..]) => (Intrinsic::Unary(named(&[Unary::Neg, Unary::Not], op)?), operand),
            ("math", [function, operands @ ..]) => (Intrinsic::Math(named(Math::ALL, function)?), operands),
            ("atomic", [op, operands @ ..]) => (Intrinsic::Atomic(named(AtomicOp::ALL, op)?), operands),
            ("cast", [dtype, operand @ ..]) => (Intrinsic::Cast(dtype.extract::<Dtype>()?.part()), operand),
            ("select", operands) => (Intrinsic::Select, operands),
            ("complex", operands) => (Intrinsic::Complex, operands),
            ("extents", view) => (Intrinsic::Extents, view),
            ("team_index", team) => (Intrinsic::TeamIndex, team),
            ("team_count", team) => (Intrinsic::TeamCount, team),
            _ => return Ok(None),
        };
        let operands = self.each(operands)?;
        Ok(Some(self.builder.intrinsic(intrinsic, operands)))
    }

    fn node(&mut self, tag: &str, parts: &[Tree]) -> PyResult<Option<Node>> {
        Ok(Some(match (tag, parts) {
            ("tuple", items) => Node::Tuple(self.each(items)?),
            ("array", items) => Node::Array(self.each(items)?),
            ("field", [record, position]) => Node::Field(self.boxed(record)?, Member::At(position.extract()?)),
            ("range", [start, end]) => {
                Node::Range { start: Some(self.boxed(start)?), end: Some(self.boxed(end)?), inclusive: false }
            }
            ("constant", [ty, words]) => {
                let constant = Fact::Constant(self.ty(ty)?, words.extract()?, Vec::new());
                Node::Constant(self.builder.slot(constant))
            }
            ("block", [statements, result]) => self.block(statements, Some(result))?.node,
            ("lazy", [or, left, right]) => {
                Node::Lazy { or: or.extract()?, left: self.boxed(left)?, right: self.boxed(right)? }
            }
            ("if", [condition, then, otherwise]) => Node::If {
                condition: self.boxed(condition)?,
                then: self.block(then, None)?.into(),
                otherwise: Some(self.block(otherwise, None)?.into()),
            },
            ("loop", [body]) => Node::Loop(self.block(body, None)?.into()),
            ("for", [index, range, step, body]) => {
                let step: i64 = step.extract()?;
                let stride = Adaptor::StepBy(self.builder.integer(Scalar::Usize, step.unsigned_abs().into()));
                let adaptors =
                    (step < 0).then_some(Adaptor::Rev).into_iter().chain((step.unsigned_abs() != 1).then_some(stride));
                let pat = Pat::Bind { local: self.local(index)?, mutable: false, inner: None }.into();
                Node::For {
                    pat,
                    range: self.boxed(range)?,
                    adaptors: adaptors.collect(),
                    body: self.block(body, None)?.into(),
                }
            }
            ("labelled", [target, body]) => Node::Labelled(self.local(target)?, self.block(body, None)?.into()),
            ("jump", [target]) => Node::Jump(self.local(target)?, None),
            ("update", [place, old, formula]) => {
                // The update binds the old value itself, so the first binding only has to be there.
                let old = self.local(old)?;
                let operands = vec![Stmt::binding(old, Node::Tuple(Vec::new()).into())];
                Node::Update {
                    operands,
                    place: self.boxed(place)?,
                    indices: Vec::new(),
                    old,
                    formula: self.boxed(formula)?,
                }
            }
            ("nested", [functions, args @ ..]) => {
                let closures =
                    functions.try_iter()?.map(|function| self.function(&function?)).collect::<PyResult<_>>()?;
                Node::Team { args: self.each(args)?, closures }
            }
            ("print", [number, values @ ..]) => {
                let format = Fact::Format((self.format)(number.extract()?));
                Node::Print { format: self.builder.slot(format), values: self.each(values)? }
            }
            ("fail", [pieces, values @ ..]) => Node::Fail { pieces: pieces.extract()?, values: self.each(values)? },
            _ => return Ok(None),
        }))
    }
}
