//! Prints a kernel as LLVM's IR, with one iteration in each lane of a vector.
//!
//! Every function has the signature of `Entry` in `code.rs`.

mod arithmetic;
mod arrays;
mod atomics;
mod control;
mod function;
mod memory;
mod patterns;
mod statements;
mod tree;
mod value;
mod walk;
mod writer;

use crate::launch::Word;
use crate::plan::Plan;
use crate::{Facts, InstructionSet, STRIPS};
use einkorn_ir::{Access, Domain, Kernel, Pattern};
use function::{Function, Group};
use patterns::Earlier;
use std::ffi::CStr;
use std::fmt::Write;
use value::{Value, WORD};
use walk::{Dimension, Walk};
pub use writer::CALLEES;
use writer::Globals;

/// A quarter of a thread's default stack.
const MAX_STACK_BYTES: u64 = 512 << 10;

/// With more statements, a masked copy is not worth its compile where it would run only at the end of a chunk.
const LONG_KERNEL: usize = 400;

/// The functions of a module.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// Runs some positions. With a reducer they are one subtree, whose total it writes to the state.
    Run,
    /// Runs a scan's second closure at some positions. The state has the subtotals before them.
    Apply,
    /// Writes the reducer's identity to the state.
    Identity,
    /// The state has two values, of which the first becomes their join.
    Join,
    /// Runs the kernel's sink on the value in the state.
    Sink,
}

impl Part {
    pub const ALL: [Self; 5] = [Self::Run, Self::Apply, Self::Identity, Self::Join, Self::Sink];

    pub fn is_in(self, kernel: &Kernel) -> bool {
        match self {
            Self::Run => true,
            Self::Apply => matches!(kernel.pattern, Pattern::Scan { .. }),
            Self::Identity | Self::Join => kernel.pattern.reducer().is_some(),
            Self::Sink => kernel.sink.is_some(),
        }
    }

    pub fn name(self) -> &'static CStr {
        [c"einkorn_run", c"einkorn_apply", c"einkorn_identity", c"einkorn_join", c"einkorn_sink"][self as usize]
    }
}

pub struct Module {
    pub text: String,
    /// What goes into the table [`CALLEES`].
    pub callees: Vec<usize>,
}

/// Whether the leaves of a kernel's reduction are strips.
fn has_strips(kernel: &Kernel) -> bool {
    matches!(kernel.pattern, Pattern::Reduce { .. }) && kernel.domain != Domain::Teams
}

/// The error says why the kernel cannot have one.
pub fn module(kernel: &Kernel, facts: &Facts) -> Result<Module, &'static str> {
    let (plan, mut globals, mut text) = (Plan::new(kernel, facts), Globals::default(), String::new());
    // Each view is a parameter of an inner function, as only a parameter can be declared to alias nothing.
    let (mut params, mut loads) = (String::new(), String::new());
    for (view, (param, facts)) in kernel.views.iter().zip(&facts.views).enumerate() {
        let alone = if param.access == Access::Atomic || facts.meets { "" } else { "noalias " };
        _ = write!(params, ", ptr {alone}%view{view}, i64 %private{view}");
        for (name, ty, position) in [("view", "ptr", 2 * view), ("private", "i64", 2 * view + 1)] {
            _ = writeln!(loads, "  %{name}_at{view} = getelementptr i64, ptr %views, i64 {position}");
            _ = writeln!(loads, "  %{name}{view} = load {ty}, ptr %{name}_at{view}");
        }
    }
    let common = "ptr noalias %words, i64 %first, i64 %end, ptr noalias %state, i64 %count, ptr noalias %fault";
    for part in Part::ALL.into_iter().filter(|part| part.is_in(kernel)) {
        let (mut function, name) = (Function::new(&plan, &mut globals), part.name().to_string_lossy());
        function.part(part);
        if let Some(reason) = function.refusal {
            return Err(reason);
        }
        if function.out.stack_bytes > MAX_STACK_BYTES {
            return Err("its lanes would take too much of a thread's stack");
        }
        let body = function.out.finish();
        _ = writeln!(text, "define internal i32 @{name}_body({common}{params}) noinline #0 {{\n{body}  ret i32 0\n}}");
        let call = format!("%status = call i32 @{name}_body({common}{params})");
        _ = writeln!(text, "define i32 @{name}(ptr %views, {common}) #0 {{\n{loads}  {call}\n  ret i32 %status\n}}");
    }
    globals.declarations.iter().for_each(|declaration| _ = writeln!(text, "{declaration}"));
    let (table, len) = (CALLEES.to_string_lossy(), globals.callees.len().max(1));
    _ = writeln!(text, "@{table} = dso_local global [{len} x ptr] zeroinitializer");
    let width = if facts.instruction_set == InstructionSet::Avx512 { 512 } else { 256 };
    let vectors = format_args!(r#""min-legal-vector-width"="{width}" "prefer-vector-width"="{width}""#);
    _ = writeln!(text, r#"attributes #0 = {{ nounwind "probe-stack"="inline-asm" {vectors} }}"#);
    Ok(Module { text, callees: globals.callees })
}

impl Function<'_> {
    fn part(&mut self, part: Part) {
        let setup = self.declare_tables();
        self.declare_arrays(&setup);
        self.block(&setup);
        let (kernel, given) = (self.plan.kernel, |name: &str| Value::new(WORD, name));
        let dimensions = Vec::from_iter(self.plan.facts.axes.iter().enumerate().map(|(dimension, &axis)| Dimension {
            axis: axis.into(),
            start: self.launch_word(Word::Start(dimension)),
            len: self.launch_word(Word::Len(dimension)),
        }));
        let lanes = match self.lanes_for(&kernel.pattern, false) {
            _ if kernel.domain == Domain::Teams => 1,
            2.. if has_strips(kernel) => [1, STRIPS][usize::from(self.plan.room(&kernel.pattern) >= STRIPS)],
            lanes => lanes,
        };
        let (index, is_aligned) = (kernel.index_type(), kernel.pattern.reducer().is_some());
        let has_scalar_tail = !is_aligned && dimensions.len() == 1 && kernel.statements().len() > LONG_KERNEL;
        let walk = Walk {
            dimensions: &dimensions,
            index,
            first: given("%first"),
            end: given("%end"),
            lanes,
            is_aligned,
            has_scalar_tail,
        };
        let results = match (part, &kernel.pattern, kernel.pattern.reducer()) {
            (_, pattern, None) => self.for_each(&walk, pattern.map()),
            (Part::Apply, Pattern::Scan { map, reducer, apply }, _) => {
                self.scan(&walk, [map, apply], reducer, Some(Earlier { words: "%state", count: given("%count") }));
                Vec::new()
            }
            (Part::Sink, _, Some(reducer)) if let Some(sink) = &kernel.sink => {
                let total = self.load_tuple("%state", reducer);
                self.closure(sink, &total, &mut Group { lanes: 1, ..Group::default() })
            }
            (Part::Identity, _, Some(reducer)) => self.identity(reducer, 1),
            (Part::Join, _, Some(reducer)) => {
                let second = self.word_at("%state", reducer.identity.results.len()).address;
                let (earlier, later) = (self.load_tuple("%state", reducer), self.load_tuple(&second, reducer));
                self.join(reducer, &earlier, &later, None)
            }
            (_, pattern, Some(reducer)) => {
                let strip_len = has_strips(kernel).then(|| self.launch_word(Word::StripLen));
                self.reduce(&walk, pattern.map(), reducer, strip_len)
            }
        };
        self.store_words("%state", 0, &results);
    }
}
