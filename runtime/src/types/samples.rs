//! Values on which a first launch tries a user's operator.

use super::Value;
use einkorn_front::is_small_enough;
use einkorn_ir::Scalar;

/// Pairs whose numbers differ in size, sign and order. A type that is too large has none, and is refused elsewhere.
pub(crate) fn sample_pairs<T: Value>() -> Vec<(T, T)> {
    const NUMBERS: [f64; 7] = [1.0, 3.0, 2.0, -5.0, 0.375, 2e9, 101.0];
    if !is_small_enough(&T::ty()) {
        return Vec::new();
    }
    let scalars = T::ty().scalars();
    let word = |ty: Scalar, number: f64| if ty.is_float() { ty.float(number) } else { ty.wrap(number as i128) };
    let value = |first: usize| {
        T::from_words(
            &mut scalars.iter().zip(NUMBERS.iter().cycle().skip(first)).map(|(&ty, &number)| word(ty, number)),
        )
    };
    (0..NUMBERS.len().pow(2)).map(|pair| (value(pair / NUMBERS.len()), value(pair % NUMBERS.len()))).collect()
}
