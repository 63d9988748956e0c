//! `print!`, `println!`, `eprint!` and `eprintln!`.
//!
//! The format goes to std's own `write!`, in a function of the arguments that only the host runs. So rustc checks it,
//! and all that is read from it here is the names that it takes from around it.

use super::state::{Both, Mode, Translator};
use crate::tokens::{at, hidden, nest, plain, refuse};
use einkorn_front::syntax::Node;
use proc_macro2::Ident;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, ExprPath, Lit, LitStr, Macro, Result, Token};

/// The names of arguments, widths and precisions in a format, in order.
fn names_in(format: &str) -> Vec<&str> {
    let (mut names, mut rest) = (Vec::new(), format);
    while let Some((_, after)) = rest.split_once('{') {
        if let Some(after) = after.strip_prefix('{') {
            rest = after;
            continue;
        }
        let (argument, options) = after.split_at(after.find([':', '}']).unwrap_or(after.len()));
        // Any character can be the fill, even `}` or `$`.
        let aligned = options.strip_prefix(':').and_then(|options| {
            let mut chars = options.chars();
            chars.next().and(chars.as_str().strip_prefix(['<', '^', '>']))
        });
        let options = aligned.unwrap_or(options);
        let (options, after) = options.split_once('}').unwrap_or((options, ""));
        let counts = options.split_inclusive('$').filter_map(|part| part.strip_suffix('$'));
        let counts = counts.filter_map(|part| part.rsplit(|c: char| c.is_ascii_punctuation() && c != '_').next());
        names.extend([argument].into_iter().chain(counts).map(|name| name.trim().trim_start_matches(char::is_numeric)));
        rest = after;
    }
    names.retain(|name| !name.is_empty());
    names
}

/// Each argument with its name if it has one, and then each variable that only the format names.
fn arguments_of<'a>(format: &LitStr, given: impl Iterator<Item = &'a Expr>) -> Vec<(Option<Ident>, Expr)> {
    let named = |argument: &Expr| {
        let Expr::Assign(assign) = argument else { return None };
        let Expr::Path(name) = plain(&assign.left) else { return None };
        Some((Some(name.path.get_ident()?.clone()), (*assign.right).clone()))
    };
    let mut arguments: Vec<_> = given.map(|argument| named(argument).unwrap_or((None, argument.clone()))).collect();
    for name in names_in(&format.value()) {
        // What is no name is left for `write!` to refuse.
        if !arguments.iter().flat_map(|(given, _)| given).any(|given| given.unraw() == name)
            && let Ok(variable) = LitStr::new(name, format.span()).parse::<ExprPath>()
        {
            arguments.push((variable.path.get_ident().cloned(), variable.into()));
        }
    }
    arguments
}

impl Translator {
    pub(super) fn print(&mut self, name: &str, call: &Macro) -> Result<Both> {
        let repeated = [
            (self.in_guard, "a guard"),
            (self.in_scan_input, "a scan's first closure"),
            (self.mode == Mode::Reducer, "a reducer"),
        ];
        if let Some((_, place)) = repeated.iter().find(|(inside, _)| *inside) {
            return refuse(&call.path, format_args!("{place} cannot print, as how often it runs is not fixed"));
        }
        let (span, ends_line) = (at(call.path.span()), name.ends_with("ln"));
        let given = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?;
        let format = match given.first().map(plain) {
            Some(Expr::Lit(ExprLit { lit: Lit::Str(format), .. })) => format.clone(),
            None if ends_line => LitStr::new("", span),
            _ => return refuse(call, format_args!("`{name}!` in a kernel starts with a string literal")),
        };
        let (mut values, mut native, mut params, mut passed) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (position, (name, argument)) in arguments_of(&format, given.iter().skip(1)).iter().enumerate() {
            let ((value, tokens), span) = (self.expr(argument)?, at(argument.span()));
            let (k, param, name) = (hidden(span), format_ident!("__argument_{position}", span = span), name.iter());
            values.push(value);
            native.push(quote_spanned!(span=> #k::printed(&(#tokens))));
            passed.push(quote!(#(#name =)* #param));
            params.push(quote!(#param));
        }
        let (k, params, native) = (hidden(span), nest(&params), nest(&native));
        let is_error = name.starts_with('e');
        let write = Ident::new(if ends_line { "writeln" } else { "write" }, span);
        let write = quote_spanned!(span=> |#params, __text| ::core::#write!(__text, #format #(, #passed)*));
        let (format, native) =
            self.returned(quote_spanned!(span=> #k::print::<#is_error, _, _>(#native, #write)), span);
        Ok((Node::Print { format, values }.into(), native))
    }
}

#[cfg(test)]
mod tests {
    use super::names_in;

    #[test]
    fn names_are_found_wherever_a_format_has_them() {
        assert_eq!(names_in("{a} {} {0} {b:?} {{c}} {{{d}}} {é :#x}"), ["a", "b", "d", "é"]);
        assert_eq!(names_in("{a:w$.p_2$e} {:+0w$} {:1$} {:.*} {:>#w$x}"), ["a", "w", "p_2", "w", "w"]);
        assert_eq!(names_in("{:}<w$} {:{^5} {:$>5} {:x<w$} {}>{a}"), ["w", "w", "a"]);
        assert_eq!(names_in("{a"), ["a"]);
    }
}
