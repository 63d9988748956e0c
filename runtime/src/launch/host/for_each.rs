//! `parallel_for`, where a unit is one index.

use super::execute;
use super::frame::Frame;
use crate::launch::call::Call;
use crate::launch::kernel::Private;
use crate::launch::variants::Job;
use crate::policy::Stepping;
use crate::types::PrivateCopy;
use crate::{Index, Kernel, Result};

struct ForJob<'a, K, I, S>(Frame<'a, K, I, S>);

impl<K: Kernel<I>, I: Index, S: Stepping> Job for ForJob<'_, K, I, S> {
    #[inline(always)]
    unsafe fn run<const FORM: u8>(&self, first: u64, end: u64, private: PrivateCopy) {
        let frame = &self.0;
        // SAFETY: the caller vouches for the form.
        unsafe {
            frame.localized::<FORM>(
                private,
                #[inline(always)]
                |captures| {
                    frame.rows::<FORM>(
                        first,
                        end,
                        #[inline(always)]
                        |row| {
                            for step in 0..row.len {
                                frame.kernel.run(Private, captures.get(), row.at(step));
                            }
                        },
                    );
                },
            );
        }
    }
}

pub fn run_for<K: Kernel<I>, I: Index>(call: &Call, stepping: impl Stepping, kernel: &K) -> Result<()> {
    execute(call, &ForJob(Frame::new(call, stepping, kernel)), call.items)
}
