//! Updates that meet in an element. Each kernel keeps to updates that commute, so any order gives the same bits.

use super::sizes::{COLUMNS, COUNT, ROWS, WIDTH};
use super::{Generator, Scalar};

/// Ways to write an update of `@` by `#`. Those of one family commute with each other.
const FAMILIES: [&[&str]; 7] = [
    &["@ += #", "@ -= #", "@ = @ + #", "@ = # + @", "@ = @ - #"],
    &["@ += #", "@ = @ + # - 1", "@ = @.wrapping_add(#)", "@ = 3 + (# + @)"],
    &["@ ^= #", "@ = @ ^ #", "@ = !(# ^ @)"],
    &["@ |= # & # >> 1", "@ = @ | 1 << #"],
    &["@ = @.max(#)", "@ = #.max(@)"],
    &["@ = @.min(#)"],
    &["@ = (@ + 1) * (# | 1) - 1"],
];

impl Generator {
    /// Updates a view at each of the indices, with a digest of the variables in scope.
    fn update(&mut self, view: &str, indices: &[String], family: &[&str], ty: Scalar) {
        let (name, digest) = (self.name("u"), self.digest(ty));
        self.line(format!("let {name} = {digest};"));
        for index in indices {
            let update = self.pick(family).replace('@', &format!("{view}[{index}]")).replace('#', &name);
            self.line(update + ";");
        }
    }

    /// With no `as_atomic`, at indices that are computed, affine or the same for all.
    pub fn scattered_updates(&mut self, ty: Scalar) {
        let family = self.pick(&FAMILIES);
        self.over_range("parallel_for", "", |this| {
            this.body(ty, 1);
            let bin = this.expr(Scalar::USIZE, 1);
            this.line(format!("let bin = {bin} % 7;"));
            let choices = ["bin", "bin", "i / 3", "i % 5", "4", "i", "i / 2 * 2", &format!("(i + 1) % {COUNT}")];
            let indices: Vec<_> = (0..=this.below(2)).map(|_| this.pick(&choices).to_owned()).collect();
            this.update("y", &indices, family, ty);
        });
    }

    /// Each iteration updates a run of elements, which may just touch or just overlap its neighbour's.
    pub fn strided_updates(&mut self, ty: Scalar) {
        let (family, stride) = (self.pick(&FAMILIES), self.pick(&[2, 3, 5]));
        let len = stride + self.below(3) - 1;
        let count = (COUNT - len) / stride + 1;
        let index = match self.below(4) {
            0 => format!("{} - (i * {stride} + k)", COUNT - 1),
            1 => format!("(i as i32 * {stride} + k as i32) as usize"),
            2 => format!("(i as u8 * {stride}) as usize + k"),
            _ => format!("{stride} * i + k"),
        };
        self.block(format!("shown(space.parallel_for(\"fuzz\", 0..{count}, kernel!(|i| {{"), "})))", |this| {
            this.body(ty, 1);
            this.block(format!("for k in 0..{len}_usize {{"), "}", |this| {
                this.declare("k", Scalar::USIZE, false);
                this.update("y", &[index], family, ty);
            });
        });
    }

    /// The threads of a team meet in its scratch, and in an element that is the team's own or that teams share.
    pub fn team_updates(&mut self, ty: Scalar, column: usize) {
        let family = self.pick(&FAMILIES);
        let shared = ["team.index()", "0", &format!("k % {ROWS}"), "i + k"]
            .map(|row| format!("[{row}, {}]", COLUMNS - 1 - column));
        let (view, index, ty) = match self.below(2) {
            0 => ("tile", self.pick(&["k / 2", "k % 3", "5", "k"]).to_owned(), ty),
            _ => ("out", self.pick(&shared), Scalar::U64),
        };
        self.sealed(|this| {
            this.block(format!("team.for_each(0..{WIDTH}, |k| {{"), "});", |this| {
                this.declare("k", Scalar::USIZE, false);
                this.update(view, &[index], family, ty);
            });
        });
    }
}
