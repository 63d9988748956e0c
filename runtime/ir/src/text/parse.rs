//! Reads a kernel from text.

use super::tokens::Tokens;
use super::{ACCESSES, BINARY, ParseError, UNARY};
use crate::depth::TOO_DEEP;
use crate::{Address, ArrayId, AtomicOp, Block, Closure, Domain, ElementId, Expr, Kernel, Label, LocalArray};
use crate::{MAX_DEPTH, Math, Pattern, Reducer, Scalar, Site, Steps, Stmt, Var, ViewId, ViewParam};
use std::fmt::Display;
use std::str::FromStr;

type Parsed<T> = Result<T, ParseError>;

/// Variables may be numbered with gaps, up to this or the length of the text. That bounds the table of their types.
const FREE_NUMBERS: usize = 1 << 16;

/// Reads and validates a kernel. Any text is safe to give: the memory and the time are bounded by its length.
impl FromStr for Kernel {
    type Err = ParseError;

    fn from_str(text: &str) -> Parsed<Self> {
        let numbers = text.len().max(FREE_NUMBERS);
        let mut parser = Parser { tokens: Tokens::new(text), vars: Vec::new(), numbers, lines: Vec::new(), depth: 0 };
        let kernel = parser.kernel()?;
        match kernel.first_flaw() {
            None => Ok(kernel),
            Some((statements, reason)) => Err(ParseError { line: parser.lines[statements], reason: reason.to_owned() }),
        }
    }
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    vars: Vec<Option<Scalar>>,
    numbers: usize,
    /// The line of the heading, and then that of each statement.
    lines: Vec<usize>,
    depth: usize,
}

fn numbered(prefix: char) -> impl Fn(&str) -> Option<u32> {
    move |token| token.strip_prefix(prefix)?.parse().ok()
}

fn named<T: Copy>(table: &[(T, &str)]) -> impl Fn(&str) -> Option<T> {
    move |token| table.iter().find(|(_, name)| *name == token).map(|&(item, _)| item)
}

fn shown<T: Copy + Display>(all: &[T]) -> impl Fn(&str) -> Option<T> {
    move |token| all.iter().copied().find(|item| item.to_string() == token)
}

fn constant(ty: Scalar, token: &str) -> Option<u64> {
    match (ty, token.strip_prefix("0x")) {
        (_, Some(digits)) => u64::from_str_radix(digits, 16).ok(),
        (Scalar::Bool, _) => token.parse::<bool>().ok().map(u64::from),
        (Scalar::F32, _) => {
            token.parse::<f32>().ok().filter(|value| value.is_finite()).map(|value| value.to_bits().into())
        }
        (Scalar::F64, _) => token.parse::<f64>().ok().filter(|value| value.is_finite()).map(f64::to_bits),
        _ => token
            .parse()
            .ok()
            .filter(|value| (ty.bounds().0..=ty.bounds().1).contains(value))
            .map(|value| ty.wrap(value)),
    }
}

impl Parser<'_> {
    fn kernel(&mut self) -> Parsed<Kernel> {
        self.expect(&["kernel", "over"])?;
        self.lines.push(self.tokens.line);
        let domain = if self.tokens.accept("teams") { Domain::Teams } else { Domain::Range(self.number("range")?) };
        let params = self.table("param", 'p', Self::ty)?;
        let views = self.table("view", 'x', |this| {
            let access = this.tokens.read("`read`, `write` or `atomic`", named(&ACCESSES))?;
            let rank = this.after(",", |this| this.number("rank"))?;
            Ok(ViewParam { access, rank, element_size: this.after(",", |this| this.number("size"))? })
        })?;
        let arrays = self.table("array", 'a', |this| {
            let array = LocalArray { item: this.after("[", Self::ty)?, len: this.number(";")? };
            this.tokens.expect("]").map(|()| array)
        })?;
        let setup = if self.tokens.accept("setup") { self.block()? } else { Vec::new() };
        let pattern = self.pattern()?;
        let sink = if self.tokens.accept("sink") { Some(self.closure()?) } else { None };
        while self.tokens.accept("unused") {
            let ty = self.ty()?;
            self.after(":", |this| this.separated(|this| this.var().and_then(|var| this.give_type(var, ty))))?;
        }
        if !self.tokens.peek().is_empty() {
            return Err(self.tokens.expected("the end"));
        }
        let vars = self.vars.iter().map(|ty| ty.unwrap_or(Scalar::Bool)).collect();
        Ok(Kernel { vars, arrays, params, views, domain, setup, pattern, sink })
    }

    fn expect(&mut self, tokens: &[&str]) -> Parsed<()> {
        tokens.iter().try_for_each(|token| self.tokens.expect(token))
    }

    fn after<T>(&mut self, token: &str, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.tokens.expect(token).and_then(|()| read(self))
    }

    /// The number that follows a token.
    fn number<T: FromStr>(&mut self, after: &str) -> Parsed<T> {
        self.tokens.expect(after)?;
        let what = format!("a number that fits `{}`", std::any::type_name::<T>());
        self.tokens.read(&what, |token| token.parse().ok())
    }

    /// Lines whose names count from 0.
    fn table<T>(&mut self, keyword: &str, prefix: char, entry: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut table = Vec::new();
        while self.tokens.accept(keyword) {
            self.expect(&[&format!("{prefix}{}", table.len()), ":"])?;
            table.push(entry(self)?);
        }
        Ok(table)
    }

    fn separated<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.tokens.accept(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn list<T>(&mut self, [open, close]: [&str; 2], item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.tokens.expect(open)?;
        let items = if self.tokens.peek() == close { Vec::new() } else { self.separated(item)? };
        self.tokens.expect(close).map(|()| items)
    }

    fn operands<const N: usize>(&mut self) -> Parsed<[Var; N]> {
        let operands = self.list(["(", ")"], Self::var)?;
        let plural = if N == 1 { "" } else { "s" };
        operands[..]
            .try_into()
            .map_err(|_| self.tokens.error(format!("it takes {N} operand{plural}, and has {}", operands.len())))
    }

    fn ty(&mut self) -> Parsed<Scalar> {
        self.tokens.read("a type", shown(Scalar::ALL))
    }

    fn var(&mut self) -> Parsed<Var> {
        self.tokens.read("a variable, such as `v0`", numbered('v')).map(Var)
    }

    fn view(&mut self) -> Parsed<ViewId> {
        self.tokens.read("a view, such as `x0`", numbered('x')).map(ViewId)
    }

    fn element(&mut self) -> Parsed<ElementId> {
        self.tokens.read("an element, such as `e0`", numbered('e')).map(ElementId)
    }

    fn label(&mut self) -> Parsed<Label> {
        self.tokens.read("a label, such as `l0`", numbered('l')).map(Label)
    }

    fn give_type(&mut self, var: Var, ty: Scalar) -> Parsed<()> {
        if var.index() >= self.numbers {
            return Err(self.tokens.error(format!("the variables of this text are numbered below {}", self.numbers)));
        }
        self.vars.resize(self.vars.len().max(var.index() + 1), None);
        match self.vars[var.index()].replace(ty) {
            Some(_) => Err(self.tokens.error(format!("v{} is introduced twice", var.0))),
            None => Ok(()),
        }
    }

    fn typed(&mut self) -> Parsed<(Var, Scalar)> {
        let (var, ty) = (self.var()?, self.after(":", Self::ty)?);
        self.give_type(var, ty).map(|()| (var, ty))
    }

    fn introduced(&mut self) -> Parsed<Var> {
        self.typed().map(|(var, _)| var)
    }

    fn item(&mut self) -> Parsed<Option<(ArrayId, Var)>> {
        let Some(array) = self.tokens.maybe(numbered('a')) else { return Ok(None) };
        let index = self.after("[", Self::var)?;
        self.tokens.expect("]").map(|()| Some((ArrayId(array), index)))
    }

    fn address(&mut self) -> Parsed<Address> {
        let mut at = Address { element: self.element()?, offset: 0, dynamic: None };
        if self.tokens.accept("+") {
            let offset = self.tokens.maybe(|token| token.parse().ok());
            at.offset = offset.unwrap_or(0);
            if offset.is_none() || self.tokens.accept("+") {
                at.dynamic = Some(self.var()?);
            }
        }
        Ok(at)
    }

    fn pattern(&mut self) -> Parsed<Pattern> {
        let keywords = ["for_each", "reduce", "ordered_reduce", "scan"];
        let keyword =
            self.tokens.read("a pattern, such as `for_each`", |token| keywords.into_iter().find(|&k| k == token))?;
        let map = self.closure()?;
        if keyword == "for_each" {
            return Ok(Pattern::For(map));
        }
        let identity = self.after("identity", Self::closure)?;
        let commutative = self.tokens.accept("commutative");
        let reducer = Reducer { identity, commutative, join: self.after("join", Self::closure)? };
        Ok(match keyword {
            "reduce" => Pattern::Reduce { map, reducer },
            "ordered_reduce" => Pattern::OrderedReduce { map, reducer },
            _ => Pattern::Scan { map, reducer, apply: self.after("apply", Self::closure)? },
        })
    }

    fn closure(&mut self) -> Parsed<Closure> {
        let (params, body) = (self.list(["|", "|"], Self::introduced)?, self.statements()?);
        let results = if self.tokens.accept("yield") { self.separated(Self::var)? } else { Vec::new() };
        self.tokens.expect("}").map(|()| Closure { params, body, results })
    }

    fn block(&mut self) -> Parsed<Block> {
        let block = self.statements()?;
        self.tokens.expect("}").map(|()| block)
    }

    /// An opening brace, and the statements after it.
    fn statements(&mut self) -> Parsed<Block> {
        self.tokens.expect("{")?;
        if self.depth == MAX_DEPTH {
            return Err(self.tokens.error(TOO_DEEP));
        }
        self.depth += 1;
        let mut block = Vec::new();
        while !["}", "yield"].contains(&self.tokens.peek()) {
            let read = self.tokens.read("a statement or `}`", Self::statement_after)?;
            self.lines.push(self.tokens.line);
            block.push(read(self)?);
        }
        self.depth -= 1;
        Ok(block)
    }

    /// A function for each kind keeps the frames of the recursion small.
    fn statement_after(keyword: &str) -> Option<fn(&mut Self) -> Parsed<Stmt>> {
        Some(match keyword {
            "let" => Self::definition,
            "declare" => |this| this.introduced().map(Stmt::Declare),
            "set" => |this| match this.item()? {
                Some((array, index)) => Ok(Stmt::SetItem { array, index, value: this.after("=", Self::var)? }),
                None => Ok(Stmt::Set { target: this.var()?, value: this.after("=", Self::var)? }),
            },
            "locate" => |this| {
                let (element, view) = (this.element()?, this.after("=", Self::view)?);
                let indices = this.list(["[", "]"], Self::var)?;
                Ok(Stmt::Locate { element, view, indices, site: Site(this.number("site")?) })
            },
            "store" => |this| Ok(Stmt::Store { at: this.address()?, value: this.after("=", Self::var)? }),
            "if" => |this| {
                let (condition, then) = (this.var()?, this.block()?);
                let otherwise = if this.tokens.accept("else") { this.block()? } else { Vec::new() };
                Ok(Stmt::If { condition, then, otherwise })
            },
            "loop" => |this| this.block().map(Stmt::Loop),
            "for" => |this| {
                Ok(Stmt::For { index: this.introduced()?, steps: this.after("in", Self::steps)?, body: this.block()? })
            },
            "block" => |this| Ok(Stmt::Block(this.label()?, this.block()?)),
            "exit" => |this| this.label().map(Stmt::Exit),
            "fail" => {
                |this| Ok(Stmt::Fail { values: this.list(["(", ")"], Self::var)?, site: Site(this.number("site")?) })
            }
            "nested" => Self::nested,
            _ => return None,
        })
    }

    fn steps(&mut self) -> Parsed<Steps> {
        let first = self.var()?;
        if self.tokens.accept("..") {
            return Ok(Steps::Below { start: first, end: self.var()? });
        }
        let descending =
            self.tokens.read("`..`, `up_to` or `down_to`", named(&[(false, "up_to"), (true, "down_to")]))?;
        Ok(Steps::Through { first, last: self.var()?, step: self.after("by", Self::var)?, descending })
    }

    fn nested(&mut self) -> Parsed<Stmt> {
        let mut results = Vec::new();
        if self.tokens.peek() == "(" {
            results = self.list(["(", ")"], Self::introduced)?;
            self.tokens.expect("=")?;
        }
        let ranges = self.list(["[", "]"], |this| Ok((this.var()?, this.after("..", Self::var)?)))?;
        Ok(Stmt::Nested { ranges, pattern: self.pattern()?.into(), results })
    }

    fn definition(&mut self) -> Parsed<Stmt> {
        let (var, ty) = self.typed()?;
        self.tokens.expect("=")?;
        Ok(if self.tokens.accept("load") {
            Stmt::Load { into: var, at: self.address()? }
        } else if self.tokens.accept("atomic") {
            let op = self.tokens.read("an atomic operation", shown(AtomicOp::ALL))?;
            Stmt::Atomic { old: var, op, at: self.address()?, operands: self.list(["(", ")"], Self::var)? }
        } else {
            Stmt::Let(var, self.expression(ty)?)
        })
    }

    fn expression(&mut self, ty: Scalar) -> Parsed<Expr> {
        let math = |token: &str| Math::ALL.iter().copied().find(|function| function.name() == token);
        Ok(if let Some(left) = self.tokens.maybe(numbered('v')) {
            Expr::Binary(self.tokens.read("an operator", named(&BINARY))?, Var(left), self.var()?)
        } else if let Some(param) = self.tokens.maybe(numbered('p')) {
            Expr::Param(param)
        } else if let Some((array, index)) = self.item()? {
            Expr::Item(array, index)
        } else if let Some(op) = self.tokens.maybe(named(&UNARY)) {
            Expr::Unary(op, self.operands::<1>()?[0])
        } else if let Some(function) = self.tokens.maybe(math) {
            Expr::Math(function, self.list(["(", ")"], Self::var)?)
        } else if let Some(make) = self.tokens.maybe(named::<fn(Var) -> Expr>(&[
            (Expr::Get, "get"),
            (Expr::Cast, "cast"),
            (Expr::Bitcast, "bitcast"),
        ])) {
            make(self.operands::<1>()?[0])
        } else if self.tokens.accept("select") {
            self.operands().map(|[condition, a, b]| Expr::Select(condition, a, b))?
        } else if self.tokens.accept("extent") {
            let extent = Expr::Extent(self.after("(", Self::view)?, self.number(",")?);
            self.tokens.expect(")").map(|()| extent)?
        } else if self.tokens.accept("team_count") {
            Expr::TeamCount
        } else {
            Expr::Const(self.tokens.read(&format!("an expression of type {ty}"), |token| constant(ty, token))?)
        })
    }
}
