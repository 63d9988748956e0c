//! Follows a value back to its load, through variables and items that are set in one place only.

use crate::{Address, ArrayId, Expr, Kernel, Stmt, Var};
use std::collections::HashMap;

/// A value that has been copied more often than this counts as computed.
const MOST_COPIES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Variable(Var),
    /// With no index, any item.
    Item(ArrayId, Option<u64>),
}

pub(super) struct Origins<'a> {
    definitions: Vec<Option<&'a Expr>>,
    /// None if there are several.
    values: HashMap<Holder, Option<Var>>,
    loads: HashMap<Var, Address>,
}

impl<'a> Origins<'a> {
    pub fn new(kernel: &'a Kernel) -> Self {
        let mut origins = Self { definitions: kernel.definitions(), values: HashMap::new(), loads: HashMap::new() };
        for stmt in kernel.statements() {
            let (holder, value) = match *stmt {
                Stmt::Set { target, value } => (Holder::Variable(target), value),
                Stmt::SetItem { array, index, value } => (origins.item(array, index), value),
                Stmt::Load { into, at } => {
                    origins.loads.insert(into, at);
                    continue;
                }
                _ => continue,
            };
            origins.values.entry(holder).and_modify(|only| *only = None).or_insert(Some(value));
        }
        origins
    }

    fn item(&self, array: ArrayId, index: Var) -> Holder {
        Holder::Item(
            array,
            if let Some(&Expr::Const(index)) = self.definitions[index.index()] { Some(index) } else { None },
        )
    }

    pub fn loaded_from(&self, value: Var) -> Option<Address> {
        let earlier = |value: &Var| match *self.definitions[value.index()]? {
            Expr::Get(variable) => *self.values.get(&Holder::Variable(variable))?,
            Expr::Item(array, index) if !self.values.contains_key(&Holder::Item(array, None)) => {
                *self.values.get(&self.item(array, index))?
            }
            _ => None,
        };
        std::iter::successors(Some(value), earlier).take(MOST_COPIES).find_map(|value| self.loads.get(&value).copied())
    }
}
