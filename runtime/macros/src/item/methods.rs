//! `impl` blocks, with or without a marked trait.

use super::bounds::complete_generics;
use super::host_only::{agreement, is_host_only};
use super::sibling::{Owner, Sibling};
use super::signature::{generic_names, type_names};
use super::traits::marker_name;
use crate::tokens::{has_word, refuse, sibling_name};
use crate::translate::Mode;
use einkorn_front::syntax::Receiver;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{ImplItem, ItemImpl, PathArguments, Result, Type, parse_quote};

/// A trait's method may state only the bounds that the trait does.
pub fn owner(block: &ItemImpl, mode: Mode) -> Owner {
    let types = match &block.trait_ {
        None => type_names(&block.generics).collect(),
        // `Self: 'a` does not cover a parameter that only the trait's arguments name.
        Some((_, path, _)) => {
            let is_argument = |name: &TokenStream| match path.segments.last().map(|last| &last.arguments) {
                Some(PathArguments::AngleBracketed(given)) => {
                    given.args.iter().any(|given| has_word(given.to_token_stream(), &[&name.to_string()]))
                }
                _ => false,
            };
            type_names(&block.generics).filter(is_argument).chain([quote!(Self)]).collect()
        }
    };
    let reference = match &*block.self_ty {
        Type::Reference(reference) => {
            Some(if reference.mutability.is_some() { Receiver::Mutable } else { Receiver::Shared })
        }
        _ => None,
    };
    Owner {
        mode,
        generics: generic_names(&block.generics).collect(),
        types,
        reference,
        is_trait: block.trait_.is_some(),
        is_standard: false,
    }
}

pub fn implementation(mut block: ItemImpl, mode: Mode) -> Result<TokenStream> {
    // A trait of the user's own may be meant for any type, as for a wrapper of views.
    let has_values = mode != Mode::Library
        && (block.trait_.is_none() || block.generics.type_params().all(|ty| !ty.bounds.is_empty()));
    complete_generics(&mut block.generics, has_values);
    let (owner, mut hidden) = (owner(&block, mode), Vec::new());
    let path = block.trait_.as_ref().map_or(quote!(Self), |(_, path, _)| quote!(<Self as #path>));
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { continue };
        if mode != Mode::Library && is_host_only(&mut method.sig, &mut method.attrs)? {
            hidden.extend(owner.is_trait.then(|| agreement(&method.sig)));
            continue;
        }
        let (name, written) = (sibling_name(&method.sig.ident), method.sig.clone());
        let sibling = match Sibling::new(&mut method.sig, &mut method.attrs, name, &owner) {
            Ok(sibling) => sibling.with_anonymous(),
            Err(error) => {
                hidden.push(error.into_compile_error());
                method.sig = written;
                continue;
            }
        };
        hidden.push(sibling.definition(&method.vis, &method.block));
        hidden.extend(sibling.probe(&method.vis).filter(|_| !owner.is_trait));
        sibling.redirect(&path, &mut method.attrs, &mut method.block);
        method.attrs.push(parse_quote!(#[allow(dead_code)]));
    }
    if mode == Mode::Library {
        block.items.retain(|item| !matches!(item, ImplItem::Fn(_)));
    } else if let Some((_, path, _)) = &block.trait_ {
        let marker = marker_name(crate::tokens::last_name(path).span());
        hidden.insert(0, quote_spanned!(marker.span()=> const #marker: () = ();));
    }
    block.items.extend(hidden.into_iter().map(ImplItem::Verbatim));
    Ok(block.into_token_stream())
}

/// A trait that has the block's methods, and its one `impl`.
pub fn extension(name: &Ident, mut block: ItemImpl) -> Result<TokenStream> {
    let names = Vec::from_iter(generic_names(&block.generics));
    let types = Vec::from_iter(type_names(&block.generics).chain([quote!(Self)]));
    let implemented = Owner { mode: Mode::Library, generics: names.clone(), types, is_trait: true, ..Owner::default() };
    let declared = Owner { generics: [vec![quote!(Self)], names].concat(), ..implemented.clone() };
    let (mut declarations, mut definitions) = (Vec::new(), Vec::new());
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { return refuse(item, "expected a method") };
        let sibling = |owner| {
            Sibling::new(&mut method.sig.clone(), &mut method.attrs.clone(), sibling_name(&method.sig.ident), owner)
        };
        let declaration = sibling(&declared)?.with_anonymous();
        declarations.extend([declaration.probe(quote!()), Some(declaration.declaration())].into_iter().flatten());
        definitions.push(sibling(&implemented)?.with_anonymous().definition(quote!(), &method.block));
    }
    let (ty, (params, arguments, _)) = (&block.self_ty, block.generics.split_for_impl());
    Ok(quote! {
        pub trait #name #params { #(#declarations)* }
        impl #params #name #arguments for #ty { #(#definitions)* }
    })
}
