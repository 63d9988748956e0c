//! What calls into either kind of LLVM library need.

use std::ffi::{CStr, c_char, c_void};

/// Any of LLVM's opaque objects.
pub type Ref = *mut c_void;

/// Text that LLVM has allocated.
pub type Message = *mut c_char;

/// Declares `Api`, with a field for each function.
macro_rules! api {
    ($(fn $name:ident($($param:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        pub struct Api {
            $($name: unsafe extern "C" fn($($param),*) $(-> $result)?,)*
        }

        impl Api {
            /// # Safety
            ///
            /// The library's functions have these signatures, and it outlives the result.
            unsafe fn of(library: &libloading::Library) -> Result<Self, libloading::Error> {
                // SAFETY: as the caller promises.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name))?,)* }) }
            }
        }
    };
}
pub(super) use api;

/// An object of LLVM's, with the function that frees it.
pub struct Owned<Freed = ()>(pub Ref, pub unsafe extern "C" fn(Ref) -> Freed);

// SAFETY: only a JIT leaves the thread that made it, and any thread may free one.
unsafe impl<Freed> Send for Owned<Freed> {}
// SAFETY: a shared one is only kept.
unsafe impl<Freed> Sync for Owned<Freed> {}

impl<Freed> Drop for Owned<Freed> {
    fn drop(&mut self) {
        // SAFETY: it was made with its own destructor, and is owned here.
        unsafe { self.1(self.0) };
    }
}

/// Takes over a message.
///
/// # Safety
///
/// It is null, or a C string of ours that `free` frees.
pub unsafe fn text_of(message: Message, free: unsafe extern "C" fn(Message)) -> String {
    if message.is_null() {
        return String::new();
    }
    // SAFETY: as the caller promises.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        free(message);
        text
    }
}
