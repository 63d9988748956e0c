//! The impls that make a type plain data, an element of views, and something that the built-in reducers combine.

use super::shape::{Repr, Shape, Variant};
use crate::tokens::hidden;
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Generics, parse_quote};

pub fn implementation(shape: &Shape, generics: &Generics) -> TokenStream {
    let (k, name, (params, arguments, bounds)) =
        (hidden(Span::mixed_site()), &shape.input.ident, generics.split_for_impl());
    let made = |Variant { path, members, .. }: &Variant, field: TokenStream| quote!(#path { #(#members: #field),* });
    let read = shape
        .variants
        .iter()
        .map(|variant| made(variant, quote_spanned!(Span::mixed_site()=> ::einkorn::Value::from_words(words))));
    let default = shape.variants.iter().find(|variant| variant.is_default).unwrap_or(&shape.variants[0]);
    let blank = made(default, quote!(::einkorn::Value::blank()));
    let same = shape.variants.iter().map(|variant| {
        let (left, right, a, b) =
            (variant.pattern("left"), variant.pattern("right"), variant.names("left"), variant.names("right"));
        quote!((#left, #right) => true #(&& ::einkorn::Value::same(#a, #b))*)
    });
    let (order, comparer) = (order(shape), comparer(shape));
    let (types, tags, memory) = (shape.types(), shape.tags(), memory(shape));
    let from_words = match shape.is_enum() {
        true => quote_spanned!(Span::mixed_site()=> let tag = words.next(); [#(#read),*][#tags.position(tag)]),
        false => quote!(#(#read)*),
    };
    quote_spanned!(Span::mixed_site()=>
        unsafe impl #params ::einkorn::Value for #name #arguments #bounds {
            const HAS_FLOAT: bool = false #(|| <#types as ::einkorn::Value>::HAS_FLOAT)*;

            #[inline]
            fn from_words(words: &mut impl ::core::iter::Iterator<Item = u64>) -> Self {
                #from_words
            }

            #[inline(always)]
            fn blank_fields() -> Self {
                #blank
            }

            #[inline(always)]
            fn same_fields(&self, other: &Self) -> bool {
                match (self, other) { #(#same,)* _ => false }
            }

            #[inline(always)]
            fn order_fields(&self, other: &Self) -> ::core::option::Option<::core::cmp::Ordering> {
                #order
            }

            // A marked `impl` gives the type an inherent function, which comes before the trait's of the same name.
            #[inline(always)]
            fn same(&self, other: &Self) -> bool {
                use #k::Unmarked as _;
                Self::__marked_eq(self, other).into_result()
            }

            #[inline(always)]
            fn order(&self, other: &Self) -> ::core::option::Option<::core::cmp::Ordering> {
                use #k::Unmarked as _;
                Self::__marked_partial_cmp(self, other).into_result()
            }

            fn comparer(survey: &mut #k::Survey) -> #k::Comparer {
                use #k::Unmarked as _;
                let own = |value: Self| (Self::__marked_eq(&value, &value), Self::__marked_partial_cmp(&value, &value));
                survey.own(own, |survey| #comparer)
            }

            #[inline(always)]
            fn blank() -> Self {
                use #k::Unmarked as _;
                Self::__marked_default().into_result()
            }

            #[inline(always)]
            fn kernel_default() -> #k::Called<impl #k::Callee, Self> where for<'any> Self: ::core::default::Default {
                use #k::Unmarked as _;
                Self::__marked_default()
            }

            #memory
        }
    )
}

/// The comparers of the fields, arranged as the type's description is.
fn comparer(shape: &Shape) -> TokenStream {
    let k = hidden(Span::mixed_site());
    let records =
        shape.variants.iter().map(Variant::selectors).map(
            |each| quote_spanned!(Span::mixed_site()=> #k::Comparer::of_parts(::std::vec![#(survey.field(#each)),*])),
        );
    match shape.is_enum() {
        true => quote!(#k::Comparer::of_parts(::std::vec![#k::Comparer::Scalars #(, #records)*])),
        false => quote!(#(#records)*),
    }
}

/// The body that orders by the tags, and then by each field in turn.
fn order(shape: &Shape) -> TokenStream {
    let arms = shape.variants.iter().filter(|variant| !variant.members.is_empty()).map(|variant| {
        let (left, right, a, b) =
            (variant.pattern("left"), variant.pattern("right"), variant.names("left"), variant.names("right"));
        quote_spanned!(Span::mixed_site()=> (#left, #right) => {#(match ::einkorn::Value::order(#a, #b) {
            ::core::option::Option::Some(::core::cmp::Ordering::Equal) => {}
            order => return order,
        })*})
    });
    let patterns = shape.variants.iter().map(|variant| &variant.path);
    let ranks = if shape.is_enum() { shape.discriminants() } else { vec![quote!(0)] };
    quote_spanned!(Span::mixed_site()=>
        match (self, other) { #(#arms)* _ => {} }
        let rank = |value: &Self| -> i128 { match value { #(#patterns { .. } => #ranks,)* } };
        ::core::cmp::PartialOrd::partial_cmp(&rank(self), &rank(other))
    )
}

/// How an element is reached where another thread may be writing it.
fn memory(shape: &Shape) -> TokenStream {
    let (k, members) = (hidden(Span::mixed_site()), &shape.variants[0].members);
    let (each, load, store) = if shape.repr.is_some() {
        (
            quote_spanned!(Span::mixed_site()=> visit(::core::ptr::from_ref(self).cast(), #k::exchange_enum::<Self>)),
            quote_spanned!(Span::mixed_site()=> let _lock = #k::lock_enum(from.cast()); *from),
            quote_spanned!(Span::mixed_site()=> let _lock = #k::lock_enum(to.cast()); *to = value),
        )
    } else if shape.has_payload() {
        // It is no element.
        return TokenStream::new();
    } else if shape.is_enum() {
        (
            quote_spanned!(Span::mixed_site()=> visit(::core::ptr::from_ref(self).cast(), #k::exchange_scalar::<Self>)),
            quote_spanned!(Span::mixed_site()=> #k::Tags::load(from)),
            quote_spanned!(Span::mixed_site()=> #k::Tags::store(to, value)),
        )
    } else {
        (
            quote_spanned!(Span::mixed_site()=> #(::einkorn::Value::each_part(&self.#members, visit);)*),
            quote_spanned!(Span::mixed_site()=> Self { #(#members: ::einkorn::Value::load_relaxed(&raw mut (*from).#members)),* }),
            quote_spanned!(Span::mixed_site()=> #(::einkorn::Value::store_relaxed(&raw mut (*to).#members, value.#members);)*),
        )
    };
    quote_spanned!(Span::mixed_site()=>
        #[inline(always)]
        fn each_part(&self, visit: &mut impl ::core::ops::FnMut(*const u8, #k::Exchange)) {
            #each
        }

        #[inline(always)]
        unsafe fn load_relaxed(from: *mut Self) -> Self {
            unsafe { #load }
        }

        #[inline(always)]
        unsafe fn store_relaxed(to: *mut Self, value: Self) {
            unsafe { #store }
        }
    )
}

/// An enum whose fields or layout do not suit a view is left a value.
pub fn element(shape: &Shape, generics: &Generics) -> TokenStream {
    let (k, name, (params, arguments, bounds)) =
        (hidden(Span::mixed_site()), &shape.input.ident, generics.split_for_impl());
    // Under `for<..>`, a bound that does not hold leaves the `impl` out, and is no error.
    let mut numeric = generics.clone();
    let payloads = shape.types().map(|ty| -> syn::WherePredicate { parse_quote!(for<'any> #ty: #k::OnlyNumbers) });
    numeric.make_where_clause().predicates.extend(payloads);
    let (numeric, element) =
        (&numeric.where_clause, quote!(unsafe impl #params ::einkorn::Element for #name #arguments));
    if !shape.is_enum() {
        return quote!(#element #bounds {} unsafe impl #params #k::OnlyNumbers for #name #arguments #numeric {});
    }
    let at = name.span();
    if shape.has_payload() {
        let Some(Repr { integer, .. }) = &shape.repr else {
            let mut never = generics.clone();
            never.make_where_clause().predicates.push(parse_quote!(for<'any> Self: #k::HasIntegerRepr));
            let never = &never.where_clause;
            return quote!(#element #never {});
        };
        let discriminants = shape.discriminants();
        let size = quote!(::core::mem::size_of::<::core::primitive::#integer>());
        let check = quote_spanned!(at=> const _: () = #k::Tags::check_discriminants(#size, &[#(#discriminants),*]););
        return quote!(#check #element #numeric {});
    }
    let variants = Vec::from_iter(shape.variants.iter().map(|variant| syn::Ident::new_raw(&variant.name, at)));
    let check = quote_spanned!(at=> const _: () = {
        #k::Tags::check_element(&[#((#name::#variants, #name::#variants as i128)),*]);
        #k::Tags::check_discriminants(::core::mem::size_of::<#name>(), &[#(#name::#variants as i128),*]);
    };);
    quote!(#check #element #bounds {})
}

/// A struct is reduced field by field.
pub fn fold(shape: &Shape, generics: &Generics) -> Option<TokenStream> {
    let (k, name, Variant { members, types, .. }) =
        (hidden(Span::mixed_site()), &shape.input.ident, &shape.variants[0]);
    let (mut folded, tried) = (generics.clone(), shape.instances());
    folded.params.push(parse_quote!(__Reducer));
    let foldable = types.iter().map(|ty| -> syn::WherePredicate { parse_quote!(for<'any> #ty: #k::Fold<__Reducer>) });
    folded.make_where_clause().predicates.extend(foldable);
    let ((params, _, bounds), (_, arguments, _)) = (folded.split_for_impl(), generics.split_for_impl());
    (!shape.is_enum()).then(|| {
        quote_spanned!(Span::mixed_site()=> impl #params #k::Fold<__Reducer> for #name #arguments #bounds {
            #[inline(always)]
            fn fold_identity() -> Self {
                Self { #(#members: #k::Fold::<__Reducer>::fold_identity()),* }
            }

            #[inline(always)]
            fn fold_join(a: Self, b: Self) -> Self {
                Self { #(#members: #k::Fold::<__Reducer>::fold_join(a.#members, b.#members)),* }
            }

            fn with_other_operator(op: #k::Binary) -> ::core::option::Option<&'static str> {
                use #k::NoOperator as _;
                let differs = match op {
                    #k::Binary::Add => false #(|| #k::Operators::<#tried>::adds_otherwise() || #k::Operators::<#tried>::accumulates_otherwise())*,
                    #k::Binary::Mul => false #(|| #k::Operators::<#tried>::multiplies_otherwise())*,
                    #k::Binary::Min | #k::Binary::Max => false #(|| #k::Operators::<#tried>::orders_otherwise())*,
                    _ => false,
                };
                differs.then(::core::any::type_name::<Self>)
                    #(.or_else(|| <#types as #k::Fold<__Reducer>>::with_other_operator(op)))*
            }
        })
    })
}
