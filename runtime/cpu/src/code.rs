//! A kernel's machine code, and the calls into it.

use crate::emit::{self, Part};
use crate::llvm::{Linked, Llvm};
use crate::{Error, Facts, MAX_REDUCED, Words};
use einkorn_ir::{Kernel, MAX_FAULT_VALUES, MAX_RANK, RareOperands};
use std::ops::Range;

/// A reducer's value, as the bits of its numbers. The words after those mean nothing.
pub type Total = [u64; MAX_REDUCED];

/// Where one worker finds a view's first element.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ViewAddress {
    data: *mut u8,
    is_private: u64,
}

impl ViewAddress {
    /// If it is private no other worker can reach it, and its atomic updates become plain ones.
    pub fn new(data: *mut u8, is_private: bool) -> Self {
        Self { data, is_private: is_private.into() }
    }
}

/// What each call takes.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub views: &'a [ViewAddress],
    /// From [`Launch::words`](crate::Launch::words).
    pub words: &'a [u64],
}

/// A check that failed.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Fault {
    pub site: u64,
    /// The indices, or the numbers of the message.
    pub values: [u64; MAX_FAULT_VALUES],
}

const _: () = assert!(MAX_RANK <= MAX_FAULT_VALUES);

/// It gives 0, unless it has written a fault.
type Entry = unsafe extern "C" fn(
    views: *const ViewAddress,
    words: *const u64,
    first: u64,
    end: u64,
    state: *mut u64,
    count: u64,
    fault: *mut Fault,
) -> i32;

/// Positions count through a launch's range, from its fastest dimension.
///
/// # Safety
///
/// Every call needs the arguments of a launch of this kernel that has the facts for which it was compiled. The views are
/// valid, and borrowed as the kernel accesses them. Each thread has its own scratch, and no position runs on two at once.
pub struct Code {
    entries: [Option<Entry>; Part::ALL.len()],
    /// The numbers in the reducer's value.
    width: usize,
    _linked: Linked,
}

impl Code {
    /// The kernel must be valid.
    pub fn compile(llvm: &'static Llvm, kernel: &Kernel, facts: &Facts) -> Result<Self, Error> {
        let module = Self::module(kernel, facts)?;
        let parts = Vec::from_iter(Part::ALL.into_iter().filter(|part| part.is_in(kernel)));
        let names = Vec::from_iter([emit::CALLEES].into_iter().chain(parts.iter().map(|part| part.name())));
        let linked = llvm.compile(&module.text, facts.instruction_set, &names).map_err(Error::Llvm)?;
        let address =
            |position: usize| std::ptr::with_exposed_provenance_mut::<usize>(linked.addresses[position] as usize);
        // SAFETY: the table is printed with room for them, and no code runs yet.
        unsafe { address(0).copy_from_nonoverlapping(module.callees.as_ptr(), module.callees.len()) };
        let mut entries = [None; Part::ALL.len()];
        for (position, part) in (1..).zip(parts) {
            // SAFETY: each part is printed with this signature, and lives as long as `linked`.
            entries[part as usize] = Some(unsafe { std::mem::transmute::<*mut usize, Entry>(address(position)) });
        }
        let width = kernel.pattern.reducer().map_or(0, |reducer| reducer.identity.results.len());
        Ok(Self { entries, width, _linked: linked })
    }

    fn module(kernel: &Kernel, facts: &Facts) -> Result<emit::Module, Error> {
        let mut kernel = kernel.clone();
        kernel.fix_params(&facts.params);
        kernel = kernel.unrolled();
        if facts.has_small_indices {
            kernel.narrow_divisions();
        }
        // Without an instruction for `mul_add`, each of the library's steps would be a call.
        kernel.expand_maths(|_| facts.instruction_set.rounds_and_fuses(), RareOperands::Called);
        emit::module(&kernel, facts).map_err(Error::Refused)
    }

    /// A part that the kernel lacks does nothing.
    unsafe fn call(
        &self,
        part: Part,
        with: Arguments,
        at: Range<u64>,
        state: &mut [u64],
        count: usize,
    ) -> Result<(), Fault> {
        let (Some(entry), mut fault) = (self.entries[part as usize], Fault::default()) else { return Ok(()) };
        let (views, words) = (with.views.as_ptr(), with.words.as_ptr());
        // SAFETY: the caller vouches for the arguments, and each method gives the state that its part takes.
        match unsafe { entry(views, words, at.start, at.end, state.as_mut_ptr(), count as u64, &mut fault) } {
            0 => Ok(()),
            _ => Err(fault),
        }
    }

    /// Runs the pattern's first closure. With a reducer, the positions are one subtree, whose total it gives.
    ///
    /// # Safety
    ///
    /// See [`Code`]. The positions lie in the range.
    pub unsafe fn run(&self, with: Arguments, positions: Range<u64>) -> Result<Total, Fault> {
        let mut total = Total::default();
        // SAFETY: as the caller promises.
        unsafe { self.call(Part::Run, with, positions, &mut total, 0) }.map(|()| total)
    }

    /// Runs a scan's second closure on one subtree. `earlier` has the subtotals before it, from the last to the first.
    ///
    /// # Safety
    ///
    /// As for [`Self::run`]. The subtree starts at a multiple of [`STRIPS`](crate::STRIPS).
    pub unsafe fn apply(&self, with: Arguments, positions: Range<u64>, earlier: &[Total]) -> Result<(), Fault> {
        assert!(earlier.len() < 64, "a tree has one subtotal for each bit of a position");
        let mut state = Words::from_iter(earlier.iter().flat_map(|total| &total[..self.width]).copied());
        // SAFETY: as the caller promises.
        unsafe { self.call(Part::Apply, with, positions, &mut state, earlier.len()) }
    }

    /// # Safety
    ///
    /// See [`Code`].
    pub unsafe fn identity(&self, with: Arguments) -> Result<Total, Fault> {
        let mut total = Total::default();
        // SAFETY: as the caller promises.
        unsafe { self.call(Part::Identity, with, 0..0, &mut total, 0) }.map(|()| total)
    }

    /// # Safety
    ///
    /// See [`Code`].
    pub unsafe fn join(&self, with: Arguments, earlier: Total, later: Total) -> Result<Total, Fault> {
        let mut both = [earlier, Total::default()];
        both.as_flattened_mut()[self.width..][..self.width].copy_from_slice(&later[..self.width]);
        // SAFETY: as the caller promises.
        unsafe { self.call(Part::Join, with, 0..0, both.as_flattened_mut(), 0) }.map(|()| both[0])
    }

    /// Stores the total, if the kernel has a sink.
    ///
    /// # Safety
    ///
    /// See [`Code`]. No position is running.
    pub unsafe fn sink(&self, with: Arguments, mut total: Total) -> Result<(), Fault> {
        // SAFETY: as the caller promises.
        unsafe { self.call(Part::Sink, with, 0..0, &mut total, 0) }
    }
}
