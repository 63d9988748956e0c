//! Statements. `nesting` is how many more levels of blocks they may open.

use super::{Generator, Scalar, Type};

impl Generator {
    pub fn declaration(&mut self) {
        let scalar = self.scalar();
        let ty = match self.below(11) {
            0 | 1 => Type::Array(scalar, self.pick(&[1, 2, 3, 4, 8, 9, 12])),
            2 => Type::Pair(scalar, self.scalar()),
            3 => Type::Option(scalar),
            4 | 5 if scalar.is_integer() => self.user_type(scalar),
            6 => Type::Stack(scalar),
            _ => scalar.into(),
        };
        self.declaration_of(ty);
    }

    pub fn declaration_of(&mut self, ty: Type) {
        let (name, value, mutable) = (self.name("v"), self.value(ty, 2), !self.one_in(6));
        self.line(format!("let {}{name} = {value};", if mutable { "mut " } else { "" }));
        self.declare(&name, ty, mutable);
    }

    /// Gives a value a variable, and mixes it into an earlier one, which may outlast the block.
    pub fn keep(&mut self, value: &str, ty: Scalar) {
        let name = self.name("v");
        self.line(format!("let {name} = {value};"));
        let is_integer = |other| matches!(other, Type::Scalar(other) if other.is_integer());
        if let Some((earlier, Type::Scalar(other))) = self.variable(true, is_integer) {
            self.line(format!("{earlier} += {name} as {other};"));
        }
        self.declare(&name, ty, false);
    }

    pub fn statement(&mut self, nesting: u32) {
        match (self.below(20), nesting.checked_sub(1)) {
            (0..=2, Some(nesting)) => self.for_loop(nesting),
            (3, Some(nesting)) => self.counted_loop(nesting),
            (4 | 5, Some(nesting)) => self.conditional(nesting),
            (6, _) => self.jump(),
            (7, _) if self.takes_risk() => {
                let (first, second) = (self.condition(0), self.condition(0));
                let assert = self.pick(&["assert", "debug_assert"]);
                self.line(format!("{assert}!({first} || {second}, \"at {{i}}\");"));
            }
            (8 | 9, _) => self.chain_statement(),
            (10, _) => self.closure_statement(),
            (11 | 12, _) => self.user_type_statement(),
            (13, _) => self.borrowing_statement(),
            (14, _) => self.item_statement(),
            (15, Some(nesting)) => self.chain_loop(nesting),
            (16, _) => self.choosing_statement(),
            _ => self.assignment(),
        }
    }

    pub fn assignment(&mut self) {
        let Some((name, whole)) = self.variable(true, |_| true) else { return self.declaration() };
        let ty = match whole {
            Type::Scalar(ty) | Type::Array(ty, _) | Type::Pair(_, ty) | Type::Duo(ty) | Type::Stack(ty)
                if !self.one_in(6) =>
            {
                ty
            }
            _ => {
                let value = self.value(whole, 2);
                return self.line(format!("{name} = {value};"));
            }
        };
        let [place, other] = [(); 2].map(|()| self.place(ty, true).expect("the chosen variable holds this type"));
        let statement = match self.below(10) {
            0 => format!("({place}, {other}) = ({other}, {});", self.stored(ty, 1)),
            1 => format!("exchange({}, &mut {place});", self.stored(ty, 2)),
            2 if ty.is_integer() => format!("{place} {}= {};", self.pick(&["/", "%"]), self.divisor(ty, 1)),
            3..=8 if ty.is_integer() => {
                format!("{place} {}= {};", self.pick(&["+", "+", "-", "*", "^", "^", "<<", ">>"]), self.expr(ty, 2))
            }
            _ if ty.is_float() => format!("{place} = tame({place} + {});", self.expr(ty, 2)),
            _ => format!("{place} ^= {};", self.expr(ty, 2)),
        };
        self.line(statement);
    }

    fn jump(&mut self) {
        let mut jumps: Vec<_> = self.early_return.iter().cloned().collect();
        jumps.extend(self.loops.iter().flat_map(|label| [format!("break {label}"), format!("continue {label}")]));
        jumps.extend(self.loops.first().into_iter().flat_map(|_| ["break", "continue"].map(str::to_owned)));
        if jumps.is_empty() {
            return self.assignment();
        }
        let (condition, jump) = (self.condition(1), self.pick(&jumps));
        self.line(format!("if {condition} {{ {jump}; }}"));
    }

    fn conditional(&mut self, nesting: u32) {
        let (ty, name, unwraps) = (self.scalar(), self.name("s"), self.one_in(3));
        let mut test = if unwraps { format!("let Some({name}) = {}", self.option(ty, 1)) } else { self.condition(1) };
        if unwraps && self.one_in(2) {
            let before = self.condition(0);
            test = self.scoped(|this| {
                this.declare(&name, ty, false);
                let (after, next) = (this.condition(0), this.option(ty, 0));
                format!("{before} && {test} && {after} && let Some({name}) = {next}")
            });
        }
        let has_else = self.one_in(2);
        self.block(format!("if {test} {{"), if has_else { "" } else { "}" }, |this| {
            if unwraps {
                this.declare(&name, ty, false);
            }
            this.statement(nesting);
        });
        if has_else {
            self.block("} else {", "}", |this| this.statement(0));
        }
    }

    pub fn loop_body(&mut self, label: String, nesting: u32) {
        self.loops.push(label);
        if self.one_in(2) {
            self.jump();
        }
        self.statement(nesting);
        self.loops.pop();
    }

    fn for_loop(&mut self, nesting: u32) {
        let (label, name) = (self.name("'l"), self.name("k"));
        let (source, ty) = match self.variable(false, |ty| matches!(ty, Type::Array(..))) {
            Some((array, Type::Array(item, _))) if self.one_in(3) => (array, item),
            _ => self.steps(),
        };
        self.block(format!("{label}: for {name} in {source} {{"), "}", |this| {
            this.declare(&name, ty, false);
            this.loop_body(label, nesting);
        });
    }

    /// A short range, often at an end of its type, where a careless counter overflows.
    /// Also gives whether its length surely fits a `usize`, without which std cannot count it from the back.
    pub fn short_range(&mut self, ty: Scalar) -> (String, bool) {
        let (value, dots) = (self.expr(ty, 0), self.pick(&["..", "..="]));
        let range = match self.below(5) {
            0 => format!("{ty}::MAX - ({value} & 7){dots}{ty}::MAX"),
            1 => format!("{ty}::MIN{dots}{ty}::MIN + ({value} & 7)"),
            2 => format!("0{dots}{}_{ty}", self.below(6)),
            _ => format!("{value} % 4{dots}{} & 7", self.expr(ty, 0)),
        };
        (range, ty.bits() <= if dots == ".." { 32 } else { 16 })
    }

    fn steps(&mut self) -> (String, Scalar) {
        let ty = self.integer_type();
        let (range, has_length) = self.short_range(ty);
        let step = match self.below(4) {
            0 => format!("{} % 3 + {}", self.expr(Scalar::USIZE, 0), u8::from(!self.takes_risk())),
            _ => self.pick(&["1", "2", "3", "300"]).to_owned(),
        };
        let source = match self.below(7) {
            0 => format!("({range}).rev()"),
            1 => format!("({range}).step_by({step})"),
            2 => format!("({range}).rev().step_by({step})"),
            3 if has_length => format!("({range}).step_by({step}).rev()"),
            _ => range,
        };
        (source, ty)
    }

    fn counted_loop(&mut self, nesting: u32) {
        let (label, name, ty) = (self.name("'l"), self.name("n"), self.integer_type());
        let count = self.expr(ty, 1);
        self.line(format!("let mut {name} = {count} & 7;"));
        self.declare(&name, ty, false);
        let (open, step) = match self.below(2) {
            0 => (format!("while {name} > 0"), format!("{name} -= 1;")),
            _ => ("loop".to_owned(), format!("{name} = if {name} < 8 {{ {name} + 2 }} else {{ break }};")),
        };
        self.block(format!("{label}: {open} {{"), "}", |this| {
            this.line(step);
            this.loop_body(label, nesting);
        });
    }
}
