//! `#[derive(Element)]` and `#[derive(Capture)]`.

use crate::translate::{at, hidden, refuse};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Generics, Member, Result, Type, parse_quote};

struct Fields<'a> {
    input: &'a DeriveInput,
    members: Vec<Member>,
    types: Vec<&'a Type>,
}

impl<'a> Fields<'a> {
    fn of(input: &'a DeriveInput) -> Result<Self> {
        let Data::Struct(data) = &input.data else {
            return refuse(&input.ident, "kernels take structs, not enums or unions; use integer constants for cases");
        };
        let packed = |attribute: &&syn::Attribute| {
            attribute
                .meta
                .require_list()
                .is_ok_and(|list| list.path.is_ident("repr") && list.tokens.to_string().contains("packed"))
        };
        if let Some(attribute) = input.attrs.iter().find(packed) {
            return refuse(attribute, "devices need aligned fields; remove `packed`");
        }
        Ok(Self {
            input,
            members: data.fields.members().collect(),
            types: data.fields.iter().map(|field| &field.ty).collect(),
        })
    }

    /// The struct's generics, where each field has the bound. A field that lacks it is reported at its own type.
    fn bounded(&self, bound: &TokenStream) -> Generics {
        let mut generics = self.input.generics.clone();
        let predicates = self.types.iter().map(|ty| -> syn::WherePredicate {
            let bound = bound.clone().into_iter().map(|mut token| {
                token.set_span(at(ty.span()));
                token
            });
            syn::parse_quote_spanned!(at(ty.span())=> #ty: #(#bound)*)
        });
        generics.make_where_clause().predicates.extend(predicates);
        generics
    }

    /// The `Capture` impl, with `storage` as its items that localise views. `describe` finds each field's type from the field
    /// itself, as a later attribute may change what is written.
    fn capture(&self, generics: &Generics, describe: TokenStream, storage: TokenStream) -> TokenStream {
        let (Self { members, .. }, name, k) = (self, &self.input.ident, hidden(Span::mixed_site()));
        let (params, arguments, bounds) = generics.split_for_impl();
        let names = members.iter().map(|member| match member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        });
        quote! {
            unsafe impl #params ::einkorn::Capture for #name #arguments #bounds {
                #storage

                fn ty() -> #k::Type {
                    let fields = [#((::core::mem::offset_of!(Self, #members), #k::Type::#describe(|whole: &Self| &whole.#members))),*];
                    #k::Type::record::<Self>(#k::Kind::Struct(&[#(#names),*]), fields)
                }

                #[inline]
                fn gather(&self, into: &mut #k::Arguments) {
                    #(::einkorn::Capture::gather(&self.#members, into);)*
                }
            }

            impl #params #k::KernelStructsMustNotImplementDeref for #name #arguments #bounds {}
        }
    }
}

pub fn element(input: &DeriveInput) -> Result<TokenStream> {
    let fields = Fields::of(input)?;
    let (Fields { members, types, .. }, name, k) = (&fields, &input.ident, hidden(Span::mixed_site()));
    let generics = fields.bounded(&quote!(::einkorn::Element));
    let capture = fields.capture(
        &generics,
        quote!(of_element_field),
        quote!(
            type Storage = ();
        ),
    );
    let (params, arguments, bounds) = generics.split_for_impl();
    let mut folded = generics.clone();
    folded.params.push(parse_quote!(__Reducer));
    let foldable = types.iter().map(|ty| -> syn::WherePredicate { parse_quote!(#ty: #k::Fold<__Reducer>) });
    folded.make_where_clause().predicates.extend(foldable);
    let (fold_params, _, fold_bounds) = folded.split_for_impl();
    Ok(quote_spanned!(Span::mixed_site()=>
        #[allow(warnings, clippy::all, clippy::pedantic)]
        const _: () = {
            #capture

            unsafe impl #params ::einkorn::Value for #name #arguments #bounds {
                const HAS_FLOAT: bool = false #(|| <#types as ::einkorn::Value>::HAS_FLOAT)*;

                #[inline]
                fn from_words(words: &mut impl ::core::iter::Iterator<Item = u64>) -> Self {
                    Self { #(#members: ::einkorn::Value::from_words(words)),* }
                }

                #[inline(always)]
                fn each_scalar(&self, visit: &mut impl ::core::ops::FnMut(*const u8, usize)) {
                    #(::einkorn::Value::each_scalar(&self.#members, visit);)*
                }

                #[inline(always)]
                unsafe fn load_relaxed(from: *mut Self) -> Self {
                    unsafe { Self { #(#members: ::einkorn::Value::load_relaxed(&raw mut (*from).#members)),* } }
                }

                #[inline(always)]
                unsafe fn store_relaxed(to: *mut Self, value: Self) {
                    unsafe { #(::einkorn::Value::store_relaxed(&raw mut (*to).#members, value.#members);)* }
                }
            }

            unsafe impl #params ::einkorn::Element for #name #arguments #bounds {}

            impl #fold_params #k::Fold<__Reducer> for #name #arguments #fold_bounds {
                #[inline(always)]
                fn fold_identity() -> Self {
                    Self { #(#members: #k::Fold::<__Reducer>::fold_identity()),* }
                }

                #[inline(always)]
                fn fold_join(a: Self, b: Self) -> Self {
                    Self { #(#members: #k::Fold::<__Reducer>::fold_join(a.#members, b.#members)),* }
                }
            }
        };
    ))
}

pub fn capture(input: &DeriveInput) -> Result<TokenStream> {
    let fields = Fields::of(input)?;
    let (Fields { members, types, .. }, name, k) = (&fields, &input.ident, hidden(Span::mixed_site()));
    // Two bounds that differ only in a lifetime are ambiguous, so only a generic struct states any.
    let generic = input.generics.type_params().next().is_some();
    let generics = if generic { fields.bounded(&quote!(::einkorn::Capture)) } else { input.generics.clone() };
    let (params, arguments, bounds) = generics.split_for_impl();
    let rooms = (0..members.len()).map(syn::Index::from);
    let capture = fields.capture(&generics, quote!(of_field), quote_spanned!(Span::mixed_site()=>
        type Storage = __Storage #arguments;

        #[inline(always)]
        unsafe fn localize(&self, storage: *mut Self::Storage, mode: &mut #k::Mode) -> Self {
            unsafe { Self { #(#members: ::einkorn::Capture::localize(&self.#members, &raw mut (*storage).#rooms, mode)),* } }
        }
    ));
    let declared = &generics.params;
    Ok(quote_spanned!(Span::mixed_site()=>
        #[allow(warnings, clippy::all, clippy::pedantic)]
        const _: () = {
            pub struct __Storage<#declared>(
                #(<#types as ::einkorn::Capture>::Storage,)*
                ::core::marker::PhantomData<#name #arguments>,
            ) #bounds;

            #capture

            #[diagnostic::do_not_recommend]
            impl #params #k::Writable for #name #arguments #bounds {}
        };
    ))
}
