//! Slots: empty variables whose types rustc infers from the body, and from which the runtime reads its facts.

use super::state::{Both, Mode, Translator};
use crate::tokens::{at, hidden};
use einkorn_front::syntax::Slot;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

const SLOTS_AT_ONCE: usize = 32;

/// A slot with the type of `unreached`, which never runs.
///
/// The borrow checker skips such code. So the types agree, but the slot takes on no lifetime of the body, which it outlives.
pub(super) fn inferred_from(unreached: impl ToTokens, span: Span) -> TokenStream {
    let k = hidden(span);
    quote_spanned!(span=> 'slot: { break 'slot #k::Slot; #unreached })
}

fn name(slot: Slot, span: Span) -> Ident {
    format_ident!("__slot{slot}", span = at(span))
}

impl Translator {
    /// A closure borrows the slots that it names. So in a body that may return one, each is behind a `&'static`.
    fn read(&self, name: &Ident) -> TokenStream {
        if self.gives_opaque { quote_spanned!(name.span()=> (*#name)) } else { name.to_token_stream() }
    }

    pub(super) fn slot(&mut self, span: Span) -> Both<Slot> {
        self.slots += 1;
        self.undeclared.push((name(self.slots - 1, Span::call_site()), "Slot"));
        (self.slots - 1, self.read(&name(self.slots - 1, span)))
    }

    /// A slot for the type `usize`.
    pub(super) fn usize_slot(&mut self) -> Slot {
        *self.usize_slot.get_or_insert_with(|| {
            self.undeclared.push((name(self.slots, Span::call_site()), "USIZE"));
            self.slots += 1;
            self.slots - 1
        })
    }

    /// Unwraps a `Called` through a new slot, which learns what was called.
    ///
    /// The call keeps the user's hygiene. Where a call and its argument differ in that, rustc's errors mark the whole macro.
    pub(super) fn returned(&mut self, called: TokenStream, span: Span) -> Both<Slot> {
        let ((slot, name), k) = (self.slot(span), hidden(span));
        let learnt = inferred_from(name, span);
        (slot, quote_spanned!(span=> #k::returned(#called, #learnt)))
    }

    /// Passes a value through `check`, a function of the runtime's that bounds its type, and a slot that learns the type.
    pub(super) fn tie(&mut self, check: &str, value: TokenStream, span: Span) -> Both<Slot> {
        let (k, check) = (hidden(span), Ident::new(check, span));
        self.returned(quote_spanned!(span=> #k::#check(#value)), span)
    }

    /// As [`Self::tie`], for a number. It has no lifetime, and there are many.
    pub(super) fn number(&mut self, value: TokenStream, span: Span) -> Both<Slot> {
        let ((slot, name), k) = (self.slot(span), hidden(span));
        (slot, quote_spanned!(span=> #k::number(#value, #name)))
    }

    /// Something whose value rustc knows. Both forms share one copy, as a macro in it need not give the same value twice.
    pub(super) fn constant(&mut self, block: TokenStream, span: Span) -> Both<Slot> {
        let inline = crate::tokens::inline();
        self.tie("constant", quote_spanned!(at(span)=> #inline || const #block), span)
    }

    /// A statement that never runs, of which rustc warns if the slot's callee is `#[must_use]`.
    pub(super) fn lint_dropped_call(&self, callee: Slot, span: Span) -> TokenStream {
        let (k, name) = (hidden(span), self.read(&name(callee, span)));
        let marker = quote_spanned!(span=> #k::marker(#name););
        quote_spanned!(at(span)=> 'slot: { break 'slot; #marker };)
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

    /// Joins a block's statements, each of which comes with the number of undeclared slots at its end. `first` is that at
    /// the block's start.
    ///
    /// rustc goes through all types that are still open at each step of inference. So a long block declares its slots a
    /// few at a time, and leaves the code around it one slot for them all.
    pub(super) fn with_slots(&mut self, first: usize, statements: Vec<(TokenStream, usize)>) -> TokenStream {
        if self.undeclared.len() - first <= SLOTS_AT_ONCE {
            return statements.into_iter().map(|(native, _)| native).collect();
        }
        let (span, slots) = (Span::mixed_site(), self.undeclared.split_off(first));
        let (k, group) = (hidden(span), format_ident!("__slots{}", self.fresh(), span = span));
        let (count, mut native, mut declared) = (statements.len(), Vec::new(), 0);
        for (position, (statement, end)) in statements.into_iter().enumerate() {
            if end - first > declared {
                let upto = (end - first).max(declared + SLOTS_AT_ONCE).min(slots.len());
                native.push(self.declaration(&slots[std::mem::replace(&mut declared, upto)..upto]));
            }
            // The last may be the block's value.
            if position + 1 == count {
                let (all, group) = (self.nested(&slots), self.read(&group));
                native.push(quote_spanned!(span=> 'slot: { break 'slot; #k::group(#all, #group) };));
            }
            native.push(statement);
        }
        self.undeclared.push((group, "Slot"));
        native.into_iter().collect()
    }

    /// The statement that declares the slots that are left, and a slot for them all, to follow the body.
    pub fn take_slots(&mut self) -> (TokenStream, TokenStream) {
        let (span, slots) = (Span::mixed_site(), std::mem::take(&mut self.undeclared));
        let (k, all) = (hidden(span), self.nested(&slots));
        (self.declaration(&slots), inferred_from(quote!(#k::all_slots(#all)), span))
    }

    fn declaration(&self, slots: &[(Ident, &str)]) -> TokenStream {
        let (k, names) = (hidden(Span::mixed_site()), slots.iter().map(|(name, _)| name));
        let values = slots.iter().map(|(_, value)| Ident::new(value, Span::mixed_site()));
        let borrow = self.gives_opaque.then(|| quote!(&));
        quote!(let (#(#names,)*) = (#(#borrow #k::#values,)*);)
    }

    /// The tuples are wide, as the depths of all helpers in a chain of calls add up against rustc's recursion limit.
    fn nested(&self, slots: &[(Ident, &str)]) -> TokenStream {
        if let [(only, _)] = slots {
            return self.read(only);
        }
        let parts = slots.chunks(slots.len().div_ceil(16).next_power_of_two()).map(|part| self.nested(part));
        quote!((#(#parts,)*))
    }
}
