//! A view is a `Vec` in row-major order, and a slice of one is a copy.

use super::Result;
use super::launch::Space;
use super::number::{Element, Integer};
use std::ops::{Deref, DerefMut, Index, IndexMut, Range, RangeFrom, RangeFull, RangeInclusive};
use std::slice;

pub struct View<T, const N: usize> {
    elements: Vec<T>,
    extents: [usize; N],
}

impl<T: Element, const N: usize> View<T, N> {
    pub fn zeros(space: &Space, label: &str, extents: [usize; N]) -> Result<Self> {
        Self::from_slice(space, label, extents, &vec![T::default(); extents.iter().product()])
    }

    pub fn from_slice(_: &Space, _label: &str, extents: [usize; N], elements: &[T]) -> Result<Self> {
        Ok(Self { elements: elements.to_vec(), extents })
    }

    pub fn to_vec(&self) -> Result<Vec<T>> {
        Ok(self.elements.clone())
    }

    pub fn slice(&self, parts: impl Parts<N>) -> View<T, 1> {
        self.gather(&parts.positions(self.extents))
    }

    pub fn slice_mut(&mut self, parts: impl Parts<N>) -> SliceMut<'_, T> {
        let positions = parts.positions(self.extents);
        SliceMut { copy: self.gather(&positions), positions, whole: &mut self.elements }
    }

    fn gather(&self, positions: &[usize]) -> View<T, 1> {
        View { elements: positions.iter().map(|&at| self.elements[at]).collect(), extents: [positions.len()] }
    }
}

/// It is written back when it is dropped.
pub struct SliceMut<'a, T: Copy> {
    copy: View<T, 1>,
    positions: Vec<usize>,
    whole: &'a mut [T],
}

impl<T: Copy> Drop for SliceMut<'_, T> {
    fn drop(&mut self) {
        self.positions.iter().zip(&self.copy.elements).for_each(|(&at, &element)| self.whole[at] = element);
    }
}

impl<T: Copy> Deref for SliceMut<'_, T> {
    type Target = View<T, 1>;

    fn deref(&self) -> &View<T, 1> {
        &self.copy
    }
}

impl<T: Copy> DerefMut for SliceMut<'_, T> {
    fn deref_mut(&mut self) -> &mut View<T, 1> {
        &mut self.copy
    }
}

impl<T> Deref for View<T, 1> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.elements
    }
}

impl<T> DerefMut for View<T, 1> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.elements
    }
}

impl<'a, T> IntoIterator for &'a View<T, 1> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.elements.iter()
    }
}

/// The position of one element.
pub trait Position<const N: usize> {
    fn position(self, extents: [usize; N]) -> usize;
}

impl<I: Integer> Position<1> for I {
    fn position(self, [extent]: [usize; 1]) -> usize {
        assert!((0..extent as i128).contains(&self.widened()), "an index is out of range");
        self.widened() as usize
    }
}

impl Position<2> for [usize; 2] {
    fn position(self, [rows, columns]: [usize; 2]) -> usize {
        self[0].position([rows]) * columns + self[1].position([columns])
    }
}

impl<T, const N: usize, I: Position<N>> Index<I> for View<T, N> {
    type Output = T;

    fn index(&self, index: I) -> &T {
        &self.elements[index.position(self.extents)]
    }
}

impl<T, const N: usize, I: Position<N>> IndexMut<I> for View<T, N> {
    fn index_mut(&mut self, index: I) -> &mut T {
        &mut self.elements[index.position(self.extents)]
    }
}

/// The positions of a slice's elements.
pub trait Parts<const N: usize> {
    fn positions(self, extents: [usize; N]) -> Vec<usize>;
}

impl Parts<1> for usize {
    fn positions(self, extents: [usize; 1]) -> Vec<usize> {
        vec![self.position(extents)]
    }
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        impl Parts<1> for $range {
            fn positions(self, [extent]: [usize; 1]) -> Vec<usize> {
                Vec::from_iter(0..extent)[self].to_vec()
            }
        }
    )*};
}

ranges!(Range<usize>, RangeInclusive<usize>, RangeFrom<usize>, RangeFull);

impl<A: Parts<1>, B: Parts<1>> Parts<2> for (A, B) {
    fn positions(self, [height, width]: [usize; 2]) -> Vec<usize> {
        let (rows, columns) = (self.0.positions([height]), self.1.positions([width]));
        rows.iter().flat_map(|row| columns.iter().map(move |column| row * width + column)).collect()
    }
}
