//! The methods of arrays and views, and std's free functions.

use super::Standard;
use super::iterators::{IntoSteps, Items, ItemsMut, Zip};
use crate::slots::intrinsics;
use crate::types::Chosen;
use crate::{AtomicView, Element, Integer, Value, ViewRef};
use einkorn_front::Intrinsic;
use einkorn_macros::kernel_library;
use std::cmp::Ordering;
use std::mem::MaybeUninit;

impl Standard {
    intrinsics! {
        pub fn from_fn_marked_kernel_fn[T: Chosen, const N: usize, F: FnMut(usize) -> T](make: F) -> [T; N] = Intrinsic::FromFn(N) => {
            // std's is not always inlined, and would then lose the loop's instruction set.
            let (mut array, mut make) = (MaybeUninit::<[T; N]>::uninit(), make);
            // SAFETY: each item is written once, and none has a destructor that a fault could skip.
            unsafe {
                for position in 0..N {
                    array.as_mut_ptr().cast::<T>().add(position).write(make(position));
                }
                array.assume_init()
            }
        }
    }
}

#[kernel_library]
impl Standard {
    pub fn swap<T: Value>(a: &mut T, b: &mut T) {
        (*a, *b) = (*b, *a);
    }

    pub fn replace<T: Value>(place: &mut T, value: T) -> T {
        let old = *place;
        *place = value;
        old
    }

    pub fn take<T: Value + Default>(place: &mut T) -> T {
        Standard::replace(place, T::default())
    }

    pub fn min<T: Integer>(a: T, b: T) -> T {
        a.min(b)
    }

    pub fn max<T: Integer>(a: T, b: T) -> T {
        a.max(b)
    }

    pub fn zip<A: IntoSteps, B: IntoSteps>(a: A, b: B) -> Zip<A::Steps, B::Steps> {
        a.into_iter().zip(b)
    }
}

#[kernel_library(ArrayMethods)]
impl<T, const N: usize> [T; N] {
    fn each_ref(&self) -> [&T; N]
    where
        T: crate::Capture,
    {
        Standard::from_fn(|position| &self[position])
    }

    fn map<U: Chosen, F: FnMut(T) -> U>(self, mut change: F) -> [U; N]
    where
        T: Copy,
    {
        Standard::from_fn(|position| change(self[position]))
    }
}

#[kernel_library(SliceMethods)]
impl<T> [T] {
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn iter(&self) -> Items<'_, [T]> {
        Items::new(self, self.len())
    }

    fn iter_mut(&mut self) -> ItemsMut<'_, [T]> {
        let len = self.len();
        ItemsMut::new(self, len)
    }

    fn get(&self, position: usize) -> Option<&T>
    where
        T: crate::Capture,
    {
        if position < self.len() { Some(&self[position]) } else { None }
    }

    fn get_mut(&mut self, position: usize) -> Option<&mut T>
    where
        T: Value,
    {
        if position < self.len() { Some(&mut self[position]) } else { None }
    }

    fn first(&self) -> Option<&T>
    where
        T: crate::Capture,
    {
        self.get(0)
    }

    fn last(&self) -> Option<&T>
    where
        T: crate::Capture,
    {
        self.get(self.len() - 1)
    }

    fn contains(&self, value: &T) -> bool
    where
        T: Value + PartialEq,
    {
        self.iter().any(|item| *item == *value)
    }

    fn swap(&mut self, a: usize, b: usize)
    where
        T: Value,
    {
        (self[a], self[b]) = (self[b], self[a]);
    }

    fn fill(&mut self, value: T)
    where
        T: Value,
    {
        for position in 0..self.len() {
            self[position] = value;
        }
    }

    fn copy_from_slice(&mut self, source: &[T])
    where
        T: Value,
    {
        assert!(source.len() == self.len(), "`copy_from_slice` was given {} items for {}", source.len(), self.len());
        for position in 0..self.len() {
            self[position] = source[position];
        }
    }

    /// An insertion sort, as arrays are short.
    fn sort_by<F: FnMut(&T, &T) -> Ordering>(&mut self, mut compare: F)
    where
        T: Value,
    {
        for last in 1..self.len() {
            for later in (1..=last).rev() {
                if compare(&self[later], &self[later - 1]).is_ge() {
                    break;
                }
                self.swap(later, later - 1);
            }
        }
    }

    fn sort(&mut self)
    where
        T: Value + Ord,
    {
        self.sort_by(|a, b| a.cmp(b));
    }

    fn reverse(&mut self)
    where
        T: Value,
    {
        for position in 0..self.len() / 2 {
            self.swap(position, self.len() - 1 - position);
        }
    }
}

#[kernel_library]
impl<T: Element, const N: usize> ViewRef<T, N> {
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

#[kernel_library]
impl<T: Element, const N: usize> AtomicView<'_, T, N> {
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

#[kernel_library]
impl<T: Element> ViewRef<T, 1> {
    pub fn iter(&self) -> Items<'_, Self> {
        Items::new(self, self.len())
    }

    pub fn iter_mut(&mut self) -> ItemsMut<'_, Self> {
        let len = self.len();
        ItemsMut::new(self, len)
    }

    pub fn get(&self, position: usize) -> Option<&T> {
        self.iter().nth(position)
    }

    pub fn first(&self) -> Option<&T> {
        self.get(0)
    }

    pub fn last(&self) -> Option<&T> {
        self.get(self.len() - 1)
    }

    pub fn fill(&mut self, value: T) {
        for position in 0..self.len() {
            self[position] = value;
        }
    }

    pub fn swap(&mut self, a: usize, b: usize) {
        let (first, second) = (self[a], self[b]);
        (self[a], self[b]) = (second, first);
    }
}
