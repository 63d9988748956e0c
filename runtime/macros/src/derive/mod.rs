//! `#[derive(Element)]` and `#[derive(Capture)]`.

mod capture;
mod shape;
mod value;

use crate::tokens::{hidden, refuse};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use shape::{Repr, Shape};
use syn::{DeriveInput, Result};

fn hide(items: TokenStream) -> TokenStream {
    quote_spanned!(Span::mixed_site()=> #[allow(warnings, clippy::all, clippy::pedantic)] const _: () = { #items };)
}

pub fn element(input: &DeriveInput) -> Result<TokenStream> {
    let mut shape = Shape::of(input)?;
    shape.repr = Repr::of(input).filter(|_| shape.has_payload());
    if let Some(skipped) = shape.variants.iter().flat_map(|variant| &variant.skipped).next() {
        return refuse(skipped, "an element has all its fields in a view; only `#[derive(Capture)]` can skip one");
    }
    // A generic struct is a value with any values in it, and an element with elements.
    let is_open = shape.has_payload() || input.generics.type_params().next().is_some();
    let (constant, checked) = shape
        .checked_fields(if is_open { "is_value" } else { "is_element" })
        .filter(|_| input.generics.params.is_empty())
        .unzip();
    let bounded = |as_value: bool| {
        if let Some(checked) = &checked {
            let mut generics = input.generics.clone();
            generics.make_where_clause().predicates.push(syn::parse_quote!(#checked: ::einkorn::Element));
            return generics;
        }
        let mut generics = shape.bounded(&if as_value { quote!(::einkorn::Value) } else { quote!(::einkorn::Element) });
        let plain =
            (!input.generics.params.is_empty()).then(|| syn::parse_quote!(Self: ::core::marker::Copy + 'static));
        generics.make_where_clause().predicates.extend::<Option<syn::WherePredicate>>(plain);
        generics
    };
    let (generics, strict) = (bounded(is_open), bounded(shape.has_payload()));
    let (k, name, (params, arguments, bounds)) = (hidden(Span::mixed_site()), &input.ident, generics.split_for_impl());
    let (capture, value) =
        (capture::implementation(&shape, &generics, None, None), value::implementation(&shape, &generics));
    let (element, fold) = (value::element(&shape, &strict), value::fold(&shape, &generics));
    let check = (!shape.is_enum()).then(|| {
        let (selectors, bounds) = (shape.variants[0].selectors(), &strict.where_clause);
        quote!(impl #params #name #arguments #bounds { fn __fields_are_elements() { #(#k::element_field(#selectors);)* } })
    });
    let reflexive = quote!(#[diagnostic::do_not_recommend] impl #params #k::conventional::From<Self> for #name #arguments #bounds {
        #[inline(always)]
        fn from_marked_kernel_fn<'__call>(value: Self) -> #k::Called<#k::conventional::Itself, Self> where Self: '__call {
            #k::conventional::itself(value)
        }
    });
    Ok(hide(
        quote!(#constant #capture #value #element #check #reflexive #fold impl #params #k::Chosen for #name #arguments #bounds {}),
    ))
}

pub fn capture(input: &DeriveInput) -> Result<TokenStream> {
    let shape = Shape::of(input)?;
    // Two bounds that differ only in a lifetime are ambiguous, so only a generic type states any.
    let is_generic = input.generics.type_params().next().is_some();
    let mut generics = if is_generic { shape.bounded(&quote!(::einkorn::Capture)) } else { input.generics.clone() };
    if is_generic {
        generics.make_where_clause().predicates.push(syn::parse_quote!(Self: ::core::marker::Sync));
    }
    let (k, name, types) = (hidden(Span::mixed_site()), &input.ident, Vec::from_iter(shape.types()));
    // The bound goes on each item and not on the `impl`, as a field may hold this type again.
    let (constant, checked) = shape.checked_fields("is_capture").unzip();
    let checked = checked.map(|checked| quote!(#checked: ::einkorn::Capture,));
    let (storage, localize) = capture::localize(&shape, &generics, checked.as_ref());
    let capture = capture::implementation(&shape, &generics, Some(localize), checked.as_ref());

    // Under `for<..>`, a bound that does not hold leaves the `impl` out, and is no error.
    let mut copied = generics.clone();
    copied.make_where_clause().predicates.push(syn::parse_quote!(for<'any> Self: ::core::marker::Copy));
    let mut plain = copied.clone();
    let fields = types.iter().map(|ty| -> syn::WherePredicate { syn::parse_quote!(for<'any> #ty: ::einkorn::Value) });
    plain.make_where_clause().predicates.extend(fields.chain([syn::parse_quote!(Self: 'static)]));
    let may_be_plain =
        input.generics.lifetimes().next().is_none() && shape.variants.iter().all(|variant| variant.skipped.is_empty());
    let value = may_be_plain.then(|| value::implementation(&shape, &plain));
    let ((params, arguments, bounds), copied) = (generics.split_for_impl(), &copied.where_clause);
    Ok(hide(quote! {
        #constant #storage #capture #value
        impl #params #k::Chosen for #name #arguments #copied {}
        #[diagnostic::do_not_recommend]
        impl #params #k::HoldsViews for #name #arguments #bounds {}
        #[diagnostic::do_not_recommend]
        impl #params #k::Writable for #name #arguments #bounds {}
    }))
}
