//! Views inside structs, enums, options and lists.

use crate::prelude::{Duo, Stack, Token, Weigh};
use einkorn::Result;
use einkorn::prelude::*;
use einkorn_fuzz_generator::sizes::{COUNT, LIST_LEN, ROW_LEN};

#[derive(Capture)]
pub struct Level {
    pub u: View<i32, 1>,
    pub scale: i32,
    #[capture(skip)]
    pub name: String,
}

#[kernel_fn]
impl Level {
    pub fn values(&self) -> &ViewRef<i32, 1> {
        &self.u
    }
}

#[kernel_fn]
impl Weigh for Level {
    fn weight(&self) -> u64 {
        (self.u[self.u.len() - 1] * self.scale) as u64
    }
}

#[derive(Capture)]
pub enum Supply {
    Steady(u16),
    Measured { table: View<u16, 1>, shift: usize },
}

#[kernel_fn]
impl Supply {
    pub fn at(&self, position: usize) -> u16 {
        match self {
            Self::Steady(rate) => *rate,
            Self::Measured { table, shift } => table[(position + *shift) % table.len()],
        }
    }
}

/// What kernels write. An iteration keeps to its own element, row or column, but for the sums in `bins`.
#[derive(Capture)]
pub struct Store {
    pub list: Vec<View<u32, 1>>,
    pub bins: [View<u32, 1>; LIST_LEN],
    pub extra: Option<View<u32, 1>>,
    pub duos: View<Duo<u32>, 1>,
    pub stacks: View<Stack<u32>, 1>,
    pub tokens: View<Token, 1>,
    pub rows: View<u32, 2>,
    pub columns: View<u32, 2>,
}

#[kernel_fn]
impl Store {
    pub fn deposit(&mut self, which: usize, i: usize, value: u32) {
        self.list[which % LIST_LEN][i] += value;
        self.duos[i].b ^= value;
    }
}

impl Store {
    pub fn new(space: &Space, has_extra: bool) -> Result<Self> {
        let line = || View::zeros(space, "store", [COUNT]);
        let numbers = Vec::from_iter(0..(COUNT * ROW_LEN) as u32);
        Ok(Self {
            list: (0..LIST_LEN).map(|_| line()).collect::<Result<_>>()?,
            bins: [line()?, line()?, line()?],
            extra: has_extra.then(line).transpose()?,
            duos: View::zeros(space, "duos", [COUNT])?,
            stacks: View::zeros(space, "stacks", [COUNT])?,
            tokens: View::zeros(space, "tokens", [COUNT])?,
            rows: View::from_slice(space, "rows", [COUNT, ROW_LEN], &numbers)?,
            columns: View::from_slice(space, "columns", [ROW_LEN, COUNT], &numbers)?,
        })
    }

    /// A line for each view.
    pub fn contents(&self) -> Result<String> {
        let lines = self.list.iter().chain(&self.bins).chain(&self.extra).map(|view| view.to_vec());
        let numbers = lines.chain([self.rows.to_vec(), self.columns.to_vec()]).collect::<Result<Vec<_>>>()?;
        let lines = numbers.iter().enumerate().map(|(at, values)| format!("view {at} of the store = {values:?}\n"));
        let (duos, stacks, tokens) = (self.duos.to_vec()?, self.stacks.to_vec()?, self.tokens.to_vec()?);
        Ok(format!(
            "{}store.duos = {duos:?}\nstore.stacks = {stacks:?}\nstore.tokens = {tokens:?}",
            String::from_iter(lines)
        ))
    }
}
