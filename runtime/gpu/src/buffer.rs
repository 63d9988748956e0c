//! The ABI's name for a driver's buffer is the address of a box, so the queues of a device share buffers with no lock.

use einkorn_abi::Buffer;

pub fn name<B>(buffer: B) -> Buffer {
    Buffer(Box::into_raw(Box::new(buffer)) as u64)
}

/// # Safety
///
/// The name came from [`name`] with a `B`, and is not taken during the borrow.
pub unsafe fn get<'a, B>(name: Buffer) -> &'a B {
    // SAFETY: the box is alive.
    unsafe { (name.0 as *const B).as_ref() }.expect("an empty view is never bound")
}

/// # Safety
///
/// The name came from [`name`] with a `B`, and is never used again.
pub unsafe fn take<B>(name: Buffer) -> B {
    // SAFETY: the box is alive, and this is its last use.
    *unsafe { Box::from_raw(name.0 as *mut B) }
}
