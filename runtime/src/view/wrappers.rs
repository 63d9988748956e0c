//! What every type that holds a view has in common.

/// Makes a type with the fields `header` and `marker` a view that dereferences to [`ViewRef`] and can be captured.
/// An `owner` is one more field, an option, which a kernel's copy does without.
macro_rules! view_type {
    ($name:ident $(<$life:lifetime>)?, atomic: $atomic:literal $(, owner: $owner:ident)?) => {
        #[diagnostic::do_not_recommend]
        impl<T: Element, const N: usize> $crate::types::HoldsViews for $name<$($life,)? T, N> {}

        // SAFETY: one view. The copy is never dropped, so an owner frees nothing twice.
        unsafe impl<T: Element, const N: usize> $crate::Capture for $name<$($life,)? T, N> {
            const WORDS: Option<usize> = None;
    type Storage = ();

            fn ty() -> $crate::types::Type {
                Header::<N>::ty::<T>($atomic)
            }

            #[inline]
            fn gather(&self, into: &mut $crate::types::Arguments) {
                self.header.gather::<T>(into);
            }

            #[inline(always)]
            unsafe fn localize(&self, _: *mut (), mode: &mut $crate::types::Mode) -> Self {
                Self { header: self.header.localize::<T>(mode, $atomic), marker: PhantomData $(, $owner: None)? }
            }
        }
    };
    ($name:ident $(<$life:lifetime>)? $(, owner: $owner:ident)?) => {
        view_type!($name $(<$life>)?, atomic: false $(, owner: $owner)?);

        impl<T: Element, const N: usize> std::ops::Deref for $name<$($life,)? T, N> {
            type Target = ViewRef<T, N>;

            #[inline(always)]
            fn deref(&self) -> &ViewRef<T, N> {
                // SAFETY: this view owns or borrows its elements, and is itself borrowed.
                unsafe { ViewRef::from_header(&self.header) }
            }
        }

        impl<T: Element, const N: usize> std::fmt::Debug for $name<$($life,)? T, N> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Debug::fmt(&**self, f)
            }
        }

        impl<T: Element + std::fmt::Display, const N: usize> std::fmt::Display for $name<$($life,)? T, N> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(&**self, f)
            }
        }
    };
    (mut $name:ident $(<$life:lifetime>)?) => {
        view_type!($name $(<$life>)?);

        #[diagnostic::do_not_recommend]
        impl<T: Element, const N: usize> $crate::types::Chosen for &mut $name<$($life,)? T, N> {}

        impl<T: Element, const N: usize> std::ops::DerefMut for $name<$($life,)? T, N> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut ViewRef<T, N> {
                // SAFETY: this view alone has its elements, and is itself borrowed mutably.
                unsafe { ViewRef::from_header_mut(&mut self.header) }
            }
        }
    };
}
pub(super) use view_type;
