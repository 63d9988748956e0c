//! Safety rests on no destructor, and no view reaches memory that is gone or was never its own.

use crate::threads;
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result, Unmanaged, UnmanagedMut};
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

#[test]
#[expect(clippy::forget_non_drop, reason = "they must stay harmless to forget")]
fn borrows_and_kernels_can_be_forgotten() -> Result<()> {
    let mut x = View::from_slice(&threads(), "x", [3], &[1, 2, 3])?;
    mem::forget(x.split_at_mut(0, 1)?);
    mem::forget(kernel!(|i| x[i] = 0));
    x.resize([4])?;
    assert_eq!(x.to_vec()?, [1, 2, 3, 0]);
    Ok(())
}

#[test]
fn swapped_views_take_their_extents_along() -> Result<()> {
    let (mut short, mut long) = (View::<u8, 1>::zeros(&threads(), "a", [1])?, View::zeros(&threads(), "b", [99])?);
    let fill = |view: &mut ViewRef<u8, 1>| threads().parallel_for("fill", 0..99, kernel!(|i| view[i] = 1));
    fill(&mut long)?;
    mem::swap(&mut short, &mut long);
    assert_eq!(fill(&mut long).unwrap_err().kind(), ErrorKind::Fault);
    let (mut first, mut second) = (short.subview_mut((..,))?, long.subview_mut((..,))?);
    mem::swap(&mut first, &mut second);
    assert_eq!(fill(&mut first).unwrap_err().kind(), ErrorKind::Fault);
    fill(&mut second)
}

#[test]
fn a_captured_owner_is_dropped_once_even_after_a_fault() -> Result<()> {
    static DROPS: AtomicUsize = AtomicUsize::new(0);

    #[derive(Capture)]
    struct Owner(View<u32, 1>);

    impl Drop for Owner {
        fn drop(&mut self) {
            DROPS.fetch_add(1, Relaxed);
        }
    }

    #[kernel_fn]
    fn mark(owner: &mut Owner, i: usize) {
        owner.0[i] = 1;
    }

    let mut owner = Owner(View::zeros(&threads(), "owned", [1000])?);
    assert!(threads().parallel_for("past", 0..1001, kernel!(|i| mark(&mut owner, i))).is_err());
    threads().parallel_for("within", 0..1000, kernel!(|i| mark(&mut owner, i)))?;
    assert_eq!((owner.0.to_vec()?, DROPS.load(Relaxed)), (vec![1; 1000], 0));
    drop(owner);
    assert_eq!(DROPS.load(Relaxed), 1);
    Ok(())
}

#[test]
fn a_launch_can_fault_while_its_thread_unwinds() {
    struct LastWords<'a>(&'a mut Option<ErrorKind>);

    impl Drop for LastWords<'_> {
        fn drop(&mut self) {
            *self.0 = threads().parallel_reduce("last", 0..9, Sum, kernel!(|i| 1 / i)).err().map(|error| error.kind());
        }
    }

    let mut heard = None;
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let _words = LastWords(&mut heard);
        panic!("the caller gave up")
    }));
    assert_eq!((outcome.is_err(), heard), (true, Some(ErrorKind::Fault)));
}

#[test]
fn a_range_that_changes_its_mind_is_asked_once() -> Result<()> {
    use std::ops::{Bound, RangeBounds};

    struct Growing(AtomicUsize);

    impl RangeBounds<usize> for Growing {
        fn start_bound(&self) -> Bound<&usize> {
            Bound::Unbounded
        }

        fn end_bound(&self) -> Bound<&usize> {
            Bound::Excluded(if self.0.fetch_add(1, Relaxed) == 0 { &2 } else { &999 })
        }
    }

    let x = View::from_slice(&threads(), "x", [3], &[1, 2, 3])?;
    assert_eq!(x.subview([Growing(0.into())])?.to_vec()?, [1, 2]);
    assert_eq!(x.subview([Growing(1.into())]).unwrap_err().kind(), ErrorKind::InvalidArgument);
    Ok(())
}

#[test]
fn extents_whose_product_overflows_hold_nothing() -> Result<()> {
    let mut empty = View::<u64, 3>::zeros(&threads(), "empty", [usize::MAX, usize::MAX, 0])?;
    empty.fill(1)?;
    assert!(empty.index_axis(0, usize::MAX - 1)?.to_vec()?.is_empty());
    assert_eq!((empty.to_vec()?, empty.as_slice()?), (vec![], &[][..]));
    let poke = threads().parallel_for("poke", 0..1, kernel!(|i| empty[[1, 1, i]] = 1));
    assert_eq!(poke.unwrap_err().kind(), ErrorKind::Fault);
    assert_eq!(empty.resize([1 << 32, 1 << 32, 1]).unwrap_err().kind(), ErrorKind::OutOfMemory);
    Ok(())
}

#[test]
fn scratch_has_no_elements_outside_a_team() {
    let mut scratch = Scratch::<u8, 1>::new([4]);
    assert!(scratch.as_mut_slice().is_err() && scratch.fill(1).is_err() && scratch.to_vec().is_err());
    assert!(threads().parallel_for("range", 0..4, kernel!(|i| scratch[i] = 1)).is_err());
    assert!(catch_unwind(AssertUnwindSafe(|| scratch[0] = 1)).is_err());
    assert!(catch_unwind(AssertUnwindSafe(|| scratch.as_atomic().fetch_add(0, 1))).is_err());
}

#[test]
fn a_view_of_a_slice_stays_inside_it() -> Result<()> {
    let (space, mut elements) = (threads(), vec![0_u8; 5000]);
    let strided = |extents, strides| Layout::strided(extents, strides);
    for layout in [Layout::right([usize::MAX, 2]), strided([2, 2], [4999, 1])?, strided([3, 1], [1 << 63, 1])?] {
        assert_eq!(
            Unmanaged::from_slice(&space, "x", layout, &elements).unwrap_err().kind(),
            ErrorKind::InvalidArgument
        );
    }
    // The launch has ended when it returns, so the slice is the user's again even if the view is never dropped.
    let mut even =
        mem::ManuallyDrop::new(UnmanagedMut::from_slice(&space, "even", strided([2500, 1], [2, 1])?, &mut elements)?);
    space.instance(1)?.parallel_for("mark", 0..2500, kernel!(|i| even[[i, 0]] = 1))?;
    assert_eq!(elements, [[1, 0]; 2500].as_flattened());
    Ok(())
}
