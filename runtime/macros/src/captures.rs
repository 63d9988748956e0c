//! The names and field paths that a kernel takes from around it.

use crate::names;
use crate::tokens::{at, hidden, probe_name};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;

/// How a kernel uses a capture.
#[derive(Clone, PartialEq)]
pub enum Use {
    /// Borrowed.
    Shared,
    /// Borrowed as these methods take its items.
    Items(Vec<ItemMethod>),
    /// Borrowed, and read whole.
    Copied,
    /// Borrowed as this method takes it. A method whose result is not used is the likelier to change its receiver.
    Receiver { method: Ident, is_statement: bool },
    /// Given whole to a helper, so copied or reborrowed as in any call.
    Passed,
    /// Borrowed mutably, unless it is an atomic view.
    Written,
}

/// A method of something that is reached through an index, as in `levels[l].grid.relax()`.
#[derive(Clone, PartialEq)]
pub struct ItemMethod {
    /// From the first index on.
    pub steps: Vec<Step>,
    pub probe: Ident,
}

#[derive(Clone, PartialEq)]
pub enum Step {
    Index,
    Field(syn::Member),
    Deref,
}

impl ItemMethod {
    /// Code that must not run, which borrows the receiver as the method does.
    pub fn borrow(&self, root: &TokenStream) -> TokenStream {
        let (probe, span) = (&self.probe, at(self.probe.span()));
        let receiver = self.steps.iter().fold(root.clone(), |base, step| match step {
            Step::Index => quote_spanned!(span=> (*#base.__peek())),
            Step::Field(member) => quote_spanned!(span=> #base.#member),
            Step::Deref => quote_spanned!(span=> (*#base)),
        });
        quote_spanned!(span=> #receiver.#probe())
    }
}

impl Use {
    /// The strongest use decides how a capture is taken.
    fn strength(&self) -> u8 {
        match self {
            Self::Shared => 0,
            Self::Items(_) => 1,
            Self::Receiver { is_statement, .. } => 2 + u8::from(*is_statement),
            // A method may find its receiver behind a reference, which a copy needs to see.
            Self::Copied => 4,
            Self::Passed => 5,
            Self::Written => 6,
        }
    }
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

    /// The expression that takes the capture, from a place that stands for its root.
    pub fn take(&self, root: &TokenStream) -> TokenStream {
        let (fields, span) = (&self.fields, at(self.root.span()));
        let (k, place) = (hidden(span), quote_spanned!(span=> #root #(.#fields)*));
        let taken = match &self.usage {
            Use::Shared | Use::Copied => quote_spanned!(span=> &#place),
            Use::Receiver { method, .. } => {
                let probe = probe_name(method);
                quote_spanned!(span=> #k::Received(#place.#probe()).captured())
            }
            Use::Items(methods) => {
                let each = methods.iter().map(|method| method.borrow(&place));
                let kinds = each.map(|borrow| quote_spanned!(span=> #k::borrow(#borrow)));
                let kind = kinds.reduce(|a, b| quote_spanned!(span=> #k::either(#a, #b)));
                let kind = quote_spanned!(span=> 'slot: { break 'slot #k::Slot; #kind });
                let taken =
                    quote_spanned!(span=> #k::Taken(#k::keep(#kind, &#place), #place[#k::lens(#kind)].__taken()));
                quote_spanned!(span=> #k::Received(#taken.one()).captured())
            }
            Use::Passed => quote_spanned!(span=> #place.__passed()),
            Use::Written => quote_spanned!(span=> #place.__written()),
        };
        quote_spanned!(span=> #k::Checked(#taken).capture())
    }

    /// Whether its variable refers to what the user named, and is not that thing itself.
    pub fn is_borrowed(&self) -> bool {
        !matches!(self.usage, Use::Passed | Use::Written)
    }

    /// The variable that holds capture number `position` in the native body. It is immutable, so that no method changes a copy.
    pub fn variable(&self, position: usize, span: Span) -> Ident {
        names::renamed(&self.root, position as u32, span)
    }
}

/// Keeps one capture for each path, and none for a path inside another, as the two borrows could conflict.
pub fn merge(mut uses: Vec<Capture>) -> Vec<Capture> {
    // Of two methods, the later is the likelier to store what the earlier has computed.
    uses.reverse();
    // The strongest use comes first, so that a borrow error points at it.
    uses.sort_by_key(|used| (used.fields.len(), std::cmp::Reverse(used.usage.strength())));
    let mut merged: Vec<Capture> = Vec::new();
    for used in uses {
        match merged.iter_mut().find(|capture| capture.covers(&used)) {
            Some(capture) if used.usage == Use::Written => capture.usage = Use::Written,
            Some(Capture { fields, usage: Use::Items(methods), .. })
                if let (Use::Items(more), true) = (&used.usage, *fields == used.fields) =>
            {
                let new = Vec::from_iter(more.iter().filter(|method| !methods.contains(method)).cloned());
                methods.extend(new);
            }
            Some(_) => {}
            None => merged.push(used),
        }
    }
    merged
}
