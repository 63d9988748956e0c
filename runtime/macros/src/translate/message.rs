//! The panicking macros, and `matches!`.

use super::{Both, Translator, at, hidden, refuse};
use einkorn_ir::MAX_FAULT_VALUES;
use einkorn_ir::syntax::Expr as Node;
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
        values.push(match placeholder.strip_suffix(":?").unwrap_or(&placeholder) {
            "" => positional
                .next()
                .cloned()
                .map_or_else(|| refuse(format, "this message has more `{}` than arguments"), Ok)?,
            name => LitStr::new(name, format.span())
                .parse::<syn::Ident>()
                .map(|name| syn::parse_quote!(#name))
                .or_else(|_| {
                    refuse(format, "a message in a kernel takes only `{}` and `{name}`, without formatting options")
                })?,
        });
        pieces.push(std::mem::take(&mut piece));
    }
    pieces.push(piece);
    match positional.next() {
        Some(unused) => refuse(unused, "the message has no `{}` for this argument"),
        None if values.len() > MAX_FAULT_VALUES => {
            refuse(format, format_args!("a message takes at most {MAX_FAULT_VALUES} numbers"))
        }
        None => Ok((pieces, values)),
    }
}

fn quoted(expr: &impl ToTokens) -> String {
    expr.to_token_stream().to_string().replace('{', "{{").replace('}', "}}")
}

impl Translator {
    pub(super) fn macro_call(&mut self, call: &Macro) -> Result<Both> {
        let span = call.path.span();
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        if name == "matches" {
            return self.expr(&call.parse_body_with(|input: ParseStream| {
                let (value, _, pattern): (Expr, Token![,], proc_macro2::TokenStream) =
                    (input.parse()?, input.parse()?, input.parse()?);
                syn::parse2(quote_spanned!(span=> match #value { #pattern => true, _ => false }))
            })?);
        }
        let parse = || call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let arguments: Vec<Expr> = match name.as_str() {
            "panic" | "unreachable" | "assert" | "assert_eq" | "assert_ne" => parse()?.into_iter().collect(),
            "print" | "println" | "eprint" | "eprintln" => return self.print(&name, call),
            _ => {
                return refuse(
                    &call.path,
                    "kernels have only the macros `assert!`, `assert_eq!`, `assert_ne!`, `panic!`, `unreachable!`, `matches!`, `print!`, `println!`, `eprint!` and `eprintln!`",
                );
            }
        };
        match (name.as_str(), &arguments[..]) {
            ("panic", []) => self.fail(&LitStr::new("explicit panic", span), &[]),
            ("unreachable", []) => self.fail(&LitStr::new("entered unreachable code", span), &[]),
            ("panic" | "unreachable", [Expr::Lit(syn::ExprLit { lit: Lit::Str(format), .. }), values @ ..]) => {
                self.fail(format, values)
            }
            ("assert", [condition]) => {
                let message = format!("assertion failed: {}", quoted(condition));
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
        let ((values, native), span) = (self.exprs(&values)?, at(format.span()));
        let k = hidden(span);
        let native = quote_spanned!(span=> #k::fail(&[#(#pieces),*], &[#(#k::shown(#native)),*]));
        Ok((Node::Fail { pieces, values }, native))
    }
}
