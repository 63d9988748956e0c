//! A second front end needs only the builder.

use einkorn_front::syntax::Stmt;
use einkorn_front::{Builder, Description, Elaborated, Intrinsic, Outcome, Request, Type, elaborate};
use einkorn_ir::interpreter::{self, Launch, Memory, Options, Place, View};
use einkorn_ir::{Binary, Domain, MAX_RANK, Scalar};

const LABELS: [&str; 2] = ["x", "y"];

/// The elements of each view.
struct Views([Vec<u64>; 2]);

impl Memory for Views {
    fn load(&mut self, at: Place) -> u64 {
        self.0[at.view][at.element as usize]
    }

    fn store(&mut self, at: Place, word: u64) {
        self.0[at.view][at.element as usize] = word;
    }
}

/// `def square_at(x, k): return x[k] * x[k]`
fn square_at() -> Description {
    let mut b = Builder::default();
    b.at("helpers.py", 7);
    let (x, k, end) = (b.local(), b.local(), b.target());
    let factors = vec![b.index(b.get(x), b.get(k)), b.index(b.get(x), b.get(k))];
    let body = b.intrinsic(Intrinsic::Binary(Binary::Mul), factors);
    let function = b.function(&[x, k], end, body, None);
    b.finish(vec![function])
}

/// `total = 0; for k in range(i): total += square_at(x, k - back); y[i] = total`
fn sums_of_squares() -> Elaborated {
    let mut b = Builder::default();
    let (x, y, back) = (b.capture(), b.capture(), b.capture());
    let (i, k, total, end) = (b.local(), b.local(), b.local(), b.target());
    b.at("main.py", 2);
    let (zero, first) = (b.integer(Scalar::U32, 0), b.integer(Scalar::Usize, 0));
    let position = b.intrinsic(Intrinsic::Binary(Binary::Sub), vec![b.get(k), b.get(back)]);
    let square = b.call(&square_at(), vec![b.get(x), position]);
    let add = b.assign(b.get(total), Some(Binary::Add), square);
    let stmts = vec![b.variable(total, zero), Stmt::Expr(b.count(k, first, b.get(i), add))];
    b.at("main.py", 4);
    let element = b.index(b.get(y), b.get(i));
    let store = b.assign(element, None, b.get(total));
    let function = b.function(&[i], end, b.block(stmts, Some(store)), None);

    let view = Type::View { element: Type::Scalar(Scalar::U32).into(), rank: 1, atomic: false };
    let request = Request {
        description: b.finish(vec![function]),
        captures: Builder::captures(&[view.clone(), view, Type::Scalar(Scalar::Usize)]),
        extra: Type::tuple([]),
        domain: Domain::Range(1),
        location: Type::Scalar(Scalar::Usize),
    };
    let Ok(Outcome::Kernel(built)) = elaborate(&request, &[], &[]) else { panic!("it is a kernel, with no list") };
    assert_eq!(built.kernel.validate(), Ok(()));
    *built
}

/// Gives `y`, and the message of each fault.
fn run(count: u64, back: u64, wide_usize: bool) -> (Vec<u64>, Vec<String>) {
    let (built, extents) = (sums_of_squares(), [4; MAX_RANK]);
    let views = vec![View { is_scratch: false, extents, strides: [1; MAX_RANK] }; 2];
    let launch = Launch { range: vec![(0, count)], params: vec![back], views, wide_usize };
    let mut memory = Views([vec![1, 2, 3, 4], vec![99; 4]]);
    let outcome = interpreter::run(&built.kernel, &launch, &mut memory, Options::default());
    assert_eq!(outcome.halt, None);
    let messages = outcome.faults.iter().map(|fault| {
        built.sites[fault.site.0 as usize].message(&fault.values, wide_usize, |view| Some((LABELS[view], &extents)))
    });
    (memory.0[1].clone(), messages.collect())
}

#[test]
fn a_loop_calls_a_helper() {
    assert_eq!(run(4, 0, true), (vec![0, 1, 5, 14], vec![]));
}

#[test]
fn a_bad_index_names_the_line_that_has_it() {
    let message = "index [4] is out of bounds for view `y` with extents [4] (at main.py:4)";
    assert_eq!(run(5, 0, true), (vec![0, 1, 5, 14], vec![message.to_owned()]));
}

#[test]
fn an_index_of_minus_one_shows_as_that_at_either_width() {
    let message = "index [-1] is out of bounds for view `x` with extents [4] (at helpers.py:7)";
    for wide_usize in [true, false] {
        assert_eq!(run(4, 1, wide_usize), (vec![0, 99, 99, 99], vec![message.to_owned()]));
    }
}
