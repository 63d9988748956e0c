//! Options and results.

use super::{Generator, Scalar, Type};

impl Generator {
    pub fn option(&mut self, ty: Scalar, depth: u32) -> String {
        if let Some((name, _)) = self.variable(false, |other| other == Type::Option(ty))
            && self.one_in(2)
        {
            return name;
        }
        match self.below(7) {
            4 | 5 if depth > 0 => self.derived_option(ty),
            6 if ty.is_integer() => {
                let from = self.integer_type();
                format!("{ty}::try_from({}).ok()", self.expr(from, depth))
            }
            0 => format!("(if {} {{ Some({}) }} else {{ None }})", self.condition(0), self.stored(ty, depth)),
            1 | 2 if ty.is_integer() => {
                let operation = self.pick(&["add", "sub", "mul", "div", "rem"]);
                format!("{}.checked_{operation}({})", self.expr(ty, depth), self.leaf(ty))
            }
            _ => format!("{}.then_some({})", self.condition(0), self.stored(ty, depth)),
        }
    }

    /// An `Option` from a method that takes a closure, or from `?`.
    fn derived_option(&mut self, ty: Scalar) -> String {
        let option = self.option(ty, 0);
        match self.below(8) {
            0 => format!("{option}.map({})", self.closure(ty, |this, name| this.mixed(name, ty))),
            1 => {
                let test = self.closure(ty, |this, _| this.condition(0));
                format!("{option}.filter(|&kept| Some(kept).is_some_and({test}))")
            }
            2 => format!("{option}.or({})", self.option(ty, 0)),
            3 => format!("either_way({option}, {}, {})", self.option(ty, 0), self.condition(0)),
            4 => format!("{}.then(|| {})", self.condition(0), self.sealed(|this| this.stored(ty, 1))),
            5 => format!("{option}.zip({}).map(|(p, q)| if p < q {{ q }} else {{ p }})", self.option(ty, 0)),
            6 => format!("{}.ok()", self.outcome(ty)),
            _ => {
                let closure = self.closure(ty, |this, name| {
                    let (bound, other) = (this.option(ty, 0), this.expr(ty, 0));
                    format!("Some(if {name} < {bound}? {{ {name} }} else {{ {other} }})")
                });
                format!("{option}.and_then({closure})")
            }
        }
    }

    /// A `Result` whose error is a `Phase`.
    fn outcome(&mut self, ty: Scalar) -> String {
        let [first, second] =
            [(); 2].map(|()| self.sealed(|this| format!("{}.ok_or({})", this.option(ty, 0), this.phase())));
        match self.below(6) {
            0 => format!("{first}.map({})", self.closure(ty, |this, name| this.mixed(name, ty))),
            1 => format!("{first}.map_err(|phase| Phase::from(phase as u8 + 1))"),
            2 => format!("{first}.and_then({})", self.closure(ty, |_, name| format!("greater({second}, Ok({name}))"))),
            3 => first,
            _ => format!("greater({first}, {second})"),
        }
    }

    /// The value of a `Result`, or one that depends on its error.
    pub fn unwrapped_outcome(&mut self, ty: Scalar) -> String {
        let (outcome, [a, b]) = (self.outcome(ty), self.sealed(|this| [(); 2].map(|()| this.expr(ty, 0))));
        match self.below(5) {
            _ if self.takes_risk() => format!("{outcome}.{}", self.pick(&["unwrap()", "expect(\"a value\")"])),
            0 => format!("{outcome}.unwrap_or({a})"),
            1 => format!("{outcome}.unwrap_or_else(|phase| if phase == Phase::Gas {{ {a} }} else {{ {b} }})"),
            2 => {
                let test = self.pick(&["is_ok()", "is_err()", "err() == Some(Phase::Solid)"]);
                format!("(if {outcome}.{test} {{ {a} }} else {{ {b} }})")
            }
            _ => format!("(match {outcome} {{ Ok(found) => found, Err(Phase::Liquid) => {a}, Err(_) => {b} }})"),
        }
    }
}
