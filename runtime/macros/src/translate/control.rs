//! Blocks, branches, loops and jumps.

use super::{Both, Enclosing, Translator, at, hidden, label, plain, refuse};
use crate::names;
use einkorn_ir::syntax::{Adaptor, Arm, Expr as Node, Pat, Stmt, Target};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Result};

fn unit() -> Node {
    Node::Tuple(Vec::new())
}

impl Translator {
    pub(super) fn control(&mut self, expr: &Expr) -> Result<Both> {
        let span = at(expr.span());
        Ok(match expr {
            Expr::Block(syn::ExprBlock { label: None, block, .. }) => self.block(block, false)?,
            Expr::Block(syn::ExprBlock { label: name, block, .. }) => {
                let end = self.fresh();
                let (body, native) = self.inside(name.as_ref(), end, None, |this| this.block(block, true))?;
                let label = label(end);
                (Node::Labelled(end, body.into()), quote_spanned!(span=> (#label: #native)))
            }
            Expr::If(branch) => {
                let otherwise = branch.else_branch.as_ref().map(|(_, otherwise)| &**otherwise);
                let otherwise = |this: &mut Self| otherwise.map(|otherwise| this.result(otherwise)).transpose();
                self.branch(&branch.cond, |this| this.block(&branch.then_branch, true), otherwise)?
            }
            Expr::Match(choice) => {
                let (scrutinee, native) = self.expr(&choice.expr)?;
                let (arms, native_arms): (Vec<_>, Vec<_>) =
                    choice.arms.iter().map(|arm| self.arm(arm)).collect::<Result<_>>()?;
                (Node::Match(scrutinee.into(), arms), quote_spanned!(span=> (match (#native) { #(#native_arms)* })))
            }
            Expr::Loop(repeat) => self.repeat(repeat.label.as_ref(), |this, _| this.block(&repeat.body, true))?,
            Expr::While(repeat) => self.repeat(repeat.label.as_ref(), |this, end| {
                let label = label(end);
                let leave = |_: &mut Self| Ok(Some((Node::Jump(end, None), quote_spanned!(span=> break #label))));
                this.branch(&repeat.cond, |this| this.block(&repeat.body, true), leave)
            })?,
            Expr::ForLoop(repeat) => self.for_loop(repeat)?,
            Expr::Break(jump) => {
                let end = self.enclosing_of(jump, jump.label.as_ref())?.end;
                self.jump(end, jump.expr.as_deref())?
            }
            Expr::Return(jump) => self.jump(self.enclosing[0].end, jump.expr.as_deref())?,
            Expr::Continue(jump) => match self.enclosing_of(jump, jump.label.as_ref())? {
                &Enclosing { end, next: Some(next), .. } => {
                    let label = label(end);
                    (Node::Jump(next, None), quote_spanned!(span=> (continue #label)))
                }
                _ => return refuse(jump, "`continue` needs the label of a loop"),
            },
            Expr::Let(_) => return refuse(expr, "kernels have no `let` chains; nest one `if let` in another"),
            Expr::Closure(_) => {
                return refuse(expr, "a kernel cannot define a closure; write a `#[kernel_fn]` function");
            }
            Expr::Try(_) => {
                return refuse(expr, "kernels have no `?`; write `let Some(value) = .. else { return None };`");
            }
            Expr::Unsafe(_) => return refuse(expr, "kernels have no `unsafe`; remove the block"),
            _ => return refuse(expr, "kernels do not have this kind of expression; compute it before the launch"),
        })
    }

    /// An expression whose value is chosen at run time, which a reference or a view cannot be.
    pub(super) fn result(&mut self, expr: &Expr) -> Result<Both> {
        match plain(expr) {
            Expr::Block(syn::ExprBlock { label: None, block, .. }) => self.block(block, true),
            // These check their own results, and may have none.
            Expr::Block(_) | Expr::If(_) | Expr::Match(_) | Expr::Loop(_) | Expr::Macro(_) => self.expr(expr),
            Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) => self.expr(expr),
            _ => {
                let ((node, native), span) = (self.expr(expr)?, at(expr.span()));
                let k = hidden(span);
                Ok((node, quote_spanned!(span=> #k::data(#native))))
            }
        }
    }

    pub(super) fn block(&mut self, block: &syn::Block, is_result: bool) -> Result<Both> {
        self.scoped(|this| {
            let (mut stmts, mut tail, mut native) = (Vec::new(), None, TokenStream::new());
            for (position, stmt) in block.stmts.iter().enumerate() {
                let (expr, semicolon) = match stmt {
                    syn::Stmt::Local(binding) => {
                        let (stmt, tokens) = this.let_statement(binding)?;
                        stmts.push(stmt);
                        native.extend(tokens);
                        continue;
                    }
                    syn::Stmt::Item(item) => return refuse(item, "move this item out of the kernel"),
                    syn::Stmt::Expr(expr, semicolon) => (expr, semicolon),
                    syn::Stmt::Macro(call) => (
                        &Expr::Macro(syn::ExprMacro { attrs: call.attrs.clone(), mac: call.mac.clone() }),
                        &call.semi_token,
                    ),
                };
                if semicolon.is_none() && position + 1 == block.stmts.len() {
                    let (node, tokens) = if is_result { this.result(expr)? } else { this.expr(expr)? };
                    tail = Some(Box::new(node));
                    native.extend(quote!((#tokens)));
                } else {
                    let (node, tokens) = this.expr(expr)?;
                    stmts.push(Stmt::Expr(node));
                    native.extend(quote!((#tokens);));
                }
            }
            Ok((Node::Block { stmts, tail }, quote_spanned!(at(block.span())=> { #native })))
        })
    }

    fn let_statement(&mut self, binding: &syn::Local) -> Result<Both<Stmt>> {
        let span = at(binding.span());
        let Some(init) = &binding.init else {
            let (Pat::Bind { local, inner: None, .. }, native) = self.pattern(&binding.pat)? else {
                return refuse(&binding.pat, "give this pattern a value, or declare each name on its own");
            };
            self.variables.clear();
            let name = super::local_name(&self.bindings[self.bindings.len() - 1].name, local);
            let k = hidden(span);
            let (slot, tied) = self.tie(quote_spanned!(span=> #k::unreached()), span);
            return Ok((
                Stmt::Declare(local, slot),
                quote_spanned!(span=> let #native; if false { #name = #tied; loop {} }),
            ));
        };
        let (value, mut native_value) = self.expr(&init.expr)?;
        if let syn::Pat::Type(typed) = &binding.pat {
            let span = at(typed.ty.span());
            let k = hidden(span);
            native_value = quote_spanned!(span=> if false { #k::stand_in() } else { #native_value });
        }
        let (otherwise, diverges) =
            init.diverge.as_ref().map(|(_, otherwise)| self.expr(otherwise)).transpose()?.unzip();
        let diverges = diverges.map(|diverges| quote_spanned!(span=> else { #diverges }));
        let (pat, native) = self.subpattern(&binding.pat, otherwise.is_some())?;
        let checks = self.variable_checks();
        Ok((
            Stmt::Let { pat, value, otherwise },
            quote_spanned!(span=> let #native = (#native_value) #diverges; #checks;),
        ))
    }

    fn branch(
        &mut self,
        condition: &Expr,
        then: impl FnOnce(&mut Self) -> Result<Both>,
        otherwise: impl FnOnce(&mut Self) -> Result<Option<Both>>,
    ) -> Result<Both> {
        let span = at(condition.span());
        let (pattern, tested) = match plain(condition) {
            Expr::Let(test) => (Some(&test.pat), &*test.expr),
            other => (None, other),
        };
        let (tested, native_tested) = self.expr(tested)?;
        let ((pattern, native_pattern), (then, native_then)) = self.scoped(|this| {
            let pattern = pattern.map(|pattern| this.subpattern(pattern, true)).transpose()?.unzip();
            Ok((pattern, this.after_pattern(then)?))
        })?;
        let (otherwise, native_otherwise) = otherwise(self)?.unzip();
        let node = match pattern {
            None => Node::If { condition: tested.into(), then: then.into(), otherwise: otherwise.map(Box::new) },
            Some(pat) => {
                let rest = Arm { pat: Pat::Wild, guard: None, body: otherwise.unwrap_or_else(unit) };
                Node::Match(tested.into(), vec![Arm { pat, guard: None, body: then }, rest])
            }
        };
        let (native_pattern, native_otherwise) = (native_pattern.into_iter(), native_otherwise.into_iter());
        Ok((
            node,
            quote_spanned!(span=> (if #(let #native_pattern =)* (#native_tested) #native_then #(else { #native_otherwise })*)),
        ))
    }

    /// A block in which the last pattern's names come into scope.
    pub(super) fn after_pattern(&mut self, block: impl FnOnce(&mut Self) -> Result<Both>) -> Result<Both> {
        let checks = self.variable_checks();
        let (node, native) = block(self)?;
        Ok((node, if checks.is_empty() { native } else { quote!({ #checks; (#native) }) }))
    }

    fn arm(&mut self, arm: &syn::Arm) -> Result<Both<Arm>> {
        self.scoped(|this| {
            let (pat, native) = this.subpattern(&arm.pat, true)?;
            let checks = this.variable_checks();
            let was_in_guard = std::mem::replace(&mut this.in_guard, true);
            let (guard, native_guard) = arm.guard.as_ref().map(|(_, guard)| this.expr(guard)).transpose()?.unzip();
            this.in_guard = was_in_guard;
            let ((body, native_body), native_guard) = (this.result(&arm.body)?, native_guard.into_iter());
            Ok((Arm { pat, guard, body }, quote!(#native #(if #native_guard)* => { #checks; (#native_body) },)))
        })
    }

    /// Rust runs a guard once for each alternative that matches, and reads the matched place again after it. The IR
    /// does neither, which is the same only if the guard changes nothing.
    pub(super) fn refuse_in_guard(&self, change: impl ToTokens) -> Result<()> {
        if self.in_guard {
            return refuse(change, "a guard in a kernel cannot assign or borrow mutably; do that before the `match`");
        }
        Ok(())
    }

    fn inside(
        &mut self,
        name: Option<&syn::Label>,
        end: Target,
        next: Option<Target>,
        body: impl FnOnce(&mut Self) -> Result<Both>,
    ) -> Result<Both> {
        self.enclosing.push(Enclosing { label: name.map(|name| name.name.ident.clone()), end, next });
        let body = body(self);
        self.enclosing.pop();
        body
    }

    fn repeat(
        &mut self,
        name: Option<&syn::Label>,
        body: impl FnOnce(&mut Self, Target) -> Result<Both>,
    ) -> Result<Both> {
        let (end, next) = (self.fresh(), self.fresh());
        let (body, native) = self.inside(name, end, Some(next), |this| body(this, end))?;
        let (repeat, label) = (Node::Loop(Node::Labelled(next, body.into()).into()), label(end));
        Ok((Node::Labelled(end, repeat.into()), quote!((#label: loop { #native }))))
    }

    fn for_loop(&mut self, repeat: &syn::ExprForLoop) -> Result<Both> {
        let span = at(repeat.expr.span());
        let (k, mut source, mut calls) = (hidden(span), plain(&repeat.expr), Vec::new());
        while let Expr::MethodCall(call) = source
            && matches!((call.method.to_string().as_str(), call.args.len()), ("rev", 0) | ("step_by", 1))
        {
            calls.push(call);
            source = plain(&call.receiver);
        }
        let (source, native) = self.place(source, super::place::Access::Shared)?;
        let (mut adaptors, mut native) = (Vec::new(), quote_spanned!(span=> #k::iterate(&#native)));
        for call in calls.into_iter().rev() {
            let (step, native_step) = call.args.first().map(|step| self.expr(step)).transpose()?.unzip();
            adaptors.push(step.map_or(Adaptor::Rev, Adaptor::StepBy));
            native = match native_step {
                None => quote_spanned!(span=> ::core::iter::Iterator::rev(#native)),
                Some(step) => quote_spanned!(span=> #k::step_by(#native, #step)),
            };
        }
        self.scoped(|this| {
            let ((pat, native_pattern), end, next) = (this.pattern(&repeat.pat)?, this.fresh(), this.fresh());
            let (body, native_body) = this.after_pattern(|this| {
                this.inside(repeat.label.as_ref(), end, Some(next), |this| this.block(&repeat.body, true))
            })?;
            let node = Node::For {
                pat: pat.into(),
                source: source.into(),
                adaptors,
                body: Node::Labelled(next, body.into()).into(),
            };
            let label = label(end);
            Ok((
                Node::Labelled(end, node.into()),
                quote_spanned!(span=> (#label: for #native_pattern in #native #native_body)),
            ))
        })
    }

    fn enclosing_of(&mut self, jump: impl ToTokens, name: Option<&syn::Lifetime>) -> Result<&Enclosing> {
        let mut outwards = self.enclosing.iter().rev();
        let found = match name {
            Some(syn::Lifetime { ident, .. }) => {
                Self::confirm(&mut self.name_checks, outwards.clone().filter_map(|outer| outer.label.as_ref()), ident);
                outwards.find(|outer| outer.label.as_ref().is_some_and(|label| names::same(label, ident)))
            }
            None => outwards.find(|outer| outer.next.is_some()),
        };
        found.map_or_else(
            || refuse(jump, "no such loop encloses this inside the closure; `return` ends one iteration"),
            Ok,
        )
    }

    fn jump(&mut self, target: Target, value: Option<&Expr>) -> Result<Both> {
        let ((value, native), label) = (value.map(|value| self.result(value)).transpose()?.unzip(), label(target));
        let native = native.into_iter();
        Ok((Node::Jump(target, value.map(Box::new)), quote!((break #label #((#native))*))))
    }
}
