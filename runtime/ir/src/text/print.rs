//! Writes a kernel as text.

use super::{ACCESSES, BINARY, UNARY};
use crate::{Address, Block, Closure, Domain, Expr, Kernel, Pattern, Reducer, Scalar, Steps, Stmt, Var};
use std::fmt::{self, Display, Formatter, Result};

/// The text that [`str::parse`] turns back into the same kernel.
impl Display for Kernel {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        Printer { kernel: self, out, depth: 0, introduced: vec![false; self.vars.len()] }.kernel()
    }
}

struct Printer<'a, 'b> {
    kernel: &'a Kernel,
    out: &'a mut Formatter<'b>,
    depth: usize,
    introduced: Vec<bool>,
}

fn name<T: PartialEq>(table: &[(T, &'static str)], item: T) -> &'static str {
    table.iter().find(|(other, _)| *other == item).expect("the table has every variant").1
}

fn list(vars: &[Var]) -> String {
    vars.iter().map(|var| format!("v{}", var.0)).collect::<Vec<_>>().join(", ")
}

fn address(at: &Address) -> String {
    let offset = if at.offset > 0 { format!(" + {}", at.offset) } else { String::new() };
    let dynamic = at.dynamic.map(|bytes| format!(" + v{}", bytes.0)).unwrap_or_default();
    format!("e{}{offset}{dynamic}", at.element.0)
}

/// An infinity or a NaN is written as its bits.
fn constant(ty: Option<Scalar>, word: u64) -> String {
    match ty {
        Some(Scalar::F32) if f32::from_bits(word as u32).is_finite() => format!("{:?}", f32::from_bits(word as u32)),
        Some(Scalar::F64) if f64::from_bits(word).is_finite() => format!("{:?}", f64::from_bits(word)),
        Some(ty) if !ty.is_float() => ty.show(word),
        _ => format!("{word:#x}"),
    }
}

fn expression(expr: &Expr, ty: Option<Scalar>) -> String {
    let function = match *expr {
        Expr::Const(word) => return constant(ty, word),
        Expr::Param(param) => return format!("p{param}"),
        Expr::Extent(view, axis) => return format!("extent(x{}, {axis})", view.0),
        Expr::TeamCount => return "team_count".to_owned(),
        Expr::Item(array, index) => return format!("a{}[v{}]", array.0, index.0),
        Expr::Binary(op, a, b) => return format!("v{} {} v{}", a.0, name(&BINARY, op), b.0),
        Expr::Get(_) => "get",
        Expr::Unary(op, _) => name(&UNARY, op),
        Expr::Math(function, _) => function.name(),
        Expr::Cast(_) => "cast",
        Expr::Bitcast(_) => "bitcast",
        Expr::Select(..) => "select",
    };
    format!("{function}({})", list(&expr.operands()))
}

impl Printer<'_, '_> {
    fn kernel(&mut self) -> Result {
        let kernel = self.kernel;
        match kernel.domain {
            Domain::Range(rank) => write!(self.out, "kernel over range {rank}")?,
            Domain::Teams => write!(self.out, "kernel over teams")?,
        }
        for (number, ty) in kernel.params.iter().enumerate() {
            self.line(format_args!("param p{number}: {ty}"))?;
        }
        for (number, view) in kernel.views.iter().enumerate() {
            let access = name(&ACCESSES, view.access);
            self.line(format_args!("view x{number}: {access}, rank {}, size {}", view.rank, view.element_size))?;
        }
        for (number, array) in kernel.arrays.iter().enumerate() {
            self.line(format_args!("array a{number}: [{}; {}]", array.item, array.len))?;
        }
        if !kernel.setup.is_empty() {
            self.line(format_args!("setup"))?;
            self.block(&kernel.setup, &[])?;
        }
        writeln!(self.out)?;
        self.pattern(&kernel.pattern)?;
        if let Some(sink) = &kernel.sink {
            self.closure(" sink", sink)?;
        }
        // What was pruned keeps its number and its type.
        for ty in Scalar::ALL {
            let is_unused = |var: &Var| !self.introduced[var.index()] && kernel.ty(*var) == *ty;
            let unused: Vec<_> = (0..kernel.vars.len() as u32).map(Var).filter(is_unused).collect();
            if !unused.is_empty() {
                self.line(format_args!("unused {ty}: {}", list(&unused)))?;
            }
        }
        writeln!(self.out)
    }

    fn line(&mut self, text: fmt::Arguments) -> Result {
        write!(self.out, "\n{:indent$}{text}", "", indent = 4 * self.depth)
    }

    /// Variables with their types. An invalid kernel may lack one, and is still worth seeing.
    fn introduce(&mut self, vars: &[Var]) -> String {
        let typed = vars.iter().map(|var| match self.kernel.vars.get(var.index()) {
            Some(ty) => {
                self.introduced[var.index()] = true;
                format!("v{}: {ty}", var.0)
            }
            None => format!("v{}: ?", var.0),
        });
        typed.collect::<Vec<_>>().join(", ")
    }

    fn pattern(&mut self, pattern: &Pattern) -> Result {
        let keyword = match pattern {
            Pattern::For(_) => "for_each",
            Pattern::Reduce { .. } => "reduce",
            Pattern::Scan { .. } => "scan",
            Pattern::OrderedReduce { .. } => "ordered_reduce",
        };
        self.closure(keyword, pattern.map())?;
        if let Some(Reducer { identity, join, commutative }) = pattern.reducer() {
            self.closure(" identity", identity)?;
            self.closure(if *commutative { " commutative join" } else { " join" }, join)?;
        }
        if let Pattern::Scan { apply, .. } = pattern { self.closure(" apply", apply) } else { Ok(()) }
    }

    fn closure(&mut self, keyword: &str, closure: &Closure) -> Result {
        let params = self.introduce(&closure.params);
        write!(self.out, "{keyword} |{params}|")?;
        self.block(&closure.body, &closure.results)
    }

    fn block(&mut self, block: &Block, results: &[Var]) -> Result {
        write!(self.out, " {{")?;
        self.depth += 1;
        block.iter().try_for_each(|stmt| self.statement(stmt))?;
        if !results.is_empty() {
            self.line(format_args!("yield {}", list(results)))?;
        }
        self.depth -= 1;
        self.line(format_args!("}}"))
    }

    fn statement(&mut self, stmt: &Stmt) -> Result {
        let head = self.head(stmt);
        self.line(format_args!("{head}"))?;
        match stmt {
            Stmt::If { then, otherwise, .. } if !otherwise.is_empty() => {
                self.block(then, &[])?;
                write!(self.out, " else")?;
                self.block(otherwise, &[])
            }
            Stmt::If { then: body, .. } | Stmt::Loop(body) | Stmt::For { body, .. } | Stmt::Block(_, body) => {
                self.block(body, &[])
            }
            Stmt::Nested { pattern, .. } => self.pattern(pattern),
            _ => Ok(()),
        }
    }

    /// A statement up to its first block or pattern.
    fn head(&mut self, stmt: &Stmt) -> String {
        match stmt {
            Stmt::Let(var, expr) => {
                let ty = self.kernel.vars.get(var.index()).copied();
                format!("let {} = {}", self.introduce(&[*var]), expression(expr, ty))
            }
            Stmt::Declare(var) => format!("declare {}", self.introduce(&[*var])),
            Stmt::Set { target, value } => format!("set v{} = v{}", target.0, value.0),
            Stmt::SetItem { array, index, value } => format!("set a{}[v{}] = v{}", array.0, index.0, value.0),
            Stmt::Locate { element, view, indices, site } => {
                format!("locate e{} = x{}[{}] site {}", element.0, view.0, list(indices), site.0)
            }
            Stmt::Load { into, at } => format!("let {} = load {}", self.introduce(&[*into]), address(at)),
            Stmt::Store { at, value } => format!("store {} = v{}", address(at), value.0),
            Stmt::Atomic { old, op, at, operands } => {
                format!("let {} = atomic {op} {} ({})", self.introduce(&[*old]), address(at), list(operands))
            }
            Stmt::If { condition, .. } => format!("if v{}", condition.0),
            Stmt::Loop(_) => "loop".to_owned(),
            Stmt::For { index, steps: Steps::Below { start, end }, .. } => {
                format!("for {} in v{}..v{}", self.introduce(&[*index]), start.0, end.0)
            }
            Stmt::For { index, steps: Steps::Through { first, last, step, descending }, .. } => {
                let direction = if *descending { "down_to" } else { "up_to" };
                format!("for {} in v{} {direction} v{} by v{}", self.introduce(&[*index]), first.0, last.0, step.0)
            }
            Stmt::Block(label, _) => format!("block l{}", label.0),
            Stmt::Exit(label) => format!("exit l{}", label.0),
            Stmt::Fail { site, values } => format!("fail ({}) site {}", list(values), site.0),
            Stmt::Nested { ranges, results, .. } => {
                let ranges: Vec<_> = ranges.iter().map(|(start, end)| format!("v{}..v{}", start.0, end.0)).collect();
                let results =
                    if results.is_empty() { String::new() } else { format!("({}) = ", self.introduce(results)) };
                format!("nested {results}[{}] ", ranges.join(", "))
            }
        }
    }
}
