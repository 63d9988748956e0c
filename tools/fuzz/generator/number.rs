//! Operators, casts and methods of integers and floats. `depth` is that of the operands.

use super::{Generator, Scalar};

impl Generator {
    pub fn integer(&mut self, ty: Scalar, depth: u32) -> String {
        match self.below(16) {
            0..=2 => return self.cast_to_integer(ty, depth),
            3 => {
                if let Some(effect) = self.effect(ty) {
                    return effect;
                }
            }
            _ => {}
        }
        let a = self.expr(ty, depth);
        match self.below(16) {
            0..=4 => format!("({a} {} {})", self.pick(&["+", "-", "*", "+", "-", "&", "|", "^"]), self.expr(ty, depth)),
            5 | 6 => {
                let count = self.integer_type();
                format!("({a} {} {})", self.pick(&["<<", ">>"]), self.expr(count, depth))
            }
            7 | 8 => format!("({a} {} {})", self.pick(&["/", "%"]), self.divisor(ty, depth)),
            9 => {
                let method = self.pick(&["rem_euclid", "div_euclid", "wrapping_div", "wrapping_rem"]);
                format!("{a}.{method}({})", self.divisor(ty, depth))
            }
            10 | 11 => {
                let method =
                    self.pick(&["min", "max", "saturating_add", "saturating_sub", "saturating_mul", "midpoint"]);
                format!("{a}.{method}({})", self.expr(ty, depth))
            }
            12 => format!("{a}.{}({})", self.pick(&["rotate_left", "rotate_right", "pow"]), self.expr(Scalar::U32, 0)),
            13 => {
                let method = self.pick(&["count_ones", "leading_zeros", "trailing_zeros", "leading_ones"]);
                format!("({a}.{method}() as {ty})")
            }
            14 if ty.is_signed() => format!("(-{a}{})", self.pick(&["", ".abs()", ".signum()"])),
            14 => format!("{a}.{}()", self.pick(&["isqrt", "next_power_of_two", "wrapping_neg"])),
            _ => format!("(!{a}{})", self.pick(&["", ".reverse_bits()", ".swap_bytes()"])),
        }
    }

    /// Neither 0 nor -1, unless it takes a risk.
    pub fn divisor(&mut self, ty: Scalar, depth: u32) -> String {
        if self.takes_risk() {
            return self.expr(ty, depth);
        }
        match self.below(3) {
            0 => format!("{}{}_{ty}", if ty.is_signed() { self.pick(&["", "-"]) } else { "" }, self.random.u8(2..17)),
            _ => format!("({} & !1 | 2)", self.expr(ty, depth)),
        }
    }

    /// Changes a variable in the middle of an expression, which shows the order of evaluation.
    fn effect(&mut self, ty: Scalar) -> Option<String> {
        let (name, _) = self.variable(true, |other| other == ty.into())?;
        let other = self.expr(ty, 0);
        Some(match self.below(3) {
            0 => format!("({{ {name} ^= {other}; {name} }})"),
            1 => format!("({name} - advance(&mut {name}))"),
            _ => format!("exchange({other}, &mut {name})"),
        })
    }

    fn cast_to_integer(&mut self, ty: Scalar, depth: u32) -> String {
        let from = self.scalar();
        let value = self.expr(from, depth);
        if !from.is_float() {
            return format!("({value} as {ty})");
        }
        match self.below(4) {
            0 => format!("(tame({value}).to_bits() as {ty})"),
            1 => format!("({value} as {ty})"),
            _ => format!("((tame({value}) * {}) as {ty})", self.pick(&["100.0", "1e7", "1e16", "1e20"])),
        }
    }

    /// A literal with no suffix, whose type and value rustc takes from how its cast is written.
    pub fn cast_literal(&mut self, ty: Scalar) -> String {
        // Each is just off a tie between two `f32`s, and is that tie as an `f64`.
        const ROUNDED_TWICE: [&str; 2] = ["1.00000005960464477539062500001", "2.00000035762786865234374999999"];
        let literal = match self.below(4) {
            _ if ty.is_float() => self.pick(&[ROUNDED_TWICE[0], ROUNDED_TWICE[1], "-0.1", "3"]),
            0 => self.pick(&["2.9", "-1.5", "16777217.0", "1e30"]),
            1 if ty.is_signed() => self.pick(&["-1", "-129", "-0x8000_0001"]),
            _ => self.pick(&[
                "7",
                "300",
                "0x8000_0000",
                "!0",
                "!0xFFFF_FFFF",
                "(0xFFFF_FFFF)",
                "0x1_0000_0001",
                "(1 << 31)",
            ]),
        };
        match self.pick(&["#", "#", "(#)", "Same<#>", "_", "(_)", "Same<_>"]) {
            named if named.contains('#') => format!("({literal} as {})", named.replace('#', &ty.to_string())),
            inferred => format!("({{ let cast: {ty} = {literal} as {inferred}; cast }})"),
        }
    }

    pub fn float(&mut self, ty: Scalar, depth: u32) -> String {
        if self.one_in(5) {
            let from = Some(self.scalar()).filter(|&from| from != Scalar::BOOL).unwrap_or(Scalar::U32);
            let value = self.expr(from, depth);
            // Scaling by a power of two keeps every bit of a large integer's rounding.
            return match from.bits().checked_sub(10).filter(|_| from.is_integer()) {
                Some(excess) => format!("tame({value} as {ty} * {:e})", 0.5_f64.powi(excess as i32)),
                None => format!("({value} as {ty})"),
            };
        }
        let a = self.expr(ty, depth);
        match self.below(12) {
            // WGSL allows an error in these for `f32`.
            0 | 1 if ty != Scalar::F32 => format!("({a} / tame({}))", self.expr(ty, depth)),
            2 if ty == Scalar::F64 => format!("{a}.abs().sqrt()"),
            3 => format!("{a}.{}({})", self.pick(&["min", "max", "midpoint"]), self.expr(ty, depth)),
            4 | 5 => format!("{a}.{}()", self.pick(&["abs", "floor", "ceil", "trunc", "round", "round_ties_even"])),
            6 => format!("{a}.copysign({})", self.expr(ty, 0)),
            7 => format!("(-{a})"),
            _ => format!("({a} {} {})", self.pick(&["+", "-", "*"]), self.expr(ty, depth)),
        }
    }
}
