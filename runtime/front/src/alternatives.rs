//! Patterns whose alternatives bind names. Each way to match binds other places, so each is taken on its own.

use crate::syntax::{Local, Pat};

impl Pat {
    fn parts_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Bind { inner: Some(inner), .. } | Self::Deref(inner) | Self::Some(inner) => vec![inner],
            Self::Fields { fields: parts, .. } | Self::Items { items: parts, .. } => {
                parts.iter_mut().map(|(_, part)| part).collect()
            }
            Self::Or(cases) => cases.iter_mut().collect(),
            _ => Vec::new(),
        }
    }

    fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Bind { inner: Some(inner), .. } | Self::Deref(inner) | Self::Some(inner) => vec![inner],
            Self::Fields { fields: parts, .. } | Self::Items { items: parts, .. } => {
                parts.iter().map(|(_, part)| part).collect()
            }
            Self::Or(cases) => cases.iter().collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn locals(&self) -> Vec<Local> {
        let own = if let Self::Bind { local, .. } = self { Some(*local) } else { None };
        let count = if matches!(self, Self::Or(_)) { 1 } else { usize::MAX };
        own.into_iter().chain(self.parts().into_iter().take(count).flat_map(Self::locals)).collect()
    }

    pub fn rename(&mut self, from: Local, to: Local) {
        if let Self::Bind { local, .. } = self
            && *local == from
        {
            *local = to;
        }
        self.parts_mut().into_iter().for_each(|part| part.rename(from, to));
    }

    pub fn binds_in_alternatives(&self) -> bool {
        match self {
            Self::Or(_) => !self.locals().is_empty(),
            _ => self.parts().into_iter().any(Self::binds_in_alternatives),
        }
    }

    /// The pattern for each case of the first alternatives that bind names, in the order in which Rust tries them.
    pub(crate) fn split(&self) -> Option<Vec<Self>> {
        if let Self::Or(cases) = self {
            return self.binds_in_alternatives().then(|| cases.clone());
        }
        let (position, cases) =
            self.parts().into_iter().enumerate().find_map(|(at, part)| Some((at, part.split()?)))?;
        let with = |case| {
            let mut whole = self.clone();
            *whole.parts_mut()[position] = case;
            whole
        };
        Some(cases.into_iter().map(with).collect())
    }
}
