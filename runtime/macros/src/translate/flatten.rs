//! `flat_map` and `flatten`. An iterator is one counted loop, so a chain with either becomes a loop in a loop.

use super::state::Translator;
use crate::tokens::{at, has_word, hidden, plain};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::{Expr, ExprForLoop, ExprMethodCall, parse_quote_spanned};

/// The adaptors that keep nothing from one item to the next.
const STATELESS: [&str; 5] = ["cloned", "copied", "filter", "filter_map", "map"];

/// The attribute of a loop whose `break` also leaves the loop around it.
pub(super) const INNER_LOOP: &str = "__inner_loop";

/// A chain, cut at its last `flat_map`.
struct Nested {
    /// An iterator over what the inner loops run over.
    outer: Expr,
    name: Ident,
    /// The rest of the chain, from one of those with that name.
    inner: TokenStream,
}

/// A closure's body, without the braces around a single expression.
fn tail(body: &Expr) -> &Expr {
    match plain(body) {
        Expr::Block(block) if let (None, [syn::Stmt::Expr(only, None)]) = (&block.label, &block.block.stmts[..]) => {
            tail(only)
        }
        other => other,
    }
}

impl Translator {
    /// Whether it does no harm to evaluate the arguments once for each inner loop.
    fn can_repeat(&self, call: &ExprMethodCall) -> bool {
        let changing = self.bindings.iter().filter(|(_, all)| all.iter().any(|binding| binding.mutable));
        let variables = Vec::from_iter(changing.map(|(name, _)| name.as_str()));
        call.args.last().is_none_or(|last| match plain(last) {
            // A `move` closure would start from new copies each time, which shows only if it can change them.
            Expr::Closure(closure) => {
                closure.capture.is_none() || !has_word(closure.body.to_token_stream(), &variables)
            }
            other => matches!(other, Expr::Path(_)),
        })
    }

    fn cut_chain(&self, chain: &Expr) -> Option<Nested> {
        let Expr::MethodCall(call @ ExprMethodCall { receiver, method, args, turbofish, .. }) = plain(chain) else {
            return None;
        };
        let span = method.span();
        let outer = match (method.to_string().as_str(), args.len()) {
            // `x.flat_map(|a| y.flat_map(f))` flattens `x.flat_map(|a| y.map(f))`.
            ("flat_map", 1)
                if let Expr::Closure(closure) = plain(&args[0])
                    && matches!(tail(&closure.body), Expr::MethodCall(last) if last.method == "flat_map")
                    && let Some(Nested { outer, .. }) = self.cut_chain(tail(&closure.body)) =>
            {
                let closure = syn::ExprClosure { body: outer.into(), ..closure.clone() };
                parse_quote_spanned!(span=> (#receiver).flat_map(#closure))
            }
            ("flat_map", 1) => parse_quote_spanned!(span=> (#receiver).map(#args)),
            ("flatten", 0) => (**receiver).clone(),
            (name, _) if STATELESS.contains(&name) && self.can_repeat(call) => {
                let Nested { outer, name, inner } = self.cut_chain(receiver)?;
                return Some(Nested { outer, name, inner: quote_spanned!(span=> #inner.#method #turbofish(#args)) });
            }
            _ => return None,
        };
        let name = Ident::new("inner", at(span));
        Some(Nested { outer, inner: quote_spanned!(span=> #name.into_iter()), name })
    }

    pub(super) fn nested_loops(&self, repeat: &ExprForLoop) -> Option<Expr> {
        let (Nested { outer, name, inner }, ExprForLoop { attrs, label, pat, body, .. }) =
            (self.cut_chain(&repeat.expr)?, repeat);
        let (span, mark) = (repeat.for_token.span, Ident::new(INNER_LOOP, name.span()));
        Some(parse_quote_spanned!(span=> #(#attrs)* for #name in #outer { #[#mark] #label for #pat in #inner #body }))
    }

    pub(super) fn nested_consumer(&self, call: &ExprMethodCall) -> Option<Expr> {
        let Nested { outer, name, inner } = self.cut_chain(&call.receiver).filter(|_| self.can_repeat(call))?;
        let (ExprMethodCall { method, args, turbofish, .. }, span) = (call, call.method.span());
        let (each, total) =
            (quote_spanned!(span=> |#name| #inner.#method #turbofish(#args)), Ident::new("total", at(span)));
        Some(match (method.to_string().as_str(), &Vec::from_iter(args)[..]) {
            ("all" | "any" | "for_each", _) => parse_quote_spanned!(span=> (#outer).#method(#each)),
            ("find" | "find_map" | "next", _) => parse_quote_spanned!(span=> (#outer).find_map(#each)),
            ("count", _) => parse_quote_spanned!(span=> (#outer).map(#each).sum::<usize>()),
            ("last" | "max" | "min" | "max_by" | "min_by" | "max_by_key" | "min_by_key", _) => {
                parse_quote_spanned!(span=> (#outer).filter_map(#each).#method(#args))
            }
            ("fold", [first, join]) => {
                parse_quote_spanned!(span=> (#outer).fold(#first, |#total, #name| #inner.fold(#total, #join)))
            }
            ("sum", _) => {
                let k = hidden(span);
                parse_quote_spanned!(span=> (#outer).fold(#k::Standard::zero #turbofish(), |#total, #name| #inner.__add_to(#total)))
            }
            _ => return None,
        })
    }
}
