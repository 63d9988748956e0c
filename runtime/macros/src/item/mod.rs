//! `#[kernel_fn]`.
//!
//! A function's body moves to a hidden sibling, whose return type also describes its IR. The visible function calls that,
//! so it means the same on the host as in a kernel.

mod bounds;
mod function;
mod host_only;
mod methods;
mod sibling;
mod signature;
mod standard;
mod traits;

use crate::tokens::refuse;
use crate::translate::Mode;
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Item, Result};

pub fn expand(item: Item) -> TokenStream {
    // The user's own item stays, so that an editor keeps working around the error.
    let kept = |error: syn::Error| [error.into_compile_error(), item.to_token_stream()].into_iter().collect();
    marked(item.clone(), Mode::Helper).unwrap_or_else(kept)
}

pub fn library(extension: Option<Ident>, item: Item) -> Result<TokenStream> {
    match (extension, item) {
        (Some(name), Item::Impl(block)) => methods::extension(&name, block),
        (_, item) => marked(item, Mode::Library),
    }
}

fn marked(item: Item, mode: Mode) -> Result<TokenStream> {
    match item {
        Item::Fn(free) => function::free(free, mode),
        Item::Impl(block) if standard::is_standard(&block) => standard::implementation(block),
        Item::Impl(block) => methods::implementation(block, mode),
        Item::Trait(declared) => traits::declaration(declared, mode),
        other => refuse(other, "`#[kernel_fn]` goes on a function, a trait or an `impl` block"),
    }
}
