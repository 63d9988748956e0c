// The layout of an f32. Its top word is the whole of it.

alias real = f32;

const PRECISION = 24;
const BIAS = 127;
const EXPONENT_SHIFT = 23u;
const EXPONENT_MASK = 0x7f800000u;

// Vulkan allows division and square roots an error of several ULP, and GPUs make use of that for this type.
const DIVISION_IS_LOOSE = true;

// The same value, but the driver no longer knows where it came from, so it cannot fuse, reorder or cancel across it.
fn opaque(x: real) -> real {
    return bitcast<f32>(bitcast<u32>(x) | params.zero);
}

// As `opaque`, but also unlike an x that is opaque already, where a second `|` would be dropped.
fn distinct(x: real) -> real {
    return bitcast<f32>(bitcast<u32>(x) + params.zero);
}

fn top_word(x: real) -> u32 {
    return bitcast<u32>(x);
}

fn rest_word(x: real) -> u32 {
    return 0u;
}

fn from_words(top: u32, rest: u32) -> real {
    return bitcast<f32>(top);
}

// The integer that the bits make, low word first.
fn to_integer(top: u32, rest: u32) -> vec2<u32> {
    return vec2(top, 0u);
}

// The float whose bits are greater by `steps`.
fn nudge(x: real, steps: i32) -> real {
    return bitcast<f32>(bitcast<i32>(x) + steps);
}
