//! Adds to a module the library functions that it calls, and no others.
//!
//! The float library has the exact operations, from which `einkorn-maths` makes the others. It is written once, for a type named `real`. It is instantiated for `f32` and `f64` by putting the
//! type after every name that it defines, so `std_sqrt` becomes `std_sqrt_f32`. An item starts at the left margin.

use super::WgslOptions;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

const GENERIC: [&str; 3] =
    [include_str!("library/arithmetic.wgsl"), include_str!("library/classes.wgsl"), include_str!("library/pairs.wgsl")];
const F32: &str = include_str!("library/bits_f32.wgsl");
const F64: &str = include_str!("library/bits_f64.wgsl");
const U64: &str = include_str!("library/bits_u64.wgsl");

/// The text of every item, by its name.
static ITEMS: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    let sources = [instantiate(F32, "f32"), instantiate(F64, "f64"), U64.into()];
    sources.iter().flat_map(|source| items(source)).collect()
});

/// The items that `module` needs, directly or not.
pub(super) fn link(module: &str, options: WgslOptions) -> String {
    let mut linked = String::new();
    let mut seen = HashSet::new();
    let mut unread = vec![module];
    while let Some(text) = unread.pop() {
        for (name, item) in words(text).filter_map(|word| ITEMS.get_key_value(word)) {
            if seen.insert(name) {
                linked += "\n";
                linked += item;
                unread.push(item);
            }
        }
    }
    // The library asks about the device through these constants.
    for (name, value) in [
        ("FMA_IS_FUSED", options.fused_mul_add),
        ("FMA_STAYS_WHOLE", options.fused_mul_add && options.keeps_fma_whole),
        ("DIVIDES_F64_EXACTLY", options.divides_f64_exactly),
    ] {
        if linked.contains(name) {
            linked += &format!("\nconst {name} = {value};\n");
        }
    }
    linked
}

/// The names, keywords and numbers of some WGSL.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(ends_word).filter(|word| !word.is_empty())
}

fn ends_word(letter: char) -> bool {
    !letter.is_ascii_alphanumeric() && letter != '_'
}

fn instantiate(specific: &str, ty: &str) -> String {
    let source = GENERIC.concat() + specific;
    let defined: HashSet<_> = items(&source).into_iter().map(|(name, _)| name).collect();
    let pieces = source.split_inclusive(ends_word).map(|piece| {
        let (word, rest) = piece.split_at(piece.find(ends_word).unwrap_or(piece.len()));
        if defined.contains(word) { format!("{word}_{ty}{rest}") } else { piece.into() }
    });
    pieces.collect()
}

/// The name and the text of each item, without comments.
fn items(source: &str) -> Vec<(String, String)> {
    let mut items = Vec::<(String, String)>::new();
    for line in source.lines().filter(|line| !line.is_empty() && !line.trim_start().starts_with("//")) {
        if ["fn ", "const ", "alias "].iter().any(|keyword| line.starts_with(keyword)) {
            items.extend(words(line).nth(1).map(|name| (name.into(), String::new())));
        }
        if let Some((_, text)) = items.last_mut() {
            *text += line;
            *text += "\n";
        }
    }
    items
}
