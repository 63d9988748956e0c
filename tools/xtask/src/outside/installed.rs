//! Checks that programs find the plugins that `install` and `dist` put in place. A few debug files stand for the rest.

use super::Outside;
use crate::bundle::{Bundle, Places};
use crate::dist;
use crate::workspace::{Profile::Debug, Workspace};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::env::consts::EXE_SUFFIX;
use std::path::Path;
use xshell::{Cmd, cmd};

pub fn check(workspace: &Workspace) -> Result<String> {
    let (outside, shell) = (Outside::new(workspace)?, &workspace.shell);
    let bundle = Bundle::of(workspace, Debug, &["einkorn"], &["cuda"]);
    let tool = |places: &Places| outside.program(places.programs.join(format!("einkorn{EXE_SUFFIX}")));

    let tarball = dist::pack(workspace, &bundle, &outside.path("dist"))?;
    shell.remove_path(outside.path("dist").join(dist::TREE))?;
    let elsewhere = shell.create_dir(outside.path("some where"))?;
    cmd!(shell, "tar -xzf {tarball} -C {elsewhere}").quiet().run()?;
    let unpacked = Places::under(&elsewhere.join(dist::TREE));
    expect_plugin_in(&unpacked.plugins, tool(&unpacked)).context("the unpacked tarball")?;

    let apart = Places { programs: outside.path("programs"), plugins: outside.path("plugins") };
    bundle.place(&apart)?;
    expect_plugin_in(&apart.plugins, tool(&apart).env("EINKORN_PLUGIN_PATH", &apart.plugins))
        .context("another prefix")?;

    // The default is the real user's folder, so it is only compared with those that a program searches.
    let default = Places::of_user()?.plugins;
    let folders = info(workspace.program(Debug, "einkorn"))?["folders"].take();
    let is_searched = folders.as_array().is_some_and(|folders| folders.contains(&default.to_string_lossy().into()));
    ensure!(is_searched, "plugins are installed in {}, but programs search {folders}", default.display());
    Ok("programs find their plugins".into())
}

fn info(einkorn: Cmd) -> Result<Value> {
    Ok(serde_json::from_str(&einkorn.args(["info", "--json"]).read()?)?)
}

fn expect_plugin_in(folder: &Path, einkorn: Cmd) -> Result<()> {
    let report = info(einkorn)?;
    let cuda = report["backends"].as_array().into_iter().flatten().find(|backend| backend["name"] == "cuda");
    let file = cuda.and_then(|cuda| cuda["path"].as_str()).context("no plugin was found")?;
    ensure!(Path::new(file).canonicalize()?.starts_with(folder.canonicalize()?), "the plugin came from {file}");
    Ok(())
}
