use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use einkorn_numbers::Compensated;

pub fn a_sum_keeps_what_cancels(space: &Space) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(3);
    let large = Vec::from_iter((0..1000).map(|_| random.f32() * 1e9).flat_map(|x| [x.round(), -x.round()]));
    let mut terms = [large, vec![1.0; 777]].concat();
    random.shuffle(&mut terms);
    let sum = |terms: &[f32]| {
        let x = View::from_slice(space, "x", [terms.len()], terms)?;
        space.parallel_reduce("sum", 0..x.len(), Compensated::sum(), kernel!(|i| Compensated::new(x[i])))
    };
    assert_ne!(terms.iter().sum::<f32>(), 777.0);
    assert_eq!(sum(&terms)?, Compensated::new(777.0));
    assert_eq!(sum(&[1.0, 1e-20])?, Compensated { total: 1.0, rest: 1e-20 });
    assert_eq!(sum(&[f32::MAX, f32::MAX, 1.0])?, Compensated::new(f32::INFINITY));
    assert_eq!(sum(&[])?, Compensated::new(0.0));
    let by_fields = space.parallel_reduce("fields", 0..2, Sum, kernel!(|i| Compensated::new(i as f32)));
    assert_eq!(by_fields.unwrap_err().kind(), ErrorKind::Unsupported);
    Ok(())
}
