//! Slots: empty variables whose types rustc infers from the body, and from which the runtime reads its facts.

use super::state::{Both, Mode, Translator};
use crate::tokens::{at, hidden, nest};
use einkorn_front::syntax::Slot;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

/// A slot with the type of `unreached`, which never runs.
///
/// The borrow checker skips such code. So the types agree, but the slot takes on no lifetime of the body, which it outlives.
pub(super) fn inferred_from(unreached: impl ToTokens, span: Span) -> TokenStream {
    let k = hidden(span);
    quote_spanned!(at(span)=> 'slot: { break 'slot #k::Slot; #unreached })
}

fn name(slot: Slot, span: Span) -> Ident {
    format_ident!("__slot{slot}", span = at(span))
}

impl Translator {
    pub(super) fn slot(&mut self, span: Span) -> (Slot, Ident) {
        self.slots.0 += 1;
        (self.slots.0 - 1, name(self.slots.0 - 1, span))
    }

    /// A slot for the type `usize`.
    pub(super) fn usize_slot(&mut self) -> Slot {
        let slot = self.usize_slot.unwrap_or_else(|| self.slot(Span::call_site()).0);
        *self.usize_slot.insert(slot)
    }

    /// Unwraps a `Called` through a new slot, which learns what was called.
    pub(super) fn returned(&mut self, called: TokenStream, span: Span) -> Both<Slot> {
        let ((slot, name), k) = (self.slot(span), hidden(at(span)));
        let learnt = inferred_from(name, span);
        (slot, quote_spanned!(at(span)=> #k::returned(#called, #learnt)))
    }

    /// Passes a value through `check`, a function of the runtime's that bounds its type, and a slot that learns the type.
    pub(super) fn tie(&mut self, check: &str, value: TokenStream, span: Span) -> Both<Slot> {
        let (k, check) = (hidden(at(span)), Ident::new(check, at(span)));
        self.returned(quote_spanned!(at(span)=> #k::#check(#value)), span)
    }

    /// As [`Self::tie`], for a number. It has no lifetime, and there are many.
    pub(super) fn number(&mut self, value: TokenStream, span: Span) -> Both<Slot> {
        let ((slot, name), k) = (self.slot(span), hidden(at(span)));
        (slot, quote_spanned!(at(span)=> #k::number(#value, #name)))
    }

    /// Something whose value rustc knows. Both forms share one copy, as a macro in it need not give the same value twice.
    pub(super) fn constant(&mut self, block: TokenStream, span: Span) -> Both<Slot> {
        let inline = crate::tokens::inline();
        self.tie("constant", quote_spanned!(at(span)=> #inline || const #block), span)
    }

    /// A statement that has the launch check the type of a variable, to which Rust may have coerced a value.
    pub(super) fn check_coerced(&mut self, variable: &Ident, check: &str) -> TokenStream {
        if self.mode == Mode::Library {
            return TokenStream::new();
        }
        let span = at(variable.span());
        let ((_, name), k, check) = (self.slot(span), hidden(span), Ident::new(check, span));
        quote_spanned!(span=> 'slot: { break 'slot; #k::#check(&#variable, #name) };)
    }

    /// The statement that declares the slots since the last call, and a slot for them all, to follow the body.
    pub fn take_slots(&mut self) -> (TokenStream, TokenStream) {
        let (span, first) = (Span::mixed_site(), std::mem::replace(&mut self.slots.1, self.slots.0));
        let (k, slots) = (hidden(span), first..self.slots.0);
        let names = Vec::from_iter(slots.clone().map(|slot| name(slot, span).into_token_stream()));
        let values = slots.map(|slot| match Some(slot) == self.usize_slot {
            true => quote!(#k::USIZE),
            false => quote!(#k::Slot),
        });
        // One pattern for each group, as rustc's work on a name grows with the `let`s before it, and on a tuple with its size.
        let values = Vec::from_iter(values);
        let groups =
            names.chunks(64).zip(values.chunks(64)).map(|(names, values)| quote!(let (#(#names,)*) = (#(#values,)*);));
        let all = nest(&names);
        (groups.collect(), inferred_from(quote!(#k::all_slots(#all)), span))
    }
}
