// Twice the precision, as the unevaluated sum x + y of two floats with y much the smaller. An optimiser that treats
// floats as real numbers would reduce every y to 0, so each step that must round goes through add, sub or mul.

alias pair = vec2<real>;

fn exact_sum(a: real, b: real) -> pair {
    let sum = add(a, b);
    let from_b = sub(sum, a);
    return pair(sum, add(sub(a, sub(sum, from_b)), sub(b, from_b)));
}

// The same, where a is 0 or at least as large as b.
fn ordered_sum(a: real, b: real) -> pair {
    let sum = add(a, b);
    return pair(sum, sub(b, sub(sum, a)));
}

// Two parts of at most half the precision each.
fn halve(x: real) -> pair {
    let spread = mul(x, power_of_two((PRECISION + 1) / 2) + 1.0);
    let upper = sub(spread, sub(spread, x));
    return pair(upper, sub(x, upper));
}

// Neither operand may be near overflow or underflow.
fn exact_product(a: real, b: real) -> pair {
    let product = mul(a, b);
    if FMA_IS_FUSED {
        return pair(product, opaque(fma(a, b, -product)));
    }
    let p = halve(a);
    let q = halve(b);
    return pair(product, add(add(add(sub(p.x * q.x, product), p.x * q.y), p.y * q.x), p.y * q.y));
}

// Accurate unless the two nearly cancel.
fn pair_sum(a: pair, b: pair) -> pair {
    let sum = exact_sum(a.x, b.x);
    return ordered_sum(sum.x, add(sum.y, a.y + b.y));
}

fn pair_product(a: pair, b: pair) -> pair {
    let product = exact_product(a.x, b.x);
    return ordered_sum(product.x, add(product.y, a.x * b.y + a.y * b.x));
}

fn pair_quotient(a: real, b: pair) -> pair {
    let quotient = div(a, b.x);
    let back = exact_product(quotient, b.x);
    return ordered_sum(quotient, opaque((sub(sub(a, back.x), back.y) - quotient * b.y) / b.x));
}
