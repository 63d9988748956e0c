//! Free functions. The sibling lives on an empty type of the function's own name, which `use` and `use .. as` carry along.

use super::host_only::is_host_only;
use super::sibling::{Owner, Sibling};
use crate::tokens::refuse;
use crate::translate::Mode;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{ItemFn, Result, parse_quote};

pub fn free(mut function: ItemFn, mode: Mode) -> Result<TokenStream> {
    let (name, visibility) = (function.sig.ident.clone(), function.vis.clone());
    if let Some(receiver) = function.sig.receiver() {
        return refuse(receiver, "put `#[kernel_fn]` on the whole `impl` block");
    }
    if mode != Mode::Library && is_host_only(&mut function.sig, &mut function.attrs)? {
        return Ok(function.into_token_stream());
    }
    let owner = Owner { mode, ..Owner::default() };
    let mut sibling = Sibling::new(&mut function.sig, &mut function.attrs, format_ident!("__kernel_fn"), &owner)?;
    // They are the type's parameters, so that a call can leave them out and still give the others.
    let anonymous = std::mem::take(&mut sibling.anonymous);
    let params = Vec::from_iter(anonymous.iter().map(|param| &param.ident));
    for syn::TypeParam { ident, bounds, .. } in &anonymous {
        sibling.bound_by(parse_quote!(#ident: #bounds));
    }
    let definition = sibling.definition(quote!(pub), &function.block);
    sibling.redirect(&name, &mut function.attrs, &mut function.block);
    Ok(quote! {
        #[allow(dead_code)]
        #function

        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code, missing_debug_implementations)]
        #visibility struct #name<#(#params),*> {
            anonymous: ::core::marker::PhantomData<(#(#params,)*)>,
        }

        impl<#(#params),*> #name<#(#params),*> { #definition }
    })
}
