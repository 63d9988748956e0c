//! What the example applications share.

pub mod grid;
pub mod report;
pub mod vector;

/// The space that an application runs on.
pub fn open_space(is_reproducible: bool) -> einkorn::Result<einkorn::Space> {
    einkorn::Space::auto().map(|space| if is_reproducible { space.reproducible() } else { space })
}
