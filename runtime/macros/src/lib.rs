//! Einkorn's macros. Use them through the `einkorn` crate, which documents them.
//!
//! Each turns a body into two forms at once: Rust that rustc compiles for the host, and a syntax tree from which the
//! runtime builds IR. Proofs on that IR remove checks from the Rust, so the two forms must mean exactly the same.

mod builtin;
mod captures;
mod derive;
mod item;
mod kernel;
mod names;
mod tokens;
mod translate;

use proc_macro::TokenStream;
use syn::parse_macro_input;

#[proc_macro]
pub fn kernel(input: TokenStream) -> TokenStream {
    kernel::kernel(&parse_macro_input!(input as kernel::Arguments)).unwrap_or_else(as_expression).into()
}

#[proc_macro]
pub fn reducer(input: TokenStream) -> TokenStream {
    kernel::reducer(&parse_macro_input!(input as kernel::Arguments)).unwrap_or_else(as_expression).into()
}

#[proc_macro_attribute]
pub fn kernel_fn(options: TokenStream, input: TokenStream) -> TokenStream {
    parse_macro_input!(options as syn::parse::Nothing);
    item::expand(parse_macro_input!(input as syn::Item)).into()
}

/// As `#[kernel_fn]`, for Einkorn's own library: only kernels can call the result, and faults name their caller's line.
///
/// With a name, it gives kernels methods on a type of another crate, through a trait of that name.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn kernel_library(name: TokenStream, input: TokenStream) -> TokenStream {
    let (name, item) = (parse_macro_input!(name as Option<syn::Ident>), parse_macro_input!(input as syn::Item));
    item::library(name, item).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[proc_macro_derive(Element)]
pub fn derive_element(input: TokenStream) -> TokenStream {
    derive::element(&parse_macro_input!(input as syn::DeriveInput))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

#[proc_macro_derive(Capture, attributes(capture))]
pub fn derive_capture(input: TokenStream) -> TokenStream {
    derive::capture(&parse_macro_input!(input as syn::DeriveInput))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

fn as_expression(error: syn::Error) -> proc_macro2::TokenStream {
    let error = error.into_compile_error();
    quote::quote!({ #error })
}
