//! Finds the views in which a launch stores every byte and reads none. A new one then needs no zeros.

use einkorn_abi::{FAULT_TICKETS, Launch};
use einkorn_ir::{Domain, Expr, Kernel, Pattern, Stmt, Var, ViewId};

/// Each iteration stores one whole element, and each of its indices is another coordinate of the range.
pub struct Overwrite {
    /// That coordinate, for each of the view's dimensions.
    axes: Vec<u32>,
}

impl Overwrite {
    pub fn of(kernel: &Kernel, view: ViewId) -> Option<Self> {
        let (Pattern::For(closure), Domain::Range(_)) = (&kernel.pattern, kernel.domain) else { return None };
        let views = kernel.element_views();
        let reads =
            |stmt: &Stmt| matches!(stmt, Stmt::Load { at, .. } | Stmt::Atomic { at, .. } if views[&at.element] == view);
        if kernel.statements().into_iter().any(reads) {
            return None;
        }
        // A cast keeps every value that is in bounds, if it loses no bits.
        let uncast = |index: Var| {
            closure.body.iter().find_map(|stmt| match *stmt {
                Stmt::Let(var, Expr::Cast(from)) if var == index && kernel.ty(from).size() == 4 => Some(from),
                _ => None,
            })
        };
        let axis =
            |&index: &Var| (0..).zip(&closure.params).find(|(_, param)| **param == uncast(index).unwrap_or(index));
        // Only a fault can keep the statements at the top of a closure from running.
        closure.body.iter().find_map(|stmt| {
            let Stmt::Locate { element, view: located, indices, .. } = stmt else { return None };
            let axes: Vec<u32> = indices.iter().map(|index| Some(axis(index)?.0)).collect::<Option<_>>()?;
            let mut stored = Vec::from_iter(closure.body.iter().filter_map(|stmt| match *stmt {
                Stmt::Store { at, value } if at.element == *element && at.dynamic.is_none() => {
                    Some((at.offset, at.offset + kernel.ty(value).size()))
                }
                _ => None,
            }));
            stored.sort_unstable();
            let reached = stored.iter().fold(0, |next, &(start, end)| if start <= next { end.max(next) } else { next });
            let are_distinct = (1..axes.len()).all(|at| !axes[..at].contains(&axes[at]));
            (*located == view && are_distinct && reached == kernel.views[view.index()].element_size)
                .then_some(Self { axes })
        })
    }

    /// The elements that the launch is sure to store, if that is all of the view's.
    pub fn elements(&self, launch: &Launch, view: usize) -> Option<u64> {
        let extents = &launch.views[view].extents[..self.axes.len()];
        let spans = |(&axis, &extent): (&u32, &u64)| {
            launch.range.iter().any(|dimension| (dimension.axis, dimension.start, dimension.len) == (axis, 0, extent))
        };
        (launch.ticket >= FAULT_TICKETS && self.axes.iter().zip(extents).all(spans)).then(|| extents.iter().product())
    }
}
