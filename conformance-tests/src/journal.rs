//! What the process that runs the cases tells its supervisor. It goes through a file, and so outlasts a crash.

use crate::case::Verdict;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

#[derive(Serialize, Deserialize)]
pub enum Event {
    Opened(Backend),
    Began(Test),
    Ended(Test, Verdict),
    /// Every chosen case has ended.
    Finished,
}

/// A backend under test.
#[derive(Serialize, Deserialize)]
pub struct Backend {
    pub name: String,
    pub required: bool,
    /// Why it is unavailable, if it is.
    pub reason: Option<String>,
    pub path: Option<String>,
    pub configuration: Option<BTreeMap<String, String>>,
}

/// One case on one backend.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Test {
    pub backend: String,
    pub feature: String,
    pub case: String,
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}::{}", self.backend, self.feature, self.case)
    }
}

pub struct Writer(File);

impl Writer {
    pub fn open(path: &Path) -> io::Result<Self> {
        File::options().append(true).create(true).open(path).map(Self)
    }

    /// One write for each line keeps the lines of several threads apart.
    pub fn add(&self, event: Event) -> io::Result<()> {
        (&self.0).write_all((serde_json::to_string(&event)? + "\n").as_bytes())
    }
}

pub struct Reader {
    file: File,
    /// The start of a line that is still being written.
    pending: Vec<u8>,
}

impl Reader {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { file: File::open(path)?, pending: Vec::new() })
    }

    pub fn new_events(&mut self) -> io::Result<Vec<Event>> {
        self.file.read_to_end(&mut self.pending)?;
        let whole = self.pending.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
        let lines = Vec::from_iter(self.pending.drain(..whole));
        Ok(serde_json::Deserializer::from_slice(&lines).into_iter().collect::<Result<_, _>>()?)
    }
}
