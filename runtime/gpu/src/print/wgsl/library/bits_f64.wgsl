// The layout of an f64, as two 32-bit words. The top one holds the sign and the exponent.

alias real = f64;

const PRECISION = 53;
const BIAS = 1023;
const EXPONENT_SHIFT = 20u;
const EXPONENT_MASK = 0x7ff00000u;

const DIVISION_IS_LOOSE = !DIVIDES_F64_EXACTLY;

// The same value, but the driver no longer knows where it came from, so it cannot fuse, reorder or cancel across it.
fn opaque(x: real) -> real {
    return bitcast<f64>(bitcast<u64>(x) | u64(params.zero));
}

fn distinct(x: real) -> real {
    return bitcast<f64>(bitcast<u64>(x) + u64(params.zero));
}

fn top_word(x: real) -> u32 {
    return u32(bitcast<u64>(x) >> 32u);
}

fn rest_word(x: real) -> u32 {
    return u32(bitcast<u64>(x));
}

fn from_words(top: u32, rest: u32) -> real {
    return bitcast<f64>(join_u64(vec2(rest, top)));
}

// The integer that the bits make, low word first.
fn to_integer(top: u32, rest: u32) -> vec2<u32> {
    return vec2(rest, top);
}

// The float whose bits are greater by `steps`.
fn nudge(x: real, steps: i32) -> real {
    return bitcast<f64>(bitcast<i64>(x) + i64(steps));
}
