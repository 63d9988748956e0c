//! Builds a user's program where none of the workspace's settings or plugins can help it.

use crate::workspace::{Profile, Workspace};
use anyhow::Result;
use xshell::cmd;

pub fn check(workspace: &Workspace) -> Result<()> {
    let shell = &workspace.shell;
    let folder = shell.create_temp_dir()?;
    let _inside = shell.push_dir(folder.path());
    // A JSON string is also a TOML one.
    let runtime = serde_json::to_string(&workspace.root.join("runtime"))?;
    let package = "[package]\nname = \"outside\"\nedition = \"2024\"\n\n[workspace]\n";
    shell.write_file("Cargo.toml", format!("{package}\n[dependencies]\neinkorn.path = {runtime}\n"))?;
    shell.write_file("src/main.rs", include_str!("../outside/main.rs"))?;
    shell.copy_file(workspace.root.join("Cargo.lock"), "Cargo.lock")?;

    // The target folder outlasts the crate, so that the dependencies are built once.
    let target = workspace.target.join("outside");
    for profile in [Profile::Debug, Profile::Release] {
        cmd!(shell, "cargo run --quiet --target-dir {target}")
            .args(profile.flag())
            .env_remove("EINKORN_BACKEND")
            .env_remove("EINKORN_PLUGIN_PATH")
            .env("XDG_DATA_HOME", folder.path())
            .run()?;
    }
    Ok(())
}
