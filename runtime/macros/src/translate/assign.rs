//! Assignments.

use super::place::Access;
use super::state::{Both, Mode, Translator, member};
use crate::tokens::{at, chain, field_path, hidden, plain, refuse, span_of};
use einkorn_front::syntax::{self, Local, Node, Pat, Stmt};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, Result};

/// A place to assign to. If it has an index it may lie in a view, and its native form is a cell.
pub(super) struct Assigned {
    pub node: syntax::Expr,
    pub native: TokenStream,
    /// The variable that holds each index.
    pub indices: Vec<(Local, Ident)>,
}

/// Whether a `*` follows the last index, as in `*references[k]`.
pub(super) fn is_behind_reference(place: &Expr) -> bool {
    chain(place).take_while(|step| !matches!(step, Expr::Index(_))).any(|step| matches!(step, Expr::Unary(_)))
}

impl Translator {
    /// Runs the value, then the indices from left to right, then the bounds checks and the write.
    pub(super) fn assignment(&mut self, target: &Expr, op: Option<TokenStream>, value: &Expr) -> Result<Both> {
        self.refuse_in_guard(target)?;
        let shown = span_of(value);
        let value = match op {
            None if let Some(update) = self.update(plain(target), value)? => return Ok(update),
            None => self.expr(value)?,
            Some(_) => self.operand(value, "number")?,
        };
        self.assign(plain(target), op, value, shown)
    }

    /// A value of the wrong type is `shown` at that span.
    fn assign(
        &mut self,
        target: &Expr,
        op: Option<TokenStream>,
        (value, native_value): Both,
        shown: Span,
    ) -> Result<Both> {
        let span = at(span_of(target));
        let (local, name) = self.temporary(shown);
        let (mut stmts, mut native) =
            (vec![Stmt::binding(local, value)], quote_spanned!(span=> let #name = #native_value;));
        match (target, op) {
            (Expr::Infer(_), None) => {}
            (Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }), None) => {
                let parts = Vec::from_iter(elems.iter().map(|part| self.temporary(span_of(part)).1));
                native.extend(match target {
                    Expr::Tuple(_) => quote_spanned!(span=> let (#(#parts,)*) = #name;),
                    _ => quote_spanned!(span=> let [#(#parts,)*] = #name;),
                });
                for (position, (part, name)) in elems.iter().zip(parts).enumerate() {
                    let item = Node::Field(Node::Local(local).into(), member(&position.into()));
                    let (node, assigned) =
                        self.assign(plain(part), None, (item.into(), quote!(#name)), span_of(part))?;
                    stmts.push(Stmt::Expr(node));
                    native.extend(quote!(#assigned;));
                }
            }
            (_, op) => {
                let Assigned { node: place, native: written, indices } =
                    self.target(target, None, &mut stmts, &mut native)?;
                // The user's own span, as a fault reports its line.
                let own = span_of(target);
                let (k, is_cell, name) = (hidden(own), !indices.is_empty(), quote_spanned!(own=> { #name }));
                let (callee, write) = match op {
                    None if is_cell => (None, quote_spanned!(span=> #written.set(#name))),
                    None if self.mode == Mode::Library => (None, quote!(#written = #name)),
                    None => (None, quote_spanned!(own=> #written = #k::data(#name))),
                    Some(op) => {
                        let call = match is_cell {
                            true => quote_spanned!(own=> #written.update::<#op, _>(#name)),
                            false => {
                                quote_spanned!(own=> <_ as #k::ops::Compound<#op, _>>::assign(&mut #written, #name))
                            }
                        };
                        let (callee, call) = self.returned(call, own);
                        (Some(callee), call)
                    }
                };
                stmts.push(Stmt::Expr(
                    Node::Assign { place: place.into(), callee, value: Node::Local(local).into() }.into(),
                ));
                native.extend(quote!(#write;));
            }
        }
        Ok((Node::Block { stmts, tail: None }.into(), quote_spanned!(span=> { #native })))
    }

    /// Each index is first put in a variable, by statements that this adds. The variable `is_built_in` is cleared where
    /// an `IndexMut` of the user's is reached.
    pub(super) fn target(
        &mut self,
        target: &Expr,
        is_built_in: Option<&Ident>,
        stmts: &mut Vec<Stmt>,
        native: &mut TokenStream,
    ) -> Result<Assigned> {
        let steps = Vec::from_iter(chain(target));
        let root = steps[steps.len() - 1];
        let first_index = steps.iter().rposition(|expr| matches!(expr, Expr::Index(_)));
        let is_captured = field_path(root).is_some_and(|(name, _)| self.is_captured(name));
        let Some(first_index) = first_index.filter(|_| is_captured || !is_behind_reference(target)) else {
            self.check_assignable(target, root)?;
            return self.place(target, &Access::Mutable).map(|(node, native)| Assigned {
                node,
                native,
                indices: Vec::new(),
            });
        };
        let (mut node, mut cell) = self.place(steps[first_index + 1], &Access::Mutable)?;
        if !matches!(root, Expr::Path(_)) {
            // Rust runs a call before the indices that follow it.
            let (local, name) = self.temporary(span_of(root));
            let (value, borrowed) = match matches!(steps[first_index + 1], Expr::Call(_) | Expr::MethodCall(_)) {
                true => (node, cell),
                false => (Node::Borrow { place: node.into(), mutable: true }.into(), quote!(&mut #cell)),
            };
            stmts.push(Stmt::Let { pat: Pat::Bind { local, mutable: true, inner: None }, value, otherwise: None });
            native.extend(quote_spanned!(name.span()=> let mut #name = #borrowed;));
            (node, cell) = (Node::Local(local).into(), quote!(#name));
        }
        let mut indices = Vec::new();
        for step in steps[..=first_index].iter().rev() {
            let span = span_of(step);
            (node, cell) = match step {
                Expr::Index(indexed) => {
                    let ((index, value), (local, name)) = (self.index(&indexed.index)?, self.temporary(span));
                    stmts.push(Stmt::binding(local, index));
                    native.extend(quote_spanned!(at(span)=> let #name = #value;));
                    let items = (!indices.is_empty()).then(|| quote_spanned!(span=> .__items()));
                    indices.push((local, name.clone()));
                    let noted = is_built_in.map(|flag| quote_spanned!(at(span)=> .noted(&mut #flag)));
                    let (callee, cell) =
                        self.returned(quote_spanned!(span=> #cell #items.__cell({ #name }) #noted), span);
                    let node = Node::Index { callee, base: node.into(), index: Node::Local(local).into() };
                    self.located((node.into(), cell), span)
                }
                Expr::Field(syn::ExprField { member: name, .. }) => (
                    Node::Field(node.into(), member(name)).into(),
                    quote_spanned!(at(span)=> #cell.__field(|whole| &mut whole.#name)),
                ),
                other => return refuse(other, "this place is reached without the `*`; remove it"),
            };
        }
        Ok(Assigned { node, native: cell, indices })
    }

    /// For a target without an index.
    fn check_assignable(&self, target: &Expr, root: &Expr) -> Result<()> {
        let Some((root, _)) = field_path(root) else {
            return match std::ptr::eq(root, plain(target)) {
                true => refuse(
                    target,
                    "only a variable, an element such as `y[i]` or `y[[i, j]]`, or what a `&mut` refers to can be assigned to",
                ),
                false => Ok(()),
            };
        };
        match self.binding(root) {
            Some(binding) if binding.depth == self.borrowed.len() => Ok(()),
            Some(_) => refuse(
                target,
                format_args!(
                    "a nested closure cannot assign to the outer variable `{root}`, as its iterations run at once; use `team.reduce` or scratch"
                ),
            ),
            None => refuse(
                target,
                format_args!(
                    "a kernel cannot assign to the captured `{root}`, as its iterations run at once; use `parallel_reduce`, or write to a view"
                ),
            ),
        }
    }
}
