//! Closures and helper bodies.

use super::state::{Both, Enclosing, Translator, label};
use crate::tokens::{at, hidden, inline, refuse, span_of};
use einkorn_front::syntax::{self, Function, Node};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ExprClosure, Pat, Result, ReturnType};

/// A closure's tree, its native parameters and its native body.
type Translated = (Function, Vec<TokenStream>, TokenStream);

/// The most parameters of a kernel that is called as a function.
const MAX_PARAMETERS: usize = 8;

impl Translator {
    /// The closure of a `for` or a reduction, the two of a scan, or a function. `captures` is a first parameter for each.
    pub fn kernel(&mut self, closures: &[&ExprClosure], captures: &TokenStream) -> Result<Vec<Both<Function>>> {
        let (span, inline) = (Span::mixed_site(), inline());
        let each = closures.iter().enumerate().map(|(position, closure)| {
            let inputs = &closure.inputs;
            let is_function = closures.len() == 1
                && inputs.len() != 1
                && inputs.len() <= MAX_PARAMETERS
                && inputs
                    .iter()
                    .all(|input| matches!(input, Pat::Type(typed) if !matches!(*typed.ty, syn::Type::Reference(_))));
            let (function, mut params, body) = match is_function {
                true => self.pattern_closure(closure, false)?,
                false => self.indexed_closure(closures, position)?,
            };
            let (k, (slots, facts)) = (hidden(span), self.take_slots());
            let mut unpack = None;
            if is_function {
                let types =
                    inputs.iter().filter_map(|input| if let Pat::Type(typed) = input { Some(&typed.ty) } else { None });
                let positions = (0..params.len()).map(syn::Index::from);
                unpack = Some(quote_spanned!(span=> #(let #params = arguments.0.#positions;)*));
                params = vec![quote_spanned!(span=> arguments: #k::Several<(#(#types,)*)>)];
            }
            let native = quote_spanned!(at(closure.or1_token.span)=> #inline move |#captures, #(#params),*| {
                #slots #unpack
                (#body, #facts)
            });
            Ok((function, native))
        });
        each.collect()
    }

    /// The closures of a team's pattern.
    pub(super) fn nested_closures(&mut self, closures: &[&ExprClosure]) -> Result<Vec<Both<Function>>> {
        let each = (0..closures.len()).map(|position| {
            let ((function, params, body), inline) = (self.indexed_closure(closures, position)?, inline());
            Ok((function, quote_spanned!(at(closures[position].or1_token.span)=> #inline |#(#params),*| #body)))
        });
        each.collect()
    }

    fn indexed_closure(&mut self, closures: &[&ExprClosure], position: usize) -> Result<Translated> {
        let (takes, forms) = match position {
            0 => (
                1..=1,
                "`|i|`, or `|[i, j]|` for several dimensions; a reduction returns its value, and takes no accumulator; a `KernelFn` states the type of each parameter",
            ),
            _ => (2..=3, "`|i, before|` or `|i, before, value|`"),
        };
        if !takes.contains(&closures[position].inputs.len()) {
            return refuse(closures[position], format_args!("this closure's parameters must look like {forms}"));
        }
        let was_input = self.in_scan_input;
        self.in_scan_input |= position == 0 && closures.len() == 2;
        let (function, mut params, body) = self.pattern_closure(closures[position], true)?;
        self.in_scan_input = was_input;
        params.extend((params.len() == 2).then(|| quote!(_)));
        Ok((function, params, body))
    }

    /// A closure that a pattern or a reducer runs, whose result is plain data.
    pub fn pattern_closure(&mut self, closure: &ExprClosure, indexed: bool) -> Result<Translated> {
        let span = at(span_of(&closure.body));
        self.borrowed.push(Vec::new());
        let outer_checks = std::mem::take(&mut self.checks);
        let (mut function, params, body) = self.scoped(|this| {
            let (mut patterns, mut params) = (Vec::new(), Vec::new());
            for (position, input) in closure.inputs.iter().enumerate() {
                let (pattern, mut native) = this.pattern(input)?;
                match input {
                    Pat::Slice(coordinates) if indexed && position == 0 => {
                        let rank = coordinates.elems.len();
                        native.extend(quote_spanned!(at(input.span())=> : [::core::primitive::usize; #rank]));
                    }
                    Pat::Type(_) => {}
                    _ if indexed && position == 0 => {
                        if let syntax::Pat::Bind { local, .. } = pattern {
                            this.plain_indices.push(local);
                        }
                        native.extend(quote_spanned!(at(input.span())=> : ::core::primitive::usize))
                    }
                    _ => {}
                }
                if let Pat::Ident(_) = input {
                    this.mark_value();
                }
                patterns.push(pattern);
                params.push(native);
            }
            let (function, body) = this.function(patterns, |this| this.statement_or_tail(&closure.body, false))?;
            Ok((function, params, body))
        })?;
        // Each outer local gets an immutable stand-in, so that a nested closure which changes one does not compile.
        let stand_ins = self.borrowed.pop().into_iter().flatten().map(|(_, name, mutable)| {
            let method = Ident::new(if mutable { "__nested_variable" } else { "__nested" }, at(name.span()));
            quote_spanned!(at(name.span())=> let #name = #name.#method();)
        });
        let checks = std::mem::replace(&mut self.checks, outer_checks);
        let (k, declared) = (hidden(span), declared_result(closure));
        let (slot, body) = self.tie("computed", quote_spanned!(span=> #k::typed::<#declared>(#body)), span);
        function.result = Some(slot);
        Ok((function, params, quote_spanned!(span=> { #(#stand_ins)* #checks #body })))
    }

    /// A closure that is a value in the body.
    pub(super) fn local_closure(&mut self, closure: &ExprClosure) -> Result<Both> {
        if closure.asyncness.is_some() || closure.constness.is_some() || closure.lifetimes.is_some() {
            return refuse(closure, "a closure in a kernel cannot be `async` or `const`, or have `for<..>`");
        }
        let span = at(closure.or1_token.span);
        self.closures.push((self.next_id, Vec::new()));
        let (mut patterns, mut arguments, mut params) = (Vec::new(), Vec::new(), Vec::new());
        for input in &closure.inputs {
            let name = self.temporary(span).1;
            let (pattern, ty) =
                if let Pat::Type(typed) = input { (&*typed.pat, Some(&typed.ty)) } else { (input, None) };
            let ty = ty.into_iter();
            params.push(quote!(#name #(: #ty)*));
            patterns.push(pattern.clone());
            arguments.push(name);
        }
        let body = |this: &mut Self| this.result(&closure.body, |this| this.statement_or_tail(&closure.body, false));
        let (function, body) = self.scoped(|this| this.bound_function(&patterns, &arguments, body))?;
        let (_, uses) = self.closures.pop().expect("it was pushed above");
        let (inline, moves, output) = (inline(), &closure.capture, &closure.output);
        let body = self.checked_result(body, Some(declared_result(closure)), span);
        let node = Node::Closure { function: function.into(), uses, moves: moves.is_some() };
        Ok((node.into(), quote_spanned!(span=> #inline #moves |#(#params),*| #output { #body })))
    }

    /// A helper's body, which binds each pattern to the argument of the same position.
    pub fn helper(
        &mut self,
        patterns: &[Pat],
        arguments: &[Ident],
        body: &syn::Block,
        result: Option<TokenStream>,
    ) -> Result<Both<Function>> {
        let (function, body) = self.bound_function(patterns, arguments, |this| this.block(body, false))?;
        Ok((function, self.checked_result(body, result, Span::mixed_site())))
    }

    /// A statement that has the launch refuse a method of a `&mut` type that the macro could not see to be one.
    pub fn check_self(&mut self, receiver: &Ident, is_borrowed: bool) -> TokenStream {
        self.check_coerced(receiver, if is_borrowed { "borrowed_self" } else { "owned_self" })
    }

    fn checked_result(&mut self, body: TokenStream, ty: Option<TokenStream>, span: Span) -> TokenStream {
        let (name, ty) = (self.temporary(span).1, ty.into_iter());
        let check = self.check_coerced(&name, "coerced");
        quote_spanned!(span=> { let #name #(: #ty)* = #body; #check #name })
    }

    fn bound_function(
        &mut self,
        patterns: &[Pat],
        arguments: &[Ident],
        body: impl FnOnce(&mut Self) -> Result<Both>,
    ) -> Result<Both<Function>> {
        let checks = Vec::from_iter(arguments.iter().map(|argument| self.check_coerced(argument, "coerced")));
        let (params, native): (Vec<_>, Vec<_>) =
            patterns.iter().map(|pattern| self.pattern(pattern)).collect::<Result<_>>()?;
        let (function, body) = self.function(params, body)?;
        // All at once, as one's pattern may bind the name of another.
        Ok((function, quote!({ #(#checks)* let (#(#native,)*) = (#(#arguments,)*); #body })))
    }

    fn function(
        &mut self,
        params: Vec<syntax::Pat>,
        body: impl FnOnce(&mut Self) -> Result<Both>,
    ) -> Result<Both<Function>> {
        let target = self.fresh();
        let outer = std::mem::replace(&mut self.enclosing, vec![Enclosing { label: None, end: target, next: None }]);
        let outer_constants = std::mem::take(&mut self.constants);
        let (body, native) = body(self)?;
        self.enclosing = outer;
        let (label, constants) = (label(target), std::mem::replace(&mut self.constants, outer_constants));
        Ok((Function { params, body, target, result: None }, quote!((#label: { #(#constants)* #native }))))
    }
}

fn declared_result(closure: &ExprClosure) -> TokenStream {
    match &closure.output {
        ReturnType::Default => quote!(_),
        ReturnType::Type(_, ty) => quote!(#ty),
    }
}
