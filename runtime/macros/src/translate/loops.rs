//! Loops.

use super::flatten::INNER_LOOP;
use super::state::{Both, Translator, label};
use super::sugar::{items_of_part, iter_method};
use crate::tokens::{at, field_path, hidden, plain, span_of};
use einkorn_front::syntax::{self, Adaptor, Node, Pat, Stmt, Target};
use quote::{format_ident, quote, quote_spanned};
use syn::{Expr, ExprForLoop, Result, parse_quote, parse_quote_spanned};

impl Translator {
    pub(super) fn any_loop(&mut self, expr: &Expr) -> Result<Both> {
        match expr {
            Expr::Loop(repeat) => self.repeat(repeat.label.as_ref(), |this, _| this.block(&repeat.body, true)),
            Expr::While(repeat) => self.repeat(repeat.label.as_ref(), |this, end| {
                let label = label(end);
                let leave = |_: &mut Self| Ok(Some((Node::Jump(end, None).into(), quote!(break #label))));
                this.branch(&repeat.cond, &|this| this.block(&repeat.body, true), &leave)
            }),
            Expr::ForLoop(repeat) if let Some(nested) = self.nested_loops(repeat) => self.expr(&nested),
            Expr::ForLoop(repeat) => self.range_loop(repeat)?.map_or_else(|| self.iterator_loop(repeat), Ok),
            _ => unreachable!("it is given only loops"),
        }
    }

    fn repeat(
        &mut self,
        name: Option<&syn::Label>,
        body: impl FnOnce(&mut Self, Target) -> Result<Both>,
    ) -> Result<Both> {
        let (end, next) = (self.fresh(), self.fresh());
        let (body, native) = self.inside(name, end, Some((next, end)), |this| body(this, end))?;
        let (repeat, label) = (Node::Loop(Node::Labelled(next, body.into()).into()), label(end));
        Ok((Node::Labelled(end, repeat.into()).into(), quote!((#label: loop { #native }))))
    }

    /// A range with `rev` and `step_by` is one loop of the IR, whose index the proofs know best.
    fn range_loop(&mut self, repeat: &ExprForLoop) -> Result<Option<Both>> {
        let (mut source, mut calls) = (plain(&repeat.expr), Vec::new());
        while let Expr::MethodCall(call) = source
            && matches!((call.method.to_string().as_str(), call.args.len()), ("rev", 0) | ("step_by", 1))
        {
            calls.push(call);
            source = plain(&call.receiver);
        }
        let Expr::Range(syn::ExprRange { start: Some(_), end: Some(_), .. }) = source else { return Ok(None) };
        let ((range, native), span) = (self.expr(source)?, at(span_of(source)));
        let k = hidden(span);
        let (mut adaptors, mut native) = (Vec::new(), quote_spanned!(span=> #k::counted(#native)));
        for call in calls.into_iter().rev() {
            let (step, native_step) = call.args.first().map(|step| self.expr(step)).transpose()?.unzip();
            let (k, span) = (hidden(call.method.span()), call.method.span());
            adaptors.push(step.map_or(Adaptor::Rev, Adaptor::StepBy));
            native = match native_step {
                None => quote_spanned!(at(span)=> ::core::iter::Iterator::rev(#native)),
                Some(step) => quote_spanned!(span=> #k::step_by(#native, #step)),
            };
        }
        self.scoped(|this| {
            let ((pat, native_pattern), end, next) = (this.pattern(&repeat.pat)?, this.fresh(), this.fresh());
            if let Pat::Bind { inner: None, .. } = pat {
                this.mark_value();
            }
            let (body, native_body) =
                this.inside(repeat.label.as_ref(), end, Some((next, end)), |this| this.block(&repeat.body, true))?;
            let node = Node::For {
                pat: pat.into(),
                range: range.into(),
                adaptors,
                body: Node::Labelled(next, body.into()).into(),
            };
            let label = label(end);
            let native = quote_spanned!(span=> (#label: for #native_pattern in #native #native_body));
            Ok(Some((Node::Labelled(end, node.into()).into(), native)))
        })
    }

    /// An iterator has a range of positions, at each of which it may have an item.
    fn iterator_loop(&mut self, repeat: &ExprForLoop) -> Result<Both> {
        let span = at(span_of(&repeat.expr));
        let ((source, native_source), k) = (self.iterator(&repeat.expr)?, hidden(span));
        self.scoped(|this| {
            let [steps, position] =
                ["steps", "position"].map(|name| format_ident!("{name}_{}", this.next_id, span = span));
            let ((steps_local, _), (position_local, _)) = (this.bind(&steps, false), this.bind(&position, false));
            let (range, native_range) = this.expr(&parse_quote_spanned!(span=> #steps.__positions()))?;
            let (done, native_done) = this.expr(&parse_quote_spanned!(span=> #steps.__is_done()))?;
            let (item, native_item) = this.expr(&parse_quote_spanned!(span=> #steps.__item(#position)))?;
            let ((pat, native_pattern), end, next) = (this.pattern(&repeat.pat)?, this.fresh(), this.fresh());
            let is_inner = repeat.attrs.iter().any(|attribute| attribute.path().is_ident(INNER_LOOP));
            let left = this.enclosing.last().filter(|_| is_inner).map_or(end, |outer| outer.end);
            let (body, native_body) =
                this.inside(repeat.label.as_ref(), left, Some((next, end)), |this| this.block(&repeat.body, true))?;

            let stop = Node::If { condition: done.into(), then: Node::Jump(end, None).into(), otherwise: None };
            let item = Stmt::Let { pat, value: Node::Require(item.into(), next).into(), otherwise: None };
            let body = Node::Block { stmts: vec![Stmt::Expr(stop.into()), item], tail: Some(body.into()) };
            let pat = Pat::Bind { local: position_local, mutable: false, inner: None }.into();
            let repeat = Node::For {
                pat,
                range: range.into(),
                adaptors: Vec::new(),
                body: Node::Labelled(next, body.into()).into(),
            };
            let tail = Some(Node::Labelled(end, repeat.into()).into());
            let label = label(end);
            // As the scrutinee, the source keeps its temporaries to the end of the loop.
            let native = quote_spanned!(span=> (match #native_source {
                #steps => #label: for #position in #native_range {
                    if #native_done { break #label; }
                    let ::core::option::Option::Some(item) = #native_item else { continue #label };
                    let #native_pattern = item;
                    #k::typed::<()>(#native_body);
                }
            }));
            Ok((syntax::Expr::from(Node::Block { stmts: vec![Stmt::binding(steps_local, source)], tail }), native))
        })
    }

    fn iterator(&mut self, source: &Expr) -> Result<Both> {
        let (source, span) = (plain(source), span_of(source));
        if let Expr::Reference(syn::ExprReference { expr, mutability, .. }) = source {
            let method = iter_method(mutability.is_some(), span);
            return self.expr(&items_of_part(expr, &method).unwrap_or_else(|| parse_quote!((#expr).#method())));
        }
        let ((node, mut native), k) = (self.expr(source)?, hidden(span));
        // A capture or a field cannot be moved, and a range is not `Copy`.
        if field_path(source).is_some_and(|(root, fields)| self.is_captured(root) || !fields.is_empty()) {
            native.extend(quote_spanned!(span=> .__reused()));
        }
        let (callee, native) = self.returned(quote_spanned!(span=> #k::Source(#native).iterate()), span);
        Ok((Node::Call { callee, method: false, args: vec![node] }.into(), native))
    }
}
