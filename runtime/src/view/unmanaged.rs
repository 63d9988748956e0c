//! Views of memory that is the user's, and the addresses of views for other libraries.

use super::header::Header;
use super::wrappers::view_type;
use super::{IntoLayout, Layout, ViewRef};
use crate::allocation::Allocation;
use crate::device::Use;
use crate::{Element, Error, Result, Space};
use std::marker::PhantomData;
use std::ptr::NonNull;

/// A view of memory that Einkorn did not allocate, borrowed for reading. It dereferences to [`ViewRef`].
pub struct Unmanaged<'a, T, const N: usize> {
    header: Header<N>,
    marker: PhantomData<&'a T>,
}

/// A view of memory that Einkorn did not allocate, borrowed for writing. It dereferences to [`ViewRef`].
///
/// ```
/// use einkorn::{Unmanaged, UnmanagedMut, prelude::*};
///
/// let host = Space::open("threads")?;
/// let (cells, mut sums) = ([1, 2, 3, 4, 5, 6], [0; 2]);
/// let table = Unmanaged::from_slice(&host, "table", [2, 3], &cells)?;
/// let mut rows = UnmanagedMut::from_slice(&host, "rows", [2], &mut sums)?;
/// host.parallel_for("add", 0..2, kernel!(|i| rows[i] = table[[i, 0]] + table[[i, 2]]))?;
/// drop(rows);
/// assert_eq!(sums, [4, 10]);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub struct UnmanagedMut<'a, T, const N: usize> {
    header: Header<N>,
    marker: PhantomData<&'a mut T>,
}

view_type!(Unmanaged<'_>);
view_type!(mut UnmanagedMut<'_>);

macro_rules! unmanaged {
    ($name:ident, $slice:ty, $pointer:ty, $exclusion:literal) => {
        impl<'a, T: Element, const N: usize> $name<'a, T, N> {
            /// Views a slice without a copy. The space must be on the host.
            ///
            /// The layout says how the elements lie in the slice, and bare extents mean row-major order. The slice must
            /// have exactly the view's elements, or if the layout has gaps, at least its span.
            pub fn from_slice(
                space: &Space,
                label: &str,
                layout: impl IntoLayout<N>,
                elements: $slice,
            ) -> Result<Self> {
                let layout = layout.into_layout(false);
                check_slice(label, &layout, elements.len())?;
                check_host(space, label)?;
                // SAFETY: the slice holds the span and is borrowed for `'a`, and host work is never left in flight.
                unsafe { Self::from_ptr(space, label, layout, NonNull::from(elements).cast::<T>().as_ptr()) }
            }

            /// Views memory of a space by its address: a device pointer on `cuda`, and any pointer on the host.
            ///
            /// Work already on the space's [queue](Space::native_queue) comes before the view's first use. Dropping the
            /// view waits for its last. A device pointer must be a multiple of 8.
            ///
            /// # Safety
            ///
            /// Each element of the layout is a valid `T` in the space's memory until the view is dropped, or if it never
            /// is, until the work on it is done.
            #[doc = $exclusion]
            pub unsafe fn from_ptr(space: &Space, label: &str, layout: Layout<N>, first: $pointer) -> Result<Self> {
                // SAFETY: the contracts are the same.
                Ok(Self { header: unsafe { adopt::<T, N>(space, label, layout, first) }?, marker: PhantomData })
            }
        }

        impl<T, const N: usize> Drop for $name<'_, T, N> {
            fn drop(&mut self) {
                // SAFETY: `adopt` leaked this box, and every borrow of the view has ended.
                drop(unsafe { Box::from_raw(self.header.allocation.as_ptr()) });
            }
        }
    };
}
unmanaged!(Unmanaged, &'a [T], *const T, "Until then nothing else writes one.");
unmanaged!(UnmanagedMut, &'a mut [T], *mut T, "Until then nothing else reads or writes one.");

fn check_slice<const N: usize>(label: &str, layout: &Layout<N>, len: usize) -> Result<()> {
    match layout.span() {
        _ if layout.is_contiguous() => super::copy::check_len(label, layout, len),
        span if span <= len => Ok(()),
        span => Err(Error::invalid(format_args!(
            "view `{label}` with {layout:?} spans {span} elements, but the slice has {len}"
        ))),
    }
}

pub(super) fn check_host(space: &Space, label: &str) -> Result<()> {
    if space.device.capabilities.host_memory {
        return Ok(());
    }
    Err(Error::invalid(format_args!(
        "view `{label}` is of host memory, which {} cannot reach; open `threads`, or copy it into a `View`",
        space.device
    )))
}

/// # Safety
///
/// As for `from_ptr`.
unsafe fn adopt<T: Element, const N: usize>(
    space: &Space,
    label: &str,
    layout: Layout<N>,
    first: *const T,
) -> Result<Header<N>> {
    let allocation = match layout.bytes::<T>() {
        None => Err(Error::invalid("its size in bytes overflows")),
        Some(1..) if first.is_null() || !first.is_aligned() => {
            Err(Error::invalid(format_args!("the pointer {first:p} is null or misaligned")))
        }
        // SAFETY: the caller vouches for the memory.
        Some(bytes) => unsafe {
            Allocation::unmanaged(space.device, label, first.expose_provenance() as u64, bytes as u64)
        },
    };
    let allocation = allocation.map_err(|error| error.during(format_args!("cannot make view `{label}`")))?;
    let allocation = allocation.with_strictness(space.strictness);
    // SAFETY: the allocation holds the elements, and only the view's `drop` frees it.
    Ok(unsafe { Header::new::<T>(NonNull::from(Box::leak(Box::new(allocation))), layout) })
}

impl<T: Element, const N: usize> ViewRef<T, N> {
    /// The address of the first element, for another library to read: a device pointer on `cuda`, and a plain one on the
    /// host. [`Self::layout`] says where the others are.
    ///
    /// Work that the library puts on the [queue](Space::native_queue) of `space` sees all earlier writes to the view.
    /// Queue it before any view of the same allocation is next used, dropped or asked for an address on another
    /// instance, and ask again for later work. If another thread may use a part of the allocation meanwhile, also ask again
    /// once the work is queued.
    pub fn as_ptr(&self, space: &Space) -> Result<*const T> {
        self.export(space, Use::Read).map(<*mut T>::cast_const)
    }

    /// As [`Self::as_ptr`], for a library that writes. Later uses of the view see its work.
    pub fn as_mut_ptr(&mut self, space: &Space) -> Result<*mut T> {
        self.export(space, Use::Write)
    }

    fn export(&self, space: &Space, usage: Use) -> Result<*mut T> {
        let (allocation, queue) = (self.header.allocation(), space.device);
        allocation.check_reach(queue)?;
        if queue.capabilities.host_memory {
            return Ok(self.header.data.cast());
        }
        let handles = queue.native_handles()?;
        if self.is_empty() {
            return Ok(std::ptr::dangling_mut());
        }
        queue.export(allocation.usage(usage))?;
        // SAFETY: a view with elements keeps its buffer alive.
        let start = unsafe { handles.address(allocation.buffer) }.map_err(Error::from_backend)?;
        Ok(std::ptr::without_provenance_mut::<T>(start as usize).wrapping_add(self.header.offset))
    }
}
