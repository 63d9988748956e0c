//! `println!` in kernels. Each case runs in a process of its own, whose output is then read.

use crate::case::Outcome;
use crate::case::{Case, F64, I64, case};
use crate::check::{fails, faults, vector};
use einkorn::prelude::*;
use einkorn::{Complex, ErrorKind, Result};
use std::collections::HashSet;
use std::fmt;

pub fn cases() -> Vec<Case> {
    vec![
        case!(formats_are_rusts).with_output(in_order),
        case!(wide_numbers_keep_their_bits, F64, I64).with_output(in_order),
        case!(every_wait_prints_and_so_does_exit).with_output(in_order),
        case!(prints_come_before_their_fault).with_output(in_order),
        case!(each_index_prints_whole_lines_once).with_output(in_any_order),
        case!(threads_lose_none_of_each_others_prints).with_output(in_any_order),
        case!(the_streams_locks_may_be_held).with_output(in_any_order),
        case!(a_print_that_cannot_be_formatted_is_an_error).in_child(),
        Case::new("overflow_is_counted", overflow::<20_000>).with_output(all_accounted_for),
        Case::new("overflow_past_32_bits_is_counted", overflow::<{ 1 << 27 }>)
            .with_output(all_accounted_for)
            .only_on_gpus(),
    ]
}

/// The lines that start with a mark, without it. Drivers may print too.
fn marked(output: &str, mark: char) -> Vec<&str> {
    output.lines().filter_map(|line| line.strip_prefix(mark)).collect()
}

fn compare(found: &[&str], expected: &[&str]) -> Outcome {
    match (0..found.len().max(expected.len()).max(1))
        .find(|&at| found.get(at).is_none_or(|line| Some(line) != expected.get(at)))
    {
        None => Ok(()),
        Some(at) => Err(format!("line {at} is {:?}, and should be {:?}", found.get(at), expected.get(at)).into()),
    }
}

/// Lines that start with `@` must be those that start with `=`.
fn in_order(output: &str) -> Outcome {
    compare(&marked(output, '@'), &marked(output, '='))
}

fn in_any_order(output: &str) -> Outcome {
    let mut both = ['@', '='].map(|mark| marked(output, mark));
    both.iter_mut().for_each(|lines| lines.sort_unstable());
    compare(&both[0], &both[1])
}

/// Prints each line from one kernel, and then from plain Rust.
macro_rules! as_in_rust {
    ($space:expr, $(($($line:tt)*))*) => {{
        $space.parallel_for("lines", 0..1, kernel!(|_| { $(print!("@"); println!($($line)*);)* }))?;
        $space.fence()?;
        $(print!("="); println!($($line)*);)*
    }};
}

#[derive(Clone, Copy, Debug, Element)]
#[repr(C)]
struct Sample {
    count: u16,
    mean: f32,
}

#[kernel_fn]
impl Sample {
    fn show(&mut self, mean: &f32) {
        eprintln!("@{self:?} {mean} {}", self.count);
    }
}

fn formats_are_rusts(space: &Space) -> Result<()> {
    let (small, x, flag, width, digits) = (-5_i8, 1234.567_f32, true, 12_usize, 2_usize);
    let (odd, mut sample) = ([f32::NAN, f32::NEG_INFINITY, -0.0, 1e-45], Sample { count: 65_535, mean: 0.1 });
    let (pair, z) = ((200_u8, [i16::MIN, 7]), Complex::new(1.5_f32, -2.0));
    as_in_rust!(
        space,
        ()("{{}} \"%s%n\\ */ 熱 {}", flag)("{small} {small:x} {small:#010b} {0:+} {1:#X} {0:o}", u32::MAX, -1)(
            "{x} {x:?} {x:e} {x:.1E} {x:width$.digits$} {x:*<w$.*} {:}^9}",
            1,
            7,
            w = 10
        )("{odd:?} {pair:?} {z:.2} {:?} {:?}", small.checked_sub(1), small.checked_mul(100))(
            "{sample:?} {} {}",
            -(width as isize),
            3
        )
    );
    space.parallel_for(
        "method",
        0..1,
        kernel!(|_| {
            let mut copy = sample;
            copy.show(&x);
        }),
    )?;
    space.fence()?;
    sample.show(&x);
    (0..2).for_each(|_| println!("={sample:?} {x} 65535"));
    Ok(())
}

fn wide_numbers_keep_their_bits(space: &Space) -> Result<()> {
    let (x, n, len) = ([std::f64::consts::PI, -5e-324, f64::MAX], (i64::MIN + 1, u64::MAX - 1), usize::MAX / 3);
    as_in_rust!(space, ("{x:?} {:e} {:.20}", x[2], 0.1)("{n:?} {n:x?} {len} {}", isize::MIN));
    Ok(())
}

fn every_wait_prints_and_so_does_exit(space: &Space) -> Result<()> {
    let x = vector(space, "x", &[1_u32])?;
    let say = |step: u32| space.parallel_for("say", 0..1, kernel!(|_| println!("@{step}")));
    (0..=10).for_each(|step| println!("={step}"));
    say(0).and(say(1)).and(space.fence())?;
    println!("@2");
    say(3).and(x.to_vec())?;
    println!("@4");
    say(5).and(space.parallel_reduce("silent", 0..1, Sum, kernel!(|i| x[i])))?;
    println!("@6");
    let other = space.instance(1)?;
    other.parallel_for("other", 0..1, kernel!(|_| eprintln!("@7")))?;
    other.fence()?;
    println!("@8");
    say(9).and(say(10))
}

fn prints_come_before_their_fault(space: &Space) -> Result<()> {
    let x = vector(space, "x", &[10_u32, 20])?;
    let past_the_end = kernel!(|_| {
        for k in 0..5 {
            println!("@before {k}");
            println!("@x is {}", x[k]);
        }
    });
    let outcome = space.parallel_for("past", 0..1, past_the_end).and_then(|()| space.fence());
    fails(outcome, ErrorKind::Fault, &["index [2]", "`x`"]);
    println!("@reported\n=before 0\n=x is 10\n=before 1\n=x is 20\n=before 2\n=reported");
    Ok(())
}

fn each_index_prints_whole_lines_once(space: &Space) -> Result<()> {
    const LEN: u32 = 3000;
    let sum = kernel!(|i: u32| {
        println!("@map {i} {:?}", [i; 3]);
        i
    });
    assert_eq!(space.parallel_reduce("sum", 0..LEN, Sum, sum)?, LEN * (LEN - 1) / 2);
    space.parallel_scan(
        "scan",
        0..LEN,
        Sum,
        kernel!(|_: u32| 2_u32, |i: u32, before| println!("@scan {i} {before}")),
    )?;
    (0..LEN).for_each(|i| println!("=map {i} {:?}\n=scan {i} {}", [i; 3], 2 * i));

    let levels = kernel!(|team: Team| {
        let t = team.index();
        println!("@team {t}");
        team.for_each(0..5, |row| {
            println!("@row {t} {row}");
            team.for_each(0..9, |lane| println!("@lane {t} {row} {lane}"));
        });
    });
    space.parallel_for("levels", Teams::new(3).size(4).lanes(4), levels)?;
    for t in 0..3 {
        println!("=team {t}");
        (0..5).for_each(|row| println!("=row {t} {row}"));
        (0..45).for_each(|at| println!("=lane {t} {} {}", at / 9, at % 9));
    }
    space.fence()
}

/// One thread's wait empties the buffer while the others are launching.
fn threads_lose_none_of_each_others_prints(space: &Space) -> Result<()> {
    let work = |thread: u32| {
        (0..40).try_for_each(|round: u32| {
            space.parallel_for("round", 0..3, kernel!(|i: u32| println!("@{thread} {round} {i}")))?;
            (0..3).for_each(|i| println!("={thread} {round} {i}"));
            if round % 4 == thread { space.fence() } else { Ok(()) }
        })
    };
    std::thread::scope(|scope| {
        let threads = [0, 1, 2, 3].map(|thread| scope.spawn(move || work(thread)));
        threads.into_iter().try_for_each(|thread| thread.join().expect("a launch does not panic"))
    })
}

/// The launch is long enough for workers to take part.
fn the_streams_locks_may_be_held(space: &Space) -> Result<()> {
    let _locks = (std::io::stdout().lock(), std::io::stderr().lock());
    print!("@unfinished ");
    space.parallel_for("finish", 0..1, kernel!(|_| println!("line"))).and(space.fence())?;
    let both = kernel!(|i: u32| if i % 2 == 0 { println!("@{i}") } else { eprintln!("@{i}") });
    space.parallel_for("both", 0..20_000, both)?;
    // Whichever thread waits writes a device's prints.
    std::thread::scope(|scope| scope.spawn(|| space.fence()).join().expect("a fence does not panic"))?;
    println!("=unfinished line");
    (0..20_000).for_each(|i| println!("={i}"));
    Ok(())
}

fn a_print_that_cannot_be_formatted_is_an_error(space: &Space) -> Result<()> {
    let too_wide = 1_usize << 20;
    faults(space, space.parallel_for("wide", 0..1, kernel!(|i| println!("{i:too_wide$}"))), &["lost", "formatting"]);
    space.fence()
}

/// A long record with a short text.
#[derive(Clone, Copy, Element)]
struct Copies([u32; 64]);

impl fmt::Display for Copies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == [self.0[0]; 64] { self.0[0].fmt(f) } else { f.write_str("torn") }
    }
}

fn overflow<const LEN: u32>(space: &Space) -> Result<()> {
    let print = |range| space.parallel_for("flood", range, kernel!(|i: u32| println!("@{}", Copies([i; 64]))));
    if let Err(error) = print(0..LEN).and(space.fence()) {
        assert_eq!(error.kind(), ErrorKind::Fault, "{error}");
        println!("!{error}");
    }
    print(LEN..LEN + 1).and(space.fence())?;
    println!("={}\n={}", LEN, if space.limits().host_memory { 0 } else { 1 });
    Ok(())
}

fn all_accounted_for(output: &str) -> Outcome {
    let numbers = |mark| marked(output, mark).into_iter().map(str::parse).collect::<Result<Vec<usize>, _>>();
    let (printed, &[len, overflows]) = (numbers('@')?, &numbers('=')?[..]) else { return Err("no totals".into()) };
    let notices = output.lines().filter_map(|line| line.strip_prefix('!')?.split_once(" prints were lost"));
    let lost = notices.map(|(count, _)| count.parse()).collect::<Result<Vec<usize>, _>>()?;
    let distinct = printed.iter().filter(|&&number| number <= len).collect::<HashSet<_>>().len();
    let adds_up = distinct == printed.len() && distinct + lost.iter().sum::<usize>() == len + 1;
    if adds_up && distinct > 10_000 && lost.len() == overflows && printed.last() == Some(&len) {
        return Ok(());
    }
    Err(format!("of {len} prints and one more, {} came, {distinct} distinct, and {lost:?} were lost", printed.len())
        .into())
}
