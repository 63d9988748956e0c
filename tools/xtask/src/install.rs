//! `cargo xtask install`.

use crate::bundle::{Bundle, Places};
use crate::workspace::Workspace;
use anyhow::Result;
use std::path::Path;

pub fn run(workspace: &Workspace, prefix: Option<&Path>) -> Result<()> {
    let places = match prefix {
        Some(prefix) => Places::under(&std::path::absolute(prefix)?),
        None => Places::of_user()?,
    };
    // A bad prefix should not cost a whole build.
    places.create()?;
    Bundle::release(workspace)?.place(&places)?;

    let (programs, plugins) = (places.programs.display(), places.plugins.display());
    println!("The tools are in {programs}, and the plugins in {plugins}.");
    match prefix {
        Some(_) => {
            println!("Programs in {programs} find the plugins. For any other, set EINKORN_PLUGIN_PATH to {plugins}")
        }
        None => println!("Every Einkorn program that you run finds the plugins."),
    }
    if !std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder == places.programs) {
        println!("To run the tools by name, add {programs} to PATH.");
    }
    Ok(())
}
