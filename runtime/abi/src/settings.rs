//! Einkorn's environment variables, read as people type them.
//!
//! Spaces and one pair of quotes around a value are dropped, and an empty value counts as unset. Words have no case,
//! and paths keep theirs.

use std::ffi::{OsStr, OsString};
use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::path::PathBuf;

macro_rules! settings {
    ($($constant:ident = $name:literal,)*) => {
        $(pub const $constant: Setting = Setting($name);)*

        /// Every variable that Einkorn's crates and tools read.
        pub const ALL: &[Setting] = &[$($constant),*];
    };
}

settings! {
    ATOMICS = "EINKORN_ATOMICS",
    BACKEND = "EINKORN_BACKEND",
    CACHE_DIR = "EINKORN_CACHE_DIR",
    CHECK = "EINKORN_CHECK",
    DEVICE_ID = "EINKORN_DEVICE_ID",
    DUMP_DIR = "EINKORN_DUMP_DIR",
    FUZZ_KERNELS = "EINKORN_FUZZ_KERNELS",
    FUZZ_SEED = "EINKORN_FUZZ_SEED",
    ISA = "EINKORN_ISA",
    JIT = "EINKORN_JIT",
    LLVM = "EINKORN_LLVM",
    NUM_THREADS = "EINKORN_NUM_THREADS",
    OTHER_RUSTC = "EINKORN_OTHER_RUSTC",
    PLUGIN_PATH = "EINKORN_PLUGIN_PATH",
    PROFILE = "EINKORN_PROFILE",
    WGPU_DISABLE = "EINKORN_WGPU_DISABLE",
    KOKKOS_DEVICE_ID = "KOKKOS_DEVICE_ID",
    KOKKOS_NUM_THREADS = "KOKKOS_NUM_THREADS",
    KOKKOS_TOOLS_ARGS = "KOKKOS_TOOLS_ARGS",
    KOKKOS_TOOLS_LIBS = "KOKKOS_TOOLS_LIBS",
}

/// An environment variable, by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting(pub &'static str);

/// What a setting holds. It is never empty.
#[derive(Clone, Debug)]
pub struct Value {
    pub setting: Setting,
    typed: OsString,
}

/// A value that its setting does not take.
#[derive(Clone, Debug)]
pub struct Invalid(String);

impl Setting {
    /// None if it is unset or empty.
    pub fn get(self) -> Option<Value> {
        self.holding(&std::env::var_os(self.0)?)
    }

    /// The value that [`Self::get`] would give for this text.
    pub fn holding(self, typed: &OsStr) -> Option<Value> {
        let typed = typed.to_str().map_or(typed, |text| bare(text).as_ref());
        (!typed.is_empty()).then(|| Value { setting: self, typed: typed.to_owned() })
    }
}

/// Docker's environment files and Windows's `set` keep the quotes that a shell would take off.
fn bare(text: &str) -> &str {
    let text = text.trim();
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inside: &&str| !inside.contains(quote));
    inside('"').or_else(|| inside('\'')).map_or(text, str::trim)
}

impl Value {
    /// The value with its case, for names of files and for other programs.
    pub fn as_typed(&self) -> &OsStr {
        &self.typed
    }

    fn word(&self) -> String {
        self.to_string().to_lowercase()
    }

    /// The items between commas, in lower case.
    pub fn words(&self) -> Vec<String> {
        self.word().split(',').map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect()
    }

    /// What goes with the word that was typed.
    pub fn one_of<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, Invalid> {
        let word = self.word();
        choices.iter().find(|(name, _)| *name == word).map(|&(_, choice)| choice).ok_or_else(|| {
            let names = Vec::from_iter(choices.iter().map(|(name, _)| format!("`{name}`")));
            self.invalid(format_args!("one of {}", names.join(", ")))
        })
    }

    /// Whether it says on or off.
    pub fn switch(&self) -> Result<bool, Invalid> {
        match &*self.word() {
            "1" | "on" | "true" | "yes" => Ok(true),
            "0" | "off" | "false" | "no" | "none" => Ok(false),
            _ => Err(self.invalid("`1` or `0`, `on` or `off`")),
        }
    }

    pub fn number(&self, range: RangeInclusive<u32>) -> Result<u32, Invalid> {
        self.word().parse().ok().filter(|number| range.contains(number)).ok_or_else(|| match range.into_inner() {
            (least, u32::MAX) => self.invalid(format_args!("a whole number from {least}")),
            (least, most) => self.invalid(format_args!("a whole number from {least} to {most}")),
        })
    }

    /// A leading `~` is the home folder, since only a shell expands it, and not inside quotes.
    pub fn path(&self) -> PathBuf {
        let path = PathBuf::from(&self.typed);
        let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        in_home.unwrap_or(path)
    }

    /// Paths that are separated as in `PATH`. An empty one, which would mean the working directory, is left out.
    pub fn paths(&self) -> Vec<PathBuf> {
        let items = std::env::split_paths(&self.typed).filter_map(|item| self.setting.holding(item.as_ref()));
        items.map(|item| item.path()).collect()
    }

    /// Says what the value should have been.
    pub fn invalid(&self, expected: impl Display) -> Invalid {
        Invalid(format!("{}: `{self}` is not {expected}", self.setting))
    }
}

impl Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.typed.display().fmt(f)
    }
}

impl Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Invalid {}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(typed: &str) -> Value {
        ISA.holding(typed.as_ref()).unwrap()
    }

    /// One value as shells, editors and environment files hand it over.
    fn spellings(text: &str) -> [String; 5] {
        [text.into(), format!("  {text}\t"), format!("{text}\r\n"), format!("\"{text}\""), format!(" ' {text}' ")]
    }

    #[test]
    fn nothing_counts_as_unset() {
        assert!(spellings("").iter().all(|typed| ISA.holding(typed.as_ref()).is_none()));
    }

    #[test]
    fn words_and_numbers_take_any_spelling() {
        for typed in ["avx2", "AVX2", "Avx2"].into_iter().flat_map(spellings) {
            assert_eq!(value(&typed).one_of(&[("baseline", 0), ("avx2", 1)]).unwrap(), 1, "{typed:?}");
        }
        for (word, is_on) in [("OFF", false), ("False", false), ("0", false), ("On", true), ("YES", true)] {
            assert!(spellings(word).iter().all(|typed| value(typed).switch().unwrap() == is_on), "{word}");
        }
        assert!(spellings("08").iter().all(|typed| value(typed).number(1..=8).unwrap() == 8));
        assert!(spellings("F64 , Fma,").iter().all(|typed| value(typed).words() == ["f64", "fma"]));
    }

    #[test]
    fn paths_keep_their_case_and_their_inner_spaces() {
        assert!(spellings("/My Files/A").iter().all(|typed| value(typed).path() == *"/My Files/A"));
        assert_eq!(value("~/A").path(), std::env::home_dir().unwrap().join("A"));
        assert_eq!(value("~A").path(), *"~A");
        let list = std::env::join_paths(["", "/A ", " ", " /b c"]).unwrap();
        assert_eq!(ISA.holding(&list).unwrap().paths(), ["/A", "/b c"].map(PathBuf::from));
    }

    #[test]
    fn an_error_has_the_variable_the_value_and_what_is_allowed() {
        let message = value(" Sse ").one_of(&[("baseline", 0), ("avx2", 1)]).unwrap_err().to_string();
        assert_eq!(message, "EINKORN_ISA: `Sse` is not one of `baseline`, `avx2`");
        let message = value("9").number(1..=8).unwrap_err().to_string();
        assert_eq!(message, "EINKORN_ISA: `9` is not a whole number from 1 to 8");
    }
}
