//! What the translator keeps as it walks a body.

use crate::captures::Capture;
use crate::tokens::{at, hidden};
use einkorn_front::syntax::{self, Function, Local, Position, Receiver, Slot, Target, Unit};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote_spanned};
use std::collections::HashMap;
use syn::Lifetime;
use syn::ext::IdentExt;

/// A construct as a syntax tree, and as native Rust.
pub type Both<T = syntax::Expr> = (T, TokenStream);

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    /// Only here can a free name be a capture. Elsewhere it is a constant.
    Kernel,
    #[default]
    Helper,
    Reducer,
    /// Einkorn's own library, which has no positions, and is trusted to keep references apart from variables.
    Library,
}

pub(super) struct Binding {
    pub name: Ident,
    /// An item that is declared in the body has none.
    pub local: Option<Local>,
    /// The number of a team's closures around the binding.
    pub depth: usize,
    pub mutable: bool,
    /// Whether its text shows that it is no reference.
    pub is_value: bool,
}

/// Something that `break`, `continue` or `return` can leave.
pub(super) struct Enclosing {
    pub label: Option<Ident>,
    pub end: Target,
    /// Where `continue` goes, if this is a loop, and that loop's own end.
    pub next: Option<(Target, Target)>,
}

#[derive(Default)]
pub struct Translator {
    pub(super) mode: Mode,
    pub(super) captures: Vec<Capture>,
    pub(super) uses: Vec<Capture>,
    /// The number of slots so far.
    pub(super) slots: Slot,
    /// The slots, and groups of them, that no block has declared, each with the runtime's name for its value.
    pub(super) undeclared: Vec<(Ident, &'static str)>,
    pub(super) usize_slot: Option<Slot>,
    /// The bindings of each spelling, from the outermost.
    pub(super) bindings: HashMap<String, Vec<Binding>>,
    /// The spellings in scope, in the order in which they came.
    pub(super) in_scope: Vec<String>,
    /// The closure or function, then the loops and labelled blocks within it.
    pub(super) enclosing: Vec<Enclosing>,
    /// For each pattern's closure being translated, the locals from outside it that it names, and whether each is `mut`.
    pub(super) borrowed: Vec<Vec<(Local, Ident, bool)>>,
    /// For each local closure being translated, its first local, and those from outside it that it names.
    pub(super) closures: Vec<(Local, Vec<Local>)>,
    /// Statements for the start of the current closure, which explain its writes to outer locals.
    pub(super) checks: TokenStream,
    /// Statements with no effect, which compile only if rustc reads the user's names as this crate does.
    pub(super) name_checks: TokenStream,
    /// Statements with no effect, which raise the lints that the native form hides.
    pub(super) lints: TokenStream,
    /// Statements to precede the current one, which fill the slots of the constants in its patterns.
    pub(super) constants: Vec<TokenStream>,
    pub(super) files: Vec<String>,
    pub(super) next_id: u32,
    /// Whether the body needs [`either`].
    pub(super) names_constants: bool,
    /// The parameters that are a `usize` as they state no type.
    pub(super) plain_indices: Vec<Local>,
    pub(super) in_guard: bool,
    pub(super) in_scan_input: bool,
    /// The helper's name, and whether it is in an `impl` block.
    pub(super) own_name: Option<(Ident, bool)>,
    /// The method's name, if this is the body of an `impl` of one of std's operators.
    pub operator_method: Option<Ident>,
    /// Whether the helper's result is an `impl Trait`.
    pub gives_opaque: bool,
    /// The imports with a `*`, which go before the body so that they can hide none of its variables.
    pub(super) globs: TokenStream,
    /// The number of blocks around the present statement.
    pub(super) depth: usize,
    /// The method call, if any, whose result the present statement drops or gives.
    pub(super) statement: Option<*const syn::ExprMethodCall>,
    /// The borrows that are part of what the present block, branch or closure gives.
    pub(super) lent: Vec<*const syn::ExprReference>,
    /// The borrows that are part of the present `let`'s value.
    pub(super) kept: Vec<*const syn::ExprReference>,
}

impl Translator {
    pub fn new(mode: Mode, captures: Vec<Capture>) -> Self {
        // The first locals hold the captures.
        Self { mode, next_id: captures.len() as u32, captures, ..Self::default() }
    }

    pub fn forbid_recursion(&mut self, name: &Ident, is_associated: bool) {
        self.own_name = Some((name.unraw(), is_associated));
    }

    pub fn into_uses(self) -> Vec<Capture> {
        self.uses
    }

    /// The statements that must precede the body, and a closure that gives the bytes of its tree.
    pub fn finish(self, functions: Vec<Function>, receiver: Receiver) -> (TokenStream, TokenStream) {
        let captures = (0..self.captures.len() as u32).collect();
        let bytes = Literal::byte_string(&Unit { captures, functions, receiver, files: self.files.clone() }.encode());
        let (span, Self { name_checks, lints, globs, .. }) = (Span::mixed_site(), &self);
        let (k, either) = (hidden(span), self.names_constants.then(either));
        let prelude = quote_spanned!(span=>
            #[allow(unused_imports, clippy::pedantic)]
            use #k::traits::*;
            #globs
            #either
            #[allow(clippy::all, clippy::pedantic)]
            { #name_checks #lints }
        );
        (prelude, quote_spanned!(span=> || -> &'static [u8] { #bytes }))
    }

    pub(super) fn fresh(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id - 1
    }

    /// A variable that user code cannot name.
    pub(super) fn temporary(&mut self, span: Span) -> (Local, Ident) {
        let local = self.fresh();
        (local, format_ident!("__value_{local}", span = at(span)))
    }

    /// Gives an expression the position of a token.
    pub(super) fn located(&mut self, (mut expr, native): Both, span: Span) -> Both {
        if self.mode != Mode::Library && expr.at.is_none() {
            let (file, line) = (span.unwrap().file(), span.unwrap().line() as u32);
            let known = self.files.iter().position(|other| *other == file);
            self.files.extend(known.is_none().then_some(file));
            expr.at = Some(Position { file: known.unwrap_or(self.files.len() - 1) as u32, line });
        }
        (expr, native)
    }
}

pub(super) fn label(target: Target) -> Lifetime {
    Lifetime::new(&format!("'block_{target}"), Span::mixed_site())
}

pub(super) fn member(member: &syn::Member) -> syntax::Member {
    match member {
        syn::Member::Named(name) => syntax::Member::Named(name.unraw().to_string()),
        syn::Member::Unnamed(index) => syntax::Member::At(index.index),
    }
}

/// Declares the choice between a name and its capture. Only a plain value can come from the name, as the launch
/// prepares each view, and gives scratch its memory, in the capture.
fn either() -> TokenStream {
    quote_spanned!(Span::mixed_site()=>
        struct __Either<T>(T, T);
        impl<T: ::einkorn::Value> __Either<T> {
            #[inline(always)]
            fn __pick(self) -> T { self.0 }
        }
        trait __Captured<T> {
            fn __pick(self) -> T;
        }
        impl<T> __Captured<T> for __Either<T> {
            #[inline(always)]
            fn __pick(self) -> T { self.1 }
        }
    )
}
