// Exponentials, powers and the hyperbolic functions.

// The n for which x - n ln 2 is least.
fn doublings(x: real) -> real {
    return opaque(floor(clamp(x, -EXP_LIMIT, EXP_LIMIT) * LOG2_E.x + 0.5));
}

// exp(r) - 1, for |r| up to ln(2) / 2.
fn small_exp_m1(r: pair) -> pair {
    return pair(r.x, opaque(r.y + r.x * (r.y + r.x * exp_series(r.x))));
}

// exp(x) / 2^n - 1, with n from doublings.
fn reduced_exp_m1(x: pair, n: real) -> pair {
    let bounded = select(x, pair(std_copysign(EXP_LIMIT, x.x), 0.0), abs(x.x) > EXP_LIMIT);
    return small_exp_m1(exact_sum(sub(bounded.x, n * LN_2_PARTS.x), sub(bounded.y, n * LN_2_PARTS.y)));
}

// (whole + part.x + part.y), where the whole is 0 or larger than the part.
fn whole_plus(whole: real, part: pair) -> real {
    let sum = ordered_sum(whole, part.x);
    return add(sum.x, add(sum.y, part.y));
}

// exp(x) * 2^shift, for x that is not NaN.
fn shifted_exp(x: pair, shift: i32) -> real {
    let n = doublings(x.x);
    return scale(whole_plus(1.0, reduced_exp_m1(x, n)), i32(n) + shift);
}

fn std_exp(x: real) -> real {
    return select(shifted_exp(pair(x, 0.0), 0), x, is_nan(x));
}

fn std_exp2(x: real) -> real {
    let bounded = opaque(clamp(x, -2.0 * EXP_LIMIT, 2.0 * EXP_LIMIT));
    let n = opaque(floor(bounded + 0.5));
    let part = small_exp_m1(pair(mul(sub(bounded, n), LN_2.x), 0.0));
    return select(scale(whole_plus(1.0, part), i32(n)), x, is_nan(x));
}

fn std_exp_m1(x: real) -> real {
    let n = doublings(x);
    let part = reduced_exp_m1(pair(x, 0.0), n);
    // 2^n (1 - 2^-n + part), where n is bounded as soon as that cannot change the result.
    let shift = max(i32(n), -PRECISION - 2);
    let whole = exact_sum(1.0, -power_of_two(-min(shift, 2 * PRECISION)));
    let result = scale(whole_plus(whole.x, pair(part.x, add(part.y, whole.y))), shift);
    return select(result, x, is_nan(x) | is_negligible(x));
}

// Whether x is so small that f(x) = x for any f that starts out so.
fn is_negligible(x: real) -> bool {
    return is_smaller(x, power_of_two(-PRECISION - 1));
}

// Beyond this, exp(-x) is nothing beside exp(x).
const ONE_SIDED = 20.0;

fn std_sinh(x: real) -> real {
    if is_nan(x) | is_negligible(x) {
        return x;
    }
    if abs(x) > ONE_SIDED {
        return std_copysign(shifted_exp(pair(abs(x), 0.0), -1), x);
    }
    let growth = std_exp_m1(abs(x));
    return std_copysign(0.5 * add(growth, div(growth, add(growth, 1.0))), x);
}

fn std_cosh(x: real) -> real {
    let halved = shifted_exp(pair(abs(x), 0.0), -1);
    return select(select(add(halved, div(0.25, halved)), halved, abs(x) > ONE_SIDED), x, is_nan(x));
}

fn std_tanh(x: real) -> real {
    let growth = std_exp_m1(2.0 * min(abs(x), ONE_SIDED));
    let size = select(div(growth, add(growth, 2.0)), real(1.0), abs(x) > ONE_SIDED);
    return select(std_copysign(size, x), x, is_nan(x) | is_negligible(x));
}

fn std_powf(base: real, power: real) -> real {
    let size = std_abs(base);
    if is_zero(power) | equals(base, 1.0) | (equals(size, 1.0) & is_infinite(power)) {
        return 1.0;
    }
    let is_whole = floor(power) == power;
    if is_nan(base) | is_nan(power) | (has_sign(base) & is_ordinary(base) & !is_whole) {
        return not_a_number();
    }
    let is_negative = has_sign(base) & is_whole & (mul(2.0, floor(0.5 * power)) != power);
    if !is_ordinary(base) | is_infinite(power) {
        return negate_if(select(real(0.0), infinity(), (size > 1.0) != has_sign(power)), is_negative);
    }
    // A larger power overflows or underflows for every base but 1.
    let bound = power_of_two(PRECISION + 12);
    let logarithm = pair_product(precise_ln(size), pair(clamp(power, -bound, bound), 0.0));
    return negate_if(shifted_exp(logarithm, 0), is_negative);
}
