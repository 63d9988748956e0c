//! Transforms on the host, where the space's threads share out the lines, and rustfft transforms each.

use super::lines::{ComplexStep, Direction, Flat, Lines, RealStep, Work};
use einkorn::{Complex, Element, Real, Result, Space};
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftNum, FftPlanner};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

/// The elements that repay the waking of a thread.
const ELEMENTS_PER_THREAD: usize = 1 << 13;

/// Lines that lie across memory are copied this many at a time, which uses whole cache lines.
const GATHERED_LINES: usize = 8;

/// Short lines that lie along memory go to the library in groups of this many elements.
const GROUP_ELEMENTS: usize = 1 << 10;

pub(super) fn serves(space: &Space) -> bool {
    space.limits().host_memory && space.allows_foreign_code()
}

/// A view whose lines several threads take.
struct Shared<T> {
    first: *mut T,
    lines: Lines,
}

// SAFETY: its methods' callers keep the threads to different lines.
unsafe impl<T: Element> Sync for Shared<T> {}

impl<T: Element + Default> Shared<T> {
    fn new(view: &Flat<T>, first: *const T, lines: Lines) -> Self {
        assert!(view.len() == lines.elements() && view.layout().is_contiguous(), "a plan packs its views");
        Self { first: first.cast_mut(), lines }
    }

    /// Visits each element of a group of lines, with its place in a buffer that has them one after another.
    fn each(&self, group: Range<usize>, mut visit: impl FnMut(usize, *mut T)) {
        let Lines { len, inner, .. } = self.lines;
        let start = |line: usize| self.lines.position(line / inner, 0, line % inner);
        let starts: [usize; GATHERED_LINES] = std::array::from_fn(|line| start(group.start + line));
        for along in 0..len {
            for (line, start) in starts[..group.len()].iter().enumerate() {
                visit(line * len + along, self.first.wrapping_add(start + along * inner));
            }
        }
    }

    /// # Safety
    ///
    /// The view has these lines, and nothing else writes them.
    unsafe fn gather(&self, group: Range<usize>, buffer: &mut Vec<T>) {
        buffer.resize(group.len() * self.lines.len, T::default());
        // SAFETY: as the caller promises.
        unsafe {
            if self.lines.inner == 1 {
                self.first.add(group.start * self.lines.len).copy_to_nonoverlapping(buffer.as_mut_ptr(), buffer.len());
            } else {
                let buffer = buffer.as_mut_slice();
                self.each(group, |place, element| buffer[place] = *element);
            }
        }
    }

    /// Lends a group of lines, one after another: where they lie if they can be, and else through the buffer.
    ///
    /// # Safety
    ///
    /// The view has these lines and is borrowed mutably, and nothing else uses them.
    unsafe fn lend(&self, group: Range<usize>, buffer: &mut Vec<T>, is_read: bool, work: impl FnOnce(&mut [T])) {
        let len = group.len() * self.lines.len;
        // SAFETY: as the caller promises.
        unsafe {
            if self.lines.inner == 1 {
                return work(std::slice::from_raw_parts_mut(self.first.add(group.start * self.lines.len), len));
            }
            if is_read {
                self.gather(group.clone(), buffer)
            } else {
                buffer.resize(len, T::default())
            }
            let buffer = buffer.as_mut_slice();
            work(buffer);
            self.each(group, |place, element| *element = buffer[place]);
        }
    }
}

#[derive(Default)]
struct Buffers<T> {
    real: Vec<T>,
    complex: Vec<Complex<T>>,
    scratch: Vec<Complex<T>>,
}

struct Batch<T> {
    lines: Lines,
    scratch_len: usize,
    /// Kept between calls, as new pages would cost a long transform much of its time.
    idle: Mutex<Vec<Buffers<T>>>,
}

impl<T: Real> Batch<T> {
    fn new(lines: Lines, scratch_len: usize) -> Self {
        Self { lines, scratch_len, idle: Mutex::default() }
    }

    /// Hands each line to one thread, in a group with its neighbours.
    fn share(&self, space: &Space, work: &(dyn Fn(Range<usize>, &mut Buffers<T>) + Sync)) -> Result<()> {
        let (lines, idle) = (self.lines, || self.idle.lock().unwrap_or_else(PoisonError::into_inner));
        let width = if lines.inner == 1 { GROUP_ELEMENTS.div_ceil(lines.len) } else { GATHERED_LINES };
        let groups = lines.count().div_ceil(width);
        let take_part = |part: usize, parts: usize| {
            let mut buffers = idle().pop().unwrap_or_default();
            buffers.scratch.resize(self.scratch_len, Complex::default());
            for group in groups * part / parts..groups * (part + 1) / parts {
                work(group * width..lines.count().min((group + 1) * width), &mut buffers);
            }
            idle().push(buffers);
        };
        let most_parts = groups.min(lines.elements() / ELEMENTS_PER_THREAD);
        if most_parts < 2 {
            take_part(0, 1);
            return Ok(());
        }
        space.on_each_thread("fft", |thread, threads| {
            if thread < most_parts {
                take_part(thread, threads.min(most_parts));
            }
        })
    }
}

pub(super) struct HostComplex<T> {
    batch: Batch<T>,
    forward: Arc<dyn Fft<T>>,
    inverse: Arc<dyn Fft<T>>,
}

impl<T: Real + FftNum> HostComplex<T> {
    pub fn new(lines: Lines) -> Self {
        let mut planner = FftPlanner::new();
        let (forward, inverse) = (planner.plan_fft_forward(lines.len), planner.plan_fft_inverse(lines.len));
        let scratch_len = forward.get_inplace_scratch_len().max(inverse.get_inplace_scratch_len());
        Self { batch: Batch::new(lines, scratch_len), forward, inverse }
    }
}

impl<T: Real + FftNum> ComplexStep<T> for HostComplex<T> {
    fn work_lens(&self) -> Vec<usize> {
        Vec::new()
    }

    fn run(&self, space: &Space, direction: Direction, data: &mut Flat<Complex<T>>, _: &mut Work<T>) -> Result<()> {
        let transform = if direction == Direction::Forward { &self.forward } else { &self.inverse };
        let first = data.as_mut_ptr(space)?;
        let data = Shared::new(data, first, self.batch.lines);
        self.batch.share(space, &|group, Buffers { complex, scratch, .. }| {
            // SAFETY: the view is borrowed mutably, and each group comes once.
            unsafe { data.lend(group, complex, true, |lines| transform.process_with_scratch(lines, scratch)) }
        })
    }
}

pub(super) struct HostReal<T> {
    batch: Batch<T>,
    forward: Arc<dyn RealToComplex<T>>,
    inverse: Arc<dyn ComplexToReal<T>>,
}

impl<T: Real + FftNum> HostReal<T> {
    pub fn new(lines: Lines) -> Self {
        let mut planner = RealFftPlanner::new();
        let (forward, inverse) = (planner.plan_fft_forward(lines.len), planner.plan_fft_inverse(lines.len));
        Self { batch: Batch::new(lines, forward.get_scratch_len().max(inverse.get_scratch_len())), forward, inverse }
    }
}

impl<T: Real + FftNum> RealStep<T> for HostReal<T> {
    fn work_lens(&self) -> Vec<usize> {
        Vec::new()
    }

    fn forward(&self, space: &Space, signal: &Flat<T>, spectrum: &mut Flat<Complex<T>>, _: &mut Work<T>) -> Result<()> {
        let (lines, halved, first) = (self.batch.lines, self.batch.lines.halved(), spectrum.as_mut_ptr(space)?);
        let (signal, spectrum) =
            (Shared::new(signal, signal.as_ptr(space)?, lines), Shared::new(spectrum, first, halved));
        // SAFETY: the views are borrowed, the spectrum mutably, and each group comes once.
        self.batch.share(space, &|group, Buffers { real, complex, scratch }| unsafe {
            // The library overwrites its input.
            signal.gather(group.clone(), real);
            spectrum.lend(group, complex, false, |spectra| {
                for (from, to) in real.chunks_mut(lines.len).zip(spectra.chunks_mut(halved.len)) {
                    self.forward.process_with_scratch(from, to, scratch).expect("the lengths are the plan's");
                }
            });
        })
    }

    fn inverse(
        &self,
        space: &Space,
        spectrum: &mut Flat<Complex<T>>,
        signal: &mut Flat<T>,
        _: &mut Work<T>,
    ) -> Result<()> {
        let (lines, halved) = (self.batch.lines, self.batch.lines.halved());
        let (from, to) = (spectrum.as_ptr(space)?, signal.as_mut_ptr(space)?);
        let (spectrum, signal) = (Shared::new(spectrum, from, halved), Shared::new(signal, to, lines));
        // SAFETY: the views are borrowed, the signal mutably, and each group comes once.
        self.batch.share(space, &|group, Buffers { real, complex, scratch }| unsafe {
            spectrum.gather(group.clone(), complex);
            signal.lend(group, real, false, |signals| {
                for (from, to) in complex.chunks_mut(halved.len).zip(signals.chunks_mut(lines.len)) {
                    self.inverse.process_with_scratch(from, to, scratch).expect("the spectrum is that of real numbers");
                }
            });
        })
    }
}
