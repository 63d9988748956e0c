//! Expressions that are translated as others with the same meaning.

use crate::tokens::plain;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::{Expr, RangeLimits, parse_quote_spanned};

pub(super) fn iter_method(mutable: bool, span: Span) -> Ident {
    Ident::new(if mutable { "iter_mut" } else { "iter" }, span)
}

/// The iterator over `array[start..end]`, where `method` makes that over the array.
pub(super) fn items_of_part(part: &Expr, method: &Ident) -> Option<Expr> {
    let Expr::Index(syn::ExprIndex { expr: array, index, bracket_token, .. }) = plain(part) else { return None };
    let Expr::Range(syn::ExprRange { start, end, limits, .. }) = plain(index) else { return None };
    let span = bracket_token.span.join();
    let start = start.as_ref().map_or(quote_spanned!(span=> 0), |start| quote_spanned!(span=> #start));
    Some(match (end, limits) {
        (None, _) => parse_quote_spanned!(span=> (#array).#method().__from(#start)),
        (Some(end), RangeLimits::HalfOpen(_)) => {
            parse_quote_spanned!(span=> (#array).#method().__between(#start, #end))
        }
        (Some(last), _) => {
            let end = quote_spanned!(span=> { let last: usize = #last; last.saturating_add(1) });
            parse_quote_spanned!(span=> (#array).#method().__between(#start, #end))
        }
    })
}

/// The operator that a method of one of std's traits stands for.
pub(super) fn as_operator<'a>(method: &Ident, operands: impl IntoIterator<Item = &'a Expr>) -> Option<Expr> {
    const OPERATORS: [(&str, &str); 12] = [
        ("add", "+"),
        ("sub", "-"),
        ("mul", "*"),
        ("div", "/"),
        ("rem", "%"),
        ("bitand", "&"),
        ("bitor", "|"),
        ("bitxor", "^"),
        ("shl", "<<"),
        ("shr", ">>"),
        ("neg", "-"),
        ("not", "!"),
    ];
    let (name, span) = (method.to_string(), method.span());
    let (stem, suffix) = name.strip_suffix("_assign").map_or((&*name, ""), |stem| (stem, "="));
    let symbol = OPERATORS.iter().find(|(known, _)| *known == stem)?.1;
    let tokens = format!("{symbol}{suffix}").parse::<TokenStream>().ok()?.into_iter().map(|mut token| {
        token.set_span(span);
        token
    });
    match Vec::from_iter(operands)[..] {
        [only] if stem == "neg" || stem == "not" => Some(parse_quote_spanned!(span=> #(#tokens)* (#only))),
        [left, right] if stem != "neg" && stem != "not" => {
            Some(parse_quote_spanned!(span=> (#left) #(#tokens)* (#right)))
        }
        _ => None,
    }
}
