//! The device's memory. The runtime knows a buffer only by its number.

use einkorn_abi::ir::Kernel;
use einkorn_abi::ir::interpreter::{Memory, Place};
use einkorn_abi::{Buffer, Failure, Region, Result, Shape, ViewArg};
use std::collections::BTreeMap;
use std::mem::MaybeUninit;

/// It may be an element's padding, which can be copied but not looked at.
pub type Byte = MaybeUninit<u8>;

#[derive(Default)]
pub struct Buffers {
    live: BTreeMap<u64, Vec<Byte>>,
    allocations: u64,
}

/// The position in its buffer of each element's first byte.
fn elements(shape: &Shape, region: &Region) -> impl Iterator<Item = u64> {
    let position = |number: u64| {
        let axes = shape.extents.iter().zip(region.strides).filter(|&(&extent, _)| extent > 1);
        axes.fold((region.offset, number), |(sum, rest), (extent, stride)| {
            (sum + rest % extent * stride, rest / extent)
        })
        .0
    };
    (0..shape.len()).map(move |number| position(number) * shape.element_size)
}

impl Buffers {
    pub fn allocate(&mut self, len: u64) -> Result<Buffer> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(len as usize).map_err(Failure::out_of_memory)?;
        bytes.resize(len as usize, Byte::new(0));
        self.allocations += 1;
        self.live.insert(self.allocations, bytes);
        Ok(Buffer(self.allocations))
    }

    pub fn free(&mut self, buffer: Buffer) {
        self.live.remove(&buffer.0);
    }

    pub fn bytes(&mut self, buffer: Buffer, start: u64, len: u64) -> &mut [Byte] {
        &mut self.live.get_mut(&buffer.0).expect("the runtime names only live buffers")[start as usize..]
            [..len as usize]
    }

    pub fn copy(&mut self, shape: &Shape, to: &Region, from: &Region) {
        let mut element = vec![Byte::uninit(); shape.element_size as usize];
        for (target, source) in elements(shape, to).zip(elements(shape, from)) {
            element.copy_from_slice(self.bytes(from.buffer, source, shape.element_size));
            self.bytes(to.buffer, target, shape.element_size).copy_from_slice(&element);
        }
    }

    pub fn fill(&mut self, shape: &Shape, to: &Region, element: &[u8]) {
        for target in elements(shape, to) {
            self.bytes(to.buffer, target, shape.element_size).write_copy_of_slice(element);
        }
    }
}

/// The buffers, as one launch sees them.
pub struct Views<'a> {
    pub buffers: &'a mut Buffers,
    pub kernel: &'a Kernel,
    pub views: &'a [ViewArg],
}

impl Views<'_> {
    fn scalar(&mut self, at: Place) -> &mut [Byte] {
        let (view, element_size) = (&self.views[at.view], u64::from(self.kernel.views[at.view].element_size));
        self.buffers.bytes(
            view.buffer,
            (view.offset + at.element) * element_size + u64::from(at.offset),
            at.size.into(),
        )
    }
}

impl Memory for Views<'_> {
    fn load(&mut self, at: Place) -> u64 {
        // SAFETY: the runtime's kernels load only scalars, and never padding.
        self.scalar(at).iter().rfold(0, |word, byte| word << 8 | u64::from(unsafe { byte.assume_init() }))
    }

    fn store(&mut self, at: Place, word: u64) {
        self.scalar(at).write_copy_of_slice(&word.to_le_bytes()[..at.size as usize]);
    }
}
