//! Transforms by cuFFT. Each constructor gives `None` if cuFFT cannot serve.

use super::lines::{ComplexStep, Direction, Flat, Lines, RealStep, Work};
use crate::cuda::{self, Status, Stream, check, function};
use einkorn::{Complex, Real, Result, Space};
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::LazyLock;

/// The most axes of one plan.
pub(super) const MAX_RANK: usize = 3;

/// A plan has one stride between its transforms. Lines that need two take a call for each slab, which pays from this size.
const LEAST_SLAB: usize = 1 << 16;

/// The kinds of transform, for `f32` and for `f64`.
const COMPLEX_TO_COMPLEX: [c_int; 2] = [0x29, 0x69];
const REAL_TO_COMPLEX: [c_int; 2] = [0x2a, 0x6a];
const COMPLEX_TO_REAL: [c_int; 2] = [0x2c, 0x6c];

/// `INVALID_SIZE`, `NOT_IMPLEMENTED` and `NOT_SUPPORTED`.
const REFUSALS: [Status; 3] = [8, 14, 16];

type Handle = c_int;
type Sizes = *mut i64;
type MakePlan =
    unsafe extern "system" fn(Handle, c_int, Sizes, Sizes, i64, i64, Sizes, i64, i64, c_int, i64, *mut usize) -> Status;
type Execute = unsafe extern "system" fn(Handle, *mut c_void, *mut c_void) -> Status;
type ExecuteInDirection = unsafe extern "system" fn(Handle, *mut c_void, *mut c_void, c_int) -> Status;

struct Cufft {
    create: unsafe extern "system" fn(*mut Handle) -> Status,
    destroy: unsafe extern "system" fn(Handle) -> Status,
    set_auto_allocation: unsafe extern "system" fn(Handle, c_int) -> Status,
    set_stream: unsafe extern "system" fn(Handle, *mut c_void) -> Status,
    set_work_area: unsafe extern "system" fn(Handle, *mut c_void) -> Status,
    make_plan: MakePlan,
    complex_to_complex: [ExecuteInDirection; 2],
    real_to_complex: [Execute; 2],
    complex_to_real: [Execute; 2],
}

static CUFFT: LazyLock<Option<Cufft>> = LazyLock::new(|| {
    let library = cuda::library("cufft", |cuda| cuda - 1)?;
    // SAFETY: each type is that of the function in `cufft.h`.
    unsafe {
        Some(Cufft {
            create: function(library, "cufftCreate")?,
            destroy: function(library, "cufftDestroy")?,
            set_auto_allocation: function(library, "cufftSetAutoAllocation")?,
            set_stream: function(library, "cufftSetStream")?,
            set_work_area: function(library, "cufftSetWorkArea")?,
            make_plan: function(library, "cufftMakePlanMany64")?,
            complex_to_complex: [function(library, "cufftExecC2C")?, function(library, "cufftExecZ2Z")?],
            real_to_complex: [function(library, "cufftExecR2C")?, function(library, "cufftExecD2Z")?],
            complex_to_real: [function(library, "cufftExecC2R")?, function(library, "cufftExecZ2D")?],
        })
    }
});

fn library(space: &Space) -> Option<&'static Cufft> {
    cuda::serves(space).then(|| CUFFT.as_ref())?
}

pub(super) fn serves(space: &Space) -> bool {
    library(space).is_some()
}

fn for_type<T, Choice: Copy>(choices: [Choice; 2]) -> Choice {
    choices[size_of::<T>() / 8]
}

struct Plan {
    cufft: &'static Cufft,
    stream: Stream,
    handle: Handle,
    work_len: usize,
}

impl Plan {
    /// Plans transforms over adjacent axes of these lengths. If they are the fastest it covers every line, and else one
    /// slab of `lines.inner` of them. `stored` has the axes' extents in the input and in the output.
    fn new<T>(
        space: &Space,
        kind: [c_int; 2],
        lines: Lines,
        lens: &[usize],
        stored: [&[usize]; 2],
    ) -> Result<Option<Self>> {
        let Some(cufft) = library(space) else { return Ok(None) };
        let (stream, mut handle, mut bytes) = (Stream::of(space)?, 0, 0);
        stream.enter()?;
        // SAFETY: the stream's context is current, and the pointer is to a local.
        check("cufftCreate", unsafe { (cufft.create)(&mut handle) })?;
        let mut plan = Self { cufft, stream, handle, work_len: 0 };
        let [mut lens, mut input, mut output] =
            [lens, stored[0], stored[1]].map(|sizes| Vec::from_iter(sizes.iter().map(|&size| size as i64)));
        // Without those extents, cuFFT takes the transforms to be packed, and ignores the strides.
        let (input, output, batch) = match lines.inner {
            1 => (null_mut(), null_mut(), lines.outer as i64),
            inner => (input.as_mut_ptr(), output.as_mut_ptr(), inner as i64),
        };
        let (rank, lens, stride, kind) =
            (lens.len() as c_int, lens.as_mut_ptr(), lines.inner as i64, for_type::<T, _>(kind));
        // SAFETY: the handle is live, and each list has `rank` numbers.
        unsafe {
            check("cufftSetAutoAllocation", (cufft.set_auto_allocation)(handle, 0))?;
            match (cufft.make_plan)(handle, rank, lens, input, stride, 1, output, stride, 1, kind, batch, &mut bytes) {
                status if REFUSALS.contains(&status) => return Ok(None),
                status => check("cufftMakePlanMany64", status)?,
            }
            check("cufftSetStream", (cufft.set_stream)(handle, plan.stream.handle))?;
        }
        // The plan wants an address even if it has no use for it.
        plan.work_len = bytes.div_ceil(2 * size_of::<T>()).max(1);
        Ok(Some(plan))
    }

    /// Readies this thread for a call that queues the transform.
    fn enter<T: Real>(&self, space: &Space, work: &mut Work<T>) -> Result<()> {
        assert!(work[0].len() >= self.work_len, "a plan allocates for its greediest step");
        let work = work[0].as_mut_ptr(space)?;
        self.stream.enter()?;
        // SAFETY: the memory is large enough, and the transform is queued before its next use.
        check("cufftSetWorkArea", unsafe { (self.cufft.set_work_area)(self.handle, work.cast()) })
    }
}

impl Drop for Plan {
    fn drop(&mut self) {
        // Queued transforms read the plan's tables.
        if self.stream.wait().is_ok() {
            // SAFETY: nothing uses the handle again.
            unsafe { (self.cufft.destroy)(self.handle) };
        }
    }
}

pub(super) struct CufftComplex {
    plan: Plan,
    /// The calls that a transform takes, and the elements of each.
    slabs: usize,
    slab_len: usize,
}

impl CufftComplex {
    /// The length of the lines is the product of `lens`.
    pub fn new<T>(space: &Space, lines: Lines, lens: &[usize]) -> Result<Option<Self>> {
        let slabs = if lines.inner == 1 { 1 } else { lines.outer };
        let slab_len = lines.elements() / slabs;
        if slabs > 1 && slab_len < LEAST_SLAB {
            return Ok(None);
        }
        Ok(Plan::new::<T>(space, COMPLEX_TO_COMPLEX, lines, lens, [lens; 2])?.map(|plan| Self {
            plan,
            slabs,
            slab_len,
        }))
    }
}

impl<T: Real> ComplexStep<T> for CufftComplex {
    fn work_lens(&self) -> Vec<usize> {
        vec![self.plan.work_len]
    }

    fn run(&self, space: &Space, direction: Direction, data: &mut Flat<Complex<T>>, work: &mut Work<T>) -> Result<()> {
        let (first, execute) = (data.as_mut_ptr(space)?, for_type::<T, _>(self.plan.cufft.complex_to_complex));
        let sign = if direction == Direction::Forward { -1 } else { 1 };
        self.plan.enter(space, work)?;
        (0..self.slabs).map(|slab| first.wrapping_add(slab * self.slab_len).cast()).try_for_each(|slab| {
            // SAFETY: the view is as planned, and its address is asked for again.
            check("cuFFT's transform", unsafe { execute(self.plan.handle, slab, slab, sign) })
        })?;
        // Another instance may have used a part of the same allocation meanwhile, and taken this queue for done with it.
        data.as_mut_ptr(space).map(drop)
    }
}

pub(super) struct CufftReal {
    forward: Plan,
    inverse: Plan,
}

impl CufftReal {
    /// It also transforms along the `joined` axes, which come just before the lines in memory.
    pub fn new<T>(space: &Space, lines: Lines, joined: &[usize]) -> Result<Option<Self>> {
        // A later slab of real numbers might not be aligned as a complex number is, which cuFFT needs.
        if lines.len == 1 || (lines.outer > 1 && lines.inner > 1) {
            return Ok(None);
        }
        let [whole, half] = [lines.len, lines.halved().len].map(|len| [joined, &[len]].concat());
        let lines = Lines { outer: lines.outer / joined.iter().product::<usize>(), ..lines };
        let forward = Plan::new::<T>(space, REAL_TO_COMPLEX, lines, &whole, [&whole, &half])?;
        let inverse = Plan::new::<T>(space, COMPLEX_TO_REAL, lines, &whole, [&half, &whole])?;
        Ok(forward.zip(inverse).map(|(forward, inverse)| Self { forward, inverse }))
    }
}

impl<T: Real> RealStep<T> for CufftReal {
    fn work_lens(&self) -> Vec<usize> {
        vec![self.forward.work_len.max(self.inverse.work_len)]
    }

    fn forward(
        &self,
        space: &Space,
        signal: &Flat<T>,
        spectrum: &mut Flat<Complex<T>>,
        work: &mut Work<T>,
    ) -> Result<()> {
        let (from, to, plan) = (signal.as_ptr(space)?.cast_mut(), spectrum.as_mut_ptr(space)?, &self.forward);
        let execute = for_type::<T, _>(plan.cufft.real_to_complex);
        plan.enter(space, work)?;
        // SAFETY: the views are as planned, their addresses are asked for again, and it only reads the signal.
        check("cuFFT's transform", unsafe { execute(plan.handle, from.cast(), to.cast()) })?;
        signal.as_ptr(space).and(spectrum.as_mut_ptr(space)).map(drop)
    }

    fn inverse(
        &self,
        space: &Space,
        spectrum: &mut Flat<Complex<T>>,
        signal: &mut Flat<T>,
        work: &mut Work<T>,
    ) -> Result<()> {
        let (from, to, plan) = (spectrum.as_mut_ptr(space)?, signal.as_mut_ptr(space)?, &self.inverse);
        let execute = for_type::<T, _>(plan.cufft.complex_to_real);
        plan.enter(space, work)?;
        // SAFETY: the views are as planned, and their addresses are asked for again.
        check("cuFFT's transform", unsafe { execute(plan.handle, from.cast(), to.cast()) })?;
        spectrum.as_mut_ptr(space).and(signal.as_mut_ptr(space)).map(drop)
    }
}
