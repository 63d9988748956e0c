//! Which names mean the same variable.
//!
//! Under `macro_rules!` one spelling can mean several. Stable Rust shows a token's hygiene only in the `Debug` form of
//! its span, and tokens whose contexts differ there may still be one variable. So unless the contexts are equal, rustc
//! is made to confirm the answer.

use crate::tokens::at;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote_spanned};
use syn::ext::IdentExt;

/// The number in `#3 bytes(10..11)`.
fn context(name: &Ident) -> Option<u32> {
    format!("{:?}", name.span()).strip_prefix('#')?.split_once(" bytes(")?.0.parse().ok()
}

/// Whether two names are one variable, or one label.
pub fn same(first: &Ident, second: &Ident) -> bool {
    first.unraw() == second.unraw() && context(first).zip(context(second)).is_none_or(|(first, second)| first == second)
}

/// A statement that compiles only if [`same`] is right about the two names, where that is in doubt.
pub fn confirmation(declared: &Ident, used: &Ident) -> Option<TokenStream> {
    if declared.unraw() != used.unraw() || context(declared).is_some_and(|known| context(used) == Some(known)) {
        return None;
    }
    let span = at(used.span());
    let (right, wrong) = (quote_spanned!(span=> ()), quote_spanned!(span=> RenameThisVariable));
    let (outer, inner) = if same(declared, used) { (wrong, right) } else { (right, wrong) };
    let [declared, used] = [declared, used].map(|name| Ident::new("_variable", name.span()));
    Some(quote_spanned!(span=> {
        struct RenameThisVariable;
        let #used = #outer;
        let #declared = #inner;
        let () = #used;
    }))
}

/// The native variable for a capture, or for `self`. Its number sets it apart from every other generated name.
pub fn renamed(name: &Ident, local: u32, span: Span) -> Ident {
    format_ident!("__{}_{local}", name, span = at(span))
}
