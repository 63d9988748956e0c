//! Traits. Each method gets a sibling, which a marked `impl` defines too.

use super::bounds::{add_twins, complete_bounds, complete_generics};
use super::host_only::{agreement, is_host_only};
use super::sibling::{Owner, Sibling};
use super::signature::{generic_names, type_names};
use crate::tokens::sibling_name;
use crate::translate::Mode;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{ItemTrait, Result, TraitItem, parse_quote};

/// An item that only a marked `impl` has. Without it, one could replace a default method and leave its sibling.
pub fn marker_name(span: Span) -> Ident {
    Ident::new("MARK_THE_TRAIT_AND_EACH_IMPL_WITH_KERNEL_FN", span)
}

pub fn declaration(mut declared: ItemTrait, mode: Mode) -> Result<TokenStream> {
    complete_generics(&mut declared.generics, mode != Mode::Library);
    add_twins(&mut declared.supertraits, &quote!(Self));
    let lifetimes = declared.generics.lifetimes().map(|param| param.lifetime.to_token_stream());
    let generics = lifetimes.chain([quote!(Self)]).chain(generic_names(&declared.generics)).collect();
    let types = type_names(&declared.generics).chain([quote!(Self)]).collect();
    let (owner, mut hidden) = (Owner { mode, generics, types, is_trait: true, ..Owner::default() }, Vec::new());
    let (name, (_, arguments, _)) = (&declared.ident, declared.generics.split_for_impl());
    for item in &mut declared.items {
        match item {
            TraitItem::Type(syn::TraitItemType { ident, bounds, .. }) => complete_bounds(bounds, ident),
            TraitItem::Fn(method) => {
                if mode != Mode::Library && is_host_only(&mut method.sig, &mut method.attrs)? {
                    hidden.push(agreement(&method.sig));
                    continue;
                }
                let own = sibling_name(&method.sig.ident);
                let sibling = Sibling::new(&mut method.sig, &mut method.attrs, own, &owner)?.with_anonymous();
                hidden.extend(sibling.probe(quote!()));
                method.attrs.push(parse_quote!(#[allow(dead_code)]));
                let Some(body) = &mut method.default else {
                    hidden.push(sibling.declaration());
                    continue;
                };
                hidden.push(sibling.definition(quote!(), body));
                sibling.redirect(quote!(<Self as #name #arguments>), &mut method.attrs, body);
                if sibling.copies_receiver() {
                    method.sig.generics.make_where_clause().predicates.push(parse_quote!(Self: ::core::marker::Copy));
                }
            }
            _ => {}
        }
    }
    if mode == Mode::Library {
        declared.items.retain(|item| !matches!(item, TraitItem::Fn(_)));
    } else {
        let marker = marker_name(declared.ident.span());
        hidden.push(quote!(#[doc(hidden)] #[allow(dead_code)] const #marker: ();));
    }
    declared.items.extend(hidden.into_iter().map(TraitItem::Verbatim));
    Ok(declared.into_token_stream())
}
