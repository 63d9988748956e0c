//! `impl`s of std's traits. The sibling goes in the trait's twin, or for `Default` and the comparisons on the type itself.

use super::bounds::{Twin, complete_generics};
use super::methods::owner;
use super::sibling::{Owner, Sibling};
use crate::tokens::{hidden, last_name, refuse};
use crate::translate::Mode;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{ImplItem, ItemImpl, Result};

/// Traits that kernels cannot have a user's `impl` of.
const REFUSED: [&str; 13] = [
    "AsRef",
    "Clone",
    "Debug",
    "Deref",
    "DerefMut",
    "Display",
    "Drop",
    "Hash",
    "Into",
    "IntoIterator",
    "Iterator",
    "Ord",
    "Product",
];

/// The inherent method that the derives look for.
fn hook(name: &Ident) -> Option<&'static str> {
    [("Default", "__marked_default"), ("PartialEq", "__marked_eq"), ("PartialOrd", "__marked_partial_cmp")]
        .into_iter()
        .find(|(known, _)| name == known)
        .map(|(_, hook)| hook)
}

/// The prelude has the name `Sum` too, so std's trait may have been given another.
fn is_sum(block: &ItemImpl) -> bool {
    let is_named = block.trait_.as_ref().is_some_and(|(_, path, _)| last_name(path).to_string().ends_with("Sum"));
    is_named
        && matches!(&block.items[..], [ImplItem::Fn(only)] if only.sig.ident == "sum" && only.sig.receiver().is_none())
}

pub fn is_standard(block: &ItemImpl) -> bool {
    block.trait_.as_ref().is_some_and(|(_, path, _)| {
        let name = last_name(path);
        Twin::of(path, &quote!(Self)).is_some()
            || hook(name).is_some()
            || is_sum(block)
            || REFUSED.iter().any(|refused| name == refused)
    })
}

pub fn implementation(mut block: ItemImpl) -> Result<TokenStream> {
    let (_, path, _) = block.trait_.clone().expect("it is of a trait");
    let (name, ty) = (last_name(&path), block.self_ty.to_token_stream());
    complete_generics(&mut block.generics, true);
    // A kernel's `sum` adds with `+`.
    if is_sum(&block) {
        return Ok(block.into_token_stream());
    }
    let twin = Twin::of(&path, &ty).filter(|twin| twin.name != "Into");
    let Some(method) = twin.as_ref().map(|twin| twin.method).or(hook(name)) else {
        return refuse(&path, format_args!("kernels do not call an `impl` of `{name}`; remove `#[kernel_fn]` from it"));
    };
    if twin.is_none() && path.segments.iter().any(|segment| !segment.arguments.is_none()) {
        return refuse(&path, format_args!("a kernel compares only values of one type; write `impl {name}`"));
    }
    let owner = Owner { is_standard: true, ..owner(&block, Mode::Helper) };
    let (callee, visibility) = match twin.as_ref().map(Twin::path) {
        Some(twin) => (quote!(<Self as #twin>), quote!()),
        None => (quote!(Self), quote!(pub)),
    };
    let (mut items, mut has_method) = (Vec::new(), false);
    for item in &mut block.items {
        match item {
            ImplItem::Fn(function) if !std::mem::replace(&mut has_method, true) => {
                let own = Ident::new(method, function.sig.ident.span());
                let sibling = Sibling::new(&mut function.sig, &mut function.attrs, own, &owner)?.with_anonymous();
                items.push(sibling.definition(&visibility, &function.block));
                sibling.redirect(&callee, &mut function.attrs, &mut function.block);
            }
            ImplItem::Type(output) => items.push(output.to_token_stream()),
            other => return refuse(other, "kernels use only the trait's one required method; remove this"),
        }
    }
    let (params, _, bounds) = block.generics.split_for_impl();
    let (path, lenses) = (twin.as_ref().map(Twin::path).into_iter(), twin.as_ref().map(|twin| lenses(&block, twin)));
    Ok(quote!(#block #[doc(hidden)] impl #params #(#path for)* #ty #bounds { #(#items)* } #lenses))
}

/// What lets a method's receiver be reached through the type's `Index` or `IndexMut`.
fn lenses(block: &ItemImpl, Twin { name, argument, .. }: &Twin) -> TokenStream {
    let (k, ty, (params, _, bounds)) = (hidden(Span::mixed_site()), &block.self_ty, block.generics.split_for_impl());
    let (shared, mutable) = (quote!(#k::Lens<#k::Shared, #argument>), quote!(#k::Lens<#k::Mutable, #argument>));
    if name == "Index" {
        quote! {
            #[doc(hidden)]
            impl #params #k::Peek<#argument> for #ty #bounds {
                type Item = <Self as #k::Indexed<#argument>>::Output;
            }

            #[doc(hidden)]
            impl #params ::core::ops::Index<#shared> for #ty #bounds {
                type Output = Self;
                #[inline(always)]
                fn index(&self, _: #shared) -> &Self { self }
            }
        }
    } else if name == "IndexMut" {
        quote! {
            #[doc(hidden)]
            impl #params ::core::ops::Index<#mutable> for #ty #bounds {
                type Output = #k::Writer<Self>;
                #[inline(always)]
                fn index(&self, _: #mutable) -> &#k::Writer<Self> { #k::Writer::of(self) }
            }

            #[doc(hidden)]
            impl #params ::core::ops::IndexMut<#mutable> for #ty #bounds {
                #[inline(always)]
                fn index_mut(&mut self, _: #mutable) -> &mut #k::Writer<Self> { #k::Writer::of_mut(self) }
            }
        }
    } else {
        TokenStream::new()
    }
}
