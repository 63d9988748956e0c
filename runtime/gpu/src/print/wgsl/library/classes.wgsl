// Signs, exponents and special values. Drivers may assume that there is no NaN, infinity or -0, so these work on bits.

const SIGN_BIT = 0x80000000u;

fn not_a_number() -> real {
    return from_words((EXPONENT_MASK | (EXPONENT_MASK >> 1u)) ^ params.zero, 0u);
}

// Orders zero, the finite values, infinity and NaN.
fn size_class(x: real) -> u32 {
    return (top_word(x) & ~SIGN_BIT) | min(rest_word(x), 1u);
}

fn is_zero(x: real) -> bool {
    return size_class(x) == 0u;
}

fn is_finite(x: real) -> bool {
    return (top_word(x) & EXPONENT_MASK) != EXPONENT_MASK;
}

fn is_infinite(x: real) -> bool {
    return size_class(x) == EXPONENT_MASK;
}

fn is_nan(x: real) -> bool {
    return size_class(x) > EXPONENT_MASK;
}

// Finite and not zero.
fn is_ordinary(x: real) -> bool {
    return size_class(x) - 1u < EXPONENT_MASK - 1u;
}

fn has_sign(x: real) -> bool {
    return top_word(x) >= SIGN_BIT;
}

fn negate_if(x: real, condition: bool) -> real {
    return from_words(top_word(x) ^ select(0u, SIGN_BIT, condition), rest_word(x));
}

fn negate(x: real) -> real {
    return negate_if(x, true);
}

fn std_abs(x: real) -> real {
    return from_words(top_word(x) & ~SIGN_BIT, rest_word(x));
}

fn std_copysign(x: real, signed: real) -> real {
    return from_words((top_word(x) & ~SIGN_BIT) | (top_word(signed) & SIGN_BIT), rest_word(x));
}

fn equals(a: real, b: real) -> bool {
    return (a == b) & !is_nan(a) & !is_nan(b);
}

fn minimum(a: real, b: real) -> real {
    return select(a, b, is_nan(a) | (!is_nan(b) & (b < a)));
}

fn maximum(a: real, b: real) -> real {
    return select(a, b, is_nan(a) | (!is_nan(b) & (a < b)));
}

// The fraction bits of x, under the exponent of 1.
fn one_point_fraction(x: real) -> real {
    return from_words((top_word(x) & ~(SIGN_BIT | EXPONENT_MASK)) | (u32(BIAS) << EXPONENT_SHIFT), rest_word(x));
}

fn is_subnormal(x: real) -> bool {
    return (top_word(x) & EXPONENT_MASK) == 0u;
}

// A subnormal times 2^(BIAS - 1), even where arithmetic reads subnormals as zero; any other value as it is.
fn lifted(x: real) -> real {
    return select(x, one_point_fraction(x) - 1.0, is_subnormal(x));
}

// For an ordinary x, |x| is mantissa(x) * 2^exponent(x), with the mantissa in [1, 2).
fn mantissa(x: real) -> real {
    return one_point_fraction(lifted(x));
}

fn exponent(x: real) -> i32 {
    let field = i32((top_word(lifted(x)) & EXPONENT_MASK) >> EXPONENT_SHIFT);
    return field - select(BIAS, 2 * BIAS - 1, is_subnormal(x));
}

// 2^n, which must be normal.
fn power_of_two(n: i32) -> real {
    return from_words(u32(n + BIAS) << EXPONENT_SHIFT, 0u);
}

// x * 2^n for any n, and x of moderate size.
fn scale(x: real, n: i32) -> real {
    let bounded = clamp(n, 2 - 2 * BIAS, 2 * BIAS - 2);
    let first = bounded >> 1u;
    return mul(mul(x, power_of_two(first)), power_of_two(bounded - first));
}

// Whether |a| < |b|, for subnormals too.
fn is_smaller(a: real, b: real) -> bool {
    let tops = vec2(top_word(a), top_word(b)) & vec2(~SIGN_BIT);
    return (tops.x < tops.y) | ((tops.x == tops.y) & (rest_word(a) < rest_word(b)));
}
