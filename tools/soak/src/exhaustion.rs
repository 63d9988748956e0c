//! Fills a device's memory, which only a program that has the device to itself should do.

use crate::check::same;
use anyhow::{Result, bail, ensure};
use einkorn::prelude::*;
use einkorn::{DeviceKind, ErrorKind};

/// No device has this many gibibytes.
const MOST_VIEWS: usize = 4096;

/// Allocates until that is refused, and checks that the views and the space survive. Returns what was done, in one line.
pub fn exhaust(space: &Space) -> Result<String> {
    if space.device_kind() == DeviceKind::Emulated {
        return Ok("skipped filling the memory: an emulated device would take all of the host's".into());
    }
    let len = space.limits().max_allocation_bytes.min(1 << 30) / 4;
    let marked = |mark: usize| {
        let mut view = View::<u32, 1>::zeros(space, "ballast", [len])?;
        view.subview_mut((len - 1..,))?.copy_from_slice(&[mark as u32])?;
        space.fence().map(|()| view)
    };
    let mut views = Vec::new();
    let refusal = loop {
        match marked(views.len()) {
            Ok(_) if views.len() == MOST_VIEWS => bail!("the device granted {MOST_VIEWS} views of {len} elements"),
            Ok(view) => views.push(view),
            Err(refusal) => break refusal,
        }
    };
    ensure!(refusal.kind() == ErrorKind::OutOfMemory, "the full device gave the wrong error: {refusal:?}");
    // Reading may need a little memory of its own.
    views.pop();
    for (mark, view) in views.iter().enumerate() {
        same("the end of a view", &view.subview((len - 1..,))?.to_vec()?, [mark as u32])?;
    }
    let count = views.len() + 1;
    drop(views);
    marked(0)?;
    Ok(format!("held {count} views of {} MiB, and then: {refusal}", (4 * len) >> 20))
}
