//! Translates the kernel language. Each construct's two forms are made side by side, so that they can be compared.
//!
//! The native form never leaves a meaning to user code: names are resolved here, operators and built-in methods go
//! through sealed traits, and whatever the runtime cannot type from its operands passes through a slot.

mod call;
mod control;
mod effect_free;
mod expansion;
mod expr;
mod function;
mod literal;
mod message;
mod pattern;
mod place;
mod print;
mod update;

use crate::captures::Capture;
use crate::names;
use einkorn_ir::syntax::{self, Function, Local, Receiver, Slot, Target, Unit};
use expansion::has_macro;
pub use expansion::refuse_cfg;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::collections::HashSet;
use syn::ext::IdentExt;
use syn::{Expr, Lifetime, Result};

/// A construct as a syntax tree, and as native Rust.
pub type Both<T = syntax::Expr> = (T, TokenStream);

/// The user's location with the macro's hygiene, so that user code cannot name a generated variable.
pub fn at(span: Span) -> Span {
    span.resolved_at(Span::mixed_site())
}

/// The runtime's module for generated code.
pub fn hidden(span: Span) -> TokenStream {
    quote_spanned!(span=> ::einkorn::__kernel)
}

/// A body must be inlined into its loop to take on that loop's instruction set and constants.
pub fn inline() -> TokenStream {
    quote!(#[cfg_attr(not(debug_assertions), inline(always))])
}

/// The hidden twin of a method, which kernels call in its place. Its name explains the error if there is none.
pub fn sibling_name(name: &Ident) -> Ident {
    format_ident!("{name}_marked_kernel_fn", span = at(name.span()))
}

pub fn refuse<T>(tokens: impl ToTokens, message: impl std::fmt::Display) -> Result<T> {
    Err(syn::Error::new_spanned(tokens, message))
}

/// An expression without its parentheses, visible or from a `macro_rules!` fragment.
pub fn plain(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => plain(&inner.expr),
        Expr::Group(inner) => plain(&inner.expr),
        _ => expr,
    }
}

struct Binding {
    name: Ident,
    local: Local,
    /// The number of closures around the binding.
    depth: usize,
    mutable: bool,
}

/// Something that `break`, `continue` or `return` can leave.
struct Enclosing {
    label: Option<Ident>,
    end: Target,
    /// Where `continue` goes, if this is a loop.
    next: Option<Target>,
}

#[derive(Default)]
pub struct Translator {
    /// `None` in a helper, whose free names can only be constants.
    captures: Option<Vec<Capture>>,
    uses: Vec<Capture>,
    /// For each slot, its constructor and the call that describes it.
    slots: Vec<(TokenStream, TokenStream)>,
    /// The slots that learn what is called.
    calls: Vec<Slot>,
    bindings: Vec<Binding>,
    /// The closure or function, then the loops and labelled blocks within it.
    enclosing: Vec<Enclosing>,
    /// For each closure being translated, the locals from outside it that it names.
    borrowed: Vec<Vec<(Local, Ident)>>,
    /// Statements for the start of the current closure, which explain its writes to outer locals.
    checks: TokenStream,
    /// The `mut` names of the pattern that was just translated.
    variables: Vec<Ident>,
    /// Statements with no effect, which compile only if rustc reads the user's names as this crate does.
    name_checks: TokenStream,
    /// The closures that hold the body's `const` blocks.
    const_blocks: TokenStream,
    /// The spellings that have been checked not to be constants.
    bound_names: HashSet<String>,
    next_id: u32,
    /// Whether the body needs [`place::either`].
    names_constants: bool,
    in_guard: bool,
    in_scan_input: bool,
    in_reducer: bool,
    /// The helper's name, and whether it is in an `impl` block.
    own_name: Option<(Ident, bool)>,
}

impl Translator {
    pub fn for_kernel(captures: Vec<Capture>) -> Self {
        // The first locals hold the captures.
        Self { next_id: captures.len() as u32, captures: Some(captures), ..Self::default() }
    }

    pub fn for_helper() -> Self {
        Self::default()
    }

    pub fn for_reducer() -> Self {
        Self { in_reducer: true, ..Self::default() }
    }

    pub fn forbid_recursion(&mut self, name: &Ident, is_associated: bool) {
        self.own_name = Some((name.unraw(), is_associated));
    }

    pub fn into_uses(self) -> Vec<Capture> {
        self.uses
    }

    /// A closure that is never called. Its result has a byte for this body and for each that would be inlined in it.
    pub fn scale(&self) -> TokenStream {
        let span = Span::mixed_site();
        let slots: Vec<_> = self.calls.iter().map(|&slot| slot_name(slot, span)).collect();
        quote_spanned!(span=> move || {
            let (own, #(#slots),*) = (0_u8, #(#slots.marker()),*);
            move || (own, #(#slots),*)
        })
    }

    /// The statements that declare the slots, and a closure that describes the unit once rustc has filled them.
    pub fn finish(self, functions: Vec<Function>, receiver: Receiver) -> (TokenStream, TokenStream) {
        let captures = (0..self.captures.map_or(0, |captures| captures.len() as u32)).collect();
        let bytes = Literal::byte_string(&Unit { captures, functions, receiver }.encode());
        let span = Span::mixed_site();
        let k = hidden(span);
        let names: Vec<_> = (0..self.slots.len() as u32).map(|slot| slot_name(slot, span)).collect();
        let (kinds, facts): (Vec<_>, Vec<_>) = self.slots.into_iter().unzip();
        let (name_checks, either) = (self.name_checks, self.names_constants.then(place::either));
        let blocks = self.const_blocks;
        let slots = quote_spanned!(span=> use #k::traits::*; #either { #name_checks } #blocks #(let #names = #k::#kinds::new();)*);
        // The body has the same literals, and gets their lints.
        let facts = quote_spanned!(span=>
            #[allow(warnings, overflowing_literals, clippy::all, clippy::pedantic)]
            let facts = [#(#names.#facts),*];
        );
        (slots, quote_spanned!(span=> move || { #facts #k::Description::new(#bytes, &facts) }))
    }

    fn fresh(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id - 1
    }

    fn slot(&mut self, kind: TokenStream, fact: TokenStream, span: Span) -> (Slot, Ident) {
        self.slots.push((kind, fact));
        let slot = self.slots.len() as u32 - 1;
        (slot, slot_name(slot, span))
    }

    /// Passes `native` through a new slot, which learns its type.
    fn tie(&mut self, native: TokenStream, span: Span) -> Both<Slot> {
        let (slot, name) = self.slot(quote!(TypeSlot), quote!(fact()), span);
        (slot, quote_spanned!(at(span)=> #name.tie(#native)))
    }

    /// A path whose value rustc knows. It fails to compile if the path names anything else.
    fn constant(&mut self, path: &impl ToTokens, span: Span) -> Result<Both<Slot>> {
        if has_macro(path.to_token_stream()) {
            return refuse(path, "a kernel cannot have a macro inside a constant's path; give its value a `const`");
        }
        let value = quote_spanned!(at(span)=> const { #path });
        // By reference, as a constant that is too large must be refused before it is on a stack.
        let (slot, name) = self.slot(quote!(TypeSlot), quote_spanned!(at(span)=> value(&#value)), span);
        Ok((slot, quote_spanned!(at(span)=> #name.constant(#value))))
    }

    /// Both forms share one copy of the block, as a macro in it need not give the same value twice.
    fn const_block(&mut self, block: &syn::Block, span: Span) -> Both<Slot> {
        let ((_, closure), k, inline) = (self.temporary(span), hidden(at(span)), inline());
        self.const_blocks.extend(quote_spanned!(at(span)=> let #closure = #k::typed(#inline || const #block);));
        let (slot, name) = self.slot(quote!(TypeSlot), quote_spanned!(at(span)=> value_of(#closure)), span);
        (slot, quote_spanned!(at(span)=> #name.constant(#closure())))
    }

    fn bind(&mut self, name: &Ident, mutable: bool) -> (Local, Ident) {
        let local = self.fresh();
        self.bindings.push(Binding { name: name.clone(), local, depth: self.borrowed.len(), mutable });
        if name != "self" && self.bound_names.insert(name.to_string()) {
            // Rust would compare with a constant of this name, and not bind it. With the `@` that is an error.
            let mut name = name.clone();
            name.set_span(at(name.span()));
            self.name_checks.extend(quote_spanned!(name.span()=> let #name @ _ = ();));
        }
        (local, local_name(name, local))
    }

    /// A variable that user code cannot name.
    fn temporary(&mut self, span: Span) -> (Local, Ident) {
        let local = self.fresh();
        (local, format_ident!("__value_{local}", span = at(span)))
    }

    fn binding(&self, name: &Ident) -> Option<&Binding> {
        self.bindings.iter().rev().find(|binding| names::same(&binding.name, name))
    }

    /// Has rustc confirm which of the `declared` names, innermost first, a use refers to.
    fn confirm<'a>(checks: &mut TokenStream, declared: impl Iterator<Item = &'a Ident>, used: &Ident) {
        for name in declared {
            checks.extend(names::confirmation(name, used));
            if names::same(name, used) {
                break;
            }
        }
    }

    /// Resolves a use of a local.
    fn local(&mut self, name: &Ident) -> Option<Both> {
        Self::confirm(&mut self.name_checks, self.bindings.iter().rev().map(|binding| &binding.name), name);
        let &Binding { local, depth, .. } = self.binding(name)?;
        for borrowed in &mut self.borrowed[depth..] {
            if !borrowed.iter().any(|(other, _)| *other == local) {
                borrowed.push((local, local_name(name, local)));
            }
        }
        Some((syntax::Expr::Local(local), local_name(name, local).into_token_stream()))
    }

    fn scoped<T>(&mut self, translate: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mark = self.bindings.len();
        let result = translate(self);
        self.bindings.truncate(mark);
        result
    }
}

fn slot_name(slot: Slot, span: Span) -> Ident {
    format_ident!("__slot{slot}", span = at(span))
}

fn local_name(name: &Ident, local: Local) -> Ident {
    names::native(name, local, name.span())
}

fn label(target: Target) -> Lifetime {
    Lifetime::new(&format!("'block_{target}"), Span::mixed_site())
}

fn member(member: &syn::Member) -> syntax::Member {
    match member {
        syn::Member::Named(name) => syntax::Member::Named(name.unraw().to_string()),
        syn::Member::Unnamed(index) => syntax::Member::At(index.index),
    }
}

/// Whether the path is `name`, or `Option::name` in any spelling.
fn is_option(path: &syn::Path, name: &str) -> bool {
    let mut backwards = path.segments.iter().rev();
    backwards.next().is_some_and(|last| last.ident == name)
        && backwards.next().is_none_or(|owner| owner.ident == "Option")
}

fn is_capitalised(name: &Ident) -> bool {
    name.unraw().to_string().starts_with(char::is_uppercase)
}
