//! The steps of `cargo xtask test` that need something which a machine may lack.

use crate::workspace::Workspace;
use anyhow::Result;

/// A step's name, and its line in the summary or its failure.
pub type Outcome = (&'static str, Result<String>);

/// A step that may have to be skipped, and says what it found.
pub struct Check {
    pub name: &'static str,
    /// What it needs besides a backend, as `--require` names it.
    pub tool: Option<&'static str>,
    /// Why it cannot run here.
    pub obstacle: Option<String>,
    /// What the summary calls a success.
    pub verdict: &'static str,
    pub run: fn(&Workspace) -> Result<String>,
}

impl Check {
    /// For a step that CI has no time for.
    pub fn only_if(self, all: bool) -> Self {
        if all { self } else { Self { obstacle: Some("it is slow; add --all".into()), ..self } }
    }

    pub fn outcome(&self, workspace: &Workspace) -> Outcome {
        let &Self { name, verdict, run, .. } = self;
        match &self.obstacle {
            Some(obstacle) => (name, Ok(format!("skipped    {name}: {obstacle}"))),
            None => (name, run(workspace).map(|detail| format!("{verdict:10} {name}: {detail}"))),
        }
    }
}
