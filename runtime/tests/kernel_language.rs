//! The places and ways in which users write kernels, under the strictest lints.
#![forbid(unsafe_code)]
#![deny(warnings)]

use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};

fn host() -> Space {
    Space::open("serial").expect("serial is built in")
}

mod shapes {
    use einkorn::prelude::*;

    #[kernel_fn]
    pub fn square<T: Number>(value: T) -> T {
        value * value
    }

    #[kernel_fn]
    pub fn horner<T: Real, const N: usize>(coefficients: [T; N], at: T) -> T {
        let mut sum = T::ZERO;
        for k in (0..N).rev() {
            sum = sum * at + coefficients[k];
        }
        sum
    }
}

#[test]
fn macro_rules_can_write_kernels_and_helpers() -> Result<()> {
    macro_rules! total {
        ($space:expr, |$index:ident| $value:expr) => {
            $space.parallel_reduce("total", 0..4, Sum, kernel!(|$index| 2 * $value))
        };
    }
    macro_rules! adder {
        ($name:ident, $ty:ty, $amount:literal) => {
            #[kernel_fn]
            fn $name(value: $ty) -> $ty {
                value + $amount
            }
        };
    }
    adder!(less_three, i32, -3);
    let offset = 10;
    assert_eq!(total!(host(), |i| less_three(i as i32) + offset)?, 68);
    Ok(())
}

#[test]
fn helpers_are_found_by_path_and_by_alias() -> Result<()> {
    use shapes::square as squared;
    assert_eq!(host().parallel_reduce("squares", 0..4, Sum, kernel!(|i| squared(i) + shapes::square::<usize>(2)))?, 30);
    assert_eq!(squared(1.5), 2.25);
    Ok(())
}

#[test]
fn each_instantiation_of_a_generic_kernel_is_its_own() -> Result<()> {
    fn polynomial<T: Real, const N: usize>(x: &ViewRef<T, 1>) -> Result<T> {
        host().parallel_reduce("polynomial", 0..2, Sum, kernel!(|i| shapes::horner([T::ONE; N], x[i + N - 2])))
    }
    let (narrow, wide) = (View::from_slice(&host(), "x", [2], &[2_f32, 3.0])?, [1_f64, 2.0, 3.0]);
    assert_eq!(polynomial::<f32, 2>(&narrow)?, 7.0);
    assert_eq!(polynomial::<f64, 3>(&*View::from_slice(&host(), "x", [3], &wide)?)?, 20.0);
    assert_eq!(polynomial::<f32, 3>(&narrow).unwrap_err().kind(), ErrorKind::Fault);
    Ok(())
}

#[test]
fn constants_and_tables_work_in_kernels_helpers_and_patterns() -> Result<()> {
    const SKIPPED: usize = 1;
    const PRIMES: [u32; 10] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29];
    static WEIGHTS: [u32; 2] = [1, 100];

    #[kernel_fn]
    fn prime_from_end(position: usize) -> u32 {
        PRIMES[PRIMES.len() - 1 - position]
    }
    let weighted = kernel!(|i| match i {
        SKIPPED => u32::MIN,
        _ => WEIGHTS[i % 2] * PRIMES[i + SKIPPED] + prime_from_end(i),
    });
    assert_eq!(host().parallel_reduce("weighted", 0..4, Sum, weighted)?, 32 + 26 + 1117);
    Ok(())
}

#[test]
fn view_parameters_are_passed_on_bare() -> Result<()> {
    #[kernel_fn]
    fn accumulate(to: &mut ViewRef<i32, 1>, from: &ViewRef<i32, 1>, i: usize) {
        to[i] += from[i];
    }
    fn add_thrice(to: &mut ViewRef<i32, 1>, from: &ViewRef<i32, 1>) -> Result<()> {
        host().parallel_for("once", 0..to.len(), kernel!(|i| accumulate(to, from, i)))?;
        let twice = kernel!(|i| {
            accumulate(to, from, i);
            to[i] += from[i];
        });
        host().parallel_for("twice", 0..from.len(), twice)
    }
    let (mut to, from) = (View::zeros(&host(), "to", [2])?, View::from_slice(&host(), "from", [2], &[1, 2])?);
    add_thrice(&mut to, &from)?;
    assert_eq!(to.to_vec()?, [3, 6]);
    Ok(())
}

#[derive(Capture)]
struct Axpy<'x, 'y, T: Real> {
    x: &'x ViewRef<T, 1>,
    y: &'y mut ViewRef<T, 1>,
    factors: [T; 12],
}

#[kernel_fn]
impl<T: Real> Axpy<'_, '_, T> {
    fn apply(&mut self, i: usize) {
        self.y[i] += self.factors[i] * self.x[i];
    }

    fn forget_factor(&mut self, i: usize) {
        self.factors[i] = T::ZERO;
    }
}

#[test]
fn a_struct_of_borrowed_views_is_captured_whole() -> Result<()> {
    let (x, mut y) = (View::from_slice(&host(), "x", [2], &[1.0, 2.0])?, View::<f64, 1>::zeros(&host(), "y", [2])?);
    let mut axpy = Axpy { x: &x, y: &mut y, factors: [3.0; 12] };
    host().parallel_for("axpy", 0..2, kernel!(|i| Axpy::apply(&mut axpy, i)))?;
    let refused = host().parallel_for("forget", 0..2, kernel!(|i| Axpy::forget_factor(&mut axpy, i))).unwrap_err();
    assert!(refused.to_string().contains("has captured"), "{refused}");
    assert_eq!(y.to_vec()?, [3.0, 6.0]);
    Ok(())
}

/// If the IR took the literal for an `i32` or an `f64`, it would prove the bad index unreachable.
#[test]
fn a_literal_under_a_cast_keeps_its_suffix() -> Result<()> {
    let x = View::<u8, 1>::zeros(&host(), "x", [1])?;
    let rounded = kernel!(|i| if 0.1_f32 as f64 != 0.1 { x[i + 1] } else { 0 });
    assert_eq!(host().parallel_reduce("rounded", 0..1, Sum, rounded).unwrap_err().kind(), ErrorKind::Fault);
    let bits = kernel!(|i| x[i + ((0.1_f32 as f64).to_bits() != 0.1_f64.to_bits()) as usize]);
    assert_eq!(host().parallel_reduce("bits", 0..1, Sum, bits).unwrap_err().kind(), ErrorKind::Fault);
    Ok(())
}

#[test]
fn raw_identifiers_are_names() -> Result<()> {
    let r#in = 2;
    let late = kernel!(|i| {
        let r#type;
        if i < r#in {
            r#type = 1
        } else {
            r#type = 10
        }
        r#type
    });
    assert_eq!(host().parallel_reduce("late", 0..3, Sum, late)?, 12);
    Ok(())
}

#[test]
fn a_helper_can_share_out_a_view_among_its_team() -> Result<()> {
    #[kernel_fn]
    fn number_row(team: Team, rows: &mut ViewRef<usize, 2>) {
        team.for_each(0..rows.extent(1), |k| rows[[team.index(), k]] = 10 * team.index() + k);
    }
    let mut rows = View::zeros(&host(), "rows", [2, 2])?;
    host().parallel_for("number", Teams::new(2), kernel!(|team: Team| number_row(team, &mut rows)))?;
    assert_eq!(rows.to_vec()?, [0, 1, 10, 11]);
    Ok(())
}

#[derive(Clone, Copy, Element)]
struct Counter {
    count: usize,
}

#[kernel_fn]
impl Counter {
    fn less(&self, self_: &Self) -> usize {
        self.count - self_.count
    }

    fn advance(&mut self) -> bool {
        self.count += 1;
        false
    }
}

#[test]
fn a_raw_name_shadows_its_plain_spelling() -> Result<()> {
    let x = View::from_slice(&host(), "x", [2], &[10, 20])?;
    let read = |shift: usize| {
        let shifted = kernel!(|i| {
            let k = 0;
            let r#k = k + shift;
            x[i + k]
        });
        host().parallel_reduce("shifted", 0..1, Sum, shifted)
    };
    assert_eq!(read(1)?, 20);
    assert_eq!(read(5).unwrap_err().kind(), ErrorKind::Fault);
    Ok(())
}

#[test]
fn no_name_collides_with_a_generated_one() -> Result<()> {
    let (slot, mut y) = (Counter { count: 5 }, View::zeros(&host(), "y", [3])?);
    assert_eq!(host().parallel_reduce("less", 0..1, Sum, kernel!(|_| slot.less(&Counter { count: 2 })))?, 3);
    let scan = kernel!(|team: Team| {
        let step = 2;
        team.scan(0..3, Sum, |i| (i + 1) * step, |i, before| y[i] = before);
    });
    host().parallel_for("scan", Teams::new(1), scan)?;
    assert_eq!(y.to_vec()?, [0, 2, 6]);
    Ok(())
}

/// Checks a closure that a macro has put together against the same closure in plain Rust.
macro_rules! assert_as_in_rust {
    ($closure:expr) => {
        let expected: usize = (0..3_usize).map($closure).sum();
        assert_eq!(host().parallel_reduce("hygiene", 0..3, Sum, kernel!($closure))?, expected);
    };
}

#[test]
#[allow(non_snake_case)]
fn a_macros_variables_are_not_its_callers() -> Result<()> {
    const SHARED: usize = 7;
    macro_rules! with_own_names {
        ($value:expr) => {
            let (a, N) = (2, 3);
            assert_as_in_rust!(|i| {
                let t = i + SHARED;
                (a + N + t) * $value + t
            });
        };
    }
    let (a, N, t, i) = (10, 200, 3000, 40_000);
    with_own_names!(a + N + t + i + SHARED);

    macro_rules! with_callers_local {
        ($name:ident) => {
            assert_as_in_rust!(|$name| {
                let k = 100;
                k + $name
            });
        };
    }
    with_callers_local!(k);
    Ok(())
}

#[test]
fn a_macros_labels_are_not_its_callers() -> Result<()> {
    macro_rules! leave {
        ($label:tt) => {
            assert_as_in_rust!(|i| $label: {
                100 + 'found: {
                    match i {
                        0 => break $label 1,
                        1 => break 'found 2,
                        _ => 3,
                    }
                }
            });
        };
    }
    leave!('found);
    Ok(())
}

#[test]
fn a_guard_changes_only_its_own_variables() -> Result<()> {
    let mut counts = View::<u32, 1>::zeros(&host(), "counts", [1])?;
    let counts = counts.as_atomic();
    let method = kernel!(|i| {
        let mut counter = Counter { count: 0 };
        match (i, i) {
            (0, _) | (_, 0) if counter.advance() => 0,
            _ => counter.count,
        }
    });
    let atomic = kernel!(|i| matches!((i, i), (0, _) | (_, 0) if counts.fetch_add(0, 1) > 5) as usize);
    for launch in
        [host().parallel_reduce("method", 0..1, Sum, method), host().parallel_reduce("atomic", 0..1, Sum, atomic)]
    {
        let refused = launch.unwrap_err();
        assert!(refused.to_string().contains("a guard changes"), "{refused}");
    }
    let harmless =
        kernel!(|i| matches!(i, 1..4 if shapes::horner([1.0, 1.0], i as f64) > 2.0 && counts[0] == 0) as u32);
    assert_eq!(host().parallel_reduce("harmless", 0..9, Sum, harmless)?, 2);
    Ok(())
}

#[test]
#[allow(non_snake_case)]
fn scratch_may_be_named_like_a_constant() -> Result<()> {
    let mut cells = Scratch::<u32, 1>::new([1]);
    let (CELLS, STEP) = (cells.as_atomic(), 9);
    let stored = kernel!(|_: Team| {
        let cells = CELLS;
        cells.store(0, STEP);
        CELLS[0]
    });
    assert_eq!(host().parallel_reduce("stored", Teams::new(1), Sum, stored)?, 9);
    Ok(())
}

#[test]
fn a_chain_too_long_to_count_is_a_fault() -> Result<()> {
    let find = |more: usize| {
        let found = kernel!(|_| (0..usize::MAX - 1).chain(0..more).find(|&k| k == 4).unwrap_or(0));
        host().parallel_reduce("find", 0..1, Sum, found)
    };
    assert_eq!(find(1)?, 4);
    assert!(find(2).is_err_and(|error| error.kind() == ErrorKind::Fault && error.to_string().contains("`chain`")));
    Ok(())
}

#[derive(Clone, Copy, Element)]
struct Parity(u32);

impl PartialEq for Parity {
    fn eq(&self, other: &Self) -> bool {
        self.0 % 2 == other.0 % 2
    }
}

#[test]
fn a_refusal_ends_with_the_line_that_caused_it() {
    let line = line!() + 3;
    let compare = kernel!(|i| {
        let own = Some(Parity(i as u32));
        u32::from(own == Some(Parity(2)))
    });
    let refused = host().parallel_reduce("compare", 0..1, Sum, compare).unwrap_err().to_string();
    assert!(refused.contains("`#[kernel_fn]` on the `impl PartialEq`"), "{refused}");
    assert!(refused.ends_with(&format!("(at {}:{line})", file!())), "{refused}");
}

#[test]
fn a_faults_message_shows_its_numbers_whatever_their_format() {
    let check = kernel!(|i| assert!(i > 0, "density {:.3e} in cell {i:>4}, {{{i:?}}}", 0.5));
    let fault = host().parallel_for("check", 0..1, check).unwrap_err().to_string();
    assert!(fault.contains("density 0.5 in cell 0, {0}"), "{fault}");
}

#[derive(Capture)]
struct Tree {
    weight: u32,
    children: Vec<Tree>,
}

#[test]
fn a_captured_type_may_hold_itself() -> Result<()> {
    let tree = Tree { weight: 1, children: vec![Tree { weight: 2, children: Vec::new() }] };
    let weigh = kernel!(|_| {
        let root = &tree;
        root.weight + root.children[0].weight
    });
    assert_eq!(host().parallel_reduce("weigh", 0..1, Sum, weigh)?, 3);
    Ok(())
}
