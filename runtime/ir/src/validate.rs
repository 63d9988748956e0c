//! Checks scopes and types, so that nothing after it has to.

use crate::depth::TOO_DEEP;
use crate::{Access, Address, ArrayId, AtomicOp, Binary, Block, Closure, Domain, ElementId, Expr, IrError, Kernel};
use crate::{Label, MAX_FAULT_VALUES, MAX_LOCAL_BYTES, MAX_RANK, Pattern, Scalar, Site, Steps, Stmt, Unary, Var};
use crate::{ViewId, ViewParam};
use std::collections::{HashMap, HashSet};

type Checked<T = ()> = Result<T, &'static str>;

fn require(holds: bool, complaint: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(complaint) }
}

fn has(block: &Block, test: fn(&Stmt) -> bool) -> bool {
    block.iter().any(|stmt| stmt.contains(test))
}

fn reaches_view(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Locate { .. } | Stmt::Load { .. } | Stmt::Store { .. } | Stmt::Atomic { .. })
}

fn writes(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Store { .. }) || matches!(stmt, Stmt::Atomic { op, .. } if *op != AtomicOp::Load)
}

fn is_nested(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Nested { .. })
}

/// A backend may keep 0 for "no fault", and count sites from 1.
fn check_site(site: Site) -> Checked {
    require(site.0 < u32::MAX, "a site's number is too large")
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    Constant(Var),
    Declared(Var),
    Element(ElementId),
}

struct Validator<'a> {
    kernel: &'a Kernel,
    introduced: HashSet<Name>,
    /// Each visible name, with the depth of closures at which it was introduced.
    visible: HashMap<Name, usize>,
    scope: Vec<Name>,
    elements: HashMap<ElementId, ViewParam>,
    labels: Vec<Label>,
    depth: usize,
    /// The statements that have been begun.
    statements: usize,
}

impl Kernel {
    /// Checks scopes, types and limits. The other methods, apart from [`Self::encode`], expect a kernel that passes.
    pub fn validate(&self) -> Result<(), IrError> {
        self.first_flaw().map_or(Ok(()), |(_, complaint)| Err(IrError::Invalid(complaint)))
    }

    /// What is wrong, and how many statements there are up to that place, in the order of the text.
    pub(crate) fn first_flaw(&self) -> Option<(usize, &'static str)> {
        let (introduced, visible, scope, elements, labels, depth, statements) = Default::default();
        let mut validator = Validator { kernel: self, introduced, visible, scope, elements, labels, depth, statements };
        validator.kernel().err().map(|complaint| (validator.statements, complaint))
    }
}

impl Validator<'_> {
    fn kernel(&mut self) -> Checked {
        let kernel = self.kernel;
        require(!kernel.is_too_deep(), TOO_DEEP)?;
        let rank = kernel.domain.rank();
        require((1..=MAX_RANK).contains(&rank), "the range has too many or too few dimensions")?;
        require(kernel.views.iter().all(|view| usize::from(view.rank) <= MAX_RANK), "a view has too many dimensions")?;
        require(kernel.views.iter().all(|view| view.element_size > 0), "a view's elements are empty")?;
        require(kernel.arrays.iter().all(|array| array.len > 0), "a local array is empty")?;
        let bytes = kernel.arrays.iter().map(|array| u64::from(array.len) * u64::from(array.item.size()));
        require(bytes.fold(0, u64::saturating_add) <= MAX_LOCAL_BYTES, "its local arrays are too large")?;
        let is_scan = matches!(kernel.pattern, Pattern::Scan { .. });
        require(!is_scan || kernel.domain == Domain::Range(1), "a scan is not over one dimension")?;
        let simple = |stmt: &Stmt| {
            matches!(
                stmt,
                Stmt::Let(..) | Stmt::Declare(_) | Stmt::Set { .. } | Stmt::SetItem { .. } | Stmt::For { .. }
            )
        };
        require(!kernel.setup.iter().any(|stmt| stmt.contains(|inner| !simple(inner))), "the setup has an effect")?;
        kernel.setup.iter().try_for_each(|stmt| self.statement(stmt))?;

        let first = kernel.pattern.indexed_closures().next().and_then(|closure| closure.params.get(..rank));
        let index = self.types(first.ok_or("a closure lacks its index")?)?;
        let total = self.pattern(&kernel.pattern, &index)?;
        match (&kernel.sink, &kernel.pattern) {
            (None, _) => Ok(()),
            (Some(sink), pattern) if pattern.is_reduction() => {
                require(!has(&sink.body, is_nested), "a sink has a nested pattern")?;
                self.closure(sink, &total).map(drop)
            }
            _ => Err("only a reduction has a sink"),
        }
    }

    /// Returns the types of the pattern's results.
    fn pattern(&mut self, pattern: &Pattern, index: &[Scalar]) -> Checked<Vec<Scalar>> {
        let map = pattern.map();
        require(index.iter().all(|ty| ty.is_integer() && ty.size() >= 4), "an index is not a wide integer")?;
        let value = self.closure(map, index)?;
        require(value.is_empty() == pattern.reducer().is_none(), "a value lacks a reducer, or a reducer a value")?;
        if let Some(reducer) = pattern.reducer() {
            let touches = |stmt: &Stmt| reaches_view(stmt) || is_nested(stmt);
            let is_pure = !has(&reducer.identity.body, touches) && !has(&reducer.join.body, touches);
            require(is_pure, "a reducer touches a view")?;
            require(!has(&reducer.identity.body, |stmt| matches!(stmt, Stmt::Fail { .. })), "an identity can fault")?;
            require(self.closure(&reducer.identity, &[])? == value, "an identity has the wrong type")?;
            require(self.closure(&reducer.join, &value.repeat(2))? == value, "a join has the wrong type")?;
        }
        if let Pattern::Scan { apply, .. } = pattern {
            require(!has(&map.body, writes), "a scan's first closure writes")?;
            self.closure(apply, &[index, &value, &value].concat())?;
        }
        Ok(value)
    }

    fn closure(&mut self, closure: &Closure, params: &[Scalar]) -> Checked<Vec<Scalar>> {
        require(self.types(&closure.params)? == params, "a closure has the wrong parameters")?;
        let labels = std::mem::take(&mut self.labels);
        self.depth += 1;
        let results = self.scoped(&closure.params, &closure.body, &closure.results);
        self.depth -= 1;
        self.labels = labels;
        results
    }

    fn scoped(&mut self, params: &[Var], block: &Block, results: &[Var]) -> Checked<Vec<Scalar>> {
        let mark = self.scope.len();
        params.iter().try_for_each(|&param| self.define(param).map(drop))?;
        block.iter().try_for_each(|stmt| self.statement(stmt))?;
        let types = self.read_all(results);
        self.scope.drain(mark..).for_each(|name| _ = self.visible.remove(&name));
        types
    }

    fn block(&mut self, block: &Block) -> Checked {
        self.scoped(&[], block, &[]).map(drop)
    }

    fn ty(&self, var: Var) -> Checked<Scalar> {
        self.kernel.vars.get(var.index()).copied().ok_or("a variable does not exist")
    }

    fn types(&self, vars: &[Var]) -> Checked<Vec<Scalar>> {
        vars.iter().map(|&var| self.ty(var)).collect()
    }

    fn introduce(&mut self, name: Name) -> Checked {
        let key = if let Name::Declared(var) = name { Name::Constant(var) } else { name };
        require(self.introduced.insert(key), "a name is introduced twice")?;
        self.visible.insert(name, self.depth);
        self.scope.push(name);
        Ok(())
    }

    fn define(&mut self, var: Var) -> Checked<Scalar> {
        self.introduce(Name::Constant(var))?;
        self.ty(var)
    }

    fn read(&self, var: Var) -> Checked<Scalar> {
        require(self.visible.contains_key(&Name::Constant(var)), "a variable is read out of scope")?;
        self.ty(var)
    }

    fn read_all(&self, vars: &[Var]) -> Checked<Vec<Scalar>> {
        vars.iter().map(|&var| self.read(var)).collect()
    }

    fn expect(&self, var: Var, ty: Scalar) -> Checked {
        require(self.read(var)? == ty, "an operand has the wrong type")
    }

    fn view(&self, view: ViewId) -> Checked<ViewParam> {
        self.kernel.views.get(view.index()).copied().ok_or("a view does not exist")
    }

    fn item(&self, array: ArrayId, index: Var) -> Checked<Scalar> {
        self.expect(index, Scalar::Usize)?;
        self.kernel.arrays.get(array.index()).map(|array| array.item).ok_or("an array does not exist")
    }

    fn address(&self, at: &Address, ty: Scalar) -> Checked<Access> {
        require(self.visible.contains_key(&Name::Element(at.element)), "an element is used out of scope")?;
        at.dynamic.iter().try_for_each(|&bytes| self.expect(bytes, Scalar::Usize))?;
        let view = self.elements[&at.element];
        let aligned = at.offset.is_multiple_of(ty.size()) && view.element_size.is_multiple_of(ty.size());
        require(aligned && at.offset < view.element_size, "an access does not fit its element")?;
        Ok(view.access)
    }

    fn interval(&self, start: Var, end: Var) -> Checked<Scalar> {
        let ty = self.read(start)?;
        require(ty.is_integer() && self.read(end)? == ty, "a range's ends are not integers of one type")?;
        Ok(ty)
    }

    fn statement(&mut self, stmt: &Stmt) -> Checked {
        self.statements += 1;
        match stmt {
            Stmt::Let(var, expr) => {
                require(self.gives(expr, self.ty(*var)?)?, "an expression has the wrong type")?;
                self.define(*var).map(drop)
            }
            Stmt::Declare(var) => self.ty(*var).and_then(|_| self.introduce(Name::Declared(*var))),
            Stmt::Set { target, value } => {
                let depth = self.visible.get(&Name::Declared(*target));
                require(depth == Some(&self.depth), "a variable is set outside the closure that declares it")?;
                self.expect(*value, self.ty(*target)?)
            }
            Stmt::SetItem { array, index, value } => self.expect(*value, self.item(*array, *index)?),
            Stmt::Locate { element, view, indices, site } => {
                check_site(*site)?;
                let view = self.view(*view)?;
                require(self.read_all(indices)? == [Scalar::Usize].repeat(view.rank.into()), "an index is ill-typed")?;
                self.elements.insert(*element, view);
                self.introduce(Name::Element(*element))
            }
            Stmt::Load { into, at } => {
                require(self.address(at, self.ty(*into)?)? != Access::Atomic, "an atomic view has a plain load")?;
                self.define(*into).map(drop)
            }
            Stmt::Store { at, value } => {
                require(self.address(at, self.read(*value)?)? == Access::Write, "a store's view is not writable")
            }
            Stmt::Atomic { old, op, at, operands } => {
                let ty = self.ty(*old)?;
                require(self.address(at, ty)? == Access::Atomic, "an atomic's view is not atomic")?;
                let typed = self.read_all(operands)? == [ty].repeat(op.operands());
                require(typed && AtomicOp::applies_to(*op, ty), "an atomic is ill-typed")?;
                self.define(*old).map(drop)
            }
            Stmt::If { condition, then, otherwise } => {
                self.expect(*condition, Scalar::Bool)?;
                self.block(then).and_then(|()| self.block(otherwise))
            }
            Stmt::Loop(body) => self.block(body),
            Stmt::For { index, steps, body } => {
                let ty = match *steps {
                    Steps::Below { start, end } => self.interval(start, end)?,
                    Steps::Through { first, last, step, .. } => {
                        self.expect(step, Scalar::Usize).and_then(|()| self.interval(first, last))?
                    }
                };
                require(self.ty(*index)? == ty, "a loop's index has the wrong type")?;
                self.scoped(&[*index], body, &[]).map(drop)
            }
            Stmt::Block(label, body) => {
                require(!self.labels.contains(label), "a label is used twice")?;
                self.labels.push(*label);
                self.block(body).map(|()| _ = self.labels.pop())
            }
            Stmt::Exit(label) => require(self.labels.contains(label), "an exit has no enclosing block"),
            Stmt::Fail { site, values } => {
                check_site(*site)?;
                require(self.read_all(values)?.len() <= MAX_FAULT_VALUES, "a fault is too long")
            }
            Stmt::Nested { ranges, pattern, results } => {
                require(self.kernel.domain == Domain::Teams, "a nested range has no team")?;
                require((1..=MAX_RANK).contains(&ranges.len()), "a nested range has too many or too few dimensions")?;
                let index =
                    ranges.iter().map(|&(start, end)| self.interval(start, end)).collect::<Checked<Vec<_>>>()?;
                require(self.pattern(pattern, &index)? == self.types(results)?, "a nested result has the wrong type")?;
                results.iter().try_for_each(|&result| self.define(result).map(drop))
            }
        }
    }

    /// Whether `expr` can have the type `ty`.
    fn gives(&self, expr: &Expr, ty: Scalar) -> Checked<bool> {
        Ok(match *expr {
            Expr::Const(word) => word == ty.wrap(word.into()) && (ty != Scalar::Bool || word <= 1),
            Expr::Param(param) => self.kernel.params.get(param as usize) == Some(&ty),
            Expr::Extent(view, d) => d < self.view(view)?.rank && ty == Scalar::Usize,
            Expr::TeamCount => self.kernel.domain == Domain::Teams && ty == Scalar::Usize,
            Expr::Get(var) => self.visible.contains_key(&Name::Declared(var)) && self.ty(var)? == ty,
            Expr::Item(array, index) => self.item(array, index)? == ty,
            Expr::Unary(op, a) => match (op, self.read(a)?) {
                (Unary::Neg, from) => from == ty && ty != Scalar::Bool,
                (Unary::Not, from) => from == ty && !ty.is_float(),
                (Unary::ReverseBits, from) => from == ty && ty.is_integer(),
                (_, from) => from.is_integer() && ty == Scalar::U32,
            },
            Expr::Binary(op, a, b) => match (op, self.read(a)?, self.read(b)?) {
                (Binary::Shl | Binary::Shr, a, b) => a == ty && a.is_integer() && b.is_integer(),
                (_, a, b) if a != b => false,
                _ if op.compares() => ty == Scalar::Bool,
                (Binary::And | Binary::Or | Binary::Xor, a, _) => a == ty && !ty.is_float(),
                (_, a, _) => a == ty && ty != Scalar::Bool,
            },
            Expr::Math(function, ref operands) => {
                ty.is_float() && self.read_all(operands)? == [ty].repeat(function.arity())
            }
            Expr::Cast(a) => self.read(a).is_ok() && ty != Scalar::Bool,
            Expr::Bitcast(a) => {
                let pair = (self.read(a)?, ty);
                [Scalar::F32, Scalar::F64].iter().any(|&f| pair == (f, f.unsigned()) || pair == (f.unsigned(), f))
            }
            Expr::Select(condition, a, b) => self.read_all(&[condition, a, b])? == [Scalar::Bool, ty, ty],
        })
    }
}
