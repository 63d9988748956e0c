//! A loop's variable is narrowed only if every value fits.

use einkorn_ir::{Kernel, Scalar};

/// The type of a counter that goes from `first` by `step` while it is below `end`.
fn narrowed(first: i64, step: i64, end: &str) -> Scalar {
    let text = format!(
        "kernel over range 1
        param p0: i64
        setup {{
            let v0: i64 = {first}
            let v1: i64 = {step}
            let v2: i64 = {end}
        }}
        for_each |v3: usize| {{
            block l0 {{
                declare v4: i64
                set v4 = v0
                loop {{
                    let v5: i64 = get(v4)
                    let v6: bool = v5 < v2
                    if v6 {{
                    }} else {{
                        exit l0
                    }}
                    let v7: i64 = v5 + v1
                    set v4 = v7
                }}
            }}
        }}"
    );
    let mut kernel: Kernel = text.parse().unwrap();
    kernel.narrow_counters();
    assert_eq!(kernel.validate(), Ok(()));
    kernel.vars[4]
}

#[test]
fn a_bounded_counter_is_narrowed() {
    assert_eq!(narrowed(0, 1, "200"), Scalar::I32);
    assert_eq!(narrowed(i32::MIN.into(), 1, "2147483647"), Scalar::I32);
}

#[test]
fn one_that_may_not_fit_is_left() {
    let cases = [(0, 2, "2147483647"), (0, 1, "2147483648"), (0, 1, "p0"), (0, -1, "200"), (-(1 << 31) - 1, 1, "0")];
    for (first, step, end) in cases {
        assert_eq!(narrowed(first, step, end), Scalar::I64, "{first}, {step}, {end}");
    }
}
