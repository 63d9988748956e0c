use einkorn::prelude::*;
use einkorn::{Arithmetic, Result};
use einkorn_numbers::{Dual, Elementary};

#[kernel_fn]
fn functions<T: Elementary>(x: T) -> [T; 8] {
    let constant = T::ZERO.sqrt() + (-x).powf(T::of(2.0));
    [x.powi(-3), x.powf(x), x.sqrt().ln(), x.sin() * x.cos(), x.atan().tan(), x.tanh(), (-x).abs().exp(), constant]
}

/// The first and the second derivative of each.
fn formulas(x: f64) -> [[f64; 2]; 8] {
    let (power, secant) = (x.powf(x), x.cosh().powi(-2));
    [
        [-3.0 * x.powi(-4), 12.0 * x.powi(-5)],
        [power * (x.ln() + 1.0), power * ((x.ln() + 1.0).powi(2) + 1.0 / x)],
        [0.5 / x, -0.5 / (x * x)],
        [(2.0 * x).cos(), -2.0 * (2.0 * x).sin()],
        [1.0, 0.0],
        [secant, -2.0 * x.tanh() * secant],
        [x.exp(), x.exp()],
        [2.0 * x, 2.0],
    ]
}

pub fn derivatives_match_their_formulas(space: &Space) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(4);
    let points = Vec::from_iter((0..20).map(|_| 0.5 + 2.0 * random.f32()));
    let x = View::from_slice(space, "x", [points.len()], &points)?;
    let mut found = View::<[Dual<Dual<f32>>; 8], 1>::zeros(space, "found", [points.len()])?;
    space.parallel_for("twice", 0..x.len(), kernel!(|i| found[i] = functions(Dual::variable(Dual::variable(x[i])))))?;
    for (x, found) in points.into_iter().zip(found.to_vec()?) {
        for ((found, [first, second]), value) in found.into_iter().zip(formulas(x.into())).zip(functions(f64::from(x)))
        {
            let found = [found.value.value, found.value.slope(), found.slope().value, found.slope().slope()];
            for (found, exact) in found.into_iter().zip([value, first, first, second]) {
                assert!((f64::from(found) - exact).abs() <= 1e-5 * (1.0 + exact.abs()), "{found} for {exact} at {x}");
            }
        }
    }
    Ok(())
}

/// Zero where a circle meets the hyperbola `x y = 1`.
#[kernel_fn]
fn misfit<T: Arithmetic>([x, y]: [T; 2], radius: T) -> [T; 2] {
    [x * x + y * y - radius * radius, y - T::ONE / x]
}

pub fn newton_solves_a_system(space: &Space) -> Result<()> {
    let mut roots = View::<[f32; 2], 1>::zeros(space, "roots", [30])?;
    let solve = kernel!(|i| {
        let radius = 2.0 + i as f32;
        let [mut x, mut y] = [radius, 0.0];
        for _ in 0..40 {
            let [f, g] = misfit(Dual::variables([x, y]), Dual::constant(radius));
            let determinant = f.slopes[0] * g.slopes[1] - f.slopes[1] * g.slopes[0];
            x -= (f.value * g.slopes[1] - g.value * f.slopes[1]) / determinant;
            y -= (g.value * f.slopes[0] - f.value * g.slopes[0]) / determinant;
        }
        roots[i] = [x, y];
    });
    space.parallel_for("newton", 0..30, solve)?;
    for (radius, [x, y]) in (2..).map(f64::from).zip(roots.to_vec()?) {
        let exact = ((radius * radius + 2.0).sqrt() + (radius * radius - 2.0).sqrt()) / 2.0;
        assert!((f64::from(x) / exact - 1.0).abs() < 1e-6 && (f64::from(y) * exact - 1.0).abs() < 1e-6, "{x}, {y}");
    }
    Ok(())
}
