//! Closures, items, and std's functions of arrays.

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
    pub fn mixed(&mut self, name: &str, ty: Scalar) -> String {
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
                // With `move` it changes a copy, which lasts from call to call.
                let closure = format!("{}{closure}", self.pick(&["", "move "]));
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
