//! Branches and jumps.

use super::scope::confirm;
use super::state::{Both, Enclosing, Mode, Translator, label};
use crate::names;
use crate::tokens::{at, hidden, plain, refuse, shown_at, span_of};
use einkorn_front::syntax::{self, Arm, Node, Pat, Stmt, Target};
use quote::{ToTokens, quote, quote_spanned};
use syn::{BinOp, Expr, Result};

fn unit() -> syntax::Expr {
    Node::Tuple(Vec::new()).into()
}

/// The terms of `a && b && c`. Parentheses end the chain, as no `let` can stand in them.
fn terms(condition: &Expr) -> Vec<&Expr> {
    match condition {
        Expr::Binary(syn::ExprBinary { left, op: BinOp::And(_), right, .. }) => [terms(left), vec![&**right]].concat(),
        Expr::Group(inner) => terms(&inner.expr),
        other => vec![other],
    }
}

/// What translates one side of a branch.
pub(super) type Side<'a, T = Both> = &'a dyn Fn(&mut Translator) -> Result<T>;

impl Translator {
    pub(super) fn control(&mut self, expr: &Expr) -> Result<Both> {
        let span = at(span_of(expr));
        let k = hidden(span);
        let (node, native) = match expr {
            Expr::Block(syn::ExprBlock { label: None, block, .. }) => return self.block(block, false),
            Expr::Block(syn::ExprBlock { label: name, block, .. }) => {
                let end = self.fresh();
                let ((body, native), label) =
                    (self.inside(name.as_ref(), end, None, |this| this.block(block, true))?, label(end));
                (Node::Labelled(end, body.into()), quote_spanned!(span=> (#label: #native)))
            }
            Expr::If(branch) => {
                let otherwise =
                    |this: &mut Self| branch.else_branch.as_ref().map(|(_, other)| this.chosen(other)).transpose();
                return self.branch(&branch.cond, &|this| this.block(&branch.then_branch, true), &otherwise);
            }
            Expr::Match(choice) => {
                let (scrutinee, native) = self.expr(&choice.expr)?;
                let (arms, native_arms): (Vec<_>, Vec<_>) =
                    choice.arms.iter().map(|arm| self.arm(arm)).collect::<Result<_>>()?;
                let confirming = self.confirming_arm(choice.arms.iter().map(|arm| &arm.pat));
                (
                    Node::Match(scrutinee.into(), arms),
                    quote_spanned!(span=> (match (#native) { #confirming #(#native_arms)* })),
                )
            }
            Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_) => return self.any_loop(expr),
            Expr::Break(jump) => {
                let end = self.enclosing_of(jump, jump.label.as_ref())?.end;
                return self.jump(end, jump.expr.as_deref());
            }
            Expr::Return(jump) => return self.jump(self.enclosing[0].end, jump.expr.as_deref()),
            Expr::Continue(jump) => match self.enclosing_of(jump, jump.label.as_ref())? {
                &Enclosing { next: Some((next, repeated)), .. } => {
                    let label = label(repeated);
                    (Node::Jump(next, None), quote_spanned!(span=> (continue #label)))
                }
                _ => return refuse(jump, "`continue` needs the label of a loop"),
            },
            Expr::Try(tried) => {
                let ((tried, native), end) = (self.expr(&tried.expr)?, self.enclosing[0].end);
                let (label, left) = (label(end), quote_spanned!(span=> #k::failure(failure)));
                // The library's items may have no description.
                let (ty, left) = match self.mode {
                    Mode::Library => (None, left),
                    _ => {
                        let (ty, left) = self.tie("made", left, span);
                        (Some(ty), left)
                    }
                };
                let native = quote_spanned!(span=> (match #k::outcome(#native) {
                    ::core::result::Result::Ok(value) => value,
                    ::core::result::Result::Err(failure) => break #label #left,
                }));
                (Node::Try { tried: tried.into(), function: end, ty }, native)
            }
            Expr::Let(_) => return refuse(expr, "`let` can stand only in the condition of an `if` or a `while`"),
            Expr::Unsafe(_) => return refuse(expr, "kernels have no `unsafe`; remove the block"),
            _ => return refuse(expr, "kernels do not have this kind of expression; compute it before the launch"),
        };
        Ok((node.into(), native))
    }

    /// An expression whose value is chosen at run time, which a closure or an iterator cannot be.
    pub(super) fn chosen(&mut self, expr: &Expr) -> Result<Both> {
        match plain(expr) {
            Expr::Block(syn::ExprBlock { label: None, block, .. }) => self.block(block, true),
            // These check their own results, and may have none.
            Expr::Block(_) | Expr::If(_) | Expr::Match(_) | Expr::Loop(_) | Expr::Macro(_) => self.expr(expr),
            Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) => self.expr(expr),
            // These give a number or nothing.
            Expr::Lit(_) | Expr::Cast(_) | Expr::Assign(_) | Expr::ForLoop(_) | Expr::While(_) => self.expr(expr),
            _ if self.mode == Mode::Library => self.expr(expr),
            _ => self.result(expr, |this| {
                let (node, native) = this.expr(expr)?;
                Ok((node, this.bounded("chosen", expr, &native, at(span_of(expr)))))
            }),
        }
    }

    pub(super) fn branch(&mut self, condition: &Expr, then: Side, otherwise: Side<Option<Both>>) -> Result<Both> {
        let terms = terms(condition);
        if terms.len() == 1 || !terms.iter().any(|term| matches!(plain(term), Expr::Let(_))) {
            return self.test(condition, then, otherwise);
        }
        // A chain with a `let` is a branch for each term. The innermost leaves a block, which ends with the `else`.
        let (end, span) = (self.fresh(), at(span_of(condition)));
        let label = label(end);
        let leave = |this: &mut Self| {
            let (value, native) = then(this)?;
            Ok((Node::Jump(end, Some(value.into())).into(), quote_spanned!(span=> { break #label (#native); })))
        };
        let ((tests, native_tests), (tail, native_tail)) = (self.tests(&terms, &leave)?, otherwise(self)?.unzip());
        let block = Node::Block { stmts: vec![Stmt::Expr(tests)], tail: tail.map(Box::new) };
        Ok((Node::Labelled(end, block.into()).into(), quote_spanned!(span=> (#label: { #native_tests; #native_tail }))))
    }

    fn tests(&mut self, terms: &[&Expr], then: Side) -> Result<Both> {
        let Some((first, rest)) = terms.split_first() else { return then(self) };
        self.test(first, &|this| this.tests(rest, then).map(|(node, native)| (node, quote!({ #native }))), &|_| {
            Ok(None)
        })
    }

    /// An `if` or an `if let`.
    fn test(&mut self, condition: &Expr, then: Side, otherwise: Side<Option<Both>>) -> Result<Both> {
        let (pattern, tested) = match plain(condition) {
            Expr::Let(test) => (Some(&test.pat), &*test.expr),
            other => (None, other),
        };
        let (span, (tested, native_tested)) = (at(span_of(tested)), self.expr(tested)?);
        let confirming = self.confirming_arm(pattern.map(|pattern| &**pattern));
        let ((pattern, native_pattern), (then, native_then)) = self.scoped(|this| {
            let pattern = pattern.map(|pattern| this.subpattern(pattern, true)).transpose()?.unzip();
            Ok((pattern, then(this)?))
        })?;
        let (otherwise, native_otherwise) = otherwise(self)?.unzip();
        let node = match pattern {
            None => Node::If { condition: tested.into(), then: then.into(), otherwise: otherwise.map(Box::new) },
            Some(pat) => {
                let rest = Arm { pat: Pat::Wild, guard: None, body: otherwise.unwrap_or_else(unit) };
                Node::Match(tested.into(), vec![Arm { pat, guard: None, body: then }, rest])
            }
        };
        if let Some(confirming) = confirming {
            let rest = quote_spanned!(span=> #[allow(unreachable_patterns)] _ => { #native_otherwise });
            let arms = quote_spanned!(span=> #confirming #native_pattern => #native_then, #rest);
            return Ok((node.into(), quote_spanned!(span=> (match (#native_tested) { #arms }))));
        }
        let (native_pattern, native_otherwise) = (native_pattern.into_iter(), native_otherwise.into_iter());
        Ok((
            node.into(),
            quote_spanned!(span=> (if #(let #native_pattern =)* (#native_tested) #native_then #(else { #native_otherwise })*)),
        ))
    }

    fn arm(&mut self, arm: &syn::Arm) -> Result<Both<Arm>> {
        self.scoped(|this| {
            let (pat, native) = this.subpattern(&arm.pat, true)?;
            let was_in_guard = std::mem::replace(&mut this.in_guard, true);
            let (guard, native_guard) = arm.guard.as_ref().map(|(_, guard)| this.expr(guard)).transpose()?.unzip();
            this.in_guard = was_in_guard;
            let ((body, native_body), native_guard) =
                (this.statement_or_tail(&arm.body, true)?, native_guard.into_iter());
            let (attributes, native_body) = (&arm.attrs, shown_at(&arm.body, native_body));
            Ok((Arm { pat, guard, body }, quote!(#(#attributes)* #native #(if #native_guard)* => #native_body,)))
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

    pub(super) fn inside(
        &mut self,
        name: Option<&syn::Label>,
        end: Target,
        next: Option<(Target, Target)>,
        body: impl FnOnce(&mut Self) -> Result<Both>,
    ) -> Result<Both> {
        self.enclosing.push(Enclosing { label: name.map(|name| name.name.ident.clone()), end, next });
        let body = body(self);
        self.enclosing.pop();
        body
    }

    fn enclosing_of(&mut self, jump: impl ToTokens, name: Option<&syn::Lifetime>) -> Result<&Enclosing> {
        let mut outwards = self.enclosing.iter().rev();
        let found = match name {
            Some(syn::Lifetime { ident, .. }) => {
                confirm(&mut self.name_checks, outwards.clone().filter_map(|outer| outer.label.as_ref()), ident);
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
        let chosen = |value| self.chosen(value).map(|(node, native)| (node, shown_at(value, native)));
        let ((value, native), label) = (value.map(chosen).transpose()?.unzip(), label(target));
        Ok((Node::Jump(target, value.map(Box::new)).into(), quote!((break #label #native))))
    }
}
