//! Questions about a marked function's signature, and the ways in which its sibling's differs.

use super::bounds::replace_iterators;
use crate::tokens::has_word;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{GenericParam, Generics, ReturnType, Signature, Type, TypeParam};

/// The names of the types and constants.
pub fn generic_names(generics: &Generics) -> impl Iterator<Item = TokenStream> {
    generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(ty) => Some(ty.ident.to_token_stream()),
        GenericParam::Const(constant) => Some(constant.ident.to_token_stream()),
        GenericParam::Lifetime(_) => None,
    })
}

pub fn type_names(generics: &Generics) -> impl Iterator<Item = TokenStream> {
    generics.type_params().map(|ty| ty.ident.to_token_stream())
}

pub fn has_impl(code: TokenStream) -> bool {
    has_word(code, &["impl"])
}

/// A kernel has each view that it writes as a `ViewRef`, to which the host's own views are coerced.
pub fn borrow_as_view_ref(ty: &mut Type) {
    if let Type::Reference(syn::TypeReference { mutability: Some(_), elem, .. }) = ty
        && let Type::Path(syn::TypePath { qself: None, path }) = &mut **elem
        && let Some(syn::PathSegment { ident, arguments: syn::PathArguments::AngleBracketed(given) }) =
            path.segments.last()
        && (ident == "View" || ident == "Scratch")
        && given.args.len() == 2
    {
        *path = syn::parse_quote_spanned!(ident.span()=> ::einkorn::ViewRef #given);
    }
}

/// Gives the sibling the kernels' iterators, and tells whether it has any.
pub fn replace_iterators_in(signature: &mut Signature, anonymous: &mut [TypeParam]) -> bool {
    let Generics { params, where_clause, .. } = &mut signature.generics;
    let named = params.iter_mut().filter_map(|param| if let GenericParam::Type(ty) = param { Some(ty) } else { None });
    let clauses = where_clause.iter_mut().flat_map(|clause| &mut clause.predicates).filter_map(|clause| match clause {
        syn::WherePredicate::Type(clause) => Some(&mut clause.bounds),
        _ => None,
    });
    let result = match &mut signature.output {
        ReturnType::Type(_, ty) => {
            if let Type::ImplTrait(opaque) = &mut **ty {
                Some(&mut opaque.bounds)
            } else {
                None
            }
        }
        ReturnType::Default => None,
    };
    let all = named.chain(anonymous).map(|param| &mut param.bounds).chain(clauses).chain(result);
    all.map(replace_iterators).fold(false, |any, has| any | has)
}

/// Whether the type is `Self`, or a tuple that has it.
pub fn is_self(ty: &Type) -> bool {
    match ty {
        Type::Tuple(tuple) => tuple.elems.iter().any(is_self),
        other => matches!(other, Type::Path(ty) if ty.qself.is_none() && ty.path.is_ident("Self")),
    }
}

/// The type behind any references.
pub fn referent(ty: &mut Type) -> &mut Type {
    match ty {
        Type::Reference(syn::TypeReference { elem, .. })
        | Type::Paren(syn::TypeParen { elem, .. })
        | Type::Group(syn::TypeGroup { elem, .. }) => referent(elem),
        other => other,
    }
}
