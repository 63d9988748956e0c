//! Updates that are made atomic lose nothing, when another iteration writes in the middle of them.

use einkorn_ir::interpreter::{Launch, Memory, Options, Place, View, run};
use einkorn_ir::{AtomicOp, Kernel, Stmt};

/// One element of two words. Each of the first loads sees a value that another iteration replaces at once.
struct Contended {
    words: [u32; 2],
    stale_loads: u32,
}

impl Memory for Contended {
    fn load(&mut self, at: Place) -> u64 {
        let word = self.words[at.offset as usize / 4] + self.stale_loads;
        self.stale_loads = self.stale_loads.saturating_sub(1);
        word.into()
    }

    fn store(&mut self, at: Place, word: u64) {
        self.words[at.offset as usize / 4] = word as u32;
    }
}

fn words_after(kernel: &Kernel, start: [u32; 2], stale_loads: u32) -> [u32; 2] {
    let view = View { is_scratch: false, extents: [1; 8], strides: [0; 8] };
    let launch = Launch { range: vec![(0, 1)], params: Vec::new(), views: vec![view], wide_usize: true };
    let mut memory = Contended { words: start, stale_loads };
    assert_eq!(run(kernel, &launch, &mut memory, Options { steps: 1000, ..Options::default() }).halt, None);
    memory.words
}

/// The kernel that updates `e0`, as written and made atomic, and the operations of the latter.
fn made_atomic(ty: &str, update: &str) -> (Kernel, Kernel, Vec<AtomicOp>) {
    let text = format!(
        "kernel over range 1  view x0: write, rank 0, size 8
        for_each |v0: usize| {{ let v1: {ty} = 3  locate e0 = x0[] site 0  let v2: {ty} = load e0  {update} }}"
    );
    let plain: Kernel = text.replace('T', ty).parse().unwrap_or_else(|error| panic!("{error}"));
    let mut atomic = plain.clone();
    assert_eq!(atomic.make_atomic(|_| true), [], "{update}");
    let operation = |stmt: &Stmt| if let Stmt::Atomic { op, .. } = stmt { Some(*op) } else { None };
    let operations = atomic.statements().into_iter().filter_map(operation).collect();
    (plain, atomic, operations)
}

#[test]
fn one_operation_becomes_its_atomic_form() {
    for ty in ["u32", "i32", "f32"] {
        for (value, op) in [
            ("v2 + v1", AtomicOp::Add),
            ("v1 + v2", AtomicOp::Add),
            ("v2 - v1", AtomicOp::Sub),
            ("v2 / v1", AtomicOp::Div),
            ("v1 max v2", AtomicOp::Max),
        ] {
            assert_eq!(made_atomic(ty, &format!("let v3: T = {value}  store e0 = v3")).2, [op]);
        }
    }
}

#[test]
fn any_other_update_starts_again_from_what_it_finds() {
    let updates = [
        "let v3: T = v1 - v2  store e0 = v3",
        "let v3: T = v2 * v1  let v4: T = v3 + v1  store e0 = v4",
        "declare v3: T  let v4: bool = v1 < v2  if v4 { set v3 = v2 }  let v5: T = get(v3)  let v6: T = v5 + v2  store e0 = v6",
        "let v3: T = load e0 + 4  let v4: T = v2 + v2  let v5: T = v1 - v3  store e0 = v4  store e0 + 4 = v5",
    ];
    for (ty, start) in [("u32", [5, 9]), ("f32", [5.5_f32, -0.0].map(f32::to_bits))] {
        for update in updates {
            let (plain, atomic, operations) = made_atomic(ty, update);
            assert!(!operations.contains(&AtomicOp::Store), "{atomic}");
            let expected = words_after(&plain, start, 0);
            assert_ne!(words_after(&plain, start, 5), expected, "the plain update should be lost");
            assert!((0..6).all(|stale_loads| words_after(&atomic, start, stale_loads) == expected), "{atomic}");
        }
    }
}
