//! `&` and `&mut`, whose targets must live as long as they do in Rust.

use super::literal::literal;
use super::place::Access;
use super::state::{Both, Translator};
use crate::tokens::{at, hidden, is_option, plain};
use einkorn_front::syntax::Node;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use std::ptr;
use syn::{Expr, ExprReference, Result};

/// The borrows that become part of an expression's value.
fn borrows(expr: &Expr) -> Vec<*const ExprReference> {
    match plain(expr) {
        Expr::Reference(reference) => vec![reference],
        Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
            elems.iter().flat_map(borrows).collect()
        }
        Expr::Call(call) if matches!(plain(&call.func), Expr::Path(name) if is_option(&name.path, "Some") || name.path.is_ident("Ok")) => {
            call.args.iter().flat_map(borrows).collect()
        }
        _ => Vec::new(),
    }
}

impl Translator {
    /// Bounds the type of `expr` by `check`, a function of the runtime's. A `let` keeps the temporaries that its value
    /// borrows only if no call is around them, so where it may, the call stands in a branch of its own.
    pub(super) fn bounded(&self, check: &str, expr: &Expr, native: &TokenStream, span: Span) -> TokenStream {
        let (k, check) = (hidden(span), Ident::new(check, span));
        match borrows(expr).iter().any(|borrow| self.lent.contains(borrow) || self.kept.contains(borrow)) {
            true => quote_spanned!(span=> (if false { #k::#check(#k::unreached()) } else { #native })),
            false => quote_spanned!(span=> #k::#check(#native)),
        }
    }

    /// Translates the value of a `let`.
    pub(super) fn initial_value(&mut self, expr: &Expr) -> Result<Both> {
        let outer = std::mem::replace(&mut self.kept, borrows(expr));
        let both = self.expr(expr);
        self.kept = outer;
        both
    }

    /// Translates what a block, a branch or a closure gives.
    /// There `&v[i]` is the element itself, as a copy would not outlive it.
    pub(super) fn result(&mut self, expr: &Expr, translate: impl FnOnce(&mut Self) -> Result<Both>) -> Result<Both> {
        let outer = std::mem::replace(&mut self.lent, borrows(expr));
        let both = translate(self);
        self.lent = outer;
        both
    }

    pub(super) fn borrow(&mut self, reference: &ExprReference) -> Result<Both> {
        let (mutability, span) = (&reference.mutability, at(reference.and_token.span));
        if mutability.is_some() {
            self.refuse_in_guard(reference)?;
        } else if self.is_promoted(&reference.expr)? {
            let (slot, native) = self.constant(quote_spanned!(span=> { #reference }), span);
            return Ok((Node::Borrow { place: Node::Constant(slot).into(), mutable: false }.into(), native));
        }
        let access = match mutability {
            Some(_) => Access::Mutable,
            None if self.lent.contains(&ptr::from_ref(reference)) => Access::Lent,
            None => Access::Shared,
        };
        let (place, mut native) = self.place(&reference.expr, &access)?;
        // A written capture's variable is already a reference.
        let place = match place.node {
            Node::Local(local) if mutability.is_some() && (local as usize) < self.captures.len() => {
                native = quote_spanned!(span=> *#native);
                Node::Deref(place.into()).into()
            }
            _ => place,
        };
        let node = Node::Borrow { place: place.into(), mutable: mutability.is_some() };
        Ok((node.into(), quote_spanned!(span=> (&#mutability #native))))
    }

    /// Whether a reference to this constant outlives the function, as Rust has it do.
    fn is_promoted(&self, operand: &Expr) -> Result<bool> {
        Ok(match plain(operand) {
            Expr::Array(array) => {
                array.elems.iter().try_fold(true, |all, item| self.is_promoted(item).map(|is| all && is))?
            }
            Expr::Path(path) => path.path.get_ident().is_some_and(|name| {
                !is_option(&path.path, "None")
                    && !self.is_captured(name)
                    && self.binding(name).is_none_or(|at| at.local.is_none())
            }),
            other => literal(other)?.is_some(),
        })
    }
}
