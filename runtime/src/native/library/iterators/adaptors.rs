//! The methods that make one iterator from another.
//!
//! Where every position has an item, one that drops items only narrows the positions. Otherwise it counts them.

use super::cells::{Callable, Counter};
use super::steps::{IntoSteps, Steps};
use crate::Value;
use crate::types::Chosen;
use einkorn_macros::kernel_library;
use std::ops::Range;

macro_rules! adaptors {
    ($($name:ident<$($T:ident),*>($($field:ty),*);)*) => {$(
        #[must_use = "an iterator does nothing until a loop or a method such as `sum` takes its items"]
        pub struct $name<$($T),*>($($field),*);
    )*};
}

adaptors! {
    Map<S, F>(S, Callable<F>);
    Filter<S, F>(S, Callable<F>);
    FilterMap<S, F>(S, Callable<F>);
    TakeWhile<S, F>(S, Callable<F>, Counter);
    SkipWhile<S, F>(S, Callable<F>, Counter);
    Copied<S>(S);
    Rev<S>(S);
    Enumerate<S>(S, Counter);
    Skip<S>(S, usize, Counter);
    Take<S>(S, usize, Counter);
    StepBy<S>(S, usize, Counter);
    Zip<A, B>(A, B, Counter);
    Chain<A, B>(A, B);
}

#[kernel_library]
pub trait Adaptors: Steps {
    fn map<U, F: FnMut(Self::Item) -> U>(self, change: F) -> Map<Self, F> {
        Map(self, Callable::new(change))
    }

    fn filter<F: FnMut(&Self::Item) -> bool>(self, keep: F) -> Filter<Self, F> {
        Filter(self, Callable::new(keep))
    }

    fn filter_map<U, F: FnMut(Self::Item) -> Option<U>>(self, change: F) -> FilterMap<Self, F> {
        FilterMap(self, Callable::new(change))
    }

    fn take_while<F: FnMut(&Self::Item) -> bool>(self, keep: F) -> TakeWhile<Self, F> {
        TakeWhile(self, Callable::new(keep), Counter::new())
    }

    fn skip_while<F: FnMut(&Self::Item) -> bool>(self, skip: F) -> SkipWhile<Self, F> {
        SkipWhile(self, Callable::new(skip), Counter::new())
    }

    fn copied(self) -> Copied<Self> {
        Copied(self)
    }

    fn cloned(self) -> Copied<Self> {
        Copied(self)
    }

    fn rev(self) -> Rev<Self> {
        const {
            assert!(
                !Self::COUNTS,
                "a kernel cannot reverse an iterator that counts its items; put `rev` earlier in the chain"
            )
        };
        Rev(self)
    }

    fn enumerate(self) -> Enumerate<Self> {
        Enumerate(self, Counter::new())
    }

    fn skip(self, count: usize) -> Skip<Self> {
        Skip(self, count, Counter::new())
    }

    fn take(self, count: usize) -> Take<Self> {
        Take(self, count, Counter::new())
    }

    /// The items of `array[start..end]`, from those of the array.
    fn __between(self, start: usize, end: usize) -> Skip<Take<Self>> {
        let len = self.__len();
        assert!(start <= end && end <= len, "the range {start}..{end} is out of bounds for a length of {len}");
        self.take(end).skip(start)
    }

    fn __from(self, start: usize) -> Skip<Take<Self>> {
        let len = self.__len();
        self.__between(start, len)
    }

    fn step_by(self, step: usize) -> StepBy<Self> {
        assert!(step != 0, "`step_by` was given a step of 0");
        StepBy(self, step, Counter::new())
    }

    fn zip<B: IntoSteps>(self, other: B) -> Zip<Self, B::Steps> {
        const {
            assert!(
                !<B::Steps as Steps>::HAS_GAPS,
                "in a kernel, only the first side of a `zip` can drop items; swap the sides"
            )
        };
        Zip(self, other.into_iter(), Counter::new())
    }

    fn chain<B: IntoSteps<Steps: Steps<Item = Self::Item>>>(self, other: B) -> Chain<Self, B::Steps>
    where
        Self::Item: Chosen,
    {
        Chain(self, other.into_iter())
    }
}

impl<S: Steps> Adaptors for S {}

/// Implements [`Steps`] for an adaptor. By default it has the positions of its first field, and is done when that is.
macro_rules! steps {
    (
        [$($generics:tt)*] $adaptor:ty, $Item:ty, ($gaps:expr, $closures:expr, $counts:expr), |$this:ident, $position:ident| $item:block
    ) => {
        steps!([$($generics)*] $adaptor, $Item, ($gaps, $closures, $counts), |$this, $position| $item, { $this.0.__positions() }, { false });
    };
    (
        [$($generics:tt)*] $adaptor:ty, $Item:ty, ($gaps:expr, $closures:expr, $counts:expr), |$this:ident, $position:ident| $item:block,
        $positions:block, $is_done:block
    ) => {
        #[kernel_library]
        impl<$($generics)*> Steps for $adaptor {
            type Item = $Item;
            const HAS_GAPS: bool = S::HAS_GAPS || $gaps;
            const RUNS_CLOSURES: bool = S::RUNS_CLOSURES || $closures;
            const COUNTS: bool = S::COUNTS || $counts;

            fn __positions(&$this) -> Range<usize> $positions

            fn __item(&$this, $position: usize) -> Option<$Item> $item

            fn __is_done(&$this) -> bool {
                $this.0.__is_done() | $is_done
            }
        }
    };
}

steps!([U, S: Steps, F: FnMut(S::Item) -> U] Map<S, F>, U, (false, true, false), |self, position| {
    Some(self.1.call(self.0.__item(position)?))
});

steps!([S: Steps, F: FnMut(&S::Item) -> bool] Filter<S, F>, S::Item, (true, true, false), |self, position| {
    let item = self.0.__item(position)?;
    self.1.call(&item).then_some(())?;
    Some(item)
});

steps!([U, S: Steps, F: FnMut(S::Item) -> Option<U>] FilterMap<S, F>, U, (true, true, false), |self, position| {
    self.1.call(self.0.__item(position)?)
});

steps!([S: Steps, F: FnMut(&S::Item) -> bool] TakeWhile<S, F>, S::Item, (true, true, true), |self, position| {
    let item = self.0.__item(position)?;
    let keeps = self.1.call(&item);
    self.2.__add(usize::from(!keeps));
    keeps.then_some(())?;
    Some(item)
}, { self.0.__positions() }, { self.2.__add(0) > 0 });

steps!([S: Steps, F: FnMut(&S::Item) -> bool] SkipWhile<S, F>, S::Item, (true, true, true), |self, position| {
    let item = self.0.__item(position)?;
    (self.2.__add(0) > 0 || !self.1.call(&item)).then_some(())?;
    self.2.__add(1);
    Some(item)
});

steps!(['a, T: Value, S: Steps<Item = &'a T>] Copied<S>, T, (false, false, false), |self, position| {
    Some(*self.0.__item(position)?)
});

steps!([S: Steps] Rev<S>, S::Item, (false, false, false), |self, position| {
    let positions = self.0.__positions();
    Some(self.0.__item(positions.start + (positions.end - 1 - position))?)
});

steps!([S: Steps] Enumerate<S>, (usize, S::Item), (false, false, S::HAS_GAPS), |self, position| {
    let item = self.0.__item(position)?;
    Some((if S::HAS_GAPS { self.1.__add(1) } else { position - self.0.__positions().start }, item))
});

/// Whether the items that are skipped must still be made.
const fn visits_all<S: Steps>() -> bool {
    S::HAS_GAPS || S::RUNS_CLOSURES
}

steps!([S: Steps] Skip<S>, S::Item, (visits_all::<S>(), false, visits_all::<S>()), |self, position| {
    let item = self.0.__item(position)?;
    (!Self::HAS_GAPS || self.2.__add(1) >= self.1).then_some(())?;
    Some(item)
}, {
    let positions = self.0.__positions();
    positions.start + if Self::HAS_GAPS { 0 } else { self.1.min(self.0.__len()) }..positions.end
}, { false });

steps!([S: Steps] Take<S>, S::Item, (false, false, S::HAS_GAPS), |self, position| {
    let item = self.0.__item(position)?;
    self.2.__add(1);
    Some(item)
}, {
    let positions = self.0.__positions();
    positions.start..if S::HAS_GAPS { positions.end } else { positions.start + self.1.min(self.0.__len()) }
}, { S::HAS_GAPS && self.2.__add(0) >= self.1 });

steps!([S: Steps] StepBy<S>, S::Item, (visits_all::<S>(), false, visits_all::<S>()), |self, position| {
    let item = self.0.__item(if Self::HAS_GAPS { position } else { self.0.__positions().start + position * self.1 })?;
    (!Self::HAS_GAPS || self.2.__add(1) % self.1 == 0).then_some(())?;
    Some(item)
}, {
    let len = self.0.__len();
    if Self::HAS_GAPS { self.0.__positions() } else { 0..(len.max(1) - 1) / self.1 + len.min(1) }
}, { false });

steps!([S: Steps, B: Steps] Zip<S, B>, (S::Item, B::Item), (false, B::RUNS_CLOSURES, S::HAS_GAPS), |self, position| {
    let item = self.0.__item(position)?;
    let count = if S::HAS_GAPS { self.2.__add(1) } else { position - self.0.__positions().start };
    Some((item, self.1.__item(self.1.__positions().start + count)?))
}, {
    let positions = self.0.__positions();
    positions.start..if S::HAS_GAPS { positions.end } else { positions.start + self.0.__len().min(self.1.__len()) }
}, { S::HAS_GAPS && self.2.__add(0) >= self.1.__len() });

#[kernel_library]
impl<A: Steps<Item: Chosen>, B: Steps<Item = A::Item>> Steps for Chain<A, B> {
    type Item = A::Item;
    const HAS_GAPS: bool = A::HAS_GAPS || B::HAS_GAPS;
    const RUNS_CLOSURES: bool = A::RUNS_CLOSURES || B::RUNS_CLOSURES;
    const COUNTS: bool = A::COUNTS || B::COUNTS;

    fn __positions(&self) -> Range<usize> {
        let (first, second) = (self.0.__len(), self.1.__len());
        assert!(second <= !first, "a `chain` cannot count more than `usize::MAX` items");
        0..first + second
    }

    fn __item(&self, position: usize) -> Option<A::Item> {
        if position < self.0.__len() {
            (!self.0.__is_done()).then_some(())?;
            self.0.__item(self.0.__positions().start + position)
        } else {
            (!self.1.__is_done()).then_some(())?;
            self.1.__item(self.1.__positions().start + (position - self.0.__len()))
        }
    }

    fn __is_done(&self) -> bool {
        false
    }
}
