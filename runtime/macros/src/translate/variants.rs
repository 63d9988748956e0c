//! Has rustc or the first launch confirm that a path means the variant that has its last name.
//!
//! A pattern has no place for a slot, and only its scrutinee knows a generic enum's arguments. So its checks stand in an
//! arm of their own, which is never taken.

use super::slots::inferred_from;
use super::state::{Mode, Translator};
use crate::tokens::{at, has_lowercase, hidden, is_capitalised, is_option, last_name, plain};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, Pat, Path, UnOp};

/// Whether a path without fields is taken to be a variant in a pattern, and not a constant.
pub(super) fn is_variant(path: &Path) -> bool {
    is_capitalised(last_name(path)) && has_lowercase(last_name(path))
}

/// Whether an expression is a place that can be named twice, or `None` if it is no place.
fn is_fixed_place(expr: &Expr) -> Option<bool> {
    match plain(expr) {
        Expr::Path(path) => path.path.get_ident().filter(|name| !is_capitalised(name)).map(|_| true),
        Expr::Field(syn::ExprField { base: inner, .. })
        | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: inner, .. }) => {
            Some(is_fixed_place(inner) == Some(true))
        }
        Expr::Index(_) => Some(false),
        _ => None,
    }
}

impl Translator {
    /// Code that must not run, and gives a slot of the path's type. `Self` is no module, and needs none.
    fn confirmation(&mut self, path: &Path) -> Option<TokenStream> {
        let (name, span) = (last_name(path).unraw().to_string(), at(last_name(path).span()));
        if self.mode == Mode::Library || path.segments[0].ident == "Self" {
            return None;
        }
        if path.segments.iter().rev().nth(1).is_some_and(|owner| is_capitalised(&owner.ident)) {
            let (root, owner) = (&path.leading_colon, path.segments.iter().take(path.segments.len() - 1));
            return Some(quote_spanned!(span=> #root #(#owner::)* __a_capitalised_name_must_be_a_type()));
        }
        let ((_, slot), value) = (self.slot(span), Ident::new("__value", span));
        // The user's own span, so that rustc merges its error with that of the value which is made.
        let own = last_name(path).span();
        let k = hidden(own);
        Some(quote_spanned!(own=> #k::named(#[allow(warnings, clippy::all, clippy::pedantic)] |#value| {
            (#name, match *#value { #path { .. } => true, _ => false })
        }, #slot)))
    }

    pub(super) fn confirm_constructor(&mut self, path: &Path, made: TokenStream) -> TokenStream {
        let Some(confirmation) = self.confirmation(path) else { return made };
        let span = at(last_name(path).span());
        let (k, slot) = (hidden(span), inferred_from(confirmation, span));
        quote_spanned!(span=> #k::constructed(#made, #slot))
    }

    /// The checks of a pattern, where `__matched` refers to what it is matched with.
    fn checks(&mut self, pattern: &Pat) -> TokenStream {
        let (k, matched) = (hidden(Span::mixed_site()), Ident::new("__matched", Span::mixed_site()));
        let positions = |items: &syn::punctuated::Punctuated<Pat, syn::Token![,]>, at: usize| {
            let item = |(position, item): (usize, &Pat)| match item {
                Pat::Rest(_) => quote!(..,),
                _ if position == at => quote!(#matched,),
                _ => quote!(_,),
            };
            items.iter().enumerate().map(item).collect::<TokenStream>()
        };
        let each = |items: &'_ syn::punctuated::Punctuated<Pat, _>, around: &dyn Fn(TokenStream) -> TokenStream| {
            Vec::from_iter((0..items.len()).map(|at| around(positions(items, at))))
        };
        let (path, parts, outers): (Option<Path>, Vec<&Pat>, _) = match pattern {
            Pat::Paren(syn::PatParen { pat, .. })
            | Pat::Type(syn::PatType { pat, .. })
            | Pat::Reference(syn::PatReference { pat, .. })
            | Pat::Ident(syn::PatIdent { subpat: Some((_, pat)), .. }) => return self.checks(pat),
            Pat::Or(choice) => return choice.cases.iter().map(|case| self.checks(case)).collect(),
            Pat::Ident(name) => (Some(name.ident.clone().into()).filter(is_variant), Vec::new(), Vec::new()),
            Pat::Path(syn::ExprPath { qself: None, path, .. }) => {
                (Some(path.clone()).filter(is_variant), Vec::new(), Vec::new())
            }
            Pat::Tuple(tuple) => (None, tuple.elems.iter().collect(), each(&tuple.elems, &|items| quote!((#items)))),
            Pat::Slice(array) => (None, array.elems.iter().collect(), each(&array.elems, &|items| quote!([#items]))),
            Pat::TupleStruct(syn::PatTupleStruct { path, elems, .. }) => {
                (Some(path.clone()), elems.iter().collect(), each(elems, &|items| quote!(#path(#items))))
            }
            Pat::Struct(syn::PatStruct { path, fields, .. }) => {
                let outers = fields.iter().map(|syn::FieldPat { member, .. }| quote!(#path { #member: #matched, .. }));
                (Some(path.clone()), fields.iter().map(|field| &*field.pat).collect(), outers.collect())
            }
            _ => return TokenStream::new(),
        };
        let path = path.filter(|path| !is_option(path, "Some") && !is_option(path, "None"));
        let own = path.and_then(|path| self.confirmation(&path));
        let mut checks = own.map_or_else(TokenStream::new, |own| quote!(#k::matched(#own, #matched);));
        for (part, outer) in parts.into_iter().zip(outers) {
            let inner = self.checks(part);
            checks.extend((!inner.is_empty()).then(|| quote!(if let #outer = #matched { #inner })));
        }
        checks
    }

    /// The arm that confirms the variants in the patterns of a `match`, if they have any.
    pub(super) fn confirming_arm<'a>(&mut self, patterns: impl IntoIterator<Item = &'a Pat>) -> Option<TokenStream> {
        let (k, checks) =
            (hidden(Span::mixed_site()), TokenStream::from_iter(patterns.into_iter().map(|each| self.checks(each))));
        (!checks.is_empty()).then(|| {
            quote_spanned!(Span::mixed_site()=>
                #[allow(warnings, clippy::all, clippy::pedantic)]
                ref __matched if 'slot: { break 'slot false; #checks false } => #k::never(),
            )
        })
    }

    /// The statement to put before a `let` with a pattern that tests, and its value. A place stays one.
    pub(super) fn confirm_let(
        &mut self,
        pattern: &Pat,
        value: &Expr,
        native: TokenStream,
    ) -> (TokenStream, TokenStream) {
        let (Some(arm), span) = (self.confirming_arm([pattern]), Span::mixed_site()) else { return (quote!(), native) };
        match is_fixed_place(value) {
            Some(true) => (quote_spanned!(span=> match (#native) { #arm _ => {} }), native),
            Some(false) => (quote!(), quote_spanned!(span=> *match &(#native) { #arm __whole => __whole })),
            None => (quote!(), quote_spanned!(span=> match (#native) { #arm __whole => __whole })),
        }
    }
}
