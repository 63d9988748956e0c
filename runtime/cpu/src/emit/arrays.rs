//! Local arrays. One that differs between lanes holds a vector for each item.

use super::function::{Function, Lanes};
use super::value::{Type, Value, WORD, word};
use super::writer::Slot;
use einkorn_ir::{ArrayId, Binary, Expr, Scalar, Stmt};
use std::collections::HashMap;

/// Visits the statements of a block, but not those of its nested patterns.
fn each_own<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block.iter().filter(|stmt| !matches!(stmt, Stmt::Nested { .. })) {
        visit(stmt);
        stmt.blocks().into_iter().for_each(|inner| each_own(inner, visit));
    }
}

impl Function<'_> {
    /// Makes room for the arrays that a block sets, and gives those.
    pub fn declare_arrays(&mut self, block: &[Stmt]) -> Vec<ArrayId> {
        let mut own = Vec::new();
        each_own(block, &mut |stmt| match *stmt {
            Stmt::SetItem { array, .. } if !own.contains(&array) => own.push(array),
            _ => {}
        });
        for &array in &own {
            let described = self.plan.kernel.arrays[array.index()];
            let lanes = if self.group.divergence.array_varies(array) { self.group.lanes } else { 1 };
            let room = self.array_room.entry((array, lanes));
            let slot = room.or_insert_with(|| {
                self.out.slots(Type { scalar: described.item, lanes }.stored(), described.len.into())
            });
            if self.arrays.insert(array, slot.clone()).is_some() {
                self.refuse("a closure sets an array from outside it", WORD);
            }
        }
        own
    }

    /// Turns the arrays that the setup fills with constants into tables, and gives the rest of the setup.
    pub fn declare_tables(&mut self) -> Vec<Stmt> {
        let (kernel, mut constants) = (self.plan.kernel, HashMap::new());
        let mut tables = Vec::from_iter(kernel.arrays.iter().map(|_| Some(HashMap::new())));
        for stmt in &kernel.setup {
            match *stmt {
                Stmt::Let(var, Expr::Const(bits)) => _ = constants.insert(var, bits),
                Stmt::SetItem { array, index, value } => {
                    let (table, item) = (&mut tables[array.index()], constants.get(&index).zip(constants.get(&value)));
                    table.take_if(|table| item.is_none_or(|(&index, &bits)| table.insert(index, bits).is_some()));
                }
                _ => stmt.walk(&mut |inner| {
                    if let Stmt::SetItem { array, .. } = inner {
                        tables[array.index()] = None;
                    }
                }),
            }
        }
        for ((id, array), table) in (0..).zip(&kernel.arrays).zip(&tables) {
            let Some(table) = table.as_ref().filter(|table| !table.is_empty()) else { continue };
            let ty = WORD.of(array.item).stored();
            let items = (0..array.len.into())
                .map(|index| Value::from_bits(ty, table.get(&index).copied().unwrap_or(0)).to_string());
            let (address, items) = (format!("@table{id}"), Vec::from_iter(items).join(", "));
            self.out
                .globals
                .declarations
                .insert(format!("{address} = private constant [{} x {ty}] [{items}]", array.len));
            self.arrays.insert(ArrayId(id), Slot { ty, address });
        }
        let is_done = |stmt: &&Stmt| matches!(stmt, Stmt::SetItem { array, .. } if self.arrays.contains_key(array));
        kernel.setup.iter().filter(|stmt| !is_done(stmt)).cloned().collect()
    }

    /// Where each lane's item lies, for an index that differs between them.
    fn items(&mut self, slots: &Slot, index: &Value) -> Lanes {
        let size = i64::from(slots.ty.scalar.size());
        let row = self.binary(Binary::Mul, index, &word(size * i64::from(slots.ty.lanes)));
        if let Some((first, step)) = row.line() {
            let own = if slots.ty.lanes == 1 { 0 } else { size };
            return Lanes::Strided(self.out.offset(&slots.address, first), step + own);
        }
        let mut offsets = self.cast(&row, Scalar::I32);
        if slots.ty.lanes > 1 {
            offsets = self.out.op("add", &offsets, &Value::by_lane(offsets.ty, |lane| lane * size));
        }
        Lanes::Scattered { base: slots.address.clone(), offsets, adjacent: None }
    }

    pub fn item(&mut self, array: ArrayId, index: &Value) -> Value {
        let scalar = self.plan.kernel.arrays[array.index()].item;
        let Some(slots) = self.arrays.get(&array).cloned() else {
            return self.refuse("it reads an array that is not set", WORD.of(scalar));
        };
        let stored = match index.is_uniform() {
            true => self.spilt(&slots, index),
            false => {
                let lanes = self.items(&slots, index);
                self.load_lanes(lanes, self.lane_type(slots.ty.scalar), false)
            }
        };
        self.out.loaded(stored, scalar)
    }

    pub fn set_item(&mut self, array: ArrayId, index: &Value, value: &Value) {
        let (slots, mut value) = (self.arrays[&array].clone(), self.out.stored(value));
        if !index.is_uniform() {
            let lanes = self.items(&slots, index);
            return self.store_lanes(lanes, &value);
        }
        let slot = self.out.at(&slots, index);
        if let Some(mask) = self.group.mask.clone().filter(|_| slot.ty.lanes > 1) {
            let old = self.out.get(&slot);
            value = self.out.select(&mask, &value, &old);
        }
        self.out.set(&slot, &value);
    }
}
