//! Makes a user's label safe to print, and to hand to a tool.

use std::fmt::Write;

/// Tools copy labels to buffers of 256 bytes.
const MAX_BYTES: usize = 200;

/// Control characters act on a terminal or end a C string, and the next three ranges break lines or reverse them. Tools
/// put labels between quotes in JSON, unescaped.
fn is_harmful(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{200e}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '"' | '\\')
}

/// One short line that is not empty, as the kernel timer exits on an empty label.
pub(super) fn harmless(label: &str) -> String {
    let mut text = String::from(if label.is_empty() { "(unnamed)" } else { "" });
    for character in label.chars() {
        if text.len() >= MAX_BYTES {
            return text + "...";
        } else if is_harmful(character) {
            _ = write!(text, "<U+{:04X}>", u32::from(character));
        } else {
            text.push(character);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn only_harmful_characters_change() {
        assert_eq!(harmless("ρ's a/b %s"), "ρ's a/b %s");
        assert_eq!(harmless("a\0\n\x1b[2J\"\u{202e}"), "a<U+0000><U+000A><U+001B>[2J<U+0022><U+202E>");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_label_becomes_one_short_line(label in prop::collection::vec(any::<char>(), 0..300)) {
            let text = harmless(&String::from_iter(label));
            prop_assert!((1..256).contains(&text.len()) && !text.contains(is_harmful));
        }
    }
}
