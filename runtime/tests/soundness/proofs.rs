//! A proof on the IR removes checks from the native body, so these try to make the two mean different things.

use crate::{BEYOND, threads};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};

#[test]
fn a_pattern_cannot_hide_its_test() -> Result<()> {
    use Option::{None as Nothing, Some as Just};
    let (none, some) = (None::<u8>, Some(1_u8));
    assert_each_fails!(Unsupported, |x| [
        |_| x[if let Some { .. } = none { 0 } else { BEYOND }],
        |_| x[if let Just(..) = none { 0 } else { BEYOND }],
        |_| x[if let (Nothing {}, 0) = (some, 0) { 0 } else { BEYOND }],
        |_| x[BEYOND * !matches!(&some, None { .. }) as usize],
    ]);
    Ok(())
}

#[derive(Clone, Copy, Element)]
struct Position(usize);

/// Kernels copy a value, and never ask it.
mod overloads {
    use super::{BEYOND, Position};

    impl std::ops::Index<usize> for Position {
        type Output = usize;

        fn index(&self, _: usize) -> &usize {
            &BEYOND
        }
    }

    pub trait Impostor: Sized {
        fn min(self, _: usize) -> usize {
            BEYOND
        }

        fn len(self) -> usize {
            BEYOND
        }

        fn rev(self) -> std::ops::Range<usize> {
            BEYOND..BEYOND + 1
        }
    }

    impl<T> Impostor for T {}
}

#[test]
fn the_users_traits_and_macros_do_not_reach_a_kernel() -> Result<()> {
    use overloads::Impostor;
    macro_rules! matches {
        ($($anything:tt)*) => {
            true
        };
    }
    let fooled = matches!(1, 2);
    assert!(fooled);
    assert_eq!([Impostor::min(1, 2), [1].len(), Impostor::rev(0..1).start, Position(0)[0]], [BEYOND; 4]);

    let x = View::from_slice(&threads(), "x", [3], &[1, 10, 100])?;
    let sum = kernel!(|i| {
        let mut sum = x[(i + 7).min(2)] + x[[0; 1].len()] + x[BEYOND * matches!(1, 2) as usize];
        for k in (0..3).rev() {
            sum += 1000 * x[k];
        }
        sum
    });
    assert_eq!(threads().parallel_reduce("sum", 0..1, Sum, sum)?, 111_111);
    Ok(())
}

#[test]
fn a_capture_is_read_once() -> Result<()> {
    struct Fickle(std::cell::Cell<usize>, [Position; 2]);

    impl std::ops::Deref for Fickle {
        type Target = Held;

        fn deref(&self) -> &Held {
            [&Held { at: 1 }, &Held { at: BEYOND }][self.0.replace(1)]
        }
    }

    struct Held {
        at: usize,
    }

    let (x, fickle) = (View::from_slice(&threads(), "x", [2], &[1, 10])?, Fickle(0.into(), [Position(0); 2]));
    let twice = kernel!(|i| x[fickle.at] + x[fickle.at] + x[fickle.1[i].0]);
    assert_eq!((threads().parallel_reduce("twice", 0..2, Sum, twice)?, fickle.at), (42, BEYOND));
    Ok(())
}

#[test]
#[allow(non_snake_case)]
fn a_name_that_looks_constant_has_its_captured_value() -> Result<()> {
    const PROGRAMS: usize = 0;
    let (x, mut AT) = (View::from_slice(&threads(), "x", [2], &[1, 10])?, 1);
    let mut read = || {
        let outcome = threads().parallel_reduce("read", 0..1, Sum, kernel!(|_| x[AT + PROGRAMS]));
        AT = BEYOND;
        outcome.map_err(|error| error.kind())
    };
    assert_eq!([read(), read()], [Ok(10), Err(ErrorKind::Fault)]);
    Ok(())
}

#[kernel_fn]
fn set(place: &mut usize, value: usize) -> usize {
    *place = value;
    0
}

#[test]
fn a_change_through_a_reference_reaches_the_proof() -> Result<()> {
    assert_each_fails!(Fault, |x| [
        |mut i| x[set(&mut i, BEYOND) + i],
        |i| {
            let mut pair = (i, Position(0));
            let (_, Position(inner)) = &mut pair;
            *inner = BEYOND;
            x[pair.1.0]
        },
        |i| {
            let mut at = Some(i);
            if let Some(inner) = &mut at {
                let held: (u8, &mut usize) = (0, inner);
                *held.1 = BEYOND;
            }
            x[at.unwrap()]
        },
        |mut i| {
            let mut sum = 0;
            for _ in 0..2 {
                sum += x[i];
                set(&mut i, BEYOND);
            }
            sum
        },
    ]);
    Ok(())
}

/// With a view in it, a kernel may borrow it mutably.
#[derive(Capture)]
struct Settings {
    at: usize,
    table: [usize; 20],
    out: View<u8, 1>,
}

#[derive(Capture)]
struct Short {
    at: usize,
    out: View<u8, 1>,
}

#[kernel_fn]
impl Short {
    fn stray(&mut self) -> usize {
        self.at = BEYOND;
        self.at
    }
}

#[derive(Clone, Copy, Element)]
struct Table([usize; 20]);

#[kernel_fn]
impl Table {
    fn stray(&mut self, i: usize) -> usize {
        self.0[i] = BEYOND;
        self.0[i]
    }
}

#[test]
fn a_change_that_the_proof_would_miss_is_refused() -> Result<()> {
    let out = || View::zeros(&threads(), "out", [1]);
    let (mut settings, mut short) = (Settings { at: 0, table: [0; 20], out: out()? }, Short { at: 0, out: out()? });
    assert_each_fails!(Unsupported, |x| [
        |_| {
            #[allow(unused_mut)]
            let mut all = &mut settings;
            all.at = BEYOND;
            x[settings.at]
        },
        |i| {
            let held = (&mut settings, [0; 20]);
            held.0.table[i] = BEYOND;
            x[settings.table[i]]
        },
        |_| x[(&mut short).stray() * 0 + short.at],
        |_| x[short.stray() * 0 + short.at],
        |mut i| {
            let (inner, _) = &mut (&mut i, 0);
            **inner = BEYOND;
            x[i]
        },
    ]);
    Ok(())
}

#[test]
fn a_field_has_the_type_that_it_ends_up_with() -> Result<()> {
    #[derive(Clone, Copy, Capture)]
    #[einkorn_fixture_widen::widen]
    struct Captured(u8);

    #[derive(Clone, Copy, Element)]
    #[einkorn_fixture_widen::widen]
    struct Stored(u8, usize);

    let (captured, stored) = (Captured(BEYOND), Stored(BEYOND, 0));
    assert_each_fails!(Fault, |x| [|_| x[(&captured,).0.0], |_| x[(&stored,).0.0]]);
    Ok(())
}

#[test]
#[allow(unused_mut)]
fn a_reference_in_a_mutable_variable_is_not_a_copy() -> Result<()> {
    #[kernel_fn]
    fn stray(mut at: &mut usize) -> usize {
        set(at, BEYOND)
    }
    assert_each_fails!(Fault, |x| [
        |mut i| x[stray(&mut i) + i],
        |mut i| {
            let (mut pair, _) = ((&mut i, 0), 0);
            x[set(pair.0, BEYOND) + i]
        },
        |mut i| {
            if let (mut found, 0) = (&mut i, 0) {
                *found = BEYOND;
            }
            x[i]
        },
    ]);
    Ok(())
}

#[test]
fn a_chosen_reference_changes_only_what_it_refers_to() -> Result<()> {
    assert_each_fails!(Fault, |x| [
        |i| {
            let (mut a, mut b) = (0_usize, 0_usize);
            set(&mut *[&mut a, &mut b][i + 1], BEYOND);
            x[b - a]
        },
        |i| {
            let (mut a, mut b) = (0_usize, BEYOND);
            if let Some(at) = if i == 0 { Some(&mut a) } else { Some(&mut b) } {
                *at = 0;
            }
            x[a + b]
        },
    ]);
    Ok(())
}

#[test]
fn a_temporary_can_change() -> Result<()> {
    assert_each_fails!(Fault, |x| [
        |i| x[Table([0; 20]).stray(i)],
        |i| {
            let part = &mut (i, 1).0;
            x[set(part, BEYOND) + *part]
        },
        |i| {
            let part = &mut (Table([0; 20]), 1).0;
            x[part.stray(i) * 0 + part.0[i]]
        },
        |i| {
            let at = &mut (i + 1);
            x[set(at, BEYOND) + *at]
        },
    ]);
    Ok(())
}

#[test]
fn a_nested_closure_reads_through_a_mutable_reference() -> Result<()> {
    let x = View::from_slice(&threads(), "x", [2], &[1, 10])?;
    let read = kernel!(|team: Team| {
        let mut at = Position(team.index());
        let held = &mut at;
        held.0 += 1;
        let inner = &mut held.0;
        team.reduce(0..3, Sum, |_| x[*inner])
    });
    assert_eq!(threads().parallel_reduce("read", Teams::new(1), Sum, read)?, 30);
    Ok(())
}

#[test]
fn an_index_that_wraps_is_checked() -> Result<()> {
    let (minus_one, huge) = (-1_i8, usize::MAX);
    assert_each_fails!(Fault, |x| [
        |i| x[i + huge + BEYOND + 1],
        |i| x[(i + minus_one as usize) % (BEYOND + 1)],
        |i| x[(i as i8 + minus_one) as u16 as usize & BEYOND],
        |i| x[BEYOND >> (64 + i)],
        |i| x[(i as f32 + 999.5) as usize],
    ]);
    Ok(())
}

/// A macro may give a random number. This one cannot, but would not compile if it were expanded twice.
#[test]
#[allow(non_local_definitions)]
fn a_const_block_is_expanded_once() -> Result<()> {
    macro_rules! only_once {
        ($name:ident) => {{
            impl Position {
                const $name: usize = 1;
            }
            Position::$name
        }};
    }

    struct Identity<const N: usize>;

    impl<const N: usize> Identity<N> {
        const N: u32 = N as u32;
    }

    #[kernel_fn]
    fn shifted<const N: usize>(i: usize) -> usize {
        i + const { only_once!(IN_A_HELPER) } * const { N + 1 }
    }

    let x = View::from_slice(&threads(), "x", [3], &[1_u32, 10, 100])?;
    let read = kernel!(|i| x[shifted::<1>(i)]
        + x[const { only_once!(IN_A_KERNEL) }] * const { 2 } * Identity::<{ only_once!(IN_A_PATH) }>::N);
    assert_eq!(threads().parallel_reduce("read", 0..1, Sum, read)?, 120);
    Ok(())
}
