//! std's traits say nothing of a kernel's IR. So a bound by one of them gets the bound by its twin, and a type that has
//! no other bound is taken to be a value.

use crate::tokens::{hidden, last_name};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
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
        TypeParamBound::Trait(bound) if last_name(&bound.path) == "Sum" => {
            Twin::of(&syn::parse_quote_spanned!(bound.span()=> Add<Output = #bounded>), bounded)?.bound()
        }
        TypeParamBound::Trait(bound) if bound.lifetimes.is_none() => Twin::of(&bound.path, bounded)?.bound(),
        _ => None,
    };
    let twins = Vec::from_iter(bounds.iter().filter_map(twin));
    bounds.extend(twins);
}

/// Whether a bound is one that any number has, or an operator.
fn is_standard(bound: &TypeParamBound) -> bool {
    const NAMES: [&str; 15] = [
        "Clone",
        "Copy",
        "Debug",
        "Default",
        "Display",
        "Eq",
        "Hash",
        "Ord",
        "PartialEq",
        "PartialOrd",
        "Product",
        "Send",
        "Sized",
        "Sum",
        "Sync",
    ];
    let TypeParamBound::Trait(syn::TraitBound { path, modifier, .. }) = bound else { return true };
    let is_operator = Twin::of(path, &quote!(Self)).is_some_and(|twin| !twin.name.to_string().starts_with("Index"));
    matches!(modifier, syn::TraitBoundModifier::None)
        && (is_operator || NAMES.iter().any(|name| last_name(path) == name))
}

fn value_bound(span: Span) -> TypeParamBound {
    syn::parse_quote_spanned!(span=> ::einkorn::Value)
}

/// For an associated type, which is left alone if it has no bounds.
pub fn complete_bounds(bounds: &mut Punctuated<TypeParamBound, Token![+]>, name: &Ident) {
    bounds.extend((!bounds.is_empty() && bounds.iter().all(is_standard)).then(|| value_bound(name.span())));
    add_twins(bounds, &quote!(Self::#name));
}

pub fn complete_generics(generics: &mut Generics, has_values: bool) {
    let predicates = generics.where_clause.iter_mut().flat_map(|clause| &mut clause.predicates);
    let mut clauses = Vec::from_iter(predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(clause) => Some(clause),
        _ => None,
    }));
    for param in &mut generics.params {
        let GenericParam::Type(syn::TypeParam { ident, bounds, .. }) = param else { continue };
        let own =
            clauses.iter().filter(|clause| matches!(&clause.bounded_ty, Type::Path(ty) if ty.path.is_ident(ident)));
        let is_value = has_values && own.flat_map(|clause| &clause.bounds).chain(&*bounds).all(is_standard);
        bounds.extend(is_value.then(|| value_bound(ident.span())));
        add_twins(bounds, &quote!(#ident));
    }
    for syn::PredicateType { bounded_ty, bounds, .. } in &mut clauses {
        add_twins(bounds, &quote!(#bounded_ty));
    }
}

/// Puts the kernels' iterators in the place of std's, and tells whether there were any.
pub fn replace_iterators(bounds: &mut Punctuated<TypeParamBound, Token![+]>) -> bool {
    let mut has_any = false;
    for bound in bounds {
        let TypeParamBound::Trait(syn::TraitBound { path, .. }) = bound else { continue };
        let syn::PathSegment { ident, arguments } = path.segments.last().expect("a path has a segment");
        let (k, span) = (hidden(ident.span()), ident.span());
        *bound = match ident.to_string().as_str() {
            "Iterator" | "DoubleEndedIterator" | "ExactSizeIterator" => {
                syn::parse_quote_spanned!(span=> #k::Steps #arguments)
            }
            "IntoIterator" => syn::parse_quote_spanned!(span=> #k::IntoSteps<Steps: #k::Steps #arguments>),
            _ => continue,
        };
        has_any = true;
    }
    has_any
}
