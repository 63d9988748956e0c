//! The report that `einkorn info` and `python -m einkorn` print.

mod json;
mod variables;

use einkorn::Space;

/// Each backend's device, file and version, why any is unavailable, and where plugins are looked for.
pub fn info(verbose: bool, json: bool) -> String {
    let (discovery, auto) = (einkorn::discover(), Space::auto());
    if json {
        return format!("{:#}", json::report(&discovery, &auto, verbose));
    }
    let backends = if verbose { format!("{discovery:#}") } else { format!("{discovery}") };
    let unknown = String::from_iter(variables::unknown().iter().map(|variable| format!("{variable}\n\n")));
    match auto {
        Ok(space) => format!("{backends}\n\n{unknown}Space::auto() chooses {}", space.backend()),
        Err(error) => format!("{backends}\n\n{unknown}Space::auto() fails: {error}"),
    }
}
