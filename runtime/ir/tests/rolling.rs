//! Rolling up stores changes no result, however the copies overlap.

use einkorn_ir::interpreter::{Launch, Memory, Options, Place, View, run};
use einkorn_ir::{Kernel, Stmt};
use proptest::prelude::*;

/// The numbers in each array and element, and in each move.
const LEN: usize = 20;
const MOVED: usize = 10;

/// Two elements.
struct Words(Vec<u64>);

impl Memory for Words {
    fn load(&mut self, at: Place) -> u64 {
        self.0[at.element as usize * LEN + at.offset as usize / 4]
    }

    fn store(&mut self, at: Place, word: u64) {
        self.0[at.element as usize * LEN + at.offset as usize / 4] = word;
    }
}

/// Some neighbours in one of two arrays and three elements, of which the first two are the same.
#[derive(Clone, Copy, Debug)]
struct Span {
    memory: usize,
    first: usize,
    is_reversed: bool,
}

impl Span {
    fn at(self, k: usize) -> usize {
        self.first + if self.is_reversed { MOVED - 1 - k } else { k }
    }

    fn read(self, k: usize) -> String {
        match self.memory {
            array @ ..2 => format!("a{array}[v{}]", self.at(k)),
            element => format!("load e{element} + {}", 4 * self.at(k)),
        }
    }

    fn write(self, k: usize) -> String {
        match self.memory {
            array @ ..2 => format!("set a{array}[v{}]", self.at(k)),
            element => format!("store e{element} + {}", 4 * self.at(k)),
        }
    }
}

/// Each move adds two spans into a third. All read before any writes, if they are `together`.
fn kernel(moves: &[[Span; 3]], together: bool) -> Kernel {
    let half = |memory, first| Span { memory, first, is_reversed: false };
    let filled = [0, 1].into_iter().flat_map(|array| [0, MOVED].map(|at| [half(4, at), half(2, at), half(array, at)]));
    let saved = [0, MOVED].map(|at| [half(0, at), half(1, at), half(4, at)]);
    let (mut var, mut body) = (LEN, String::new());
    let mut append = |moves: &[[Span; 3]]| {
        let mut writes = String::new();
        for (k, [a, b, to]) in moves.iter().flat_map(|spans| (0..MOVED).map(move |k| (k, spans))) {
            let [x, y, sum] = [var + 1, var + 2, var + 3];
            body += &format!("let v{x}: u32 = {} let v{y}: u32 = {} ", a.read(k), b.read(k));
            body += &format!("let v{sum}: u32 = v{x} + v{y} ");
            writes += &format!("{} = v{sum} ", to.write(k));
            var = sum;
        }
        body += &writes;
    };
    append(&Vec::from_iter(filled));
    moves.chunks(if together { moves.len() } else { 1 }).for_each(&mut append);
    append(&saved);
    let constants = String::from_iter((0..LEN).map(|k| format!("let v{k}: usize = {k} ")));
    let text = format!(
        "kernel over range 1  view x0: write, rank 1, size {}  array a0: [u32; {LEN}]  array a1: [u32; {LEN}]
        setup {{ {constants} }}
        for_each |v{LEN}: usize| {{
            locate e2 = x0[v0] site 0  locate e3 = x0[v{LEN}] site 0  locate e4 = x0[v1] site 0  {body}
        }}",
        4 * LEN
    );
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

fn words_after(kernel: &Kernel) -> Vec<u64> {
    let views = vec![View { is_scratch: false, extents: [2; 8], strides: [1; 8] }];
    let launch = Launch { range: vec![(0, 1)], params: Vec::new(), views, wide_usize: true };
    let mut words = Words(Vec::from_iter((0..2 * LEN as u64).map(|k| k * k * k + 1)));
    assert_eq!(run(kernel, &launch, &mut words, Options::default()).halt, None);
    words.0
}

fn span() -> impl Strategy<Value = Span> {
    let first = prop_oneof![Just(0), 0..=LEN - MOVED];
    (0..5_usize, first, any::<bool>()).prop_map(|(memory, first, is_reversed)| Span { memory, first, is_reversed })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_rolled_kernel_does_the_same(moves in prop::collection::vec([span(), span(), span()], 1..4), together: bool) {
        let written = kernel(&moves, together);
        let mut rolled = written.clone();
        rolled.roll(MOVED);
        prop_assert_eq!(rolled.validate(), Ok(()));
        let loops = rolled.statements().into_iter().filter(|stmt| matches!(stmt, Stmt::For { .. })).count();
        prop_assert!(loops >= 3);
        prop_assert_eq!(words_after(&rolled), words_after(&written));
    }
}
