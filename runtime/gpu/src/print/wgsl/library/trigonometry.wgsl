// The circular functions and their inverses.

// The remainder of an angle in x and y, at most about pi/4 either way, and in z the quarter turns taken off.
alias reduced = vec3<real>;

// Cody and Waite's method: the first three parts of pi/2 are short enough for their multiples to be exact.
fn reduce_near(a: real) -> reduced {
    let turns = opaque(floor(a * TWO_OVER_PI + 0.5));
    let second = exact_sum(sub(a, turns * HALF_PI_PARTS.x), mul(-turns, HALF_PI_PARTS.y));
    let third = exact_sum(second.x, mul(-turns, HALF_PI_PARTS.z));
    return reduced(ordered_sum(third.x, sub(add(second.y, third.y), turns * HALF_PI_PARTS.w)), turns);
}

// floor(2/pi * 2^n) mod 2^16.
fn two_over_pi_digit(n: i32) -> u32 {
    let start = u32(n + 48);
    let shift = start & 31u;
    let word = start >> 5u;
    return ((TWO_OVER_PI_BITS[word] << shift) | ((TWO_OVER_PI_BITS[word + 1u] >> 1u) >> (31u - shift))) >> 16u;
}

// Payne and Hanek's method: a long multiplication, in 16-bit digits, by only those bits of 2/pi that matter.
fn reduce_far(a: real) -> reduced {
    let whole = to_integer((top_word(a) & ~EXPONENT_MASK) | (1u << EXPONENT_SHIFT), rest_word(a));
    let digits = vec4(whole.x & 0xffffu, whole.x >> 16u, whole.y & 0xffffu, whole.y >> 16u);
    let unit = exponent(a) + 1 - PRECISION;
    var window = vec4(0u);
    var carry = 0u;
    var column = 0u;
    var fraction = pair(0.0);
    for (var place = REDUCTION_DIGITS; place >= 0; place--) {
        window = vec4(two_over_pi_digit(unit + 16 * place), window.xyz);
        let products = digits * window;
        column = carry + dot(products & vec4(0xffffu), vec4(1u));
        if place > 0 {
            // Signed digits round the quotient to nearest, and do not cancel when the remainder is tiny.
            carry = ((column + 0x8000u) >> 16u) + dot(products >> vec4(16u), vec4(1u));
            let digit = real(bitcast<i32>(column << 16u) >> 16u);
            fraction = pair_sum(pair(digit, 0.0), fraction) * power_of_two(-16);
        }
    }
    return reduced(pair_product(fraction, HALF_PI), real(column & 3u));
}

// The sine and cosine of |x|, for a finite x.
fn sine_and_cosine(x: real) -> vec2<real> {
    var angle: reduced;
    if is_smaller(x, NEAR_ANGLE) | !is_finite(x) {
        angle = reduce_near(std_abs(x));
    } else {
        angle = reduce_far(std_abs(x));
    }
    let z = mul(angle.x, angle.x);
    let sine = add(angle.x, opaque(angle.y + z * (angle.x * sine_series(z) - 0.5 * angle.y)));
    let cosine = whole_plus(1.0, pair(-0.5 * z, opaque(z * z * cosine_series(z) - angle.x * angle.y)));
    let turns = u32(angle.z);
    let is_odd = (turns & 1u) != 0u;
    return vec2(
        negate_if(select(sine, cosine, is_odd), (turns & 2u) != 0u),
        negate_if(select(cosine, sine, is_odd), ((turns + 1u) & 2u) != 0u),
    );
}

// An odd function that starts out as x, given its value at |x|.
fn odd_periodic(x: real, value: real) -> real {
    return select(not_a_number(), select(negate_if(value, has_sign(x)), x, is_negligible(x)), is_finite(x));
}

fn std_sin(x: real) -> real {
    return odd_periodic(x, sine_and_cosine(x).x);
}

fn std_cos(x: real) -> real {
    return select(not_a_number(), sine_and_cosine(x).y, is_finite(x));
}

fn std_tan(x: real) -> real {
    let both = sine_and_cosine(x);
    return odd_periodic(x, div(both.x, both.y));
}

fn std_atan2(y: real, x: real) -> real {
    let is_steep = is_smaller(x, y);
    let larger = select(x, y, is_steep);
    let smaller = select(y, x, is_steep);
    // The angle is some eighths of a turn, plus or minus the arctangent of a slope of at most a half.
    let long = mantissa(larger);
    let short = select(select(real(0.0), long, is_infinite(smaller)), relative_to(smaller, larger), is_finite(larger));
    let is_diagonal = short > 0.5 * long;
    let slope = div(select(short, sub(short, long), is_diagonal), select(long, add(short, long), is_diagonal));
    let z = slope * slope;
    let lean = pair(slope, mul(slope * z, arctangent_series(z)));
    let in_quadrant = select(i32(is_diagonal), 2 - i32(is_diagonal), is_steep);
    let eighths = real(select(in_quadrant, 4 - in_quadrant, has_sign(x)));
    let part = select(lean, -lean, is_steep != has_sign(x));
    let angle = whole_plus(mul(eighths, QUARTER_PI_PARTS.x), pair(part.x, add(part.y, eighths * QUARTER_PI_PARTS.y)));
    return select(std_copysign(angle, y), not_a_number(), is_nan(x) | is_nan(y));
}

fn std_atan(x: real) -> real {
    return select(std_atan2(x, opaque(1.0)), x, is_negligible(x));
}

// sqrt(1 - x^2), or NaN.
fn other_leg(x: real) -> real {
    let square = exact_product(x, x);
    return select(std_sqrt(sub(sub(1.0, square.x), square.y)), not_a_number(), is_smaller(1.0, x));
}

fn std_asin(x: real) -> real {
    return select(std_atan2(x, other_leg(x)), x, is_negligible(x));
}

fn std_acos(x: real) -> real {
    return std_atan2(other_leg(x), x);
}
