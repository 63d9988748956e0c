//! `#[kernel_fn]`.
//!
//! The body moves to a hidden sibling, whose return type also describes its IR. The visible function calls that, so it
//! means the same on the host as in a kernel. A free function's sibling lives on an empty type of the function's own
//! name, which `use` and `use .. as` carry along.

use crate::translate::{Translator, at, hidden, inline, refuse, refuse_cfg, sibling_name};
use einkorn_ir::syntax::Receiver;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Block, FnArg, GenericParam, Generics, ImplItem, Item, ItemFn, ItemImpl, Result, ReturnType, Signature, Type,
};
use syn::{Visibility, parse_quote};

pub fn expand(item: Item) -> TokenStream {
    let expansion = match item.clone() {
        Item::Fn(function) => free_function(function),
        Item::Impl(block) => methods(block),
        other => refuse(other, "`#[kernel_fn]` goes on a function or on an `impl` block"),
    };
    // The user's own item stays, so that an editor keeps working around the error.
    expansion.unwrap_or_else(|error| [error.into_compile_error(), item.into_token_stream()].into_iter().collect())
}

fn free_function(mut function: ItemFn) -> Result<TokenStream> {
    let (name, visibility) = (function.sig.ident.clone(), function.vis.clone());
    if let Some(receiver) = function.sig.receiver() {
        return refuse(receiver, "put `#[kernel_fn]` on the whole `impl` block");
    }
    let call = format_ident!("__kernel_fn");
    let sibling =
        split(&mut function.sig, &mut function.block, &Generics::default(), quote!(#name), &call, &parse_quote!(pub))?;
    Ok(quote! {
        #[allow(dead_code)]
        #function

        #[doc(hidden)]
        #[allow(non_camel_case_types, dead_code, missing_debug_implementations)]
        #visibility enum #name {}

        impl #name { #sibling }
    })
}

fn methods(mut block: ItemImpl) -> Result<TokenStream> {
    if let Some((_, path, _)) = &block.trait_ {
        return refuse(path, "kernels cannot call trait methods; put the method in a plain `impl` block");
    }
    let mut siblings = Vec::new();
    for item in &mut block.items {
        if let ImplItem::Fn(method) = item {
            let call = sibling_name(&method.sig.ident);
            let sibling = split(&mut method.sig, &mut method.block, &block.generics, quote!(Self), &call, &method.vis)?;
            let conditions = method.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
            siblings.push(ImplItem::Verbatim(quote!(#(#conditions)* #sibling)));
            method.attrs.push(parse_quote!(#[allow(dead_code)]));
        }
    }
    block.items.extend(siblings);
    Ok(block.into_token_stream())
}

pub fn extension(name: &syn::Ident, mut block: ItemImpl) -> Result<TokenStream> {
    let (k, (params, arguments, _)) = (hidden(Span::mixed_site()), block.generics.split_for_impl());
    let (mut declarations, mut siblings) = (Vec::new(), Vec::new());
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { return refuse(item, "expected a method") };
        let call = sibling_name(&method.sig.ident);
        siblings.push(split(&mut method.sig, &mut method.block, &block.generics, quote!(Self), &call, &method.vis)?);
        let (inputs, result, all) = (&method.sig.inputs, result_type(&method.sig), generic_names(&block.generics));
        declarations.push(quote!(fn #call(#inputs) -> #k::Called<impl #k::Callee + use<Self, #(#all),*>, #result>;));
    }
    let ty = &block.self_ty;
    Ok(quote! {
        pub trait #name #params: Sized { #(#declarations)* }
        impl #params #name #arguments for #ty { #(#siblings)* }
    })
}

fn result_type(signature: &Signature) -> TokenStream {
    match &signature.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, ty) => ty.to_token_stream(),
    }
}

fn generic_names(generics: &Generics) -> impl Iterator<Item = &syn::Ident> {
    generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(ty) => Some(&ty.ident),
        GenericParam::Const(constant) => Some(&constant.ident),
        GenericParam::Lifetime(_) => None,
    })
}

/// Returns the sibling `owner::call`, and makes the function forward to it.
fn split(
    signature: &mut Signature,
    body: &mut Block,
    outer: &Generics,
    owner: TokenStream,
    call: &syn::Ident,
    visibility: &Visibility,
) -> Result<TokenStream> {
    if signature.constness.is_some()
        || signature.asyncness.is_some()
        || signature.unsafety.is_some()
        || signature.abi.is_some()
    {
        return refuse(&*signature, "a kernel function cannot be `const`, `async`, `unsafe` or `extern`");
    }
    refuse_cfg(&signature.inputs)?;
    refuse_cfg(&*body)?;
    let mut translator = Translator::for_helper();
    translator.forbid_recursion(&signature.ident, call != "__kernel_fn");
    let (mut patterns, mut arguments) = (Vec::new(), Vec::new());
    for (position, input) in signature.inputs.iter_mut().enumerate() {
        match input {
            FnArg::Receiver(receiver) if receiver.colon_token.is_some() => {
                return refuse(receiver, "write the receiver as `self`, `&self` or `&mut self`");
            }
            FnArg::Receiver(receiver) => {
                let mutability = if receiver.reference.is_none() { receiver.mutability.take() } else { None };
                let ident = syn::Ident::from(receiver.self_token);
                arguments.push(ident.clone());
                patterns
                    .push(syn::PatIdent { attrs: Vec::new(), by_ref: None, mutability, ident, subpat: None }.into());
            }
            FnArg::Typed(typed) if matches!(*typed.ty, Type::ImplTrait(_)) => {
                return refuse(&typed.ty, "name this type as a generic parameter, as in `fn f<T: Real>(x: T)`");
            }
            FnArg::Typed(typed) => {
                let name = match &*typed.pat {
                    syn::Pat::Ident(binding) => binding.ident.clone(),
                    other => format_ident!("argument_{position}", span = at(other.span())),
                };
                patterns.push(std::mem::replace(&mut *typed.pat, parse_quote!(#name)));
                arguments.push(name);
            }
        }
    }
    let (function, native) = translator.helper(&patterns, &arguments, body)?;
    let receiver = match signature.receiver() {
        Some(syn::Receiver { reference: Some(_), mutability: Some(_), .. }) => Receiver::Mutable,
        Some(syn::Receiver { reference: Some(_), .. }) => Receiver::Shared,
        _ => Receiver::Value,
    };
    let scale = translator.scale();
    let (slots, description) = translator.finish(vec![function], receiver);

    let span = Span::mixed_site();
    let (k, inline) = (hidden(span), inline());
    let result = result_type(signature);
    let own: Vec<_> = generic_names(&signature.generics).collect();
    let all = generic_names(outer).chain(own.iter().copied());
    let mut sibling = signature.clone();
    sibling.ident = call.clone();
    let marker = quote_spanned!(at(signature.ident.span())=> #k::kernel_functions_cannot_be_recursive!(#(#all),*));
    sibling.output = parse_quote!(-> #k::Called<#marker, #result>);
    *body = parse_quote!({ #owner::#call::<#(#own),*>(#(#arguments),*).into_result() });
    Ok(quote_spanned!(span=>
        #[doc(hidden)]
        #[allow(warnings, clippy::all, clippy::pedantic)]
        #inline
        #visibility #sibling {
            #slots
            let result: #result = #native;
            let description = #description;
            unsafe { #k::Called::helper(result, description, #scale) }
        }
    ))
}
