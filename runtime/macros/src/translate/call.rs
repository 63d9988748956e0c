//! Calls of helpers and closures.

use super::place::Access;
use super::state::{Both, Mode, Translator};
use super::sugar::as_operator;
use crate::builtin;
use crate::tokens::{at, hidden, is_capitalised, is_option, last_name, plain, refuse, sibling_name, span_of};
use einkorn_front::syntax::{self, Node};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, ExprCall, ExprPath, Result, parse_quote, parse_quote_spanned};

const NUMBERS: [&str; 14] =
    ["i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64", "usize", "f16", "bf16", "f32", "f64"];

/// The functions of std that the runtime's `functions` stand for, by their modules.
const STANDARD: [(&str, &str); 7] = [
    ("array", "from_fn"),
    ("cmp", "max"),
    ("cmp", "min"),
    ("iter", "zip"),
    ("mem", "replace"),
    ("mem", "swap"),
    ("mem", "take"),
];

/// A closure of `arity` parameters that calls the function at a path.
pub(super) fn wrapped(function: &ExprPath, arity: usize) -> Expr {
    let span = at(last_name(&function.path).span());
    let params = Vec::from_iter((0..arity).map(|position| format_ident!("argument_{position}", span = span)));
    parse_quote_spanned!(span=> |#(#params),*| #function(#(#params),*))
}

impl Translator {
    pub(super) fn argument(&mut self, arg: &Expr) -> Result<Both> {
        match plain(arg) {
            // Unwrapped, it takes its parameters' types from the callee.
            Expr::Closure(closure) => self.local_closure(closure),
            _ => self.place(arg, &Access::Argument),
        }
    }

    fn arguments<'a>(
        &mut self,
        args: impl IntoIterator<Item = &'a Expr>,
    ) -> Result<(Vec<syntax::Expr>, Vec<TokenStream>)> {
        args.into_iter().map(|arg| self.argument(arg)).collect()
    }

    /// Only rustc can find the recursion that is not this plain, and its error is less so.
    pub(super) fn refuse_recursion(&self, name: &Ident, is_associated: bool) -> Result<()> {
        if self.own_name == Some((name.unraw(), is_associated)) {
            return refuse(name, "a kernel function cannot call itself, as devices have no stack; use a loop");
        }
        Ok(())
    }

    pub(super) fn is_local(&self, path: &ExprPath) -> bool {
        path.path.get_ident().and_then(|name| self.binding(name)?.local).is_some()
    }

    pub(super) fn call(&mut self, call: &ExprCall) -> Result<Both> {
        let callee = match plain(&call.func) {
            Expr::Path(callee) if !self.is_local(callee) => callee,
            closure => {
                let ((closure, native), (args, natives)) =
                    (self.place(closure, &Access::Shared)?, self.arguments(&call.args)?);
                let native = quote_spanned!(at(span_of(&call.func))=> (#native)(#(#natives),*));
                return Ok((Node::Apply(closure.into(), args).into(), native));
            }
        };
        let mut backwards = callee.path.segments.iter().rev();
        let (last, owner) =
            (backwards.next().expect("a path has a segment"), backwards.next().map(|owner| &owner.ident));
        let (name, turbofish, span) = (&last.ident, &last.arguments, last.ident.span());
        let k = hidden(span);
        if is_option(&callee.path, "Some") && call.args.len() == 1 {
            let (value, native) = self.expr(&call.args[0])?;
            let some = quote_spanned!(at(span)=> ::core::option::Option::Some #turbofish(#native));
            let native = if turbofish.is_none() { some } else { self.tie("made", some, span).1 };
            return Ok((Node::Some(value.into()).into(), native));
        }
        if is_capitalised(name) {
            let fields = call.args.iter().enumerate().map(|(position, arg)| (position.into(), arg));
            return self.construct(&callee.path, fields, None);
        }
        if callee.qself.is_none() && owner.is_none_or(|owner| owner == "Self") {
            self.refuse_recursion(name, owner.is_some())?;
        }
        let is_number = owner.is_some_and(|owner| NUMBERS.iter().any(|number| owner == number));
        if is_number && builtin::is_numeric(name) && !call.args.is_empty() {
            // As a method, it comes before one of the same name in a trait of the user's, as std's own does.
            let (receiver, rest) = (&call.args[0], call.args.iter().skip(1));
            return self.expr(
                &parse_quote_spanned!(span=> ({ let receiver: #owner = #receiver; receiver }).#name(#(#rest),*)),
            );
        }
        let is_operator = |owner: &Ident| *name == owner.to_string().to_lowercase() && is_capitalised(owner);
        if callee.qself.is_none()
            && let Some(operation) = as_operator(name, &call.args).filter(|_| owner.is_some_and(is_operator))
        {
            return self.expr(&operation);
        }
        let standard = STANDARD
            .iter()
            .find(|(module, function)| name == function && owner.map_or(name == "from_fn", |owner| owner == module));
        let (args, mut native) = match (standard, call.args.first().map(plain)) {
            (Some((_, "from_fn")), Some(Expr::Path(function))) if !self.is_local(function) => {
                self.arguments([&wrapped(function, 1)])?
            }
            _ => self.arguments(&call.args)?,
        };
        let sibling = sibling_name(name);
        let function = match owner.map(Ident::to_string).as_deref() {
            _ if let Some((module, _)) = standard => {
                let confirmation = confirmation(callee, module, name);
                quote_spanned!(span=> ({ #confirmation; #k::Standard::#sibling #turbofish }))
            }
            // std's traits have no twins, but the types that implement them do.
            Some("Default" | "From" | "Into" | "Clone" | "Ord" | "PartialOrd") => {
                let ty = callee.qself.as_ref().map_or_else(|| parse_quote!(_), |qself| (*qself.ty).clone());
                quote_spanned!(span=> <#ty as #k::conventional::#owner>::#sibling)
            }
            _ if callee.qself.is_some() || is_number || owner.is_some_and(is_capitalised) => {
                let may_be_lent = |first: &Expr| !matches!(plain(first), Expr::Reference(_) | Expr::Lit(_));
                if builtin::is_numeric(name) && self.mode != Mode::Library && call.args.first().is_some_and(may_be_lent)
                {
                    let first = &native[0];
                    native[0] = quote_spanned!(span=> #k::receiver(&mut ::core::option::Option::Some(#first)));
                }
                let mut path = callee.clone();
                path.path.segments.last_mut().expect("a path has a segment").ident = sibling;
                quote!(#path)
            }
            _ => free_function(callee, native.len()),
        };
        let (callee, native) = self.returned(quote_spanned!(span=> #function(#(#native),*)), span);
        Ok((Node::Call { callee, method: false, args }.into(), native))
    }
}

/// Compiles only if the user's path names std's function.
fn confirmation(path: &ExprPath, module: &str, name: &Ident) -> TokenStream {
    let (span, mut path) = (at(name.span()), path.path.clone());
    path.segments.last_mut().expect("a path has a segment").arguments = syn::PathArguments::None;
    let (k, module) = (hidden(span), Ident::new(module, span));
    let arguments = match name.to_string().as_str() {
        "from_fn" => quote!(u8, 0, fn(usize) -> u8),
        "zip" => quote!([u8; 0], [u8; 0]),
        _ => quote!(u8),
    };
    quote_spanned!(span=> #k::same_function(&#path::<#arguments>, &::core::#module::#name::<#arguments>))
}

/// A helper's `use` brings a type, which hides the stand-in. A plain function's brings none, so the stand-in is called,
/// and its bound explains the error.
fn free_function(callee: &ExprPath, arity: usize) -> TokenStream {
    let mut path = callee.path.clone();
    let last = path.segments.last_mut().expect("a path has a segment");
    let (name, turbofish) = (last.ident.clone(), std::mem::take(&mut last.arguments));
    let span = at(name.span());
    let k = hidden(span);
    let blanks = (0..arity).map(|_| quote_spanned!(span=> _: impl ::core::marker::Sized));
    quote_spanned!(span=> ({
        #[allow(warnings)]
        mod __plain {
            pub struct #name;
            impl #name {
                pub fn __kernel_fn<R>(#(#blanks),*) -> #k::Called<#k::Plain, R> where for<'a> Self: #k::Marked {
                    loop {}
                }
            }
        }
        #[allow(dead_code)]
        type __Callee = __plain::#name;
        {
            use #path as __Callee;
            __Callee::__kernel_fn #turbofish
        }
    }))
}
