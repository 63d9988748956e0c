//! The text form. `einkorn-fuzz-ir` has its round trip on generated kernels.

mod samples;

use einkorn_ir::*;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use samples::row_sums;

const ROW_SUMS: &str = "\
kernel over teams
param p0: f32
view x0: read, rank 2, size 4
view x1: write, rank 0, size 4
array a0: [f32; 300]
setup {
    let v0: usize = 0
    let v1: usize = extent(x0, 1)
    let v2: f32 = p0
    let v3: f32 = 0.0
}
reduce |v4: usize| {
    nested (v12: f32) = [v0..v1] reduce |v5: usize| {
        locate e0 = x0[v4, v5] site 0
        let v6: f32 = load e0
        set a0[v0] = v6
        let v7: f32 = a0[v0]
        let v8: f32 = v7 * v2
        yield v8
    } identity || {
        yield v3
    } commutative join |v9: f32, v10: f32| {
        let v11: f32 = v9 + v10
        yield v11
    }
    yield v12
} identity || {
    yield v3
} commutative join |v13: f32, v14: f32| {
    let v15: f32 = v13 + v14
    yield v15
} sink |v16: f32| {
    locate e1 = x1[] site 1
    store e1 = v16
}
";

fn with_body(body: &str) -> Result<Kernel, ParseError> {
    format!("kernel over range 1\nfor_each |v0: usize| {{\n{body}\n}}").parse()
}

#[test]
fn a_kernel_has_this_text() {
    assert_eq!(row_sums().to_string(), ROW_SUMS);
    assert_eq!(ROW_SUMS.parse(), Ok(row_sums()));
    assert_eq!(ROW_SUMS.replace('\n', " // a comment\r\n").parse(), Ok(row_sums()));
}

#[test]
fn errors_name_the_line() {
    for (right, wrong, line, reason) in [
        ("size 4\nview x1", "size 4\nview x2", 4, "expected `x1`, and found `x2`"),
        ("rank 2", "rank 256", 3, "expected a number that fits `u8`, and found `256`"),
        ("usize = 0", "usize = -1", 7, "expected an expression of type usize, and found `-1`"),
        ("= 0.0", "= 1e39", 10, "expected an expression of type f32, and found `1e39`"),
        ("v7 * v2", "v7 \u{1b} v2", 18, "expected an operator, and found `\\u{1b}`"),
        ("v7 * v2", "v7 * v1", 18, "an expression has the wrong type"),
        ("v7 * v2", "cast(v7, v2)", 18, "it takes 1 operand, and has 2"),
        ("v13 + v14", "v13 + v11", 30, "a variable is read out of scope"),
        ("let v15", "let v11", 30, "v11 is introduced twice"),
        ("let v15", "let v4000000000", 30, "the variables of this text are numbered below 65536"),
        ("x1: write", "x1: read", 34, "a store's view is not writable"),
        ("= v16\n}", "= v16", 34, "expected a statement or `}`, and found the end"),
        ("= v16\n}", "= v16\n}\n}", 36, "expected the end, and found `}`"),
    ] {
        let error = ROW_SUMS.replacen(right, wrong, 1).parse::<Kernel>().expect_err(wrong);
        assert_eq!((error.line, &*error.reason), (line, reason));
    }
}

#[test]
fn depth_is_limited_before_the_stack_is() {
    let loops = |count| with_body(&("loop {\n".repeat(count) + &"}".repeat(count)));
    assert!(loops(MAX_DEPTH - 1).is_ok_and(|kernel| kernel.to_string().parse() == Ok(kernel)));
    assert_eq!(loops(MAX_DEPTH).map_err(|error| error.line), Err(2 + MAX_DEPTH));
    for opening in ["loop {", "block l0 {", "if v0 {", "if v0 {} else {", "nested [v0..v0] reduce || {} identity || {"]
    {
        let reason = with_body(&opening.repeat(100_000)).map_err(|error| error.reason);
        assert_eq!(reason, Err("its blocks are nested too deeply".to_owned()));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: ProptestConfig::default().cases.max(2000),
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_constant_keeps_its_bits(ty in prop::sample::select(Scalar::ALL), bits: u64, high in 0..12_u32) {
        // Ones at the top make infinities and NaNs.
        let bits = bits | !(u64::MAX >> high) >> (64 - ty.bits());
        let word = if ty == Scalar::Bool { bits & 1 } else { ty.wrap(bits.into()) };
        let kernel = with_body(&format!("let v1: {ty} = {word:#x}"))?;
        prop_assert_eq!(kernel.statements(), [&Stmt::Let(Var(1), Expr::Const(word))]);
        prop_assert_eq!(kernel.to_string().parse(), Ok(kernel));
    }

    #[test]
    fn edited_text_is_refused_or_read_back(edits in prop::collection::vec((any::<(Index, Index)>(), "\\PC{0,3}|[0-9]{20}", 0..3), 1..4)) {
        let mut words: Vec<String> = ROW_SUMS.split_inclusive([' ', '\n']).map(str::to_owned).collect();
        for ((at, other), noise, kind) in edits {
            let (at, other) = (at.index(words.len()), other.index(words.len()));
            match kind {
                0 => words[at] = words[other].clone(),
                1 => words[at] = noise,
                _ => words[at] = words[at].trim_end().to_owned() + &noise,
            }
        }
        let text = words.concat();
        match text.parse::<Kernel>() {
            Ok(kernel) => prop_assert_eq!(kernel.to_string().parse(), Ok(kernel)),
            Err(error) => prop_assert!((1..=text.lines().count()).contains(&error.line)),
        }
    }
}
