//! Calls of methods, and a team's patterns.

use super::call::wrapped;
use super::place::Access;
use super::state::{Both, Mode, Translator};
use super::sugar::{as_operator, items_of_part, iter_method};
use crate::builtin;
use crate::captures::Use;
use crate::tokens::{at, has_lowercase, hidden, inline, last_name, plain, probe_name, refuse, shown_at, sibling_name};
use einkorn_front::syntax::Node;
use quote::{ToTokens, quote_spanned};
use syn::{Expr, ExprMethodCall, Lit, Result, parse_quote_spanned};

/// Methods of std that kernels lack, with what to write.
const MISSING: [(&[&str], &str); 5] = [
    (&["scan"], "keep the state in a variable, and change it in the closure of a `map`"),
    (&["collect", "to_vec"], "kernels have no heap; make an array with `std::array::from_fn`"),
    (&["flat_map", "flatten"], "only `map`, `filter` and a loop or a consumer can follow it; write a loop in a loop"),
    (&["windows", "chunks", "chunks_exact"], "loop over the positions, as in `for k in 1..items.len()`"),
    (&["peekable", "by_ref"], "loop over the positions, as in `for k in 0..items.len()`"),
];

/// Whether the text shows that this is an iterator, an array or an option.
fn takes_functions(receiver: &Expr) -> bool {
    matches!(plain(receiver), Expr::Range(_) | Expr::Array(_) | Expr::Call(_) | Expr::MethodCall(_))
}

impl Translator {
    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Result<Both> {
        if let Some(nested) = self.nested_consumer(call) {
            return self.expr(&nested);
        }
        let (method, span) = (&call.method, call.method.span());
        let has_closure = call.args.iter().any(|arg| matches!(plain(arg), Expr::Closure(_)));
        match (method.to_string().as_str(), call.args.len(), call.args.first().map(plain)) {
            ("for_each", 2.., _) if has_closure => return self.team_call(call, (1, 1), "team.for_each(range, |i| ..)"),
            ("reduce", 2.., _) if has_closure => {
                return self.team_call(call, (2, 1), "team.reduce(range, Sum, |i| ..)");
            }
            ("scan", 2.., _) if has_closure && !takes_functions(&call.receiver) => {
                return self.team_call(call, (2, 2), "team.scan(range, Sum, |i| .., |i, before| ..)");
            }
            ("expect", 1, Some(Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }))) => {
                let (option, text) =
                    (&call.receiver, syn::LitStr::new(&text.value().replace('{', "{{").replace('}', "}}"), span));
                return self
                    .expr(&parse_quote_spanned!(span=> { let Some(value) = (#option).__present() else { panic!(#text) }; value }));
            }
            ("iter" | "iter_mut", 0, _) if let Some(items) = items_of_part(&call.receiver, method) => {
                return self.expr(&items);
            }
            // A macro that writes an operator's `impl` has only the name of its method.
            (name, ..)
                if self.operator_method.as_ref().is_some_and(|own| own == name)
                    && !matches!(plain(&call.receiver), Expr::Path(path) if path.path.is_ident("self"))
                    && let Some(operation) = as_operator(method, [&*call.receiver].into_iter().chain(&call.args)) =>
            {
                return self.expr(&operation);
            }
            (name, ..)
                if takes_functions(&call.receiver)
                    && let Some((_, remedy)) = MISSING.iter().find(|(names, _)| names.contains(&name)) =>
            {
                return refuse(method, format_args!("a kernel's iterators have no `{name}`; {remedy}"));
            }
            _ => {}
        }
        if matches!(plain(&call.receiver), Expr::Path(path) if path.path.is_ident("self")) {
            self.refuse_recursion(method, true)?;
        }
        let access = if builtin::writes(method) {
            Access::Mutable
        } else if builtin::only_reads(method) || self.mode == Mode::Library {
            Access::Shared
        } else {
            let usage = Use::Receiver { method: method.clone(), is_statement: self.statement == Some(call) };
            Access::Receiver { usage, lens: self.lens(&call.receiver, &probe_name(method))? }
        };
        let (receiver, native_receiver) = self.place(&call.receiver, &access)?;
        let (mut args, mut native) = (vec![receiver], Vec::new());
        for (position, arg) in call.args.iter().enumerate() {
            let arity = builtin::function_arity(method).filter(|_| position + 1 == call.args.len());
            let (node, tokens) = match (plain(arg), arity) {
                (Expr::Path(path), Some(arity)) if self.names_function(path, &call.receiver) => {
                    self.argument(&wrapped(path, arity))?
                }
                (Expr::Array(none), _) if position == 0 && none.elems.is_empty() && builtin::may_be_atomic(method) => {
                    self.index(arg)?
                }
                _ if position == 0 && builtin::is_atomic(method) && call.args.len() > 1 => self.index(arg)?,
                (Expr::Reference(syn::ExprReference { expr, mutability, .. }), _)
                    if (method == "zip" || method == "chain")
                        && let Some(items) = items_of_part(expr, &iter_method(mutability.is_some(), span)) =>
                {
                    self.expr(&items)?
                }
                _ => self.argument(arg)?,
            };
            args.push(node);
            native.push(tokens);
        }
        // The user's own span, as a fault reports its line.
        let (sibling, turbofish) = (sibling_name(method), &call.turbofish);
        let native_receiver = shown_at(&call.receiver, native_receiver);
        let (callee, native) =
            self.returned(quote_spanned!(span=> #native_receiver.#sibling #turbofish(#(#native),*)), span);
        Ok((Node::Call { callee, method: true, args }.into(), native))
    }

    /// A kernel's free name could be a capture too, where the method is one of the user's.
    fn names_function(&self, path: &syn::ExprPath, receiver: &Expr) -> bool {
        let may_be_captured = path.path.get_ident().is_some_and(|name| self.is_captured(name));
        has_lowercase(last_name(&path.path)) && !self.is_local(path) && (!may_be_captured || takes_functions(receiver))
    }

    /// To the IR, a dimension with `step_by` is a tuple of its range and its step.
    fn nested_range(&mut self, range: &Expr) -> Result<Both> {
        let is_stepped = |expr: &Expr| matches!(plain(expr), Expr::MethodCall(call) if call.method == "step_by" && call.args.len() == 1);
        match plain(range) {
            Expr::MethodCall(call) if is_stepped(range) => {
                let ((parts, native), span) = (self.exprs([&*call.receiver, &call.args[0]])?, at(call.method.span()));
                let k = hidden(span);
                Ok((Node::Tuple(parts).into(), quote_spanned!(span=> #k::Stepped(#(#native),*))))
            }
            Expr::Array(array) if array.elems.iter().any(is_stepped) => {
                let (dimensions, native): (_, Vec<_>) =
                    array.elems.iter().map(|each| self.nested_range(each)).collect::<Result<_>>()?;
                Ok((
                    Node::Array(dimensions).into(),
                    quote_spanned!(at(array.bracket_token.span.join())=> [#(#native),*]),
                ))
            }
            _ => self.expr(range),
        }
    }

    fn team_call(&mut self, call: &ExprMethodCall, takes: (usize, usize), form: &str) -> Result<Both> {
        let closures = call.args.iter().skip(takes.0);
        let closures = Vec::from_iter(
            closures.filter_map(|arg| if let Expr::Closure(closure) = plain(arg) { Some(closure) } else { None }),
        );
        if (call.args.len(), closures.len()) != (takes.0 + takes.1, takes.1) {
            return refuse(call, format_args!("expected `{form}`"));
        }
        let (team, native_team) = self.place(&call.receiver, &Access::Shared)?;
        if matches!(team.node, Node::Local(local) if self.plain_indices.contains(&local)) {
            let name = call.receiver.to_token_stream();
            return refuse(
                &name,
                format_args!("`{name}` is a `usize` unless it states its type; write `|{name}: Team|`"),
            );
        }
        let (range, native_range) = self.nested_range(&call.args[0])?;
        let (mut args, native) = self.exprs(call.args.iter().take(takes.0).skip(1))?;
        args.splice(0..0, [team, range]);
        let (closures, bodies): (Vec<_>, Vec<_>) = self.nested_closures(&closures)?.into_iter().unzip();
        let (method, span) = (&call.method, call.method.span());
        let (k, inline) = (hidden(span), inline());
        // The second closure of a scan writes what the first reads, so Rust lets only one closure hold both.
        let bodies = match &bodies[..] {
            [first, second] => vec![quote_spanned!(at(span)=> #inline |mut step| {
                step.read(#first);
                step.write(#second);
                step
            })],
            _ => bodies,
        };
        let native = quote_spanned!(span=> #k::team::#method(&#native_team, #native_range, #(#native,)* #(#bodies),*));
        let native = if method == "for_each" { native } else { self.returned(native, span).1 };
        Ok((Node::Team { args, closures }.into(), native))
    }
}
