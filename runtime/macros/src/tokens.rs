//! Spans, paths and small questions about syntax, which every macro needs.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Result};

/// The user's location with the macro's hygiene, so that user code cannot name a generated variable.
pub fn at(span: Span) -> Span {
    span.resolved_at(Span::mixed_site())
}

/// Parentheses at the user's expression. rustc would report what stands in the macro's own at the whole macro.
pub fn shown_at(expr: &Expr, native: TokenStream) -> TokenStream {
    quote_spanned!(span_of(expr)=> (#native))
}

/// The runtime's module for generated code.
pub fn hidden(span: Span) -> TokenStream {
    quote_spanned!(span=> ::einkorn::__kernel)
}

/// A body must be inlined into its loop to take on that loop's instruction set and constants.
pub fn inline() -> TokenStream {
    quote!(#[cfg_attr(not(debug_assertions), inline(always))])
}

/// Allows the lints that generated code would raise by its form. A body also allows `unreachable_code`, after its prelude.
pub fn allow_generated() -> TokenStream {
    quote!(#[allow(
        unused_parens, unused_braces, unused_labels, unused_imports, unused_qualifications,
        irrefutable_let_patterns, refining_impl_trait, private_bounds, private_interfaces, missing_docs,
        clippy::all, clippy::pedantic
    )])
}

/// The hidden twin of a method, which kernels call in its place. Its name explains the error if there is none.
pub fn sibling_name(name: &Ident) -> Ident {
    format_ident!("{name}_marked_kernel_fn", span = name.span())
}

/// A second twin, which only borrows its receiver: mutably if the method does.
pub fn probe_name(name: &Ident) -> Ident {
    format_ident!("{name}_marked_kernel_fn_", span = name.span())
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

/// The token that says what an expression does. `Spanned` would print all of it, at each level of nesting.
pub fn span_of(expr: &Expr) -> Span {
    match plain(expr) {
        Expr::Array(array) => array.bracket_token.span.join(),
        Expr::Assign(assign) => assign.eq_token.span,
        Expr::Binary(binary) => binary.op.span(),
        Expr::Block(block) => block.block.brace_token.span.join(),
        Expr::Call(call) => span_of(&call.func),
        Expr::Cast(cast) => cast.as_token.span,
        Expr::Closure(closure) => closure.or1_token.span,
        Expr::Field(field) => field.member.span(),
        Expr::ForLoop(repeat) => repeat.for_token.span,
        Expr::If(branch) => branch.if_token.span,
        Expr::Index(indexed) => indexed.bracket_token.span.join(),
        Expr::Loop(repeat) => repeat.loop_token.span,
        Expr::Match(choice) => choice.match_token.span,
        Expr::MethodCall(call) => call.method.span(),
        Expr::Reference(reference) => reference.and_token.span,
        Expr::Try(option) => option.question_token.span,
        Expr::Tuple(tuple) => tuple.paren_token.span.join(),
        Expr::Unary(unary) => unary.op.span(),
        Expr::While(repeat) => repeat.while_token.span,
        other => other.span(),
    }
}

/// Whether the path is `name`, or `Option::name` in any spelling.
pub fn is_option(path: &syn::Path, name: &str) -> bool {
    let mut backwards = path.segments.iter().rev();
    backwards.next().is_some_and(|last| last.ident == name)
        && backwards.next().is_none_or(|owner| owner.ident == "Option")
}

/// Whether one of the words stands anywhere in the code.
pub fn has_word(code: TokenStream, words: &[&str]) -> bool {
    code.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_word(group.stream(), words),
        TokenTree::Ident(word) => words.iter().any(|sought| word == sought),
        _ => false,
    })
}

pub fn is_capitalised(name: &Ident) -> bool {
    name.unraw().to_string().starts_with(char::is_uppercase)
}

pub fn has_lowercase(name: &Ident) -> bool {
    name.unraw().to_string().contains(char::is_lowercase)
}

pub fn last_name(path: &syn::Path) -> &Ident {
    &path.segments.last().expect("a path has a segment").ident
}

/// `a.b.c` as its root and its fields.
pub fn field_path(expr: &Expr) -> Option<(&Ident, Vec<syn::Member>)> {
    match plain(expr) {
        Expr::Path(path) if path.qself.is_none() && !is_option(&path.path, "None") => {
            Some((path.path.get_ident()?, Vec::new()))
        }
        Expr::Field(field) => {
            field_path(&field.base).map(|(root, fields)| (root, [fields, vec![field.member.clone()]].concat()))
        }
        _ => None,
    }
}

/// A place, and then each place that it is a part of.
pub fn chain(place: &Expr) -> impl Iterator<Item = &Expr> {
    std::iter::successors(Some(plain(place)), |expr| match expr {
        Expr::Field(field) => Some(plain(&field.base)),
        Expr::Index(index) => Some(plain(&index.expr)),
        Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. }) => Some(plain(expr)),
        _ => None,
    })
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
