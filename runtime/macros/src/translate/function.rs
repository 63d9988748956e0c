//! Closures and helper bodies.

use super::{Both, Enclosing, Translator, at, hidden, inline, label, refuse};
use einkorn_ir::syntax::{self, Function};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ExprClosure, Pat, Result, ReturnType};

impl Translator {
    /// The closure of a `for` or a reduction, or the two of a scan. `captures` is a first parameter for each.
    pub fn indexed_closures(
        &mut self,
        closures: &[&ExprClosure],
        captures: Option<TokenStream>,
    ) -> Result<Vec<Both<Function>>> {
        let mut translated = Vec::new();
        for (position, closure) in closures.iter().enumerate() {
            let takes = if position == 0 { 1..=1 } else { 2..=3 };
            if !takes.contains(&closure.inputs.len()) {
                let forms = if position == 0 {
                    "`|i|`, or `|[i, j]|` for several dimensions; a reduction returns its value, and takes no accumulator"
                } else {
                    "`|i, before|` or `|i, before, value|`"
                };
                return refuse(closure, format_args!("this closure's parameters must look like {forms}"));
            }
            let was_input = self.in_scan_input;
            self.in_scan_input |= position == 0 && closures.len() == 2;
            let (function, mut params, body) = self.closure(closure, true)?;
            self.in_scan_input = was_input;
            params.extend((params.len() == 2).then(|| quote!(_)));
            let (inline, captures, moved) = (inline(), captures.iter(), captures.as_ref().map(|_| quote!(move)));
            translated.push((
                function,
                quote_spanned!(at(closure.span())=> #inline #moved |#(#captures,)* #(#params),*| #body),
            ));
        }
        Ok(translated)
    }

    /// Returns the closure's tree, its native parameters and its native body.
    pub fn closure(
        &mut self,
        closure: &ExprClosure,
        indexed: bool,
    ) -> Result<(Function, Vec<TokenStream>, TokenStream)> {
        let span = at(closure.body.span());
        self.borrowed.push(Vec::new());
        let outer_checks = std::mem::take(&mut self.checks);
        let (mut function, params, body) = self.scoped(|this| {
            let (mut patterns, mut params) = (Vec::new(), Vec::new());
            for (position, input) in closure.inputs.iter().enumerate() {
                let (pattern, mut native) = this.pattern(input)?;
                match input {
                    Pat::Type(_) => {}
                    Pat::Slice(coordinates) if indexed && position == 0 => {
                        let rank = coordinates.elems.len();
                        native.extend(quote_spanned!(at(input.span())=> : [::core::primitive::usize; #rank]));
                    }
                    _ if indexed && position == 0 => {
                        native.extend(quote_spanned!(at(input.span())=> : ::core::primitive::usize))
                    }
                    _ => {}
                }
                patterns.push(pattern);
                params.push(native);
            }
            let (function, body) = this.function(patterns, |this| this.result(&closure.body))?;
            Ok((function, params, body))
        })?;
        // Each outer local gets an immutable stand-in, so that a nested closure which changes one does not compile.
        let outer = self.borrowed.pop().into_iter().flatten().map(|(_, name)| name);
        let stand_ins = outer.map(|name| quote_spanned!(name.span()=> let #name = #name.__nested();));
        let checks = std::mem::replace(&mut self.checks, outer_checks);
        let declared = match &closure.output {
            ReturnType::Default => quote!(_),
            ReturnType::Type(_, ty) => quote!(#ty),
        };
        let k = hidden(span);
        let (slot, body) = self.tie(quote_spanned!(span=> #k::typed::<#declared>(#body)), span);
        function.result = Some(slot);
        Ok((function, params, quote_spanned!(span=> { #(#stand_ins)* #checks #body })))
    }

    /// A helper's body, which binds each pattern to the argument of the same position.
    pub fn helper(&mut self, patterns: &[Pat], arguments: &[Ident], body: &syn::Block) -> Result<Both<Function>> {
        let (params, native): (Vec<_>, Vec<_>) =
            patterns.iter().map(|pattern| self.pattern(pattern)).collect::<Result<_>>()?;
        let (function, body) = self.function(params, |this| this.block(body, true))?;
        let checks = arguments.iter().map(|argument| {
            let span = at(argument.span());
            let k = hidden(span);
            quote_spanned!(span=> #k::annotated(#argument);)
        });
        Ok((function, quote!({ if false { #(#checks)* loop {} } #(let #native = #arguments;)* #body })))
    }

    fn function(
        &mut self,
        params: Vec<syntax::Pat>,
        body: impl FnOnce(&mut Self) -> Result<Both>,
    ) -> Result<Both<Function>> {
        let target = self.fresh();
        let outer = std::mem::replace(&mut self.enclosing, vec![Enclosing { label: None, end: target, next: None }]);
        let (body, native) = self.after_pattern(body)?;
        self.enclosing = outer;
        let label = label(target);
        Ok((Function { params, body, target, result: None }, quote!(#label: { #native })))
    }
}
