//! Memory and queues shared with other libraries. A backend without native handles must refuse them.

use crate::case::{Case, case};
use crate::check::{MARKER, fails, marked, same};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result, Unmanaged, UnmanagedMut};

pub fn cases() -> Vec<Case> {
    vec![
        case!(a_slice_is_copied_to_and_from_the_space),
        case!(a_pointer_goes_out_and_back),
        case!(a_queue_goes_out_and_back),
    ]
}

fn a_slice_is_copied_to_and_from_the_space(space: &Space) -> Result<()> {
    let (host, columns, mut padded) = (Space::open("serial")?, [1_u32, 4, 2, 5, 3, 6], [0; 8]);
    let table = Unmanaged::from_slice(&host, "columns", Layout::left([2, 3]), &columns)?.to_space(space)?;
    deep_copy(&mut *UnmanagedMut::from_slice(&host, "rows", Layout::strided([2, 3], [4, 1])?, &mut padded)?, &table)?;
    same("rows", &padded, [1, 2, 3, 0, 4, 5, 6, 0]);
    if !space.limits().host_memory {
        fails(
            Unmanaged::from_slice(space, "far", [6], &columns),
            ErrorKind::InvalidArgument,
            &["`far`", "host memory"],
        );
    }
    Ok(())
}

fn a_pointer_goes_out_and_back(space: &Space) -> Result<()> {
    let (side, mut cells) = (space.instance(1)?, marked::<u32, 1>(space, "cells", [8])?);
    let pointer = cells.subview_mut((2..,))?.as_mut_ptr(&side);
    if !space.limits().host_memory && space.native_queue().is_err() {
        fails(pointer, ErrorKind::Unsupported, &[space.backend(), "device pointers"]);
        return Ok(());
    }
    // SAFETY: the three elements are in `cells`, which is not used until this view is dropped.
    let mut evens = unsafe { UnmanagedMut::from_ptr(&side, "evens", Layout::strided([3], [2])?, pointer?) }?;
    side.parallel_for("number", 0..3, kernel!(|i| evens[i] += i as u32 + 1))?;
    drop(evens);
    same("cells", &cells.to_vec()?, [0, 0, 1, 0, 2, 0, 3, 0].map(|added| MARKER + added));
    Ok(())
}

fn a_queue_goes_out_and_back(space: &Space) -> Result<()> {
    let handle = match space.instance(4)?.native_queue() {
        Ok(handle) => handle,
        refusal => {
            fails(refusal, ErrorKind::Unsupported, &[space.backend(), "queues"]);
            return Ok(());
        }
    };
    // SAFETY: the handle is of a queue on this device, and none of Einkorn's is ever destroyed.
    let adopted = unsafe { space.on_native_queue(handle) }?;
    assert_eq!(adopted.native_queue()?, handle);
    let mut cells = marked::<u32, 1>(space, "cells", [8])?;
    adopted.parallel_for("number", 0..8, kernel!(|i| cells[i] += i as u32))?;
    same("cells", &cells.to_vec()?, (0..8).map(|i| MARKER + i));
    Ok(())
}
