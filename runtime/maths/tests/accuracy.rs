//! The functions against std and, in an ignored test that `cargo xtask test` runs, against mpmath.

use einkorn_maths::{Functions, with_functions};
use fastrand::Rng;
use std::io::Write;
use std::process::{Command, Stdio};

struct Function {
    name: &'static str,
    arity: usize,
    single: fn(f32, f32) -> f32,
    double: fn(f64, f64) -> f64,
}

macro_rules! list {
    ($($_one:ident $unary:ident)*; $($_two:ident $binary:ident)*) => {[
        $(Function { name: stringify!($unary), arity: 1, single: |a, _| Functions::$unary(a), double: |a, _| Functions::$unary(a) },)*
        $(Function { name: stringify!($binary), arity: 2, single: Functions::$binary, double: Functions::$binary },)*
    ]};
}

const FUNCTIONS: [Function; 27] = with_functions!(list);

impl Function {
    fn at(&self, is_double: bool, [a, b]: [f64; 2]) -> f64 {
        if is_double { (self.double)(a, b) } else { (self.single)(a as f32, b as f32).into() }
    }

    /// Operands in its domain. A third have any exponent, and the others lie where the function does most.
    fn sample(&self, is_double: bool, random: &mut Rng) -> [f64; 2] {
        let (least, most) = if is_double { (-1074.0, 1023.9) } else { (-149.0, 127.9) };
        let mut between = |low: f64, high: f64| low + (high - low) * random.f64();
        let (kind, sign) = (between(0.0, 3.0) as u8, between(-1.0, 1.0).signum());
        let size = match kind {
            0 => between(least, most).exp2(),
            1 => between(-30.0, 34.0).exp2(),
            _ => between(0.0, 4.0),
        };
        let (limit, small) = (if size > 1.0 && kind == 0 { most } else { -least }, size.min(size.recip()));
        let near_one = 1.0 + sign * small / 2.0;
        let operands = match (self.name, kind) {
            ("exp" | "exp_m1" | "sinh" | "cosh", 0) => [between(least, most) * 0.693, 0.0],
            ("exp2", 0) => [between(least, most), 0.0],
            ("erfc", 0) => [between(0.0, (-0.693 * least).sqrt()), 0.0],
            ("gamma", 0) => [sign * between(0.0, if is_double { 180.0 } else { 40.0 }), 0.0],
            ("exp" | "exp2" | "exp_m1" | "sinh" | "cosh" | "erfc" | "gamma", 1) => [sign * small * 20.0, 0.0],
            ("ln" | "log2" | "log10", 1) => [near_one, 0.0],
            ("ln" | "log2" | "log10", _) => [size, 0.0],
            ("ln_1p", _) => [if sign < 0.0 { -small } else { size }, 0.0],
            ("asin" | "acos" | "atanh", 1) => [sign * (1.0 - small), 0.0],
            ("asin" | "acos" | "atanh", _) => [sign * small, 0.0],
            ("acosh", _) => [1.0 + size, 0.0],
            ("sin" | "cos" | "tan", 1) if sign < 0.0 => [size.ceil() * std::f64::consts::FRAC_PI_2, 0.0],
            ("powf", _) => {
                let base = if kind == 1 { near_one } else { size };
                [base, between(-limit, most) / base.log2()]
            }
            ("atan2" | "hypot", 0) if sign < 0.0 => [size, between(least, most).exp2()],
            (_, _) => [sign * size, size * between(-3.0, 3.0)],
        };
        operands.map(|operand| if is_double { operand } else { f64::from(operand as f32) })
    }
}

/// The gap between the floats around a value.
fn ulp(is_double: bool, value: f64) -> f64 {
    let (precision, least) = if is_double { (52, -1074) } else { (23, -149) };
    f64::from(((value.abs().to_bits() >> 52) as i32 - 1023 - precision).max(least)).exp2()
}

fn of_std(name: &str, [a, b]: [f64; 2]) -> Option<f64> {
    macro_rules! methods {
        ($($unary:ident)*; $($binary:ident)*) => {
            match name {
                $(stringify!($unary) => a.$unary(),)*
                $(stringify!($binary) => a.$binary(b),)*
                _ => return None,
            }
        };
    }
    // std's inverse hyperbolic functions overflow early, and lose digits near 1.
    Some(methods!(cbrt exp exp2 exp_m1 ln log2 log10 ln_1p sin cos tan asin acos atan sinh cosh tanh; powf atan2 hypot))
}

fn assert_near_std(function: &Function, is_double: bool, operands: [f64; 2]) {
    let Some(exact) = of_std(function.name, operands) else { return };
    let (found, rounded) = (function.at(is_double, operands), if is_double { exact } else { (exact as f32).into() });
    let is_right = match () {
        () if rounded.is_nan() => found.is_nan(),
        () if exact == 0.0 || rounded.is_infinite() => found.to_bits() == rounded.to_bits(),
        // In `f64` std has errors of its own.
        () => (found - exact).abs() / ulp(is_double, exact) <= if is_double { 4.0 } else { 1.0 },
    };
    assert!(is_right, "{}{operands:?} is {found:e}, not {rounded:e}", function.name);
}

#[test]
fn random_operands_agree_with_std() {
    let mut random = Rng::with_seed(1);
    for (function, is_double) in FUNCTIONS.iter().flat_map(|function| [(function, false), (function, true)]) {
        (0..3000).for_each(|_| assert_near_std(function, is_double, function.sample(is_double, &mut random)));
    }
}

#[test]
fn special_operands_agree_with_std() {
    let singles = [f32::from_bits(1), f32::MIN_POSITIVE, f32::MAX].map(f64::from);
    for (is_double, extremes) in [(false, singles), (true, [f64::from_bits(1), f64::MIN_POSITIVE, f64::MAX])] {
        let sizes = [0.0, 0.5, 1.0, 2.0, 3.0, 1024.0, f64::INFINITY, f64::NAN].into_iter().chain(extremes);
        let values = Vec::from_iter(sizes.flat_map(|size| [size, -size]));
        for (function, &a) in FUNCTIONS.iter().flat_map(|function| values.iter().map(move |a| (function, a))) {
            values.iter().for_each(|&b| assert_near_std(function, is_double, [a, b]));
        }
    }
}

#[test]
fn exact_results_are_exact() {
    const INFINITY: f64 = f64::INFINITY;
    const NAN: f64 = f64::NAN;
    let cases: [(&str, &[(f64, f64)]); 11] = [
        ("cbrt", &[(27.0, 3.0), (-0.125, -0.5)]),
        ("exp2", &[(10.0, 1024.0), (-3.0, 0.125)]),
        ("log2", &[(1024.0, 10.0)]),
        ("log10", &[(1000.0, 3.0), (1e10, 10.0)]),
        ("asinh", &[(-0.0, -0.0), (-INFINITY, -INFINITY), (NAN, NAN)]),
        ("acosh", &[(1.0, 0.0), (0.5, NAN), (-INFINITY, NAN), (INFINITY, INFINITY), (NAN, NAN)]),
        ("atanh", &[(-0.0, -0.0), (1.0, INFINITY), (-1.0, -INFINITY), (2.0, NAN), (NAN, NAN)]),
        ("erf", &[(0.0, 0.0), (-0.0, -0.0), (INFINITY, 1.0), (-1e30, -1.0), (NAN, NAN)]),
        ("erfc", &[(0.0, 1.0), (INFINITY, 0.0), (1e30, 0.0), (-INFINITY, 2.0), (NAN, NAN)]),
        (
            "gamma",
            &[
                (1.0, 1.0),
                (5.0, 24.0),
                (11.0, 3628800.0),
                (0.0, INFINITY),
                (-0.0, -INFINITY),
                (-3.0, NAN),
                (1e30, INFINITY),
                (INFINITY, INFINITY),
                (-INFINITY, NAN),
                (-2000.5, -0.0),
                (NAN, NAN),
            ],
        ),
        (
            "ln_gamma",
            &[
                (1.0, 0.0),
                (2.0, 0.0),
                (0.0, INFINITY),
                (-3.0, INFINITY),
                (-1e30, INFINITY),
                (-INFINITY, INFINITY),
                (NAN, NAN),
            ],
        ),
    ];
    for (name, rows) in cases {
        let function = FUNCTIONS.iter().find(|function| function.name == name).unwrap();
        for (is_double, &(operand, expected)) in rows.iter().flat_map(|row| [(false, row), (true, row)]) {
            let found = function.at(is_double, [operand, 0.0]);
            let is_right = found.to_bits() == expected.to_bits() || (found.is_nan() && expected.is_nan());
            assert!(is_right, "{name}({operand}) is {found}");
        }
    }
    assert_eq!((Functions::powf(10.0_f32, 7.0), Functions::powf(-3.0_f64, 31.0)), (1e7, -617673396283947.0));
    assert_eq!((Functions::hypot(3.0_f32, 4.0), Functions::hypot(5.0_f64, -12.0)), (5.0, 13.0));
}

/// Prints each function's greatest error. `SAMPLES` sets the operands for each function and type.
#[test]
#[ignore = "needs Python with mpmath"]
fn every_error_is_below_one_ulp() {
    let samples = std::env::var("SAMPLES").map_or(300, |samples| samples.parse().unwrap());
    let (mut random, mut is_accurate) = (Rng::with_seed(2), true);
    for (function, is_double) in FUNCTIONS.iter().flat_map(|function| [(function, false), (function, true)]) {
        let is_pole = |[a, _]: &[f64; 2]| function.name.ends_with("gamma") && *a <= 0.0 && a.fract() == 0.0;
        let drawn = std::iter::repeat_with(|| function.sample(is_double, &mut random));
        let operands = Vec::from_iter(drawn.filter(|all| all[1].is_finite() && !is_pole(all)).take(samples));
        let line = |all: &[f64; 2]| {
            all[..function.arity].iter().fold(function.name.into(), |line: String, one| format!("{line} {one:e}"))
        };
        let errors =
            operands.iter().zip(reference(Vec::from_iter(operands.iter().map(line)))).map(|(&all, (exact, rest))| {
                let (found, rounded) =
                    (function.at(is_double, all), if is_double { exact } else { (exact as f32).into() });
                // It has zeros between the negative whole numbers, around which no method keeps every digit.
                let scale = if function.name == "ln_gamma" && all[0] < 0.0 { exact.abs().max(1.0) } else { exact };
                let error =
                    ((found - exact) / ulp(is_double, scale) - rest / ulp(is_double, scale) / 2_f64.powi(53)).abs();
                (if rounded.is_infinite() && found == rounded { 0.0 } else { error }, all)
            });
        let (error, at) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        println!("{:8} f{}  {error:.2} ULP at {at:?}", function.name, if is_double { 64 } else { 32 });
        is_accurate &= error < 1.0;
    }
    assert!(is_accurate);
}

fn reference(lines: Vec<String>) -> Vec<(f64, f64)> {
    let mut python = Command::new("python3");
    python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/reference.py"));
    let mut python = python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = python.stdin.take().unwrap();
    std::thread::spawn(move || input.write_all(lines.join("\n").as_bytes()));
    let output = python.wait_with_output().unwrap();
    assert!(output.status.success());
    let pair = |line: &str| line.split_once(' ').map(|(a, b)| (a.parse().unwrap(), b.parse().unwrap())).unwrap();
    String::from_utf8(output.stdout).unwrap().lines().map(pair).collect()
}
