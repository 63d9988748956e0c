//! Closures, items, and std's functions of arrays and places.

use super::{Generator, Scalar, Type};

impl Generator {
    /// A closure of one number, whose body only reads the variables around it.
    pub fn closure(&mut self, from: Scalar, body: impl FnOnce(&mut Self, &str) -> String) -> String {
        let name = self.name("p");
        self.sealed(|this| {
            this.declare(&name, from, false);
            format!("|{name}: {from}| {}", body(this, &name))
        })
    }

    /// A value that depends on the variable `name`, of the same type.
    fn mixed(&mut self, name: &str, ty: Scalar) -> String {
        let other = self.expr(ty, 1);
        if ty.is_float() { format!("tame({name} + {other})") } else { format!("({name} ^ {other})") }
    }

    pub fn closure_statement(&mut self) {
        let (ty, function) = (self.scalar(), self.name("f"));
        match self.below(4) {
            0 => {
                let closure = self.closure(ty, |this, name| {
                    let (condition, early) = (this.condition(0), this.expr(ty, 0));
                    format!("{{ if {condition} {{ return {early}; }} {} }}", this.mixed(name, ty))
                });
                self.line(format!("let {function} = {closure};"));
                let argument = self.sealed(|this| this.stored(ty, 1));
                self.keep(&format!("twice(&{function}, {function}({argument}))"), ty);
            }
            // It keeps the values that its captures had.
            1 => {
                let closure = self.closure(ty, |this, name| this.mixed(name, ty));
                self.line(format!("let {function} = move {closure};"));
                self.assignment();
                let argument = self.stored(ty, 1);
                self.keep(&format!("{function}({argument})"), ty);
            }
            _ => {
                let (state, first) = (self.name("state"), self.expr(ty, 0));
                self.line(format!("let mut {state} = {first};"));
                let closure = self.closure(ty, |this, name| {
                    let next = this.mixed(name, ty);
                    format!("exchange({next}, &mut {state})")
                });
                let (count, argument) = self.sealed(|this| (this.expr(Scalar::U8, 0), this.expr(ty, 0)));
                if self.one_in(2) {
                    self.keep(&format!("repeat({count}, {argument}, {closure})"), ty);
                } else {
                    self.line(format!("let mut {function} = {closure};"));
                    self.line(format!("{function}({argument});"));
                    self.keep(&format!("repeat({count}, {argument}, &mut {function})"), ty);
                }
                self.declare(&state, ty, true);
            }
        }
    }

    /// An `Option` from a method that takes a closure, or from `?`.
    pub fn derived_option(&mut self, ty: Scalar) -> String {
        let option = self.option(ty, 0);
        match self.below(6) {
            0 => format!("{option}.map({})", self.closure(ty, |this, name| this.mixed(name, ty))),
            1 => {
                let test = self.closure(ty, |this, _| this.condition(0));
                format!("{option}.filter(|&kept| Some(kept).is_some_and({test}))")
            }
            2 => format!("{option}.or({})", self.option(ty, 0)),
            3 => format!("either_way({option}, {}, {})", self.option(ty, 0), self.condition(0)),
            4 => format!("{}.then(|| {})", self.condition(0), self.sealed(|this| this.stored(ty, 1))),
            _ => {
                let closure = self.closure(ty, |this, name| {
                    let (bound, other) = (this.option(ty, 0), this.expr(ty, 0));
                    format!("Some(if {name} < {bound}? {{ {name} }} else {{ {other} }})")
                });
                format!("{option}.and_then({closure})")
            }
        }
    }

    pub fn derived_array(&mut self, item: Scalar, len: usize) -> String {
        let array = self.variable(false, |other| matches!(other, Type::Array(_, other) if other == len));
        let from = if let Some((_, Type::Array(from, _))) = array { from } else { Scalar::USIZE };
        let closure = self.closure(from, |this, name| {
            let value = this.stored(item, 1);
            if item.is_integer() { format!("{name} as {item} + {value}") } else { value }
        });
        match array {
            Some((array, _)) => format!("{array}.map({closure})"),
            None => format!("({{ let made: [{item}; {len}] = std::array::from_fn({closure}); made }})"),
        }
    }

    /// Changes a variable through a reference.
    pub fn borrowing_statement(&mut self) {
        let Some((name, whole)) = self.variable(true, |_| true) else { return self.declaration() };
        let (spare, value) = (self.name("v"), self.value(whole, 1));
        let statement = match whole {
            Type::Array(item, len) if item.is_integer() && !self.one_in(4) => {
                let (adaptor, at) = (self.pick(&["", ".rev()", ".skip(1)", ".step_by(2)"]), self.below(len));
                let body = format!("*item += {spare}[k] + k as {item}");
                match self.below(6) {
                    0 => format!("{name}.swap({at}, i % {len});"),
                    1 => format!("{name}.reverse();"),
                    2 => format!("{name}.iter_mut(){adaptor}.enumerate().for_each(|(k, item)| {body});"),
                    3 => format!(
                        "for (a, b) in {name}.iter_mut(){adaptor}.zip(&mut {spare}) {{ std::mem::swap(a, b); }}"
                    ),
                    _ => format!("for (k, item) in {name}.iter_mut().enumerate(){adaptor} {{ {body}; }}"),
                }
            }
            _ if self.one_in(3) => format!("{spare} = std::mem::replace(&mut {name}, {spare});"),
            Type::Duo(_) | Type::Shape(_) | Type::Phase if self.one_in(2) => {
                format!("{spare} = std::mem::take(&mut {name});")
            }
            _ => format!("std::mem::swap(&mut {spare}, &mut {name});"),
        };
        self.line(format!("let mut {spare} = {value};"));
        self.line(statement);
        self.declare(&spare, whole, true);
    }

    /// A block that declares a constant, a function, a type or an import.
    pub fn item_statement(&mut self) {
        let ty = self.integer_type();
        let ([a, b], value) = ([(); 2].map(|()| self.literal(ty)), self.expr(ty, 1));
        let block = match self.below(4) {
            0 => format!("const TAPS: [{ty}; 2] = [{a}, {b}]; TAPS[i % 2] + {value}"),
            1 => format!("let early = local({value}); fn local(n: {ty}) -> {ty} {{ n * {a} + {b} }} local(early)"),
            2 => format!(
                "type Local = Duo<{ty}>; const FIXED: Local = Duo {{ a: {a}, b: {b} }}; (FIXED - Local::from({value})).a"
            ),
            _ => format!(
                "use Phase::{{Gas, Liquid, Solid}}; match Phase::from({value} as u8) {{ Solid => {a}, Liquid | Gas => {b} }}"
            ),
        };
        self.keep(&format!("({{ {block} }})"), ty);
    }
}
