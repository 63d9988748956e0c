//! Buffers and on-chip memory: their declarations, accesses and barriers.

use super::{Printer, WgslOptions, bitcast};
use crate::code::{Address, AtomicOp, Expr, Program, Scalar, Stmt, Storage, Var};

/// How one memory is declared.
pub(super) struct Usage {
    /// The type of its items. A float is atomic only for a native add, and otherwise goes as its bits.
    item: Scalar,
    atomic: bool,
}

/// What the statements do with one memory.
#[derive(Clone, Default)]
struct Accesses {
    volatile: bool,
    updated: bool,
}

impl Usage {
    pub(super) fn survey(program: &Program, options: WgslOptions) -> Vec<Self> {
        let mut accesses = vec![Accesses::default(); program.memories.len()];
        collect(&program.body, &mut accesses);
        let usages = program.memories.iter().zip(accesses).map(|(memory, accesses)| {
            // An atomic access is the only kind that WGSL promises to make exactly once.
            let racy = (memory.atomic || accesses.volatile) && (memory.written || memory.storage != Storage::Buffer);
            let atomic = racy && (memory.cell.size() == 4 || options.has_i64_atomics);
            let as_bits = atomic && memory.cell.is_float() && !accesses.updated;
            let item = if as_bits { memory.cell.unsigned() } else { memory.cell };
            Self { item, atomic }
        });
        usages.collect()
    }
}

fn collect(block: &[Stmt], accesses: &mut [Accesses]) {
    for stmt in block {
        if let Stmt::Load(_, at) | Stmt::Store(at, _) | Stmt::Atomic { at, .. } = stmt {
            let memory = &mut accesses[at.memory as usize];
            memory.volatile |= at.volatile;
            memory.updated |= matches!(stmt, Stmt::Atomic { .. });
        }
        stmt.blocks().for_each(|inner| collect(inner, accesses));
    }
}

impl Printer<'_> {
    /// Gives the first binding that is left free.
    pub(super) fn declare_memories(&mut self) -> u32 {
        let mut binding = 0;
        for (number, memory) in self.program.memories.iter().enumerate() {
            let Usage { item, atomic, .. } = self.memories[number];
            let ty = if atomic { format!("atomic<{item}>") } else { item.to_string() };
            if let Storage::Shared(bytes) = memory.storage {
                self.line(format_args!("var<workgroup> m{number}: array<{ty}, {}>;", bytes / item.size()));
            } else {
                let access = if memory.written { "read_write" } else { "read" };
                self.line(format_args!("@group(0) @binding({binding}) var<storage, {access}> m{number}: array<{ty}>;"));
                binding += 1;
            }
        }
        if self.uniformity.has_doubts() {
            self.line("var<workgroup> group_condition: u32;");
        }
        binding
    }

    /// A condition that the whole group has alike, in a form that WGSL knows to be uniform.
    pub(super) fn uniform(&mut self, condition: &Expr) -> String {
        let own = self.expr(condition);
        self.braces("if local_id.x == 0u", |this| this.line(format_args!("group_condition = u32({own});")));
        self.bind("workgroupUniformLoad(&group_condition) != 0u")
    }

    fn place(&mut self, at: &Address) -> String {
        let bytes = match self.program.memories[at.memory as usize].storage {
            Storage::Shared(bytes) => bytes,
            Storage::Buffer => u32::MAX,
        };
        format!("m{}[{}]", at.memory, self.index(&at.index, bytes / at.cell.size()))
    }

    pub(super) fn load(&mut self, into: Var, at: &Address) {
        let Usage { item, atomic, .. } = self.memories[at.memory as usize];
        let place = self.place(at);
        self.assign(into, if atomic { format!("atomicLoad(&{place})") } else { place }, item);
    }

    pub(super) fn store(&mut self, at: &Address, value: &Expr) {
        let (place, value) = (self.place(at), self.item(at, value));
        if self.memories[at.memory as usize].atomic {
            self.line(format_args!("atomicStore(&{place}, {value});"));
        } else {
            self.line(format_args!("{place} = {value};"));
        }
    }

    pub(super) fn atomic(&mut self, old: Var, op: AtomicOp, at: &Address, value: &Expr) {
        let function = match op {
            AtomicOp::Swap => "atomicExchange",
            AtomicOp::Add => "atomicAdd",
            AtomicOp::Sub => "atomicSub",
            AtomicOp::Min => "atomicMin",
            AtomicOp::Max => "atomicMax",
            AtomicOp::And => "atomicAnd",
            AtomicOp::Or => "atomicOr",
            AtomicOp::Xor => "atomicXor",
            _ => unreachable!("WGSL has no atomic {op}"),
        };
        let (place, value) = (self.place(at), self.item(at, value));
        self.assign(old, format!("{function}(&{place}, {value})"), self.memories[at.memory as usize].item);
    }

    pub(super) fn compare_exchange(&mut self, old: Var, at: &Address, expected: &Expr, new: &Expr) {
        let (place, expected, new) = (self.place(at), self.item(at, expected), self.item(at, new));
        // WGSL's form is weak: it may fail although the values match.
        self.braces("loop", |this| {
            let result = this.bind(&format!("atomicCompareExchangeWeak(&{place}, {expected}, {new})"));
            this.braces(format_args!("if {result}.exchanged | ({result}.old_value != {expected})"), |this| {
                this.assign(old, format!("{result}.old_value"), this.memories[at.memory as usize].item);
                this.line("break;");
            });
        });
    }

    pub(super) fn barrier(&mut self, buffers: bool) {
        // naga fences storage across the whole device, which is too slow to do without need.
        if buffers {
            self.line("storageBarrier();");
        }
        self.line("workgroupBarrier();");
    }

    /// `value` as an item of the memory at `at`.
    fn item(&mut self, at: &Address, value: &Expr) -> String {
        bitcast(self.expr(value), value.ty, self.memories[at.memory as usize].item)
    }

    fn assign(&mut self, var: Var, value: String, ty: Scalar) {
        let value = bitcast(value, ty, self.program.vars[var.0 as usize]);
        self.line(format_args!("v{} = {value};", var.0));
    }
}
