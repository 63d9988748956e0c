//! Kernels at the language's limits run on a thread's default stack, and larger ones are refused before they run.

use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};

const MOST: usize = 16 << 10;

fn host() -> Space {
    Space::open("serial").expect("serial is built in")
}

#[track_caller]
fn refused<T>(launch: Result<T>, reason: &str) {
    let error = launch.err().expect("the kernel is too large");
    assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains(reason), "{error}");
}

#[kernel_fn]
fn ramp<const N: usize>(top: f64) -> [f64; N] {
    let mut ramp = [0.0; N];
    ramp[N - 1] = top;
    ramp
}

#[test]
fn the_largest_values_fit_a_default_stack() -> Result<()> {
    let returned = kernel!(|i| ramp::<MOST>(i as f64)[MOST - 1]);
    assert_eq!(host().parallel_reduce("returned", 0..4, Sum, returned)?, 6.0);
    let two = kernel!(|i| {
        let mut a = [1.0; MOST];
        let mut b = [2.0; MOST];
        a[i] += b[i];
        b[i] += a[i];
        a[i] + b[i]
    });
    assert_eq!(host().parallel_reduce("two", 0..4, Sum, two)?, 32.0);
    let four = kernel!(|_| [1.0; MOST][0] + [2.0; MOST][0] + [3.0; MOST][0] + [4.0; MOST][0]);
    assert_eq!(host().parallel_reduce("four", 0..4, Sum, four)?, 40.0);
    Ok(())
}

#[test]
fn the_largest_capture_fits_a_default_stack() -> Result<()> {
    let table = [2.0; MOST];
    assert_eq!(host().parallel_reduce("captured", 0..4, Sum, kernel!(|i| table[i]))?, 8.0);
    Ok(())
}

#[test]
fn the_largest_capture_and_locals_fit_together() -> Result<()> {
    let table = [2.0; MOST];
    let both = kernel!(|i| table[i] + ramp::<MOST>(1.0)[const { MOST - 1 }]);
    assert_eq!(host().parallel_reduce("both", 0..4, Sum, both)?, 12.0);
    Ok(())
}

#[test]
fn the_largest_reduction_fits_a_default_stack() -> Result<()> {
    const WIDTH: usize = 8192;
    assert_eq!(host().parallel_reduce("wide", 0..4, Sum, kernel!(|i| ramp::<WIDTH>(i as f64)))?[WIDTH - 1], 6.0);
    refused(host().parallel_reduce("wider", 0..4, Sum, kernel!(|_| [1_u8; WIDTH + 1])), "combines 8193 numbers");
    Ok(())
}

#[test]
fn the_largest_scan_fits_a_default_stack() -> Result<()> {
    const LEN: usize = 2048;
    let scan = kernel!(|i| ramp::<LEN>(i as f64), |_, _| {});
    assert_eq!(host().parallel_scan("wide", 0..4, Sum, scan)?[LEN - 1], 6.0);
    refused(host().parallel_scan("wider", 0..4, Sum, kernel!(|_| [1.0; LEN + 1], |_, _| {})), "combines 2049 numbers");
    Ok(())
}

#[test]
fn a_huge_value_never_reaches_a_stack() {
    #[expect(clippy::large_const_arrays)]
    const TABLE: [u8; 1 << 24] = [0; 1 << 24];
    static CAPTURED: [u8; 1 << 24] = [0; 1 << 24];

    #[kernel_fn]
    fn look_up(i: usize) -> u8 {
        TABLE[i]
    }
    let reason = "a value of 16777216 numbers";
    refused(host().parallel_reduce("constant", 0..4, Sum, kernel!(|i| look_up(i))), reason);
    refused(host().parallel_reduce("static", 0..4, Sum, kernel!(|i| CAPTURED[i])), reason);
    refused(host().parallel_reduce("square", 0..4, Sum, kernel!(|i| [[1; 1 << 12]; 1 << 12][i][i])), reason);
    refused(
        host().parallel_reduce("unreached", 0..4, Sum, kernel!(|i| if false { [1; 1 << 24][i] } else { 0 })),
        reason,
    );
    refused(host().parallel_reduce("one more", 0..4, Sum, kernel!(|i| [1; MOST + 1][i])), "16385 numbers");
}

#[test]
fn large_values_add_up() {
    let joined = kernel!(|i| {
        let a = [1; MOST / 2];
        [a, a, a][i][i]
    });
    refused(host().parallel_reduce("joined", 0..2, Sum, joined), "a value of 24576 numbers");
    let copied = kernel!(|_| [1; MOST][0] + [2; MOST][0] + [3; MOST][0] + [4; MOST][0] + [5; MOST][0]);
    refused(host().parallel_reduce("copied", 0..2, Sum, copied), "over 65536 numbers in all");

    #[kernel_fn]
    fn spacious(i: usize) -> f64 {
        let mut a = [0.0; MOST];
        a[i] = 1.0;
        a[0]
    }
    let thrice = kernel!(|i| spacious(i) + spacious(i) + spacious(i));
    refused(host().parallel_reduce("thrice", 0..2, Sum, thrice), "local arrays have 393216 bytes");
}

/// Defines each function as an expression in `$x`, where `$inner` is the next function.
macro_rules! nested {
    ($inner:ident, $x:ident, $body:tt;) => {
        #[kernel_fn]
        pub fn outer($x: usize) -> usize {
            $x
        }
    };
    ($inner:ident, $x:ident, $body:tt; $_:tt $($levels:tt)*) => {
        mod below {
            use einkorn::kernel_fn;
            nested!($inner, $x, $body; $($levels)*);
        }
        pub use below::outer as $inner;
        #[kernel_fn]
        pub fn outer($x: usize) -> usize $body
    };
}

/// `outer` makes 2^14 - 1 calls, the most that compiles.
mod doubling {
    use einkorn::kernel_fn;
    nested!(inner, x, { inner(x) | inner(x) }; 0 1 2 3 4 5 6 7 8 9 0 1 2);
}

mod branching {
    use einkorn::kernel_fn;
    nested!(inner, x, {
        if x == 11 { 0 } else if x == 12 { 1 } else if x == 13 { 2 } else if x == 14 { 3 } else if x == 15 { 4 }
        else if x == 16 { 5 } else if x == 17 { 6 } else if x == 18 { 7 } else if x == 19 { 8 } else if x == 20 { 9 }
        else { inner(x) }
    }; 0 1 2 3 4 5 6 7 8 9 0 1 2);
}

mod deepening {
    use einkorn::kernel_fn;
    nested!(inner, x, {
        !!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!inner(x)
    }; 0 1 2 3 4 5 6 7 8 9 0 1 2 3 4 5 6 7 8 9);
}

#[test]
fn inlining_is_bounded() -> Result<()> {
    let twice = kernel!(|i| doubling::outer(i) + doubling::outer(i));
    refused(host().parallel_reduce("twice", 0..4, Sum, twice), "over 16384 calls");
    assert_eq!(host().parallel_reduce("once", 0..4, Sum, kernel!(|i| doubling::outer(i)))?, 6);
    refused(host().parallel_reduce("branching", 0..4, Sum, kernel!(|i| branching::outer(i))), "over 128 deep");
    refused(host().parallel_reduce("deepening", 0..4, Sum, kernel!(|i| deepening::outer(i))), "over 2000 deep");
    assert_eq!(
        host().parallel_reduce("within", 0..4, Sum, kernel!(|i| branching::inner(i) + deepening::inner(i)))?,
        12
    );
    Ok(())
}

#[test]
fn long_arrays_can_be_compared() -> Result<()> {
    let x = View::from_slice(&host(), "x", [2], &[[1_u8; MOST], [2; MOST]])?;
    assert_eq!(host().parallel_reduce("same", 0..2, Sum, kernel!(|i| if x[i] == x[0] { 1 } else { 10 }))?, 11);
    Ok(())
}

#[test]
fn a_kernel_is_built_for_a_bounded_number_of_shapes() -> Result<()> {
    let x = View::from_slice(&host(), "x", [1], &[1_u32])?;
    let count = |bits: u32| {
        let present: [_; 11] = std::array::from_fn(|bit| (bits >> bit & 1 == 1).then_some(&x));
        host().parallel_reduce("count", 0..1, Sum, kernel!(|i| present[0].map_or(0, |x| x[i])))
    };
    for bits in 0..1024 {
        assert_eq!(count(bits)?, bits & 1);
    }
    refused(count(1024), "1024 shapes");
    assert_eq!(count(7)?, 1);
    Ok(())
}
