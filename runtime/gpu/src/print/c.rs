//! CUDA C, OpenCL C and their kin, as dialects of one printer. Most of what differs between them is in their preludes.

use crate::code::{Address, AtomicOp, Binary, Block, Expr, Math, Node, Program, Scalar, Stmt, Storage, Unary};
use std::fmt::Write;

/// A variety of C.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// It defines the types and macros that `prelude.cuh` does, and `LANE_ID` if the target has shuffles and no warps.
    /// One that is not like CUDA also defines `begin_block()`, which may do nothing, and `always()`, which is true.
    pub prelude: &'static str,
    /// Whether atomics and `f32` functions have CUDA's names and not OpenCL's, and `KERNEL` may get a number of groups too.
    pub is_like_cuda: bool,
    /// Whether a number that is cut to 16 bits first goes through `opaque_u32`.
    pub hides_narrowing: bool,
}

impl Dialect {
    /// For NVRTC with `--fmad=false`. Shared memory is dynamic, so that it can pass 48 KiB.
    pub const CUDA: Self = Self { prelude: include_str!("prelude.cuh"), is_like_cuda: true, hides_narrowing: true };
    /// OpenCL C 1.2.
    pub const OPENCL: Self = Self { prelude: include_str!("prelude.cl"), is_like_cuda: false, hides_narrowing: false };
    /// The same, where NVIDIA's inline assembly supplies warps and float atomics.
    pub const OPENCL_WITH_PTX: Self =
        Self { prelude: concat!("#define PTX\n", include_str!("prelude.cl")), is_like_cuda: false, ..Self::CUDA };
}

struct Printer<'a> {
    program: &'a Program,
    dialect: Dialect,
    /// Whether blocks and loops get the marks that PoCL needs in a kernel with barriers.
    marks_blocks: bool,
    text: String,
    depth: usize,
}

/// The kernel takes the program's buffers, and then one struct that holds its parameter words.
pub fn c(program: &Program, dialect: Dialect) -> String {
    let marks_blocks = !dialect.is_like_cuda && has_barrier(&program.body);
    let mut printer = Printer { program, dialect, marks_blocks, text: dialect.prelude.into(), depth: 0 };
    printer.kernel();
    printer.text
}

fn has_barrier(block: &Block) -> bool {
    block.iter().any(|stmt| stmt.contains(&|inner| matches!(inner, Stmt::Barrier { .. })))
}

fn constant(ty: Scalar, word: u64) -> String {
    match ty {
        Scalar::Bool => (word != 0).to_string(),
        Scalar::F32 if f32::from_bits(word as u32).is_normal() => format!("({:e}f)", f32::from_bits(word as u32)),
        Scalar::F64 if f64::from_bits(word).is_normal() => format!("({:e})", f64::from_bits(word)),
        Scalar::F32 | Scalar::F64 => format!("bits_to_{ty}({})", constant(ty.unsigned(), word)),
        Scalar::U32 => format!("{word}u"),
        Scalar::U64 => format!("(u64){word}ul"),
        _ => format!("({ty}){}", constant(ty.unsigned(), word)),
    }
}

fn may_be_zero(float: &Expr) -> bool {
    !matches!(*float.node, Node::Const(word) if word << (65 - float.ty.bits()) != 0)
}

fn math_name(function: Math) -> &'static str {
    match function {
        Math::Abs => "fabs",
        Math::RoundTiesEven => "rint",
        Math::ExpM1 => "expm1",
        Math::Ln => "log",
        Math::Ln1p => "log1p",
        Math::Powf => "pow",
        Math::MulAdd => "fma",
        other => other.name(),
    }
}

impl Printer<'_> {
    fn line(&mut self, text: impl std::fmt::Display) {
        _ = writeln!(self.text, "{:indent$}{text}", "", indent = 2 * self.depth);
    }

    fn kernel(&mut self) {
        let program = self.program;
        let buffers = program.memories.iter().enumerate().filter(|(_, memory)| memory.storage == Storage::Buffer);
        let buffers = buffers.map(|(at, memory)| {
            format!(
                "GLOBAL {}u8* {}m{at}, ",
                if memory.written { "" } else { "const " },
                if memory.unshared { "RESTRICT " } else { "" }
            )
        });
        let groups = program.least_groups.filter(|_| self.dialect.is_like_cuda).map(|groups| format!(", {groups}"));
        self.line(format_args!("\ntypedef struct {{ u64 word[{}]; }} Params;\n", program.params));
        self.line(format_args!(
            "KERNEL({}{}) {}({}const Params params) {{",
            program.group_size,
            groups.unwrap_or_default(),
            program.name,
            buffers.collect::<String>()
        ));
        self.depth += 1;
        let shared = program.memories.iter().enumerate();
        let mut shared = Vec::from_iter(shared.filter_map(|(at, memory)| {
            if let Storage::Shared(bytes) = memory.storage { Some((at, bytes)) } else { None }
        }));
        // Those that keep an alignment of 16 come first, so that their loads can be that wide.
        shared.sort_by_key(|(_, bytes)| bytes % 16);
        let mut offset = 0;
        for (at, bytes) in shared {
            self.line(format_args!("SHARED(m{at}, {}, {});", offset / 8, bytes / 8));
            offset += bytes;
        }
        for &ty in Scalar::ALL {
            let names: Vec<_> =
                (0..program.vars.len()).filter(|&var| program.vars[var] == ty).map(|var| format!("v{var}")).collect();
            names.chunks(16).for_each(|names| self.line(format_args!("{ty} {};", names.join(", "))));
        }
        program.arrays.iter().enumerate().for_each(|(at, (ty, len))| self.line(format_args!("{ty} a{at}[{len}];")));
        self.depth -= 1;
        self.block(&program.body);
        self.line("}");
    }

    fn block(&mut self, block: &Block) {
        self.depth += 1;
        self.statements(block, true);
        self.depth -= 1;
    }

    fn statements(&mut self, block: &Block, mut is_start: bool) {
        for stmt in block {
            if self.marks_blocks && is_start && !matches!(stmt, Stmt::Exit(_) | Stmt::Barrier { .. }) {
                self.line("begin_block();");
            }
            self.statement(stmt);
            is_start = matches!(stmt, Stmt::If(..) | Stmt::Block(..) | Stmt::Barrier { .. });
        }
    }

    fn space(&self, at: &Address) -> &'static str {
        if self.program.memories[at.memory as usize].storage == Storage::Buffer { "GLOBAL" } else { "LOCAL" }
    }

    fn cell(&self, at: &Address) -> String {
        let constness = if self.program.memories[at.memory as usize].written { "" } else { "const " };
        let volatility = if at.volatile { "volatile " } else { "" };
        format!("(({} {constness}{volatility}{}*)m{})[{}]", self.space(at), at.cell, at.memory, self.expr(&at.index))
    }

    fn atomic(&self, name: &str, at: &Address, operands: &[&Expr]) -> String {
        let operands: String = operands.iter().map(|operand| format!(", {}", self.expr(operand))).collect();
        let cell = self.cell(&Address { volatile: false, ..at.clone() });
        match (self.dialect.is_like_cuda, name) {
            (true, "xchg") => format!("atomicExch(&{cell}{operands})"),
            (true, "cmpxchg") => format!("atomicCAS(&{cell}{operands})"),
            (true, _) => format!("atomic{}{}(&{cell}{operands})", name[..1].to_uppercase(), &name[1..]),
            _ if at.cell.is_float() => format!("atomic_add_{}(&{cell}{operands})", at.cell),
            _ => format!("{}_{name}(&{cell}{operands})", if at.cell.size() == 8 { "atom" } else { "atomic" }),
        }
    }

    fn statement(&mut self, stmt: &Stmt) {
        let text = match stmt {
            Stmt::Assign(var, value) => format!("v{} = {};", var.0, self.expr(value)),
            Stmt::AssignItem(array, index, value) => format!("a{array}[{}] = {};", self.expr(index), self.expr(value)),
            Stmt::Load(var, at) => format!("v{} = {};", var.0, self.cell(at)),
            Stmt::Store(at, value) => format!("{} = {};", self.cell(at), self.expr(value)),
            Stmt::Atomic { old, op: AtomicOp::Swap, at, value } => {
                format!("v{} = {};", old.0, self.atomic("xchg", at, &[value]))
            }
            Stmt::Atomic { old, op, at, value } => {
                format!("v{} = {};", old.0, self.atomic(&op.to_string(), at, &[value]))
            }
            Stmt::CompareExchange { old, at, expected, new } => {
                format!("v{} = {};", old.0, self.atomic("cmpxchg", at, &[expected, new]))
            }
            Stmt::If(condition, then, otherwise) => {
                self.line(format_args!("if ({}) {{", self.expr(condition)));
                self.block(then);
                if !otherwise.is_empty() {
                    self.line("} else {");
                    self.block(otherwise);
                }
                "}".to_owned()
            }
            Stmt::Loop(body) => {
                self.line(if self.marks_blocks && !has_barrier(body) { "while (always()) {" } else { "for (;;) {" });
                self.block(body);
                "}".to_owned()
            }
            Stmt::Block(label, body) => {
                self.statements(body, false);
                format!("after{label}:;")
            }
            Stmt::Exit(label) => format!("goto after{label};"),
            Stmt::Barrier { .. } => "group_barrier();".to_owned(),
            Stmt::Shuffle { into, value, from, mask } => {
                format!("v{} = warp_shuffle({}, {}, {});", into.0, self.expr(mask), self.expr(value), self.expr(from))
            }
            Stmt::RunningLanes(into) => format!("v{} = warp_running();", into.0),
            Stmt::Ballot { into, condition, mask } => {
                format!("v{} = warp_ballot({}, {});", into.0, self.expr(mask), self.expr(condition))
            }
            Stmt::WarpBarrier(mask) => format!("warp_barrier({});", self.expr(mask)),
            Stmt::Fence { host } => format!("{}_fence();", if *host { "host" } else { "device" }),
        };
        self.line(text);
    }

    fn expr(&self, expr: &Expr) -> String {
        let ty = expr.ty;
        match &*expr.node {
            Node::Const(word) => constant(ty, *word),
            Node::Var(var) => format!("v{}", var.0),
            Node::Param(word) => format!("({ty})params.word[{word}]"),
            Node::LocalId => "LOCAL_ID".to_owned(),
            Node::Lane => "LANE_ID".to_owned(),
            Node::GroupId => "GROUP_ID".to_owned(),
            Node::Item(array, index) => format!("a{array}[{}]", self.expr(index)),
            Node::Unary(op, operand) => match op {
                Unary::Neg => format!("(-{})", self.expr(operand)),
                Unary::Not => format!("({}{})", if ty == Scalar::Bool { '!' } else { '~' }, self.expr(operand)),
                Unary::CountOnes => format!("count_ones_{}({})", operand.ty, self.expr(operand)),
                Unary::LeadingZeros => format!("leading_zeros_{}({})", operand.ty, self.expr(operand)),
                Unary::TrailingZeros => format!("trailing_zeros_{}({})", operand.ty, self.expr(operand)),
                Unary::ReverseBits => format!("reverse_bits_{ty}({})", self.expr(operand)),
                other => crate::unknown(other),
            },
            Node::Binary(op, a, b) => self.binary(*op, a, b),
            Node::Math(function, operands) => self.call(math_name(*function), ty, &operands.iter().collect::<Vec<_>>()),
            Node::Convert(value) => format!("({ty}){}", self.expr(value)),
            Node::Bitcast(value) if ty.is_float() => format!("bits_to_{ty}({})", self.expr(value)),
            Node::Bitcast(value) => format!("{}_to_bits({})", value.ty, self.expr(value)),
            Node::Select(condition, a, b) => {
                format!("({} ? {} : {})", self.expr(condition), self.expr(a), self.expr(b))
            }
        }
    }

    fn call(&self, name: &str, ty: Scalar, operands: &[&Expr]) -> String {
        let suffix = if self.dialect.is_like_cuda && ty == Scalar::F32 { "f" } else { "" };
        format!("{name}{suffix}({})", operands.iter().map(|operand| self.expr(operand)).collect::<Vec<_>>().join(", "))
    }

    fn binary(&self, op: Binary, a: &Expr, b: &Expr) -> String {
        let ty = a.ty;
        let symbol = match op {
            Binary::Min => return self.call(if ty.is_float() { "fmin" } else { "min" }, ty, &[a, b]),
            Binary::Max => return self.call(if ty.is_float() { "fmax" } else { "max" }, ty, &[a, b]),
            Binary::Rem if ty.is_float() => return self.call("fmod", ty, &[a, b]),
            Binary::Mul if ty.is_float() && !self.program.fast_math => {
                return format!("multiply_{ty}({}, {})", self.expr(a), self.expr(b));
            }
            Binary::Eq | Binary::Ne | Binary::Lt | Binary::Le if ty.is_float() && may_be_zero(a) && may_be_zero(b) => {
                return format!("(compared_{ty}({}) {} {})", self.expr(a), super::spelling(op), self.expr(b));
            }
            _ => super::spelling(op),
        };
        let keeps_16_bits =
            matches!((op, &*b.node), (Binary::Shl, Node::Const(16)) | (Binary::And, Node::Const(0xffff)));
        let (mut a, b, unsigned) = (self.expr(a), self.expr(b), ty.unsigned());
        // CUDA 13.0's assembler does not wrap a 16-bit negation or `abs`, so the compiler is kept from narrowing to one.
        if keeps_16_bits && unsigned == Scalar::U32 && self.dialect.hides_narrowing {
            a = format!("({ty})opaque_u32({a})");
        }
        // Signed overflow is undefined in C.
        if ty.is_signed() && matches!(op, Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl) {
            format!("({ty})(({unsigned}){a} {symbol} ({unsigned}){b})")
        } else {
            format!("({a} {symbol} {b})")
        }
    }
}
