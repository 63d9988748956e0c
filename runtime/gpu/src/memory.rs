//! The buffers of one queue. A new one gets its zeros only when something could see them, and a freed one may be kept.

use crate::{Driver, buffer};
use einkorn_abi::{Buffer, FailureKind, Result};

/// A smaller buffer costs little to make, and to clear at once.
const LARGE_BYTES: u64 = 64 << 10;

pub struct Memory<B> {
    /// The buffers that are owed their zeros, with their bytes. Only this queue knows them: another uses a buffer only
    /// after a wait or an event here, each of which pays these debts first.
    unzeroed: Vec<(Buffer, u64)>,
    /// From the one that was freed first.
    spare: Vec<(B, u64)>,
    max_spare_bytes: u64,
}

/// Whole words, as a narrow element is updated through the word around it.
fn padded(bytes: u64) -> u64 {
    bytes.next_multiple_of(8)
}

pub fn allocate_zeroed<D: Driver>(driver: &mut D, bytes: u64) -> Result<D::Buffer> {
    let buffer = driver.allocate(bytes)?;
    match driver.zero(&buffer, bytes) {
        Ok(()) => Ok(buffer),
        Err(failure) => {
            driver.free(buffer);
            Err(failure)
        }
    }
}

impl<B> Memory<B> {
    pub fn new(max_spare_bytes: u64) -> Self {
        Self { unzeroed: Vec::new(), spare: Vec::new(), max_spare_bytes }
    }

    /// Tries something that allocates, and if memory runs out, tries again without the spare buffers.
    pub fn with_room<D: Driver<Buffer = B>, T>(
        &mut self,
        driver: &mut D,
        mut attempt: impl FnMut(&mut D) -> Result<T>,
    ) -> Result<T> {
        attempt(driver).or_else(|failure| {
            if failure.kind() != FailureKind::OutOfMemory || self.spare.is_empty() {
                return Err(failure);
            }
            self.spare.drain(..).for_each(|(buffer, _)| driver.free(buffer));
            driver.finish().and_then(|()| attempt(driver))
        })
    }

    pub fn allocate<D: Driver<Buffer = B>>(&mut self, driver: &mut D, bytes: u64) -> Result<Buffer> {
        if bytes < LARGE_BYTES {
            return self.with_room(driver, |driver| allocate_zeroed(driver, padded(bytes))).map(buffer::name);
        }
        let buffer = match self.spare.iter().rposition(|&(_, size)| size == padded(bytes)) {
            Some(position) => self.spare.remove(position).0,
            None => self.with_room(driver, |driver| driver.allocate(padded(bytes)))?,
        };
        let name = buffer::name(buffer);
        self.unzeroed.push((name, bytes));
        Ok(name)
    }

    /// # Safety
    ///
    /// The buffer came from `allocate` with `bytes`, and is never named again.
    pub unsafe fn free<D: Driver<Buffer = B>>(&mut self, driver: &mut D, name: Buffer, bytes: u64) {
        self.forgive(name);
        // SAFETY: as the caller promises.
        let buffer = unsafe { buffer::take(name) };
        if !(LARGE_BYTES..=self.max_spare_bytes).contains(&bytes) {
            return driver.free(buffer);
        }
        self.spare.push((buffer, padded(bytes)));
        while self.spare.iter().map(|(_, bytes)| bytes).sum::<u64>() > self.max_spare_bytes {
            driver.free(self.spare.remove(0).0);
        }
    }

    /// Queues the zeros of the buffers that `needs_zeros` picks by their name and their bytes.
    pub fn zero<D: Driver<Buffer = B>>(&mut self, driver: &mut D, needs_zeros: impl Fn(Buffer, u64) -> bool) -> Result {
        while let Some(position) = self.unzeroed.iter().position(|&(name, bytes)| needs_zeros(name, bytes)) {
            let (name, bytes) = self.unzeroed[position];
            // SAFETY: freeing a buffer takes it off the list.
            driver.zero(unsafe { buffer::get(name) }, padded(bytes))?;
            self.unzeroed.swap_remove(position);
        }
        Ok(())
    }

    /// Notes that work has been queued on a buffer, which either had its zeros first or writes all of it.
    pub fn forgive(&mut self, name: Buffer) {
        self.unzeroed.retain(|&(other, _)| other != name);
    }
}
