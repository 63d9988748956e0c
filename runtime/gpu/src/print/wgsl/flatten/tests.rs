//! Random control flow must take the same path in steps.

use super::*;
use fastrand::Rng;

const NEXT: Var = Var(0);

/// Each condition is a toss of a coin, and each other statement leaves a mark.
fn random_block(random: &mut Rng, depth: u32, labels: &mut Vec<u32>, made: &mut u32) -> Block {
    let toss = || expr(Scalar::Bool, Node::LocalId);
    let mut block = Vec::new();
    for _ in 0..random.usize(0..5) {
        *made += 1;
        let (own, kind) = (*made, random.u32(0..if depth == 0 { 2 } else { 6 }));
        let mut inner = |labels: &mut Vec<u32>| random_block(random, depth - 1, labels, made);
        block.push(match kind {
            1 if !labels.is_empty() => Stmt::Exit(labels[own as usize % labels.len()]),
            0 | 1 => Stmt::Assign(Var(1), number(own)),
            2 | 3 => Stmt::If(toss(), inner(labels), inner(labels)),
            _ => {
                labels.push(own);
                let body = inner(labels);
                labels.pop();
                let test = vec![Stmt::If(toss(), vec![Stmt::Exit(own)], Vec::new())];
                Stmt::Block(own, if kind == 4 { body } else { vec![Stmt::Loop([test, body].concat())] })
            }
        });
    }
    block
}

struct Run {
    coin: Rng,
    next: u64,
    marks: Vec<u64>,
}

impl Run {
    fn marks(block: &[Stmt], seed: u64) -> Vec<u64> {
        let mut run = Self { coin: Rng::with_seed(seed), next: u64::MAX, marks: Vec::new() };
        run.block(block).expect("every exit lies in its block");
        run.marks
    }

    fn value(&mut self, expr: &Expr) -> u64 {
        match &*expr.node {
            Node::Const(word) => *word,
            Node::Var(NEXT) => self.next,
            Node::LocalId => self.coin.bool().into(),
            Node::Binary(op, a, b) => ((self.value(a) == self.value(b)) == (*op == Binary::Eq)).into(),
            other => unreachable!("{other:?}"),
        }
    }

    /// An error is the label of an exit.
    fn block(&mut self, block: &[Stmt]) -> std::result::Result<(), u32> {
        block.iter().try_for_each(|stmt| match stmt {
            Stmt::Assign(var, value) => {
                let value = self.value(value);
                if *var == NEXT {
                    self.next = value
                } else {
                    self.marks.push(value)
                }
                Ok(())
            }
            Stmt::If(condition, then, otherwise) => {
                let chosen = if self.value(condition) == 1 { then } else { otherwise };
                self.block(chosen)
            }
            Stmt::Loop(body) => loop {
                self.block(body)?;
            },
            Stmt::Block(label, body) => self.block(body).or_else(|to| if to == *label { Ok(()) } else { Err(to) }),
            Stmt::Exit(label) => Err(*label),
            other => unreachable!("{other:?}"),
        })
    }
}

#[test]
fn steps_take_the_same_path() {
    let mut marks = 0;
    for seed in 0..500 {
        let body = random_block(&mut Rng::with_seed(seed), 4, &mut Vec::new(), &mut 0);
        let steps = in_steps(&body, NEXT, seed as usize % 8);
        for coin in 0..8 {
            let expected = Run::marks(&body, coin);
            assert_eq!(Run::marks(&steps, coin), expected, "seed {seed}");
            marks += expected.len();
        }
    }
    assert!(marks > 2000, "the programs do too little");
}

fn program(body: Block) -> Program {
    let (memories, vars, arrays) = (Vec::new(), Vec::new(), Vec::new());
    Program {
        name: "ek_deep".into(),
        group_size: 1,
        least_groups: None,
        params: 1,
        memories,
        vars,
        arrays,
        fast_math: false,
        body,
    }
}

#[test]
fn exits_in_a_row_count_as_depth() {
    let exit = Stmt::If(expr(Scalar::Bool, Node::LocalId), vec![Stmt::Exit(0)], Vec::new());
    let exits = |count| program(vec![Stmt::Block(0, vec![exit.clone(); count])]);
    assert!(flattened(&exits(10), false).is_none());
    assert!(flattened(&exits(1000), true).is_none());
    assert_eq!(Nesting::of_block(&flattened(&exits(1000), false).unwrap().body).depth, 2);
}

#[test]
fn loops_past_the_limit_are_refused() {
    let loops = |depth| program((0..depth).fold(Vec::new(), |body, _| vec![Stmt::Loop(body)]));
    assert!(check_wgsl_depth(&loops(MAX_LOOPS)).is_ok());
    let refusal = check_wgsl_depth(&loops(MAX_LOOPS + 1)).unwrap_err();
    assert!(refusal.kind() == einkorn_abi::FailureKind::Unsupported && refusal.to_string().contains("33 deep"));
}
