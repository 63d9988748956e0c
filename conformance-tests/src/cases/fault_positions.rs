//! A fault names the file and the line, and shows an index of -1 as -1.

use crate::case::{Case, case};
use crate::check::{faults, marked, vector};
use einkorn::Result;
use einkorn::prelude::*;
use std::ops::DivAssign;

pub fn cases() -> Vec<Case> {
    vec![case!(indices), case!(arithmetic_and_panics)]
}

/// How a fault names the one line of this file that ends with the comment `// NAME`.
fn position(name: &str) -> String {
    let line = include_str!("fault_positions.rs").lines().position(|line| line.ends_with(&format!("; // {name}")));
    format!("(at {}:{})", file!(), line.expect("a line has the comment") + 1)
}

#[kernel_fn]
fn read(x: &ViewRef<i32, 1>, k: i32) -> i32 {
    let value = x[k]; // helper
    value + 1
}

fn indices(space: &Space) -> Result<()> {
    let (x, list) = (vector(space, "x", &[1, 2, 3])?, vec![vector(space, "item", &[5])?]);
    let mut y = marked::<i32, 2>(space, "y", [2, 3])?;
    let rows = [
        ("read", "index [-1] is out of bounds for view `x`"),
        ("wrapped", "index [-1] is out of bounds for view `x`"),
        ("helper", "index [-1] is out of bounds for view `x`"),
        ("slice index", "index -1 is out of bounds for a slice of view `x`"),
        ("slice range", "view `x` cannot be sliced by -1..2"),
        ("array", "index -1 is out of bounds"),
        ("list", "index -1 is out of bounds"),
        ("item", "index [-1] is out of bounds for view `item`"),
        ("closure", "index [-1] is out of bounds for view `x`"),
        ("write", "index [0, -1] is out of bounds for view `y`"),
        ("update", "index [1, -1] is out of bounds for view `y`"),
        ("borrow", "index [-1, 0] is out of bounds for view `y`"),
        ("library", "index -1 is out of bounds"),
    ];
    let bad = vector(space, "bad", &Vec::from_iter(0..rows.len() as i32))?;
    for (row, (name, message)) in rows.into_iter().enumerate() {
        let stray = kernel!(|i| {
            let at = |case: i32| -i32::from(bad[i] == case);
            let mut sum = x[at(0)]; // read
            sum += x[at(1) as usize]; // wrapped
            sum += read(&x, at(2));
            sum += x.slice((1..,))[at(3)]; // slice index
            sum += x.slice((at(4)..2,))[0]; // slice range
            sum += [1, 2][at(5)]; // array
            sum += list[at(6)][0]; // list
            sum += list[0][at(7)]; // item
            let element = |k: i32| x[k]; // closure
            sum += (at(8)..1).map(element).sum::<i32>();
            y[[0, at(9)]] = sum; // write
            y[[1, at(10)]] += sum; // update
            let cell = &mut y[[at(11), 0]]; // borrow
            let mut pair = [*cell, sum];
            pair.swap(0, at(12) as usize); // library
            *cell = pair[1];
        });
        faults(space, space.parallel_for("stray", row..=row, stray), &[message, &position(name)]);
    }
    Ok(())
}

#[derive(Clone, Copy, Element)]
struct Share(i32);

#[kernel_fn]
impl DivAssign<i32> for Share {
    fn div_assign(&mut self, parts: i32) {
        self.0 /= parts; // operator
    }
}

fn arithmetic_and_panics(space: &Space) -> Result<()> {
    let mut shares = vector(space, "shares", &[Share(8)])?;
    let rows = [
        ("division", "zero"),
        ("remainder", "zero"),
        ("overflow", "overflows"),
        ("assigning division", "zero"),
        ("operator", "zero"),
        ("method", "zero"),
        ("assert", "case 6"),
        ("assert_eq", "left: 0"),
        ("unwrap", "`None`"),
        ("expect", "a reason"),
        ("step", "step of 0"),
        ("adaptor", "step"),
        ("panic", "gave up"),
    ];
    for (row, (name, message)) in rows.into_iter().enumerate() {
        let risky = kernel!(|i| {
            let one = |case: usize| i32::from(i != case);
            let mut sum = 7 / one(0); // division
            sum += 7 % one(1); // remainder
            sum += i32::MIN / (2 * one(2) - 1); // overflow
            shares[0].0 /= one(3); // assigning division
            shares[0] /= one(4);
            sum += 7_i32.rem_euclid(one(5)); // method
            assert!(one(6) == 1, "case {i}"); // assert
            assert_eq!(one(7), 1); // assert_eq
            sum += 7_i32.checked_div(one(8)).unwrap(); // unwrap
            sum += 7_i32.checked_div(one(9)).expect("a reason"); // expect
            sum += (0..3).step_by(one(10) as usize).sum::<i32>(); // step
            sum += [1, 2].iter().step_by(one(11) as usize).sum::<i32>(); // adaptor
            if one(12) == 0 {
                panic!("gave up"); // panic
            }
            shares[0].0 = sum;
        });
        faults(space, space.parallel_for("risky", row..=row, risky), &[message, &position(name)]);
    }
    Ok(())
}
