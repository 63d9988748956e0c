// Logarithms and the inverse hyperbolic functions. With s = f / (2 + f), ln(1 + f) is 2s + 2s^3/3 + 2s^5/5 + ...

// The f and n for which x = (1 + f) 2^n, with 1 + f within a factor of sqrt(2) of 1.
fn log_parts(x: real) -> vec2<real> {
    let m = mantissa(x);
    let is_high = m > 1.4142135;
    return vec2(sub(select(m, 0.5 * m, is_high), 1.0), opaque(real(exponent(x) + i32(is_high))));
}

// ln(1 + f) - f.
fn ln_correction(f: real) -> real {
    let s = div(f, add(2.0, f));
    let z = s * s;
    return mul(s, sub(z * (TWO_THIRDS.x + z * log_series(z)), f));
}

// ln(x) + extra, for a positive ordinary x and a small extra.
fn ln_plus(x: real, extra: real) -> real {
    let parts = log_parts(x);
    let sum = exact_sum(parts.y * LN_2_PARTS.x, parts.x);
    return add(sum.x, add(ln_correction(parts.x), add(sum.y, parts.y * LN_2_PARTS.y + extra)));
}

// ln(x) to a dozen more bits than a float has, for a positive ordinary x.
fn precise_ln(x: real) -> pair {
    let parts = log_parts(x);
    let s = pair_quotient(parts.x, ordered_sum(2.0, parts.x));
    let z = pair_product(s, s);
    let factor = ordered_sum(TWO_THIRDS.x, opaque(TWO_THIRDS.y + z.x * log_series(z.x)));
    let series = pair_sum(2.0 * s, pair_product(pair_product(s, z), factor));
    return pair_sum(pair_product(LN_2, pair(parts.y, 0.0)), series);
}

// The logarithm of x in any base, given its value where x is positive and ordinary.
fn log_or_special(x: real, value: real) -> real {
    let positive = select(x, value, is_finite(x));
    return select(select(positive, not_a_number(), has_sign(x)), negate(infinity()), is_zero(x));
}

fn std_ln(x: real) -> real {
    return log_or_special(x, ln_plus(x, 0.0));
}

fn std_log2(x: real) -> real {
    let parts = log_parts(x);
    let fraction = pair_product(ordered_sum(parts.x, ln_correction(parts.x)), LOG2_E);
    return log_or_special(x, whole_plus(parts.y, fraction));
}

fn std_log10(x: real) -> real {
    return log_or_special(x, pair_product(precise_ln(x), LOG10_E).x);
}

fn std_ln_1p(x: real) -> real {
    let sum = exact_sum(1.0, x);
    let lost = select(div(sum.y, sum.x), real(0.0), x > HUGE);
    return select(log_or_special(sum.x, ln_plus(sum.x, lost)), x, is_negligible(x));
}

// Beyond this, 1 is nothing beside x, and x * x is still finite.
const HUGE = 1e18;

fn std_asinh(x: real) -> real {
    let a = std_abs(x);
    if !is_finite(x) | is_negligible(x) {
        return x;
    }
    if a > HUGE {
        return std_copysign(ln_plus(a, LN_2.x), x);
    }
    return std_copysign(std_ln_1p(add(a, div(a * a, add(1.0, std_sqrt(1.0 + a * a))))), x);
}

fn std_acosh(x: real) -> real {
    if is_nan(x) | (x < 1.0) {
        return not_a_number();
    }
    if x > HUGE {
        return log_or_special(x, ln_plus(x, LN_2.x));
    }
    let excess = sub(x, 1.0);
    return std_ln_1p(add(excess, std_sqrt(excess * excess + 2.0 * excess)));
}

fn std_atanh(x: real) -> real {
    let a = std_abs(x);
    if is_nan(x) | (a > 1.0) {
        return not_a_number();
    }
    let size = select(0.5 * std_ln_1p(div(2.0 * a, sub(1.0, a))), infinity(), a == 1.0);
    return select(std_copysign(size, x), x, is_negligible(x));
}
