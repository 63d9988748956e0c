//! The prelude's structs and enums, with their operators, conversions and traits. They hold integers.

use super::{Generator, Scalar, Type};

impl Generator {
    pub fn user_type(&mut self, ty: Scalar) -> Type {
        self.pick(&[Type::Duo(ty), Type::Duo(ty), Type::Shape(ty), Type::Shape(ty), Type::Phase])
    }

    /// A variable of the type, more often than not, if there is one.
    fn operand(&mut self, ty: Type, depth: u32) -> String {
        match self.variable(false, |other| other == ty) {
            Some((name, _)) if !self.one_in(3) => name,
            _ => self.value(ty, depth),
        }
    }

    pub fn duo(&mut self, ty: Scalar, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1).filter(|_| !self.one_in(4)) else {
            let a = self.expr(ty, 0);
            return match self.below(5) {
                0 => format!("Duo::from({a})"),
                1 => format!("({{ let made: Duo<{ty}> = {a}.into(); made }})"),
                2 => format!("(Duo {{ b: {a}, ..Default::default() }})"),
                3 if ty == Scalar::I32 => "x.duos[i]".to_owned(),
                _ => format!("(Duo {{ b: {a}, a: {} }})", self.expr(ty, 0)),
            };
        };
        let [p, q] = [(); 2].map(|()| self.operand(Type::Duo(ty), depth));
        match self.below(7) {
            0 => format!("(-{p})"),
            1 => format!("quadratic({p}, {q})"),
            2 => format!("(Duo {{ a: {}, ..{p} }})", self.expr(ty, depth)),
            _ => format!("({p} {} {q})", self.pick(&["+", "-", "*", "/"])),
        }
    }

    pub fn phase(&mut self) -> String {
        match self.below(6) {
            0 => self.pick(&["Phase::Solid", "Phase::Gas", "Phase::default()"]).to_owned(),
            1 | 2 => "x.phases[i]".to_owned(),
            _ => format!("Phase::from({})", self.expr(Scalar::U8, 0)),
        }
    }

    pub fn shape(&mut self, ty: Scalar, depth: u32) -> String {
        match self.below(7) {
            _ if ty == Scalar::I32 && self.one_in(3) => format!("x.shapes[{}]", self.list_index()),
            0 => format!("Shape::<{ty}>::{}", self.pick(&["Empty", "default()"])),
            1 => format!("Shape::Dot({})", self.expr(ty, depth.min(1))),
            3.. if depth > 0 => {
                let [then, otherwise] = [(); 2].map(|()| self.operand(Type::Shape(ty), depth - 1));
                format!("(if {} {{ {then} }} else {{ {otherwise} }})", self.condition(0))
            }
            _ => {
                let (ends, phase) = (self.operand(Type::Duo(ty), 0), self.operand(Type::Phase, 0));
                format!("(Shape::Span {{ ends: {ends}, phase: {phase} }})")
            }
        }
    }

    pub fn integer_from_user_type(&mut self, ty: Scalar, depth: u32) -> String {
        let (first, second) = (self.user_type(ty), self.user_type(ty));
        match self.below(7) {
            0 => format!("({}.biased({}) as {ty})", self.operand(first, depth), self.expr(Scalar::U64, 0)),
            // The references must outlast no change.
            1 => self.sealed(|this| {
                format!("(outweigh(&{}, &{}) as {ty})", this.operand(first, 0), this.operand(second, 0))
            }),
            2 => format!("({} as {ty})", self.operand(Type::Phase, 0)),
            3 => format!("{}[i % {}]", self.operand(Type::Duo(ty), depth), 2 + u8::from(self.takes_risk())),
            4 if self.variable(true, |other| other == Type::Duo(ty)).is_some() => {
                let (name, _) = self.variable(true, |other| other == Type::Duo(ty)).expect("there is one");
                format!("{name}.stir({})", self.expr(ty, 0))
            }
            _ => {
                let (shape, guard, rest) = (self.operand(Type::Shape(ty), 1), self.condition(0), self.expr(ty, 0));
                let arms = self.pick(&[
                    "Shape::Empty | Shape::Dot(0) => 3, Shape::Dot(n) | Shape::Span { ends: Duo { b: n, .. }, .. } if # => n",
                    "Shape::Span { ends, phase: Phase::Gas | Phase::Solid } => ends.a, Shape::Dot(n @ 1..) if # => !n",
                    "Shape::Empty if # => 5, Shape::Span { ref ends, phase } if phase != Phase::Liquid => ends[1]",
                ]);
                format!("(match {shape} {{ {}, _ => {rest} }})", arms.replace('#', &guard))
            }
        }
    }

    pub fn comparison_of_user_types(&mut self) -> String {
        let ty = self.integer_type();
        let ty = self.user_type(ty);
        format!("({} {} {})", self.operand(ty, 0), self.pick(&["==", "!="]), self.operand(ty, 0))
    }

    pub fn user_type_statement(&mut self) {
        match self.variable(true, |ty| matches!(ty, Type::Duo(_) | Type::Shape(_))) {
            Some((name, Type::Duo(ty))) => {
                let (operator, value) = (self.pick(&["+", "-", "*", "/"]), self.sealed(|this| this.duo(ty, 1)));
                self.line(format!("{name} {operator}= {value};"));
            }
            Some((name, Type::Shape(ty))) => {
                let (value, change) = (self.name("v"), self.expr(ty, 1));
                self.line(format!("let {value} = {change};"));
                self.line(format!(
                    "match &mut {name} {{ Shape::Dot(n) => *n += {value}, Shape::Span {{ ends, .. }} => ends.b ^= {value}, \
                     empty => *empty = Shape::Dot({value}) }}"
                ));
            }
            _ => {
                let ty = self.integer_type();
                let ty = self.user_type(ty);
                self.declaration_of(ty);
            }
        }
    }
}
