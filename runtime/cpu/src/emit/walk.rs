//! The loops over a range, a vector of neighbouring indices at a time.

use super::function::{Function, Group, Retry};
use super::value::{Slope, Type, Value, word};
use einkorn_ir::{Binary, Scalar};

/// Its numbers are words.
pub struct Dimension {
    pub axis: usize,
    pub start: Value,
    pub len: Value,
}

/// Some of the positions of a range.
pub struct Walk<'a> {
    /// From the fastest to the slowest.
    pub dimensions: &'a [Dimension],
    pub index: Scalar,
    pub first: Value,
    pub end: Value,
    pub lanes: u32,
    /// Whether each position must be in the lane of its remainder, as the tree of a reduction needs.
    pub is_aligned: bool,
    /// Whether what is left of a row runs one index at a time, and not under a mask.
    pub has_scalar_tail: bool,
}

/// One vector of indices.
pub struct Visit {
    pub index: Vec<Value>,
    pub group: Group,
    /// The position of the first lane, and the one after the last that runs.
    pub position: Value,
    pub next: Value,
}

impl Function<'_> {
    /// `visit` writes the body: once for whole vectors, and once for the masked ones at the ends of rows.
    pub fn walk(&mut self, walk: &Walk, mut visit: impl FnMut(&mut Self, Visit)) {
        let (fastest, lanes) = (&walk.dimensions[0], word(walk.lanes));
        let [rows, groups, whole, rest, retry, done] = self.out.blocks();
        let [position, end, has_faulted] = [&walk.first, &walk.end, &word(0)].map(|first| self.out.variable(first));

        self.out.enter(rows);
        let (at, limit) = (self.out.get(&position), self.out.get(&end));
        let is_done = self.out.compare("uge", &at, &limit);
        self.out.jump_if(&is_done, true, done);
        let (mut index, origin) = self.row(walk, &at);
        let row_end = self.out.op("add", &origin, &fastest.len);
        let row_end = self.binary(Binary::Min, &row_end, &limit);
        let shift = self.out.op("sub", &fastest.start, &origin);
        let mut run = |this: &mut Self, first: Value, next: Value, lanes: u32, mask: Option<Value>| {
            let coordinate = this.out.op("add", &first, &shift);
            let coordinate = this.cast(&coordinate, walk.index);
            index[fastest.axis] = this.consecutive(coordinate, lanes);
            let retry = (lanes > 1).then(|| Retry { block: retry, position: first.clone(), end: end.clone() });
            let group = Group { lanes, mask, retry, ..Group::default() };
            visit(this, Visit { index: index.clone(), group, position: first, next: next.clone() });
            this.out.set(&position, &next);
        };
        let skew = |this: &mut Self, at: &Value| {
            this.out.op("and", at, &word(if walk.is_aligned { walk.lanes - 1 } else { 0 }))
        };

        self.out.enter(groups);
        let at = self.out.get(&position);
        let skewed = skew(self, &at);
        let is_skewed = self.out.compare("ne", &skewed, &word(0));
        self.out.jump_if(&is_skewed, true, rest);
        self.out.enter(whole);
        let at = self.out.get(&position);
        let next = self.out.op("add", &at, &lanes);
        let is_short = self.out.compare("ugt", &next, &row_end);
        self.out.jump_if(&is_short, true, rest);
        run(self, at, next, walk.lanes, None);
        self.out.jump(whole);

        self.out.enter(rest);
        let at = self.out.get(&position);
        let is_row_done = self.out.compare("uge", &at, &row_end);
        self.out.jump_if(&is_row_done, true, rows);
        if walk.lanes > 1 && walk.has_scalar_tail {
            let next = self.out.op("add", &at, &word(1));
            run(self, at, next, 1, None);
        } else if walk.lanes > 1 {
            let skewed = skew(self, &at);
            let first = self.out.op("sub", &at, &skewed);
            let next = self.out.op("add", &first, &lanes);
            let next = self.binary(Binary::Min, &next, &row_end);
            let count = self.out.op("sub", &next, &first);
            let numbers = Value::by_lane(Type { scalar: Scalar::I32, lanes: walk.lanes }, |lane| lane);
            let [from, to] = [skewed, count].map(|lane| self.cast(&lane, Scalar::I32));
            let (has_begun, has_not_ended) =
                (self.out.compare("sge", &numbers, &from), self.out.compare("slt", &numbers, &to));
            let mask = self.out.op("and", &has_begun, &has_not_ended);
            run(self, first, next, walk.lanes, Some(mask));
        }
        self.out.jump(groups);

        self.out.enter(retry);
        self.out.set(&has_faulted, &word(1));
        self.out.jump(rows);

        self.out.enter(done);
        let (has_faulted, [well]) = (self.out.get(&has_faulted), self.out.blocks());
        let is_well = self.out.compare("eq", &has_faulted, &word(0));
        self.out.jump_if(&is_well, true, well);
        self.out.leave("ret i32 1");
        self.out.enter(well);
    }

    /// The slower coordinates at a position, and the position at which its row starts.
    fn row(&mut self, walk: &Walk, position: &Value) -> (Vec<Value>, Value) {
        let (fastest, mut index) = (&walk.dimensions[0], vec![word(0); walk.dimensions.len()]);
        let Some((slowest, between)) = walk.dimensions[1..].split_last() else { return (index, word(0)) };
        let mut rest = self.out.op("udiv", position, &fastest.len);
        let origin = self.out.op("mul", &rest, &fastest.len);
        let mut place = |this: &mut Self, dimension: &Dimension, steps: &Value| {
            let coordinate = this.out.op("add", &dimension.start, steps);
            index[dimension.axis] = this.cast(&coordinate, walk.index);
        };
        for dimension in between {
            let steps = self.out.op("urem", &rest, &dimension.len);
            place(self, dimension, &steps);
            rest = self.out.op("udiv", &rest, &dimension.len);
        }
        place(self, slowest, &rest);
        (index, origin)
    }

    fn consecutive(&mut self, first: Value, lanes: u32) -> Value {
        if lanes == 1 {
            return first;
        }
        let all = self.out.op("add", &first, &Value::by_lane(Type { lanes, ..first.ty }, |lane| lane));
        Value { slope: Slope::Exact { first: first.into(), step: 1 }, ..all }
    }
}
