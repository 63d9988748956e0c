//! Which backends can run here, as `einkorn info` sees it.

use crate::workspace::{OPENCL_REMEDY, Profile, Workspace};
use anyhow::{Result, bail};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Backends {
    backends: Vec<Backend>,
    rejected: Vec<Rejected>,
}

#[derive(Deserialize)]
struct Backend {
    name: String,
    /// None if the backend is available.
    reason: Option<String>,
}

#[derive(Deserialize)]
struct Rejected {
    path: String,
    reason: String,
}

impl Backends {
    pub fn find(workspace: &Workspace) -> Result<Self> {
        let report = workspace.program(Profile::Debug, "einkorn").args(["info", "--json"]).read()?;
        let mut found: Self = serde_json::from_str(&report)?;
        if !workspace.links_opencl && found.get("opencl").is_none() {
            found.backends.push(Backend { name: "opencl".into(), reason: Some(OPENCL_REMEDY.into()) });
        }
        Ok(found)
    }

    fn get(&self, name: &str) -> Option<&Backend> {
        self.backends.iter().find(|backend| backend.name == name)
    }

    pub fn is_available(&self, name: &str) -> bool {
        self.get(name).is_some_and(|backend| backend.reason.is_none())
    }

    pub fn available(&self) -> impl Iterator<Item = &str> {
        self.backends.iter().filter(|backend| backend.reason.is_none()).map(|backend| backend.name.as_str())
    }

    pub fn require(&self, name: &str) -> Result<()> {
        match self.get(name) {
            Some(Backend { reason: None, .. }) => Ok(()),
            Some(Backend { reason: Some(reason), .. }) => bail!("`{name}` is required, but unavailable: {reason}"),
            None => bail!("`{name}` is required, but no such backend was loaded\n{}", self.summary()),
        }
    }

    pub fn summary(&self) -> String {
        let backends = self.backends.iter().map(|Backend { name, reason }| match reason {
            None => format!("available  {name}"),
            Some(reason) => format!("skipped    {name}: {reason}"),
        });
        let rejected = self.rejected.iter().map(|Rejected { path, reason }| format!("rejected   {path}: {reason}"));
        backends.chain(rejected).collect::<Vec<_>>().join("\n")
    }
}
