//! Copies and fills. Those that the driver cannot do are kernels, which go through the same lowering as users'.

use crate::analysis::Analysis;
use crate::engine::Engine;
use crate::transfer_kernels::{Kind, TILE, Transfer};
use crate::{Byte, Driver, buffer};
use einkorn_abi::{Buffer, Dependency, Dimension, FAULT_TICKETS, Launch, Memory, Region, Result, Shape, ViewArg};
use einkorn_ir::{MAX_RANK, Scalar};

/// The most words that one fill takes as parameters. A larger element is filled in pieces.
const FILL_WORDS: usize = 32;

fn view_of(shape: &Shape, region: &Region) -> ViewArg {
    let span = 1 + (0..MAX_RANK).map(|axis| (shape.extents[axis] - 1) * region.strides[axis]).sum::<u64>();
    let Region { buffer, offset, strides } = *region;
    ViewArg { memory: Memory::Global, in_bounds: true, buffer, offset, span, extents: shape.extents, strides }
}

fn run_of(buffer: Buffer, offset: u64) -> Region {
    Region { buffer, offset, strides: [1; MAX_RANK] }
}

/// The safety of each method is that of its namesake in `ExecutionSpace`.
impl<D: Driver> Engine<D> {
    fn word_of(&self, shape: &Shape) -> Scalar {
        let words = [Scalar::U64, Scalar::U32, Scalar::U16].into_iter().skip(usize::from(!self.target.has_i64));
        words.into_iter().find(|word| shape.element_size.is_multiple_of(word.size().into())).unwrap_or(Scalar::U8)
    }

    fn is_aligned(&self, bytes: &[u64]) -> bool {
        !self.target.typed_memory || bytes.iter().all(|bytes| bytes.is_multiple_of(4))
    }

    unsafe fn transfer(
        &mut self,
        dependency: Option<&Dependency>,
        kind: Kind,
        shape: &Shape,
        lens: &[u64],
        views: &[ViewArg],
        params: &[u64],
    ) -> Result {
        let transfer =
            Transfer { kind, rank: shape.rank(), element_size: shape.element_size as u32, word: self.word_of(shape) };
        let kernel = self
            .transfers
            .get(&transfer)
            .copied()
            .unwrap_or_else(|| self.prepare(Analysis::new(&transfer.kernel(), &self.target, false)));
        self.transfers.insert(transfer, kernel);
        let range: [_; MAX_RANK] =
            std::array::from_fn(|axis| Dimension { axis: axis as u32, start: 0, len: *lens.get(axis).unwrap_or(&1) });
        let launch = Launch {
            kernel,
            label: if matches!(kind, Kind::Fill { .. }) { "fill" } else { "copy" }.into(),
            range: range[..lens.len()].into(),
            params: params.into(),
            views: views.into(),
            team_size: 256,
            lanes: 0,
            fast_math: false,
            ticket: FAULT_TICKETS,
        };
        // SAFETY: the kernel indexes only within the shape, for which the caller's regions are valid.
        unsafe { self.launch(dependency, &launch, &mut []) }.map(drop)
    }

    pub unsafe fn copy(
        &mut self,
        dependency: Option<&Dependency>,
        shape: &Shape,
        to: &Region,
        from: &Region,
    ) -> Result {
        let (size, extents) = (shape.element_size, &shape.extents[..shape.rank()]);
        let bytes @ [target, source, len] = [to.offset, from.offset, shape.len()].map(|elements| elements * size);
        let is_run = shape.is_run(to) && shape.is_run(from);
        // A driver's own copies cannot be skipped or recorded.
        let is_plain = dependency.is_none() && self.recording.is_none();
        if is_run && is_plain && to.buffer != from.buffer && self.is_aligned(&bytes) {
            self.buffers
                .zero(&mut self.driver, |name, bytes| name == from.buffer || (name == to.buffer && len < bytes))?;
            // SAFETY: both buffers are live.
            let [into, from] = [to, from].map(|region| unsafe { buffer::get(region.buffer) });
            return self.driver.copy((into, target), (from, source), len).map(|()| self.buffers.forgive(to.buffer));
        }
        // A kernel keeps up with the driver's copy only if it moves wide words, whatever the elements are.
        let divides = |word: &u64| bytes.iter().all(|bytes| bytes.is_multiple_of(*word));
        if let Some(word) =
            [8, 4].into_iter().find(divides).filter(|&word| is_run && word != size && !self.target.typed_memory)
        {
            let mut words = Shape { element_size: word, extents: [1; MAX_RANK] };
            words.extents[0] = len / word;
            // SAFETY: these are the same bytes.
            return unsafe {
                self.copy(dependency, &words, &run_of(to.buffer, target / word), &run_of(from.buffer, source / word))
            };
        }
        let views = [view_of(shape, to), view_of(shape, from)];
        let across = (0..extents.len()).min_by_key(|&axis| from.strides[axis]).unwrap_or(0);
        if across == 0 || !(4..=8).contains(&size) || extents[0].min(extents[across]) < TILE / 2 {
            // SAFETY: as the caller promises.
            return unsafe { self.transfer(dependency, Kind::Copy, shape, extents, &views, &[]) };
        }
        let tiles = extents
            .iter()
            .enumerate()
            .map(|(axis, &extent)| if axis == 0 || axis == across { extent.div_ceil(TILE) } else { extent });
        // The extra column keeps a tile's columns out of each other's memory banks.
        let (mut tile, mut rows) = (Shape { element_size: size, extents: [1; MAX_RANK] }, run_of(Buffer::default(), 0));
        (tile.extents[0], tile.extents[1], rows.strides[0]) = (TILE, TILE, TILE + 1);
        let views = [views[0], views[1], ViewArg { memory: Memory::Scratch, ..view_of(&tile, &rows) }];
        // SAFETY: as the caller promises.
        unsafe { self.transfer(dependency, Kind::Transpose(across), shape, &[tiles.product()], &views, &[]) }
    }

    pub unsafe fn fill(&mut self, shape: &Shape, to: &Region, element: &[u8]) -> Result {
        let size = self.word_of(shape).size() as usize;
        for (position, piece) in element.chunks(FILL_WORDS * size).enumerate() {
            let mut words = [0; FILL_WORDS];
            for (word, bytes) in words.iter_mut().zip(piece.chunks(size)) {
                *word = bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
            }
            let (offset, words) = ((position * FILL_WORDS * size) as u32, &words[..piece.len() / size]);
            // SAFETY: as the caller promises.
            unsafe {
                self.transfer(
                    None,
                    Kind::Fill { offset, words: words.len() },
                    shape,
                    &shape.extents[..shape.rank()],
                    &[view_of(shape, to)],
                    words,
                )
            }?;
        }
        Ok(())
    }

    pub unsafe fn upload(&mut self, name: Buffer, offset: u64, bytes: &[Byte]) -> Result {
        // SAFETY: the buffer is live.
        let (buffer, len) = (unsafe { buffer::get(name) }, bytes.len() as u64);
        let is_aligned = self.is_aligned(&[offset, len]);
        self.buffers.zero(&mut self.driver, |other, size| other == name && (len < size || !is_aligned))?;
        if is_aligned {
            return self.staging.write(&mut self.driver, buffer, offset, bytes).map(|()| self.buffers.forgive(name));
        }
        let (head, rest) = bytes.split_at(bytes.len().min((offset.wrapping_neg() % 4) as usize));
        let (middle, tail) = rest.split_at(rest.len() / 4 * 4);
        self.patch_word(buffer, offset, head)?;
        self.patch_word(buffer, offset + (head.len() + middle.len()) as u64, tail)?;
        if middle.is_empty() { Ok(()) } else { self.driver.write(buffer, offset + head.len() as u64, middle) }
    }

    /// Writes part of one word. Such a driver has one queue, so nothing changes the rest of the word meanwhile.
    fn patch_word(&mut self, buffer: &D::Buffer, offset: u64, bytes: &[Byte]) -> Result {
        if bytes.is_empty() {
            return Ok(());
        }
        let mut word = [Byte::uninit(); 4];
        self.driver.read(buffer, offset / 4 * 4, &mut word)?;
        word[offset as usize % 4..][..bytes.len()].copy_from_slice(bytes);
        self.driver.write(buffer, offset / 4 * 4, &word)
    }

    pub unsafe fn download(&mut self, buffer: Buffer, offset: u64, bytes: &mut [Byte]) -> Result {
        // SAFETY: the buffer is live.
        let buffer = unsafe { buffer::get(buffer) };
        if self.is_aligned(&[offset, bytes.len() as u64]) {
            return self.staging.read(&mut self.driver, buffer, offset, bytes);
        }
        let skipped = offset as usize % 4;
        let mut words = vec![Byte::uninit(); (skipped + bytes.len()).next_multiple_of(4)];
        self.driver.read(buffer, offset - skipped as u64, &mut words)?;
        bytes.copy_from_slice(&words[skipped..][..bytes.len()]);
        Ok(())
    }
}
