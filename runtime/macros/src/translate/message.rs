//! The panicking macros, `dbg!` and `matches!`.

use super::state::{Both, Translator};
use crate::tokens::{hidden, refuse};
use einkorn_front::site::MAX_VALUES;
use einkorn_front::syntax::Node;
use quote::{ToTokens, quote_spanned};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Lit, LitStr, Macro, Result, Token, parse_quote_spanned};

/// Splits a format string at its placeholders, and finds the expression of each.
fn split_format(format: &LitStr, arguments: &[Expr]) -> Result<(Vec<String>, Vec<Expr>)> {
    let (text, mut positional) = (format.value(), arguments.iter());
    let (mut pieces, mut piece, mut values) = (Vec::new(), String::new(), Vec::new());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        if c != '{' || chars.next_if_eq(&'{').is_some() {
            piece.push(c);
            chars.next_if(|&next| c == '}' && next == '}');
            continue;
        }
        let placeholder: String = chars.by_ref().take_while(|&c| c != '}').collect();
        // A fault shows each number in full, whatever the options.
        let (name, options) = placeholder.split_once(':').unwrap_or((&placeholder, ""));
        let is_word = name.trim_start_matches("r#").chars().all(|c| c.is_alphanumeric() || c == '_')
            && !name.starts_with(char::is_numeric);
        let usage = "a message in a kernel takes only `{}` and `{name}`, and no argument as a width or a precision";
        if !is_word || options.contains('$') || options.contains(".*") {
            return refuse(format, usage);
        }
        values.push(match name {
            "" => positional
                .next()
                .cloned()
                .map_or_else(|| refuse(format, "this message has more `{}` than arguments"), Ok)?,
            name => LitStr::new(name, format.span())
                .parse::<syn::Ident>()
                .map(|name| syn::parse_quote!(#name))
                .or_else(|_| refuse(format, usage))?,
        });
        pieces.push(std::mem::take(&mut piece));
    }
    pieces.push(piece);
    match positional.next() {
        Some(unused) => refuse(unused, "the message has no `{}` for this argument"),
        None if values.len() > MAX_VALUES => {
            refuse(format, format_args!("a message takes at most {MAX_VALUES} numbers"))
        }
        None => Ok((pieces, values)),
    }
}

fn quoted(expr: &impl ToTokens) -> String {
    expr.to_token_stream().to_string().replace('{', "{{").replace('}', "}}")
}

/// As `dbg!` shows it, for a format string.
fn source_position(span: proc_macro2::Span) -> String {
    let span = span.unwrap();
    format!("[{}:{}:{}]", span.file().replace('{', "{{").replace('}', "}}"), span.line(), span.column())
}

impl Translator {
    pub(super) fn macro_call(&mut self, call: &Macro) -> Result<Both> {
        let span = call.path.span();
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        if name == "matches" {
            return self.expr(&call.parse_body_with(|input: ParseStream| {
                let (value, _, pattern): (Expr, Token![,], proc_macro2::TokenStream) =
                    (input.parse()?, input.parse()?, input.parse()?);
                syn::parse2(quote_spanned!(span=> match (#value) { #pattern => true, _ => false }))
            })?);
        }
        let parse = || call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let arguments: Vec<Expr> = match name.as_str() {
            "panic" | "unreachable" | "todo" | "unimplemented" | "assert" | "assert_eq" | "assert_ne" | "dbg" => {
                parse()?.into_iter().collect()
            }
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => {
                let (assert, tokens) = (syn::Ident::new(&name["debug_".len()..], span), &call.tokens);
                return self.expr(
                    &parse_quote_spanned!(span=> if const { ::core::cfg!(debug_assertions) } { #assert!(#tokens) }),
                );
            }
            "print" | "println" | "eprint" | "eprintln" => return self.print(&name, call),
            "cfg" => return refuse(&call.path, "a kernel takes `cfg!` only as a constant; write `const { cfg!(..) }`"),
            "reducer" => {
                return refuse(
                    &call.path,
                    "a kernel cannot make a reducer; write `let r = reducer!(..)` before the launch",
                );
            }
            "vec" | "format" => return refuse(&call.path, "kernels have no heap; use an array, scratch or a view"),
            _ => {
                return refuse(
                    &call.path,
                    "a kernel cannot expand this macro; write a `#[kernel_fn]` function, or put the whole `kernel!` in the macro. Kernels have std's macros that assert, panic and print, and `dbg!` and `matches!`",
                );
            }
        };
        match (name.as_str(), &arguments[..]) {
            ("panic", []) => self.fail(&LitStr::new("explicit panic", span), &[]),
            ("unreachable", []) => self.fail(&LitStr::new("entered unreachable code", span), &[]),
            ("todo" | "unimplemented", []) => self.fail(&LitStr::new("not implemented", span), &[]),
            ("dbg", []) => {
                let text = source_position(span);
                self.expr(&parse_quote_spanned!(span=> eprintln!(#text)))
            }
            ("dbg", [value]) => {
                let text = format!("{} {} = {{:#?}}", source_position(span), quoted(value));
                self.expr(&parse_quote_spanned!(span=> match #value { value => { eprintln!(#text, value); value } }))
            }
            ("dbg", values) => self.expr(&parse_quote_spanned!(span=> (#(dbg!(#values)),*))),
            (
                "panic" | "unreachable" | "todo" | "unimplemented",
                [Expr::Lit(syn::ExprLit { lit: Lit::Str(format), .. }), values @ ..],
            ) => self.fail(format, values),
            ("assert", [condition]) => {
                let message = LitStr::new(&format!("assertion failed: {}", quoted(condition)), span);
                self.expr(&parse_quote_spanned!(span=> if !(#condition) { panic!(#message) }))
            }
            ("assert", [condition, message @ ..]) => {
                self.expr(&parse_quote_spanned!(span=> if !(#condition) { panic!(#(#message),*) }))
            }
            ("assert_eq" | "assert_ne", [left, right, message @ ..]) => {
                let op = if name == "assert_eq" { quote_spanned!(span=> ==) } else { quote_spanned!(span=> !=) };
                if !message.is_empty() {
                    return self.expr(&parse_quote_spanned!(span=> assert!((#left) #op (#right), #(#message),*)));
                }
                let message =
                    format!("assertion failed: {} {op} {} (left: {{}}, right: {{}})", quoted(left), quoted(right));
                let message = LitStr::new(&message, span);
                self.expr(&parse_quote_spanned!(span=> {
                    let (left, right) = (#left, #right);
                    assert!(left #op right, #message, left, right);
                }))
            }
            _ => refuse(call, format_args!("`{name}!` lacks an argument, or its message is not a string literal")),
        }
    }

    fn fail(&mut self, format: &LitStr, arguments: &[Expr]) -> Result<Both> {
        let (pieces, values) = split_format(format, arguments)?;
        let ((values, native), span) = (self.exprs(&values)?, format.span());
        let k = hidden(span);
        let native = quote_spanned!(span=> #k::fail(&[#(#pieces),*], &[#(#k::shown(#native)),*]));
        Ok(self.located((Node::Fail { pieces, values }.into(), native), span))
    }
}
