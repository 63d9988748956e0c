//! Expressions that any type has: leaves, places, indices, branches and conditions.
//!
//! Each is generated in a form that can be an operand or a receiver as it stands.

use super::sizes::{COUNT, INPUT_LEN};
use super::{Generator, Scalar, Type};

impl Generator {
    pub fn expr(&mut self, ty: Scalar, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        match self.below(15) {
            0 => self.leaf(ty),
            1 => self.branch(ty, depth),
            2 => format!("x.{ty}s[{}]", self.input_index(depth)),
            3 if ty.is_integer() => self.integer_from_user_type(ty, depth),
            4 if ty.is_integer() => self.integer_from_pack(ty),
            3 if ty.is_float() => format!("tame(quadratic({}, {}))", self.leaf(ty), self.leaf(ty)),
            5 if self.one_in(2) => format!("x.{ty}s[{}]", self.any_index()),
            _ if ty.is_integer() => self.integer(ty, depth),
            _ if ty.is_float() => self.float(ty, depth),
            _ => self.condition(depth),
        }
    }

    /// An expression that is fit to keep in a variable.
    pub fn stored(&mut self, ty: Scalar, depth: u32) -> String {
        let value = self.expr(ty, depth);
        if ty.is_float() && depth > 0 { format!("tame({value})") } else { value }
    }

    pub fn value(&mut self, ty: Type, depth: u32) -> String {
        match ty {
            Type::Scalar(ty) => self.stored(ty, depth),
            Type::Array(item, len) if depth > 1 && self.one_in(2) => self.derived_array(item, len),
            Type::Array(item, len) if len > 4 => format!("[{}; {len}]", self.stored(item, 1)),
            Type::Array(item, len) => {
                format!("[{}]", (0..len).map(|_| self.leaf(item)).collect::<Vec<_>>().join(", "))
            }
            Type::Pair(first, second) => format!("({}, {})", self.stored(first, 1), self.stored(second, 1)),
            Type::Option(inner) => self.option(inner, 1),
            Type::Duo(ty) => self.duo(ty, depth),
            Type::Stack(ty) => format!("Stack({})", self.value(Type::Array(ty, 3), depth)),
            Type::Shape(ty) => self.shape(ty, depth),
            Type::Phase => self.phase(),
        }
    }

    pub fn leaf(&mut self, ty: Scalar) -> String {
        match self.below(10) {
            0 if ty != Scalar::BOOL => self.cast_literal(ty),
            0 | 1 => self.literal(ty),
            2 => format!("x.some_{ty}"),
            3 => format!("x.{ty}s[i]"),
            _ => self.place(ty, false).unwrap_or_else(|| format!("x.{ty}s[i + {}]", self.below(INPUT_LEN - COUNT))),
        }
    }

    pub fn literal(&mut self, ty: Scalar) -> String {
        let digits = if ty.is_integer() {
            let (least, greatest) = ty.bounds();
            let (any, power) = (self.random.i128(least..=greatest), 1 << self.random.u32(..ty.bits() - 1));
            self.pick(&[0, 1, 2, 3, 7, least.max(-1), least, greatest, any, power]).to_string()
        } else if ty.is_float() {
            self.pick(&["0.1", "0.5", "1.0", "-1.0", "2.5", "-3.5", "0.3333333333", "255.5", "-1000.0"]).to_owned()
        } else {
            return self.random.bool().to_string();
        };
        if digits.starts_with('-') { format!("({digits}_{ty})") } else { format!("{digits}_{ty}") }
    }

    /// A variable of this type, or such a part of one.
    pub fn place(&mut self, ty: Scalar, to_change: bool) -> Option<String> {
        let (name, whole) = self.variable(to_change, |whole| whole.holds(ty))?;
        Some(match whole {
            Type::Array(_, len) if self.one_in(3) => format!("{name}[{}]", self.below(len)),
            Type::Duo(_) => format!("{name}{}", self.pick(&[".a", ".b", "[i % 2]"])),
            Type::Stack(_) => format!("{name}[i % {}]", 1 + self.below(3) + usize::from(self.takes_risk())),
            Type::Array(_, len) => {
                // An index that named the array would nest without end, and could borrow it twice.
                let ty = self.integer_type();
                let index = self.variable(false, |other| other == ty.into());
                let index = index.map_or_else(|| "i".to_owned(), |(index, _)| format!("{index} as usize"));
                format!("{name}[{index} % {}]", len + usize::from(self.takes_risk()))
            }
            Type::Pair(first, _) => format!("{name}.{}", u8::from(first != ty)),
            _ => name,
        })
    }

    /// An index that reaches an input's last element, or if it takes a risk, the one after.
    fn input_index(&mut self, depth: u32) -> String {
        let end = INPUT_LEN + usize::from(self.takes_risk());
        let (last, ty) = (end - 1, self.integer_type());
        match self.below(9) {
            0 => format!("i + {}", end - COUNT),
            1 => format!("{last} - i"),
            2 => format!("i / 2 * 3 + {}", last - (COUNT - 1) / 2 * 3),
            3 => format!("if i > 0 {{ i - {} }} else {{ {last} }}", 1 + end - INPUT_LEN),
            4 => format!("{} as usize + {}", self.expr(Scalar::U8, depth), end - INPUT_LEN),
            5 => format!("({} as usize).min({last})", self.expr(ty, depth)),
            6 => format!("{{ let at = {} as usize; if at < {end} {{ at }} else {{ i }} }}", self.expr(ty, depth)),
            7 => format!("({} as i64).clamp(-9, {}).wrapping_add(9) as usize", self.expr(ty, depth), last - 9),
            _ => format!("{} as usize % {end}", self.expr(ty, depth)),
        }
    }

    fn branch(&mut self, ty: Scalar, depth: u32) -> String {
        let (then, otherwise) = (self.expr(ty, depth), self.leaf(ty));
        match self.below(7) {
            0 => {
                let (tested, name) = (self.integer_type(), self.name("m"));
                let (scrutinee, other) = (self.expr(tested, depth), self.leaf(ty));
                let guard = self.sealed(|this| {
                    this.declare(&name, tested, false);
                    this.condition(0)
                });
                let pattern = self.pick(&["0", "1 | 3", "2..=5", "..4", "6.."]);
                format!(
                    "(match {scrutinee} % 8 {{ {pattern} => {then}, {name} if {guard} => {other}, _ => {otherwise} }})"
                )
            }
            1 => format!("{}.unwrap_or({then})", self.option(ty, depth)),
            2 => {
                let label = self.name("'found");
                format!("({label}: {{ if {} {{ break {label} {then}; }} {otherwise} }})", self.condition(depth))
            }
            3 => self.unwrapped_outcome(ty),
            4 => self.chosen_value(ty),
            _ => format!("(if {} {{ {then} }} else {{ {otherwise} }})", self.condition(depth)),
        }
    }

    pub fn condition(&mut self, depth: u32) -> String {
        let ty = self.scalar();
        match self.below(10) {
            0 | 1 if depth > 0 => {
                let operator = self.pick(&["&&", "||", "&&", "||", "&", "|", "^"]);
                format!("({} {operator} {})", self.condition(depth - 1), self.condition(depth - 1))
            }
            2 => format!("(!{})", self.expr(Scalar::BOOL, depth)),
            3 if depth > 0 => format!("{}.is_some()", self.option(ty, depth - 1)),
            5 if depth > 0 => self.comparison_of_user_types(),
            6 if depth > 0 => {
                let (method, [a, b, c]) =
                    (if ty.is_float() { "total_cmp" } else { "cmp" }, [(); 3].map(|()| self.leaf(ty)));
                let then = self
                    .pick(&[
                        "",
                        ".reverse()",
                        &format!(".then(i.cmp(&{}))", COUNT / 2),
                        &format!(".then_with(|| {c}.{method}(&{a}))"),
                    ])
                    .to_owned();
                format!("{a}.{method}(&{b}){then}.is_{}()", self.pick(&["lt", "le", "eq", "ne", "gt", "ge"]))
            }
            4 if ty.is_integer() => format!("matches!({} & 15, 1 | 4..=9)", self.expr(ty, depth)),
            _ => {
                let operator = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
                format!("({} {operator} {})", self.expr(ty, depth), self.leaf(ty))
            }
        }
    }
}
