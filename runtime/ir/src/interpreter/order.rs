//! The orders in which iterations can run.

/// An order of the iterations of a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Row-major.
    Forward,
    /// The reverse of row-major.
    Backward,
    /// Long jumps through the range, which the seed chooses.
    Scattered(u64),
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Order {
    /// Each number below `count` once. No table is made, so a run can sample a range of any length.
    pub(super) fn positions(self, count: u64) -> impl Iterator<Item = u64> {
        let (mut next, jump) = match self {
            _ if count < 2 => (0, 0),
            Self::Forward => (0, 1),
            Self::Backward => (count - 1, count - 1),
            Self::Scattered(seed) => {
                let mixed = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                let jump = (mixed.rotate_left(32) % count..count).find(|&jump| gcd(count, jump) == 1);
                (mixed % count, jump.unwrap_or(1))
            }
        };
        (0..count).map(move |_| {
            let position = next;
            next = if next < count - jump { next + jump } else { next - (count - jump) };
            position
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_order_takes_each_position_once() {
        for order in (0..20).map(Order::Scattered).chain([Order::Forward, Order::Backward]) {
            for count in 0..40 {
                let mut positions: Vec<_> = order.positions(count).collect();
                positions.sort_unstable();
                assert!(positions.into_iter().eq(0..count), "{order:?} of {count}");
            }
        }
        assert!(Order::Backward.positions(u64::MAX).take(2).eq([u64::MAX - 1, u64::MAX - 2]));
    }
}
