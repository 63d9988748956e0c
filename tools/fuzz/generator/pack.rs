//! Views in options, lists, structs and enums; slices; and references to elements.

use super::sizes::{COUNT, LIST_LEN, ROW_LEN};
use super::{Generator, Scalar};

impl Generator {
    /// An index into a list that is constant, follows from a capture, or differs between iterations.
    pub fn list_index(&mut self) -> String {
        let len = LIST_LEN + usize::from(self.takes_risk());
        match self.below(5) {
            0 => self.below(LIST_LEN).to_string(),
            1 => format!("(x.some_u8 as usize + {}) % {len}", self.below(LIST_LEN)),
            2 => format!("i % {len}"),
            _ => format!("{} % {len}", self.expr(Scalar::USIZE, 0)),
        }
    }

    /// An index of any integer type, for a view of at least `COUNT` elements.
    pub fn any_index(&mut self) -> String {
        let ty = self.integer_type();
        match self.below(3) {
            0 => "i".to_owned(),
            _ if ty.is_signed() && self.takes_risk() => format!("(i / 2) as {ty} - 1"),
            _ => format!("{} & 127", self.expr(ty, 0)),
        }
    }

    /// A range inside a row.
    fn row_range(&mut self) -> String {
        let past = usize::from(self.takes_risk());
        let ranges = ["..", "1..", "i % 3..", "1..=3", &format!("i % 2..i % {} + 2", ROW_LEN - 1 + past)];
        self.pick(&ranges).to_owned()
    }

    /// Part of a row or a column of the input of rank 2, with at least one element.
    pub fn grid_slice(&mut self) -> String {
        match self.below(3) {
            0 => format!("x.grid.slice((i / 2..i / 2 + 3, i % {ROW_LEN}))"),
            _ => format!("x.grid.slice((i, {}))", self.row_range()),
        }
    }

    pub fn integer_from_pack(&mut self, ty: Scalar) -> String {
        // An index must not change while a list is borrowed.
        let (which, at) = self.sealed(|this| (this.list_index(), this.any_index()));
        let (option, list) = (self.pick(&["x.present", "x.absent"]), self.pick(&["x.list", "x.trio"]));
        let value = match self.below(15) {
            0 | 1 => format!("{list}[{which}][{at}]"),
            2 => format!("({{ let view = &{list}[{which}]; view[view.len() - 1 - i] }})"),
            3 => format!("(x.levels[{which}].u[{at}] * x.levels[{}].scale)", self.list_index()),
            4 => format!("x.levels[{which}].{}", self.pick(&["values()[i]", "biased(i as u64)"])),
            5 => format!("(if let Some(view) = &{option} && i % 2 == 0 {{ view[{at}] }} else {{ 9 }})"),
            6 => format!("{option}.as_ref().map_or(9, |view| view[{at}])"),
            7 => format!("x.supplies[{which}].at(i)"),
            8 => {
                let adaptor = self.pick(&["", ".rev()", ".skip(1)", ".step_by(2)", ".filter(|view| view[i] % 2 == 0)"]);
                format!("{list}.iter(){adaptor}.fold(1_u32, |sum, view| sum * 3 + view[{at}] as u32)")
            }
            9 => format!(
                "({{ let mut sum = 0; for l in 0..{LIST_LEN} {{ sum = sum * 3 + x.levels[l].u[{at}]; }} sum }})"
            ),
            10 => format!("{}[{}]", self.grid_slice(), usize::from(self.takes_risk())),
            11 => format!("x.tokens[{at}].weight()"),
            12 => format!("{}[{which}].1", self.pick(&["x.taps", "STENCIL"])),
            13 => format!(
                "{}.iter().map(|&(shift, weight)| x.i32s[i + shift] * weight).sum::<i32>()",
                self.pick(&["x.taps", "STENCIL"])
            ),
            _ => format!("x.duos[{at}][i % 2]"),
        };
        format!("({value} as {ty})")
    }

    /// Writes the variable `value` into the store.
    pub fn store_statement(&mut self) {
        let which = self.list_index();
        let (range, adaptor) = (self.row_range(), self.pick(&["", ".rev()", ".skip(1)", ".step_by(2)"]));
        let line = self.pick(&["store.rows.slice_mut((i, #))", "store.columns.slice_mut((#, i))"]).replace('#', &range);
        let statement = match self.below(21) {
            0 => format!("store.list[{which}][i] += value;"),
            1 => format!("let cell = &mut store.list[{which}][i]; *cell = *cell * 3 + value;"),
            2 => format!(
                "for (k, view) in store.list.iter_mut().enumerate(){adaptor} {{ view[i] ^= value + k as u32; }}"
            ),
            3 => format!("for view in &mut store.bins {{ view[value % {COUNT}] += value; }}"),
            4 => format!("store.bins[{which}][value % 7] += value;"),
            5 => "if let Some(extra) = &mut store.extra { extra[i] -= value; }".to_owned(),
            6 => format!("store.deposit({which}, i, value);"),
            7 => format!("{}store.duos[i].stir(value);", self.pick(&["", "store.duos[i].a += 1; "])),
            8 => "let duo = &mut store.duos[i]; *duo *= Duo::from(value); std::mem::swap(&mut duo.a, &mut duo.b);"
                .to_owned(),
            9 => "store.stacks[i][value as usize % 3] += value; store.duos[i] -= Duo::from(value);".to_owned(),
            10 => format!("let mut line = {line}; let last = line.len() - 1; line[last] += value; line.swap(0, last);"),
            11 => format!("{line}.fill(value);"),
            12 => format!(
                "for (cell, given) in {line}.iter_mut().zip(&{}) {{ *cell -= *given as u32; }}",
                self.grid_slice()
            ),
            13 => format!("{line}.iter_mut().filter(|cell| **cell % 2 == 0).for_each(|cell| *cell ^= value);"),
            14 => "store.tokens[i].absorb(value); store.tokens[i].absorb(value >> 3);".to_owned(),
            15 => "store.tokens[i] = x.tokens[i]; if let Token::Count(n) = &mut store.tokens[i] { *n += value; }"
                .to_owned(),
            16 => format!("*lesser(&mut store.list[{which}][i], &mut store.duos[i][value as usize % 2]) ^= value;"),
            17 => format!(
                "*(if value % 3 == 0 {{ &mut store.bins[{which}][value % 7] }} else {{ &mut store.rows[[i, 1]] }}) += value;"
            ),
            18 => "let mut own = 3; let cell = match value % 3 { 0 => &mut own, 1 => &mut store.stacks[i][i % 3], \
                   _ => &mut store.columns[[2, i]] }; *cell = *cell * 5 + value; store.duos[i][i % 2] += own;"
                .to_owned(),
            _ => format!("for (k, cell) in {line}.iter_mut(){adaptor}.enumerate() {{ *cell += value << k; }}"),
        };
        self.line(format!("{{ {statement} }}"));
    }
}
