//! Builds a [`Description`] for a front end that knows its own types.

use crate::syntax::{Expr, Function, Literal, Local, Node, Pat, Position, Receiver, Slot, Stmt, Target, Unit};
use crate::{Description, Fact, Intrinsic, Type};
use einkorn_ir::Scalar;
use std::sync::Arc;

/// Numbers the locals, targets and slots of one kernel or helper, and gives each expression the present position.
///
/// The methods make the common expressions, and [`Self::expr`] takes any other. This builds `|i| y[i] = 2.0 * x[i]`:
///
/// ```
/// use einkorn_front::{Builder, Intrinsic, Outcome, Request, Type, elaborate};
/// use einkorn_ir::{Binary, Domain, Scalar};
///
/// let mut b = Builder::default();
/// b.at("scale.py", 3);
/// let (x, y, i) = (b.capture(), b.capture(), b.local());
/// let (two, read) = (b.float(Scalar::F32, 2.0), b.index(b.get(x), b.get(i)));
/// let (value, written) = (b.intrinsic(Intrinsic::Binary(Binary::Mul), vec![two, read]), b.index(b.get(y), b.get(i)));
/// let (body, end) = (b.assign(written, None, value), b.target());
/// let function = b.function(&[i], end, body, None);
///
/// let view = Type::View { element: Type::Scalar(Scalar::F32).into(), rank: 1, atomic: false };
/// let request = Request {
///     description: b.finish(vec![function]),
///     captures: Builder::captures(&[view.clone(), view]),
///     extra: Type::tuple([]),
///     domain: Domain::Range(1),
///     location: Type::Scalar(Scalar::Usize),
/// };
/// let Outcome::Kernel(built) = elaborate(&request, &[], &[])? else { panic!("it has no list of views") };
/// assert_eq!(built.kernel.validate(), Ok(()));
/// # Ok::<(), einkorn_front::Error>(())
/// ```
#[derive(Default)]
pub struct Builder {
    facts: Vec<Fact>,
    files: Vec<String>,
    captures: Vec<Local>,
    position: Option<Position>,
    next: u32,
}

impl Builder {
    /// Sets the position of the expressions that follow.
    pub fn at(&mut self, file: &str, line: u32) {
        let known = self.files.iter().position(|other| other == file);
        let file = known.unwrap_or_else(|| {
            self.files.push(file.to_owned());
            self.files.len() - 1
        });
        self.position = Some(Position { file: file as u32, line });
    }

    pub fn local(&mut self) -> Local {
        self.next += 1;
        self.next - 1
    }

    /// The local that holds the kernel's next capture.
    pub fn capture(&mut self) -> Local {
        let local = self.local();
        self.captures.push(local);
        local
    }

    /// The type of all captures together, given each one's.
    pub fn captures(types: &[Type]) -> Type {
        match types {
            [] => Type::tuple([]),
            [only] => only.clone(),
            _ => Type::tuple(<[_; 2]>::from(types.split_at(types.len() / 2)).map(Self::captures)),
        }
    }

    /// Something that a jump can leave: a function, or a [`Node::Labelled`].
    pub fn target(&mut self) -> Target {
        self.local()
    }

    pub fn slot(&mut self, fact: Fact) -> Slot {
        self.facts.push(fact);
        self.facts.len() as Slot - 1
    }

    pub fn expr(&self, node: Node) -> Expr {
        Expr { at: self.position, node }
    }

    pub fn get(&self, local: Local) -> Expr {
        self.expr(Node::Local(local))
    }

    /// An integer, or a `bool` from 0 or 1.
    pub fn integer(&mut self, ty: Scalar, value: i128) -> Expr {
        self.literal(ty, Literal { integer: value, single: value as f32, double: value as f64 })
    }

    pub fn float(&mut self, ty: Scalar, value: f64) -> Expr {
        self.literal(ty, Literal { integer: value as i128, single: value as f32, double: value })
    }

    fn literal(&mut self, ty: Scalar, literal: Literal) -> Expr {
        let ty = self.slot(Fact::Type(Type::Scalar(ty)));
        self.expr(Node::Literal(literal, ty))
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, args: Vec<Expr>) -> Expr {
        let callee = self.slot(Fact::Intrinsic(intrinsic));
        self.expr(Node::Call { callee, method: false, args })
    }

    /// A call of a helper that another builder has made.
    pub fn call(&mut self, helper: &Description, args: Vec<Expr>) -> Expr {
        let helper = helper.clone();
        let callee = self.slot(Fact::Helper(Arc::new(move || helper.clone())));
        self.expr(Node::Call { callee, method: false, args })
    }

    /// An element of a view, or an item of an array.
    pub fn index(&mut self, base: Expr, index: Expr) -> Expr {
        let callee = self.slot(Fact::Intrinsic(Intrinsic::Index));
        self.expr(Node::Index { callee, base: base.into(), index: index.into() })
    }

    /// `place = value`, or with an operator such as `+=`.
    pub fn assign(&mut self, place: Expr, op: Option<einkorn_ir::Binary>, value: Expr) -> Expr {
        let callee = op.map(|op| self.slot(Fact::Intrinsic(Intrinsic::Binary(op))));
        self.expr(Node::Assign { place: place.into(), callee, value: value.into() })
    }

    /// `let mut local = value;`
    pub fn variable(&self, local: Local, value: Expr) -> Stmt {
        Stmt::Let { pat: Pat::Bind { local, mutable: true, inner: None }, value, otherwise: None }
    }

    pub fn block(&self, stmts: Vec<Stmt>, tail: Option<Expr>) -> Expr {
        self.expr(Node::Block { stmts, tail: tail.map(Box::new) })
    }

    /// `for index in start..end { body }`
    pub fn count(&self, index: Local, start: Expr, end: Expr, body: Expr) -> Expr {
        let range = self.expr(Node::Range { start: Some(start.into()), end: Some(end.into()), inclusive: false });
        let pat = Pat::Bind { local: index, mutable: false, inner: None }.into();
        self.expr(Node::For { pat, range: range.into(), adaptors: Vec::new(), body: body.into() })
    }

    /// A jump to `target` returns. A reduction's closure states its `result`, in case it always faults.
    pub fn function(&mut self, params: &[Local], target: Target, body: Expr, result: Option<Type>) -> Function {
        let params = params.iter().map(|&local| Pat::Bind { local, mutable: false, inner: None }).collect();
        Function { params, body, target, result: result.map(|ty| self.slot(Fact::Type(ty))) }
    }

    /// A helper has one function, and a kernel one, or two for a scan.
    pub fn finish(self, functions: Vec<Function>) -> Description {
        let unit = Unit { captures: self.captures, functions, receiver: Receiver::Value, files: self.files };
        Description { unit: unit.into(), facts: self.facts.into() }
    }
}
