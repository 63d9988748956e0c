// Twice the precision, as the unevaluated sum x + y of two floats with y much the smaller. An optimiser that treats
// floats as real numbers would reduce every y to 0, so each step that must round goes through add, sub or mul.

alias pair = vec2<real>;

fn exact_sum(a: real, b: real) -> pair {
    let sum = add(a, b);
    let from_b = sub(sum, a);
    return pair(sum, add(sub(a, sub(sum, from_b)), sub(b, from_b)));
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
    let p = halve(a);
    let q = halve(b);
    return pair(product, add(add(add(sub(p.x * q.x, product), p.x * q.y), p.y * q.x), p.y * q.y));
}
