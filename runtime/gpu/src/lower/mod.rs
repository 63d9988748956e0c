//! From a kernel and one variant of it to work-group code.

mod arithmetic;
mod arrays;
mod atomics;
mod body;
mod builder;
mod collective;
mod expr;
mod faults;
mod gathers;
mod memory;
mod neighbours;
mod nested;
mod nested_totals;
mod patterns;
mod private;
mod reduce;
mod rows;
mod scan;
mod schedule;
mod speculation;
mod subtotals;
mod teams;
mod tree;

use crate::Target;
use crate::analysis::{Analysis, Usage};
use crate::code::{self, Block, Expr, Program, Scalar, Storage};
use crate::plan::{Variant, ViewFacts};
use einkorn_ir::{ArrayId, ElementId, Kernel, Label};
use std::collections::HashMap;

/// Left alone, a compiler keeps all of a wide stencil's loads in registers, and too few groups run at once to hide them.
const STENCIL_GROUPS: u32 = 3;

/// The buffer that a launch binds to one of a program's memories.
#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    View(usize),
    LargeScratch(usize),
    /// The local arrays that private memory cannot hold.
    Arrays,
    Records,
    Partials,
    /// What the tiles of a one-pass scan tell each other.
    Tiles,
    Mailbox,
}

/// What one of a program's memories is for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Bound(Binding),
    Scratch(usize),
    /// Passes values within a group. Each use ends with a barrier after its last read.
    Exchange,
    /// Set once a work-item of the group has faulted.
    Halt,
}

/// What one of a program's private arrays is for.
#[derive(Clone, Copy, PartialEq)]
enum Array {
    Local(ArrayId),
    /// The stack of a reduction or a scan that lies inside this many others with one.
    Subtotals(u32),
}

struct Lowering<'a> {
    analysis: &'a Analysis,
    kernel: &'a Kernel,
    variant: &'a Variant,
    target: &'a Target,

    /// The variant's, except that a view is scratch while its private copy stands in for it.
    views: Vec<ViewFacts>,

    vars: Vec<Scalar>,
    arrays: Vec<Array>,
    live_stacks: u32,
    words: Vec<usize>,
    memories: Vec<(Purpose, code::Memory)>,
    block: Block,
    next_label: u32,

    /// What each of the kernel's variables is, in the copy of its closure that is being lowered.
    values: Vec<Option<Expr>>,
    /// Each element's distance in elements from the start of its memory.
    elements: HashMap<ElementId, Expr>,
    labels: HashMap<Label, u32>,
    faults: faults::State,
    team: teams::State,
}

/// The program, the plan's word behind each of its parameters, and the buffer behind each of its memories.
pub fn lower(
    analysis: &Analysis,
    variant: &Variant,
    target: &Target,
    label: &str,
) -> (Program, Vec<usize>, Vec<Binding>) {
    let kernel = &analysis.kernel;
    let mut lowering = Lowering {
        analysis,
        kernel,
        variant,
        target,
        views: variant.views.clone(),
        vars: Vec::new(),
        arrays: Vec::new(),
        live_stacks: 0,
        // A program has at least one parameter.
        words: vec![0],
        memories: Vec::new(),
        block: Vec::new(),
        next_label: 0,
        values: vec![None; kernel.vars.len()],
        elements: HashMap::new(),
        labels: HashMap::new(),
        faults: faults::State::default(),
        team: teams::State::default(),
    };
    lowering.unless_skipped(Lowering::kernel);
    let shape = |array: &Array| match *array {
        Array::Local(array) => (lowering.holder(kernel.arrays[array.index()].item), kernel.arrays[array.index()].len),
        Array::Subtotals(_) => (Scalar::U32, variant.stack_capacity * analysis.stack_words),
    };
    let arrays = lowering.arrays.iter().map(shape).collect();
    let Lowering { vars, words, memories, block, .. } = lowering;
    let bindings = memories
        .iter()
        .filter_map(|(purpose, _)| if let Purpose::Bound(binding) = purpose { Some(*binding) } else { None })
        .collect();
    let memories: Vec<_> = memories.into_iter().map(|(_, memory)| memory).collect();
    debug_assert!(memories.iter().all(|memory| memory.storage != Storage::Shared(0)));
    let params = words.len() as u32;
    let marches_stencil =
        variant.unroll > 1 && kernel.domain.rank() > 1 && analysis.usage.iter().any(Usage::is_stencil);
    let program = Program {
        name: identifier(label),
        group_size: variant.group_size,
        least_groups: marches_stencil.then_some(STENCIL_GROUPS.div_ceil(variant.abreast)),
        params,
        memories,
        vars,
        arrays,
        fast_math: variant.fast_math,
        body: block,
    };
    (program, words, bindings)
}

/// Nothing else of a label reaches source text or a file name.
fn identifier(label: &str) -> String {
    let words = label.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.flat_map(|word| "_".chars().chain(word.chars())).take(48).collect();
    format!("ek{}", Some(name.trim_end_matches('_')).filter(|name| !name.is_empty()).unwrap_or("_kernel"))
}

#[cfg(test)]
mod tests {
    use super::identifier;

    #[test]
    fn a_label_gives_a_plain_identifier() {
        assert_eq!(identifier("heat step 2"), "ek_heat_step_2");
        assert_eq!(identifier("../*/ \"a\"\n#__b"), "ek_a_b");
        assert_eq!(identifier("熱"), "ek_kernel");
        assert_eq!(identifier(&"x".repeat(1000)).len(), 50);
    }
}
