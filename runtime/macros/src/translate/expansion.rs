//! Finds what rustc expands after this crate's macros, and so could make a body's two forms differ.

use crate::tokens::refuse;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Result;
use syn::ext::IdentExt;

/// rustc applies these attributes after the macro, so they would reach neither form of the body, or only one.
pub fn refuse_cfg(code: impl ToTokens) -> Result<()> {
    fn is_cfg(attribute: TokenStream) -> bool {
        match attribute.into_iter().next() {
            Some(TokenTree::Ident(name)) => name.unraw() == "cfg" || name.unraw() == "cfg_attr",
            Some(TokenTree::Group(fragment)) => is_cfg(fragment.stream()),
            _ => false,
        }
    }
    let mut after_hash = false;
    for token in code.into_token_stream() {
        if let TokenTree::Group(group) = &token {
            if after_hash && group.delimiter() == Delimiter::Bracket && is_cfg(group.stream()) {
                return refuse(group, "kernels have no `#[cfg]` or `#[cfg_attr]`; write `if const { cfg!(..) }`");
            }
            refuse_cfg(group.stream())?;
        }
        after_hash =
            matches!(token, TokenTree::Punct(mark) if mark.as_char() == '#' || (after_hash && mark.as_char() == '!'));
    }
    Ok(())
}

/// Whether the code has a macro call or an attribute. Two copies of either need not expand alike.
pub fn has_macro(code: TokenStream) -> bool {
    let tokens = Vec::from_iter(code);
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(group) => has_macro(group.stream()),
        TokenTree::Punct(mark) if mark.as_char() == '!' && at > 0 => {
            !matches!(tokens[at - 1], TokenTree::Punct(_)) && matches!(tokens.get(at + 1), Some(TokenTree::Group(_)))
        }
        TokenTree::Punct(mark) => mark.as_char() == '#',
        _ => false,
    })
}
