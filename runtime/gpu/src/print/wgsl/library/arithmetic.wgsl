// Operators that round one at a time, roots, and rounding to integers.

// An fma with an operand that the driver cannot know is as exact, and as hard to merge, in one instruction instead of two.
fn add(a: real, b: real) -> real {
    if FMA_STAYS_WHOLE {
        return fma(a, opaque(1.0), b);
    }
    return opaque(a + b);
}

fn sub(a: real, b: real) -> real {
    if FMA_STAYS_WHOLE {
        return fma(b, opaque(-1.0), a);
    }
    // Drivers fold x - x to 0, even for an infinity or a NaN.
    return opaque(a - distinct(b));
}

fn mul(a: real, b: real) -> real {
    if FMA_STAYS_WHOLE {
        return fma(a, b, from_words(SIGN_BIT | params.zero, 0u));
    }
    return opaque(a * b);
}

fn div(a: real, b: real) -> real {
    if DIVISION_IS_LOOSE && FMA_IS_FUSED {
        // One step of Newton's method, with both sides scaled so that the reciprocal and the residual are normal.
        let lift = select(real(1.0), power_of_two(PRECISION + 8), min(abs(a), abs(b)) < power_of_two(-64));
        let factor = select(lift, power_of_two(-PRECISION - 8), abs(b) > power_of_two(64));
        let dividend = mul(a, factor);
        let divisor = mul(b, factor);
        let reciprocal = opaque(1.0 / divisor);
        let rough = mul(dividend, reciprocal);
        var better = opaque(fma(opaque(fma(-rough, divisor, dividend)), reciprocal, rough));
        if PRECISION > 24 {
            // It is within a unit by now, so its residual is exact, as is that of the neighbour on the other side.
            let residual = opaque(fma(-better, divisor, dividend));
            let other = nudge(better, select(-1, 1, has_sign(residual) == has_sign(dividend)));
            better = select(better, other, is_ordinary(better) & (abs(opaque(fma(-other, divisor, dividend))) < abs(residual)));
        }
        return select(rough, better, is_ordinary(better));
    }
    // A divisor that the driver knows would become a rounded reciprocal.
    return opaque(a / opaque(b));
}

// Long division, a bit at a time. Every step is exact.
fn remainder(a: real, b: real) -> real {
    if !is_finite(a) | is_nan(b) | is_zero(b) {
        return not_a_number();
    }
    if is_smaller(a, b) {
        return a;
    }
    let divisor = mantissa(b);
    var left = mantissa(a);
    for (var bits = exponent(a) - exponent(b); bits > 0; bits--) {
        left = 2.0 * select(left, sub(left, divisor), left >= divisor);
    }
    return std_copysign(scale(select(left, sub(left, divisor), left >= divisor), exponent(b)), a);
}

fn std_mul_add(a: real, b: real, c: real) -> real {
    if FMA_IS_FUSED {
        return fma(opaque(a), opaque(b), c);
    }
    if !is_ordinary(a) | !is_ordinary(b) {
        return add(mul(a, b), c);
    }
    if is_zero(c) {
        return mul(a, b);
    }
    let product_exponent = exponent(a) + exponent(b);
    let gap = exponent(c) - product_exponent;
    if !is_finite(c) | (gap > PRECISION + 3) {
        return c;
    }
    // An addend far below the product only breaks ties, which it does as well from nearer by.
    let addend = std_copysign(mantissa(c) * power_of_two(max(gap, -2 * PRECISION - 4)), c);
    let product = exact_product(negate_if(mantissa(a), has_sign(a) != has_sign(b)), mantissa(b));
    let sum = exact_sum(addend, product.x);
    // Rounding the small terms to odd makes the last rounding the only one that counts (Boldo and Melquiond, 2008).
    let small = exact_sum(sum.y, product.y);
    let is_even = (to_integer(top_word(small.x), rest_word(small.x)).x & 1u) == 0u;
    let direction = select(-1, 1, has_sign(small.x) == has_sign(small.y));
    let odd = nudge(small.x, select(0, direction, is_even & !is_zero(small.y)));
    return scale(add(sum.x, odd), product_exponent);
}

fn std_sqrt(x: real) -> real {
    var root: real;
    if DIVISION_IS_LOOSE && FMA_IS_FUSED {
        // Tuckerman's test: the root is right if x lies between its products with its two neighbours.
        let is_tiny = x < power_of_two(-64);
        let square = mul(x, select(real(1.0), power_of_two(64), is_tiny));
        let rough = opaque(sqrt(square));
        let is_low = opaque(fma(-rough, nudge(rough, 1), square)) > 0.0;
        let is_high = opaque(fma(-rough, nudge(rough, -1), square)) <= 0.0;
        let right = select(rough, nudge(rough, i32(is_low) - i32(is_high)), is_ordinary(rough));
        root = mul(right, select(real(1.0), power_of_two(-32), is_tiny));
    } else {
        root = opaque(sqrt(opaque(x)));
    }
    return select(select(root, not_a_number(), has_sign(x)), x, is_zero(x) | (is_infinite(x) & !has_sign(x)));
}

fn std_floor(x: real) -> real {
    return std_copysign(floor(x), x);
}

fn std_ceil(x: real) -> real {
    return std_copysign(ceil(x), x);
}

// Lavapipe's trunc and round are wrong for f64, so neither is used.
fn std_trunc(x: real) -> real {
    return std_copysign(floor(std_abs(x)), x);
}

fn std_round_ties_even(x: real) -> real {
    let all_whole = power_of_two(PRECISION - 1);
    return select(x, std_copysign(sub(add(abs(x), all_whole), all_whole), x), is_smaller(x, all_whole));
}

fn std_round(x: real) -> real {
    let whole = opaque(floor(std_abs(x)));
    return std_copysign(select(whole, whole + 1.0, sub(abs(x), whole) >= 0.5), x);
}
