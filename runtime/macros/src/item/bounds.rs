//! std's traits say nothing of a kernel's IR, so a bound by one of them gets the bound by its twin.

use crate::tokens::hidden;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::{GenericArgument, GenericParam, Generics, PathArguments, Token, Type, TypeParamBound, WherePredicate};

const BINARY: [&str; 10] = ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];

/// The twin of a trait of std, if it has one.
pub struct Twin {
    pub name: Ident,
    /// Its path up to the closing `>`.
    open: TokenStream,
    /// The trait's type argument, or else the implementing type.
    pub argument: TokenStream,
    /// The type that the path gives `Output`.
    output: Option<Type>,
    has_output: bool,
    /// Its method that stands for std's.
    pub method: &'static str,
}

impl Twin {
    pub fn of(path: &syn::Path, implementor: &TokenStream) -> Option<Self> {
        let last = path.segments.last()?;
        let (mut argument, mut output) = (implementor.clone(), None);
        if let PathArguments::AngleBracketed(given) = &last.arguments {
            for given in &given.args {
                match given {
                    GenericArgument::Type(ty) => argument = quote!(#ty),
                    GenericArgument::AssocType(bound) => output = Some(bound.ty.clone()),
                    _ => {}
                }
            }
        }
        let (name, span, text) = (&last.ident, last.ident.span(), last.ident.to_string());
        let (k, has_argument) = (hidden(span), !last.arguments.is_none());
        let (open, has_output, method) = match &*text {
            _ if BINARY.contains(&&*text) => {
                (quote_spanned!(span=> #k::ops::Operator<#k::ops::#name, #argument), true, "apply")
            }
            _ if let Some(op) = text.strip_suffix("Assign").filter(|op| BINARY.contains(op)) => {
                let op = Ident::new(op, span);
                (quote_spanned!(span=> #k::ops::Compound<#k::ops::#op, #argument), false, "assign")
            }
            "Neg" | "Not" => (quote_spanned!(span=> #k::ops::UnaryOperator<#k::ops::#name), true, "apply"),
            "Index" if has_argument => (quote_spanned!(span=> #k::Indexed<#argument), true, "__lend"),
            "IndexMut" if has_argument => (quote_spanned!(span=> #k::IndexedMut<#argument), false, "__at_mut"),
            "From" if has_argument => {
                (quote_spanned!(span=> #k::conventional::From<#argument), false, "from_marked_kernel_fn")
            }
            "Into" if has_argument => {
                (quote_spanned!(span=> #k::conventional::Into<#argument), false, "into_marked_kernel_fn")
            }
            _ => return None,
        };
        Some(Self { name: name.clone(), open, argument, output, has_output, method })
    }

    pub fn path(&self) -> TokenStream {
        let open = &self.open;
        quote!(#open>)
    }

    /// Without the output's type there is none, as `T::Output` would then be ambiguous.
    fn bound(&self) -> Option<TypeParamBound> {
        let (open, output) = (&self.open, self.output.iter());
        (!self.has_output || self.output.is_some()).then(|| syn::parse_quote!(#open #(, Output = #output)*>))
    }
}

pub fn add_twins(bounds: &mut Punctuated<TypeParamBound, Token![+]>, bounded: &TokenStream) {
    let twin = |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(bound) if bound.lifetimes.is_none() => Twin::of(&bound.path, bounded)?.bound(),
        _ => None,
    };
    let twins = Vec::from_iter(bounds.iter().filter_map(twin));
    bounds.extend(twins);
}

pub fn add_twins_to(generics: &mut Generics) {
    for param in &mut generics.params {
        if let GenericParam::Type(syn::TypeParam { ident, bounds, .. }) = param {
            add_twins(bounds, &quote!(#ident));
        }
    }
    for predicate in generics.where_clause.iter_mut().flat_map(|clause| &mut clause.predicates) {
        if let WherePredicate::Type(syn::PredicateType { bounded_ty, bounds, .. }) = predicate {
            add_twins(bounds, &quote!(#bounded_ty));
        }
    }
}
