//! The data that every kernel reads.

use crate::packs::{Level, Supply};
use crate::prelude::{Duo, Phase, Shape, Token, tame};
use einkorn::Result;
use einkorn::prelude::*;
use einkorn_fuzz_generator::sizes::{COUNT, INPUT_LEN, LIST_LEN, ROW_LEN};

/// SplitMix64's mixing function.
fn scramble(position: usize, stream: u64) -> u64 {
    let word = (position as u64 + (stream << 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

/// Small numbers and the type's ends are as likely as all others together.
fn integer<T: Integer>(word: u64) -> T {
    let rest = word.rotate_right(3);
    match word % 8 {
        0 => T::MIN + T::cast(rest % 2),
        1 => T::MAX - T::cast(rest % 2),
        2 | 3 => T::cast((rest % 13) as i64 - 4),
        4 => T::cast(rest >> (word >> 58)),
        _ => T::cast(rest),
    }
}

/// Some are halves, which show how ties round.
fn float<T: Real>(word: u64) -> T {
    let fraction = word.cast_signed() as f64 / i64::MAX as f64;
    tame(T::of([(fraction * 20.0).round() / 2.0, fraction, fraction * 10.0, fraction * 1000.0][word as usize % 4]))
}

fn boolean(word: u64) -> bool {
    word % 2 == 1
}

fn token(word: u64) -> Token {
    [Token::Blank, Token::Count(integer(word)), Token::Parts(integer(word), Duo::from(word as u16))][word as usize % 3]
}

fn view<T: Element, const N: usize>(
    space: &Space,
    extents: [usize; N],
    stream: u64,
    make: fn(u64) -> T,
) -> Result<View<T, N>> {
    let elements = Vec::from_iter((0..extents.iter().product()).map(|position| make(scramble(position, stream))));
    View::from_slice(space, "input", extents, &elements)
}

/// Views of one list differ in length, which shows a mistaken choice of extent.
fn member<T: Integer>(space: &Space, stream: u64) -> Result<View<T, 1>> {
    view(space, [COUNT + stream as usize], stream, integer)
}

fn level(space: &Space, stream: u64) -> Result<Level> {
    Ok(Level { u: member(space, stream)?, scale: stream as i32, name: format!("level {stream}") })
}

macro_rules! inputs {
    ($($T:ident $view:ident $scalar:ident $make:ident,)*) => {
        /// A view and a scalar of each type, and each way to hold views.
        #[allow(dead_code, reason = "a few kernels need not read every field")]
        pub struct Inputs {
            $(pub $view: View<$T, 1>, pub $scalar: $T,)*
            pub list: Vec<View<u32, 1>>,
            pub trio: [View<i16, 1>; LIST_LEN],
            pub levels: Vec<Level>,
            pub supplies: [Supply; LIST_LEN],
            pub present: Option<View<u8, 1>>,
            pub absent: Option<View<u8, 1>>,
            pub grid: View<i32, 2>,
            pub duos: View<Duo<i32>, 1>,
            pub phases: View<Phase, 1>,
            pub tokens: View<Token, 1>,
            pub taps: &'static [(usize, i32)],
            pub shapes: [Shape<i32>; LIST_LEN],
        }

        impl Inputs {
            pub fn new(space: &Space) -> Result<Self> {
                let mut stream = 0;
                $(
                    stream += 1;
                    let $view: [$T; INPUT_LEN] = std::array::from_fn(|position| $make(scramble(position, stream)));
                )*
                Ok(Self {
                    $($scalar: $view[0], $view: View::from_slice(space, stringify!($view), [INPUT_LEN], &$view)?,)*
                    list: vec![member(space, 20)?, member(space, 21)?, member(space, 22)?],
                    trio: [member(space, 23)?, member(space, 24)?, member(space, 25)?],
                    levels: vec![level(space, 26)?, level(space, 27)?, level(space, 28)?],
                    supplies: [
                        Supply::Measured { table: member(space, 29)?, shift: 100 },
                        Supply::Steady(7),
                        Supply::Measured { table: member(space, 30)?, shift: 0 },
                    ],
                    present: Some(member(space, 31)?),
                    absent: None,
                    grid: view(space, [COUNT, ROW_LEN], 32, integer)?,
                    duos: view(space, [COUNT], 33, |word| Duo { a: integer(word), b: integer(word >> 7) })?,
                    phases: view(space, [COUNT], 34, |word| Phase::from(word as u8))?,
                    tokens: view(space, [COUNT], 35, token)?,
                    taps: &[(3, 5), (0, -1), (40, 2)],
                    shapes: [Shape::Dot(-4), Shape::Empty, Shape::Span { ends: Duo::from(9), phase: Phase::Gas }],
                })
            }
        }
    };
}

inputs! {
    i8 i8s some_i8 integer, i16 i16s some_i16 integer, i32 i32s some_i32 integer, i64 i64s some_i64 integer,
    u8 u8s some_u8 integer, u16 u16s some_u16 integer, u32 u32s some_u32 integer, u64 u64s some_u64 integer,
    isize isizes some_isize integer, usize usizes some_usize integer,
    f32 f32s some_f32 float, f64 f64s some_f64 float, bool bools some_bool boolean,
}
