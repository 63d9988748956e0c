//! The `Capture` impl, which both derives have.

use super::shape::{Repr, Shape, Variant};
use crate::tokens::hidden;
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Generics, Member};

/// The type of one variant's fields. `describe` bounds each.
fn record(shape: &Shape, (position, variant): (usize, &Variant), describe: &TokenStream) -> TokenStream {
    let k = hidden(Span::mixed_site());
    let names = variant.members.iter().chain(&variant.skipped).map(|member| match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    });
    let offset = |(field, member): (usize, &Member)| match shape.repr {
        Some(_) => quote_spanned!(Span::mixed_site()=> offsets[#position][#field]),
        None if shape.is_enum() => quote!(0),
        None => quote!(::core::mem::offset_of!(Self, #member)),
    };
    let (offsets, selectors) = (variant.members.iter().enumerate().map(offset), variant.selectors());
    quote!(#k::Type::record::<Self>(#k::Kind::Struct(&[#(#names),*]), [#((#offsets, #k::#describe(#selectors))),*]))
}

/// Without the items that `localize` its views, it is plain data. Each function gets the bound `checked`.
pub fn implementation(
    shape: &Shape,
    generics: &Generics,
    localize: Option<TokenStream>,
    checked: Option<&TokenStream>,
) -> TokenStream {
    let (k, name, (params, arguments, bounds)) =
        (hidden(Span::mixed_site()), &shape.input.ident, generics.split_for_impl());
    let describe = if localize.is_some() { quote!(field_type) } else { quote!(value_field_type) };
    let records = Vec::from_iter(shape.variants.iter().enumerate().map(|variant| record(shape, variant, &describe)));
    let words = shape
        .variants
        .iter()
        .map(Variant::selectors)
        .map(|each| quote!(#k::total_words(&[#(#k::field_words(#each)),*])));
    let (words, patterns) =
        (Vec::from_iter(words), Vec::from_iter(shape.variants.iter().map(|variant| variant.pattern("field"))));
    let each_field = |method: TokenStream| {
        let each = |variant: &Variant| {
            variant
                .names("field")
                .iter()
                .map(|name| quote_spanned!(Span::mixed_site()=> ::einkorn::Capture::#method(#name, into);))
                .collect()
        };
        shape.variants.iter().map(each).collect::<Vec<TokenStream>>()
    };
    let (gathered, shaped) = (each_field(quote!(gather)), each_field(quote!(shape)));
    let items = if shape.is_enum() {
        let (tags, positions) = (shape.tags(), 0..shape.variants.len());
        let (all, own) = (positions.clone(), quote!(<Self as ::einkorn::Capture>::WORDS));
        let samples = shape.variants.iter().map(|Variant { path, name, members, types, skipped, .. }| {
            let made = match skipped.is_empty() {
                true => quote!(::core::option::Option::Some(#path { #(#members: #k::Sample::<#types>::get()?),* })),
                false => quote!(::core::option::Option::None),
            };
            quote_spanned!(Span::mixed_site()=> visit(#name, (|| -> ::core::option::Option<Self> { #made })().as_ref());)
        });
        let offsets = shape.repr.as_ref().map(|Repr { is_c, .. }| {
            let layouts =
                shape.variants.iter().map(Variant::selectors).map(|each| quote!(&[#(#k::field_layout(#each)),*]));
            quote_spanned!(Span::mixed_site()=> let offsets = #tags.offsets(#is_c, [#(#layouts),*]);)
        });
        quote_spanned!(Span::mixed_site()=>
            fn ty() -> #k::Type where #checked {
                #offsets
                #tags.ty::<Self>(::std::vec![#(#records),*])
            }

            fn each_variant(visit: &mut dyn ::core::ops::FnMut(&'static str, ::core::option::Option<&Self>)) where #checked {
                use #k::NoSample as _;
                #(#samples)*
            }

            #[inline]
            fn gather(&self, into: &mut #k::Arguments) where #checked {
                if #own.is_some() {
                    into.push(#tags.variants[match self { #(#patterns => #positions,)* }].1);
                }
                #(if let #patterns = self { #gathered } else if #own.is_some() { into.push_zeros(const { #words }) })*
            }

            #[inline]
            fn shape(&self, into: &mut ::std::vec::Vec<usize>) where #checked {
                if #own.is_none() {
                    match self { #(#patterns => { into.push(#all); #shaped })* }
                }
            }
        )
    } else {
        quote_spanned!(Span::mixed_site()=>
            fn ty() -> #k::Type where #checked {
                #(#records)*
            }

            #[inline]
            fn gather(&self, into: &mut #k::Arguments) where #checked {
                #(let #patterns = self; #gathered)*
            }

            #[inline]
            fn shape(&self, into: &mut ::std::vec::Vec<usize>) where #checked {
                #(let #patterns = self; #shaped)*
            }
        )
    };
    let localize = localize.unwrap_or(quote!(
        type Storage = ();
    ));
    let mut words = match shape.is_enum() {
        true => quote!(#k::total_words(&[::core::option::Option::Some(1) #(, #words)*])),
        false => quote!(#(#words)*),
    };
    // A constant can have no bound of its own.
    let counter = checked.map(|checked| {
        let words = std::mem::replace(&mut words, quote!(Self::__words()));
        quote!(impl #params #name #arguments #bounds {
            const fn __words() -> ::core::option::Option<usize> where #checked { #words }
        })
    });
    let cast = (shape.is_enum() && !shape.has_payload())
        .then(|| quote!(impl #params #k::Castable for #name #arguments #bounds {}));
    quote! {
        unsafe impl #params ::einkorn::Capture for #name #arguments #bounds {
            const WORDS: ::core::option::Option<usize> = #words;
            #localize
            #items
        }
        #counter
        impl #params #k::KernelStructsMustNotImplementDeref for #name #arguments #bounds {}
        #cast
    }
}

/// The type that holds each field's storage, and the items of the `impl` that use it.
pub fn localize(shape: &Shape, generics: &Generics, checked: Option<&TokenStream>) -> (TokenStream, TokenStream) {
    let (k, name, (_, arguments, _)) = (hidden(Span::mixed_site()), &shape.input.ident, generics.split_for_impl());
    let mut positions = (0..).map(syn::Index::from);
    let arms = shape.variants.iter().map(|variant| {
        let (Variant { path, members, skipped, .. }, names) = (variant, variant.names("field"));
        let (positions, kept) = (
            Vec::from_iter(positions.by_ref().take(names.len())),
            (0..skipped.len()).map(|at| quote::format_ident!("__skipped{at}")),
        );
        let kept = Vec::from_iter(kept);
        // No kernel reaches a skipped field, and the copy is never dropped.
        quote_spanned!(Span::mixed_site()=> #path { #(#members: #names,)* #(#skipped: #kept,)* } => #path {
            #(#members: ::einkorn::Capture::localize(#names, &raw mut (*storage).#positions, mode),)*
            #(#skipped: ::core::ptr::read(#kept),)*
        })
    });
    let (arms, types, declared) = (Vec::from_iter(arms), shape.types(), &generics.params);
    let bounds = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let bounds = bounds.filter(|bound| !matches!(bound, syn::WherePredicate::Type(bound) if quote::ToTokens::to_token_stream(&bound.bounded_ty).to_string() == "Self"));
    let storage = quote!(
        pub struct __Storage<#declared>(#(<#types as ::einkorn::Capture>::Storage,)* ::core::marker::PhantomData<#name #arguments>)
        where #checked #(#bounds),*;
    );
    let items = quote_spanned!(Span::mixed_site()=>
        type Storage = __Storage #arguments;

        #[inline(always)]
        unsafe fn localize(&self, storage: *mut Self::Storage, mode: &mut #k::Mode) -> Self where #checked {
            unsafe { match self { #(#arms,)* } }
        }
    );
    (storage, items)
}
