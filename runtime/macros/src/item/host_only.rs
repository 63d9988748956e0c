//! The marked functions that kernels do not call.

use super::bounds::complete_generics;
use crate::tokens::{has_word, last_name, refuse};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, PathArguments, Result, ReturnType, Signature, Type};

/// Whether the signature has something that no kernel has.
fn needs_host(signature: &Signature) -> bool {
    let gives_host_type = match &signature.output {
        ReturnType::Type(_, ty) if let Type::Path(ty) = &**ty => {
            let arguments = ty.path.segments.last().map(|last| &last.arguments);
            let has_error_type =
                matches!(arguments, Some(PathArguments::AngleBracketed(given)) if given.args.len() == 2);
            last_name(&ty.path) == "Vec" || (last_name(&ty.path) == "Result" && !has_error_type)
        }
        _ => false,
    };
    let types = signature.inputs.to_token_stream().into_iter().chain(signature.output.to_token_stream()).collect();
    gives_host_type || has_word(types, &["Box", "Space", "String", "str"])
}

/// Takes off any `#[kernel_fn(skip)]`. Such a function may launch kernels, so it too gets the bounds that they need.
pub fn is_host_only(signature: &mut Signature, attributes: &mut Vec<Attribute>) -> Result<bool> {
    let is_skipped = match attributes.extract_if(.., |attribute| last_name(attribute.path()) == "kernel_fn").next() {
        Some(mark) if mark.parse_args::<Ident>().is_ok_and(|word| word == "skip") => true,
        Some(mark) => {
            return refuse(mark, "the mark on a block covers its methods; only `#[kernel_fn(skip)]` goes on one");
        }
        None => needs_host(signature),
    };
    if is_skipped {
        complete_generics(&mut signature.generics, false);
    }
    Ok(is_skipped)
}

/// An item that a trait and each `impl` have for such a method. So none can replace a method and leave its sibling.
pub fn agreement(signature: &Signature) -> TokenStream {
    let name = format_ident!("{}_skipped_by_kernel_fn", signature.ident, span = signature.ident.span());
    quote!(#[doc(hidden)] #[allow(dead_code, non_upper_case_globals)] const #name: () = ();)
}
