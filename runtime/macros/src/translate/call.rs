//! Calls of helpers, methods and a team's patterns.

use super::place::Access;
use super::{Both, Translator, at, hidden, is_capitalised, is_option, plain, refuse, sibling_name};
use einkorn_ir::Scalar;
use einkorn_ir::syntax::Expr as Node;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprMethodCall, Result};

impl Translator {
    fn arguments<'a>(&mut self, args: impl IntoIterator<Item = &'a Expr>) -> Result<(Vec<Node>, Vec<TokenStream>)> {
        args.into_iter().map(|arg| self.place(arg, Access::Argument)).collect()
    }

    /// Passes a sibling's return value through a slot, which learns what was called.
    fn called(&mut self, name: &Ident, method: bool, args: Vec<Node>, native: TokenStream) -> Both {
        let span = at(name.span());
        let (callee, slot) = self.slot(quote!(CallSlot), quote_spanned!(span=> fact()), span);
        self.calls.push(callee);
        (
            Node::Call { callee, name: name.unraw().to_string(), method, args },
            quote_spanned!(span=> #slot.returned(#native)),
        )
    }

    /// Only rustc can find the recursion that is not this plain, and its error is less so.
    fn refuse_recursion(&self, name: &Ident, is_associated: bool) -> Result<()> {
        if self.own_name == Some((name.unraw(), is_associated)) {
            return refuse(name, "a kernel function cannot call itself, as devices have no stack; use a loop");
        }
        Ok(())
    }

    pub(super) fn call(&mut self, call: &ExprCall) -> Result<Both> {
        let Expr::Path(callee) = plain(&call.func) else {
            return refuse(&call.func, "a kernel can call only functions marked `#[kernel_fn]`, by name");
        };
        let span = at(callee.span());
        let mut backwards = callee.path.segments.iter().rev();
        let (last, owner) = (backwards.next().expect("a path has a segment"), backwards.next());
        let (name, turbofish) = (&last.ident, &last.arguments);
        if is_option(&callee.path, "Some") && call.args.len() == 1 {
            let (value, native) = self.expr(&call.args[0])?;
            let (k, some) = (hidden(span), quote_spanned!(span=> ::core::option::Option::Some #turbofish(#native)));
            let native = if turbofish.is_none() { some } else { quote_spanned!(span=> #k::annotated(#some)) };
            return Ok((Node::Some(value.into()), native));
        }
        if is_capitalised(name) {
            return self.construct(
                &callee.path,
                call.args.iter().enumerate().map(|(position, arg)| (position.into(), arg)),
                None,
            );
        }
        if callee.qself.is_none() && owner.is_none_or(|owner| owner.ident == "Self") {
            self.refuse_recursion(name, owner.is_some())?;
        }
        let (args, native) = self.arguments(&call.args)?;
        let is_type = |name: &Ident| is_capitalised(name) || Scalar::ALL.iter().any(|ty| *name == ty.to_string());
        let mut path = callee.clone();
        let last = path.path.segments.last_mut().expect("a path has a segment");
        if callee.qself.is_some() || owner.is_some_and(|owner| is_type(&owner.ident)) {
            last.ident = sibling_name(name);
            return Ok(self.called(name, false, args, quote_spanned!(span=> #path(#(#native),*))));
        }
        // A helper's `use` brings a type, which hides the stand-in. A plain function's brings none, so the stand-in is
        // called, and the slot's bound explains the error.
        last.arguments = syn::PathArguments::None;
        let k = hidden(span);
        let blanks = native.iter().map(|_| quote_spanned!(span=> _: impl ::core::marker::Sized));
        let call = quote_spanned!(span=> {
            mod __plain {
                pub struct #name;
                impl #name {
                    pub fn __kernel_fn<R>(#(#blanks),*) -> #k::Called<#k::Plain<Self>, R> {
                        loop {}
                    }
                }
            }
            type __Callee = __plain::#name;
            {
                use #path as __Callee;
                __Callee::__kernel_fn #turbofish
            }
        });
        Ok(self.called(name, false, args, quote_spanned!(span=> (#call)(#(#native),*))))
    }

    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Result<Both> {
        if let Some(closure) = call.args.iter().find(|arg| matches!(plain(arg), Expr::Closure(_))) {
            return match call.method.to_string().as_str() {
                "for_each" => self.team_call(call, (1, 1), "team.for_each(range, |i| ..)"),
                "reduce" => self.team_call(call, (2, 1), "team.reduce(range, Sum, |i| ..)"),
                "scan" => self.team_call(call, (2, 2), "team.scan(range, Sum, |i| .., |i, before| ..)"),
                _ => refuse(
                    closure,
                    "only a team's `for_each`, `reduce` and `scan` take closures; write a `for` loop or a `match`",
                ),
            };
        }
        if ["iter", "iter_mut", "into_iter", "enumerate", "zip"].iter().any(|name| call.method == name) {
            return refuse(&call.method, "kernels have no iterators; write `for k in 0..items.len()`");
        }
        if matches!(plain(&call.receiver), Expr::Path(path) if path.path.is_ident("self")) {
            self.refuse_recursion(&call.method, true)?;
        }
        let (receiver, native_receiver) = self.place(&call.receiver, Access::Shared)?;
        let (mut args, native) = self.arguments(&call.args)?;
        args.insert(0, receiver);
        let (sibling, turbofish) = (sibling_name(&call.method), &call.turbofish);
        let native = quote_spanned!(sibling.span()=> #native_receiver.#sibling #turbofish(#(#native),*));
        Ok(self.called(&call.method, true, args, native))
    }

    fn team_call(&mut self, call: &ExprMethodCall, takes: (usize, usize), form: &str) -> Result<Both> {
        let closures = call
            .args
            .iter()
            .skip(takes.0)
            .filter_map(|arg| if let Expr::Closure(closure) = plain(arg) { Some(closure) } else { None });
        let closures: Vec<_> = closures.collect();
        if (call.args.len(), closures.len()) != (takes.0 + takes.1, takes.1) {
            return refuse(call, format_args!("expected `{form}`"));
        }
        let (team, native_team) = self.place(&call.receiver, Access::Shared)?;
        let (mut args, native) = self.exprs(call.args.iter().take(takes.0))?;
        args.insert(0, team);
        let (closures, bodies): (Vec<_>, Vec<_>) = self.indexed_closures(&closures, None)?.into_iter().unzip();
        let (method, span) = (&call.method, at(call.method.span()));
        let k = hidden(span);
        // The second closure of a scan writes what the first reads, so Rust lets only one closure hold both.
        let bodies = match &bodies[..] {
            [first, second] => {
                let inline = super::inline();
                vec![quote_spanned!(span=> #inline |mut step| {
                    step.read(#first);
                    step.write(#second);
                    step
                })]
            }
            _ => bodies,
        };
        let native = quote_spanned!(span=> #k::team::#method(&#native_team, #(#native,)* #(#bodies),*));
        Ok((Node::Team { args, closures }, native))
    }
}
