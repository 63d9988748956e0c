//! The names and field paths that a kernel takes from around it.

use crate::names;
use crate::translate::{at, hidden};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

/// How a kernel uses a capture. The strongest use decides how it is taken.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    /// Borrowed.
    Shared,
    /// Given whole to a helper, so copied or reborrowed as in any call.
    Passed,
    /// Borrowed mutably, unless it is an atomic view.
    Written,
}

#[derive(Clone)]
pub struct Capture {
    pub root: Ident,
    pub fields: Vec<syn::Member>,
    pub usage: Use,
}

impl Capture {
    pub fn covers(&self, other: &Self) -> bool {
        names::same(&self.root, &other.root) && other.fields.starts_with(&self.fields)
    }

    /// The expression that takes the capture.
    pub fn take(&self) -> TokenStream {
        let Self { root, fields, .. } = self;
        let span = at(root.span());
        let k = hidden(span);
        match self.usage {
            Use::Shared => quote_spanned!(span=> #k::shared(&#root #(.#fields)*)),
            Use::Passed => quote_spanned!(span=> #root #(.#fields)*.__passed()),
            Use::Written => quote_spanned!(span=> #root #(.#fields)*.__written()),
        }
    }

    /// Binds the capture's variable. A copy is immutable, so that a `&mut self` method cannot change it.
    pub fn pattern(&self, position: usize) -> TokenStream {
        let variable = self.variable(position, proc_macro2::Span::call_site());
        if self.usage == Use::Written { quote!(mut #variable) } else { quote!(#variable) }
    }

    /// The variable that holds capture number `position` in the native body.
    pub fn variable(&self, position: usize, span: proc_macro2::Span) -> Ident {
        names::native(&self.root, position as u32, span)
    }
}

/// Keeps one capture for each path, and none for a path inside another, as the two borrows could conflict.
pub fn merge(mut uses: Vec<Capture>) -> Vec<Capture> {
    // The strongest use comes first, so that a borrow error points at it.
    uses.sort_by_key(|used| (used.fields.len(), std::cmp::Reverse(used.usage)));
    let mut merged: Vec<Capture> = Vec::new();
    for used in uses {
        match merged.iter_mut().find(|capture| capture.covers(&used)) {
            Some(capture) if used.usage == Use::Written => capture.usage = Use::Written,
            Some(_) => {}
            None => merged.push(used),
        }
    }
    merged
}

/// Nests values, or patterns, in balanced pairs, so that any number of them has a shallow type.
pub fn nest(items: &[TokenStream]) -> TokenStream {
    match items {
        [] => quote!(()),
        [only] => only.clone(),
        _ => {
            let (left, right) = items.split_at(items.len() / 2);
            let (left, right) = (nest(left), nest(right));
            quote!((#left, #right))
        }
    }
}
