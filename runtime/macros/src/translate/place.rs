//! Names, fields, indexing and assignment.

use super::expr::operator;
use super::{Both, Translator, at, hidden, is_option, member, plain, refuse};
use crate::captures::{Capture, Use};
use crate::names;
use einkorn_ir::Binary;
use einkorn_ir::syntax::{Expr as Node, Pat, Stmt};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Result, UnOp};

/// What is done with a place.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Value,
    Argument,
    Shared,
    Mutable,
}

/// A place to assign to. If it has an index it may lie in a view, and its native form is a cell.
pub(super) struct Assigned {
    pub node: Node,
    pub native: TokenStream,
    /// The variable that holds each index.
    pub indices: Vec<(u32, Ident)>,
}

/// `a.b.c` as its root and its fields.
pub(super) fn field_path(expr: &Expr) -> Option<(&Ident, Vec<syn::Member>)> {
    match plain(expr) {
        Expr::Path(path) if path.qself.is_none() && !is_option(&path.path, "None") => {
            Some((path.path.get_ident()?, Vec::new()))
        }
        Expr::Field(field) => {
            field_path(&field.base).map(|(root, fields)| (root, [fields, vec![field.member.clone()]].concat()))
        }
        _ => None,
    }
}

/// The place that `expr` is a part of.
pub(super) fn parent(expr: &Expr) -> Option<&Expr> {
    match plain(expr) {
        Expr::Field(field) => Some(&field.base),
        Expr::Index(index) => Some(&index.expr),
        Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => Some(expr),
        _ => None,
    }
}

pub(super) fn let_binding(local: u32, value: Node) -> Stmt {
    Stmt::Let { pat: Pat::Bind { local, mutable: false, inner: None }, value, otherwise: None }
}

/// Declares the choice between a name and its capture. Only a plain value can come from the name, as the launch
/// prepares each view, and gives scratch its memory, in the capture.
pub(super) fn either() -> TokenStream {
    quote_spanned!(Span::mixed_site()=>
        struct __Either<T>(T, T);
        impl<T: ::einkorn::Value> __Either<T> {
            #[inline(always)]
            fn __pick(self) -> T { self.0 }
        }
        trait __Captured<T> {
            fn __pick(self) -> T;
        }
        impl<T> __Captured<T> for __Either<T> {
            #[inline(always)]
            fn __pick(self) -> T { self.1 }
        }
    )
}

impl Translator {
    pub(super) fn place(&mut self, expr: &Expr, access: Access) -> Result<Both> {
        let expr = plain(expr);
        let span = at(expr.span());
        if let Some((root, fields)) = field_path(expr)
            && self.captures.is_some()
            && self.binding(root).is_none()
        {
            return self.capture(root, fields, access);
        }
        let inner = if access == Access::Mutable { Access::Mutable } else { Access::Shared };
        Ok(match expr {
            Expr::Path(path) if !is_option(&path.path, "None") => {
                let name = path.path.get_ident();
                let is_outer =
                    name.and_then(|name| self.binding(name)).is_some_and(|at| at.depth < self.borrowed.len());
                match name.and_then(|name| self.local(name)) {
                    Some((node, native)) if is_outer && access == Access::Mutable => {
                        self.checks.extend(quote_spanned!(span=> (&#native).__changed();));
                        (node, native)
                    }
                    Some(local) => local,
                    None => {
                        let (slot, native) = self.constant(path, span)?;
                        (Node::Constant(slot), native)
                    }
                }
            }
            Expr::Field(field) => {
                let ((base, native), name) = (self.place(&field.base, inner)?, &field.member);
                (Node::Field(base.into(), member(name)), quote_spanned!(span=> #native.#name))
            }
            Expr::Index(indexed) => {
                let ((base, native), (index, position)) =
                    (self.place(&indexed.expr, inner)?, self.expr(&indexed.index)?);
                let method = Ident::new(if access == Access::Mutable { "__at_mut" } else { "__at" }, span);
                (Node::Index(base.into(), index.into()), quote_spanned!(span=> (*#native.#method(#position))))
            }
            Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => {
                let (reference, native) = self.place(expr, inner)?;
                (Node::Deref(reference.into()), quote_spanned!(span=> (*#native)))
            }
            _ => self.expr(expr).map(|(node, native)| (node, quote_spanned!(span=> (#native))))?,
        })
    }

    fn capture(&mut self, root: &Ident, fields: Vec<syn::Member>, access: Access) -> Result<Both> {
        let usage = match access {
            Access::Mutable if self.in_scan_input => {
                return refuse(root, "a scan's first closure cannot write; write in its second");
            }
            Access::Mutable => Use::Written,
            Access::Argument => Use::Passed,
            Access::Value | Access::Shared => Use::Shared,
        };
        let used = Capture { root: root.clone(), fields, usage };
        self.uses.push(used.clone());
        let Some((position, capture)) =
            self.captures.iter().flatten().enumerate().find(|(_, capture)| capture.covers(&used))
        else {
            // The first pass, whose output is dropped.
            return Ok((Node::Tuple(Vec::new()), TokenStream::new()));
        };
        Self::confirm(&mut self.name_checks, self.bindings.iter().rev().map(|binding| &binding.name), root);
        self.name_checks.extend(names::confirmation(&capture.root, root));
        let span = at(root.span());
        let (variable, rest) = (capture.variable(position, span), &used.fields[capture.fields.len()..]);
        let node = rest.iter().fold(Node::Local(position as u32), |base, name| Node::Field(base.into(), member(name)));
        let mut native = if capture.usage == Use::Shared {
            quote_spanned!(span=> (*#variable) #(.#rest)*)
        } else {
            quote_spanned!(span=> #variable #(.#rest)*)
        };
        let looks_constant = used.fields.is_empty() && !root.unraw().to_string().contains(char::is_lowercase);
        if looks_constant && access == Access::Value && capture.usage != Use::Written {
            // rustc can fold a constant only if it sees the name. The very token that was captured has the captured
            // value, whatever the hygiene of this one.
            let (k, root) = (hidden(span), &capture.root);
            native = quote_spanned!(span=> __Either(#k::copied(&#root), #native).__pick());
            self.names_constants = true;
        }
        Ok((node, native))
    }

    /// Runs the value, then the indices from left to right, then the bounds checks and the write.
    pub(super) fn assignment(&mut self, target: &Expr, op: Option<Binary>, value: &Expr) -> Result<Both> {
        self.refuse_in_guard(target)?;
        if op.is_none()
            && let Some(update) = self.update(plain(target), value)?
        {
            return Ok(update);
        }
        let value = self.expr(value)?;
        self.assign(plain(target), op, value)
    }

    fn assign(&mut self, target: &Expr, op: Option<Binary>, (value, native_value): Both) -> Result<Both> {
        let span = at(target.span());
        let (local, name) = self.temporary(span);
        let (mut stmts, mut native) =
            (vec![let_binding(local, value)], quote_spanned!(span=> let #name = #native_value;));
        match target {
            Expr::Infer(_) if op.is_none() => {}
            Expr::Tuple(tuple) if op.is_none() => {
                let blanks = tuple.elems.iter().map(|_| quote!(_));
                native.extend(quote_spanned!(span=> let (#(#blanks,)*) = #name;));
                for (position, part) in tuple.elems.iter().enumerate() {
                    let position = syn::Member::from(position);
                    let item = (Node::Field(Node::Local(local).into(), member(&position)), quote!(#name.#position));
                    let (node, assigned) = self.assign(plain(part), None, item)?;
                    stmts.push(Stmt::Expr(node));
                    native.extend(quote!(#assigned;));
                }
            }
            _ => {
                let (k, operator) = (hidden(span), op.map(|op| operator(op, span)));
                let Assigned { node: place, native: written, indices } =
                    self.target(target, &mut stmts, &mut native)?;
                stmts.push(Stmt::Expr(Node::Assign { place: place.into(), op, value: Node::Local(local).into() }));
                native.extend(match (!indices.is_empty(), operator) {
                    (true, None) => quote_spanned!(span=> #written.set(#name);),
                    (true, Some(operator)) => quote_spanned!(span=> #written.update(#operator, #name);),
                    (false, None) => quote_spanned!(span=> #written = #k::data(#name);),
                    (false, Some(operator)) => {
                        quote_spanned!(span=> #written = #k::ops::apply(#operator, #written, #name);)
                    }
                });
            }
        }
        Ok((Node::Block { stmts, tail: None }, quote_spanned!(span=> { #native })))
    }

    /// Each index is first put in a variable, by statements that this adds.
    pub(super) fn target(
        &mut self,
        target: &Expr,
        stmts: &mut Vec<Stmt>,
        native: &mut TokenStream,
    ) -> Result<Assigned> {
        let chain: Vec<&Expr> = std::iter::successors(Some(plain(target)), |expr| parent(expr).map(plain)).collect();
        let Some((root, _)) = field_path(chain[chain.len() - 1]) else {
            return refuse(target, "only a local variable or an element of a view can be assigned to");
        };
        let Some(first_index) = chain.iter().rposition(|expr| matches!(expr, Expr::Index(_))) else {
            return match self.binding(root) {
                Some(binding) if binding.depth == self.borrowed.len() => self
                    .place(target, Access::Mutable)
                    .map(|(node, native)| Assigned { node, native, indices: Vec::new() }),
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
            };
        };
        let (mut node, mut cell) = self.place(chain[first_index + 1], Access::Mutable)?;
        let mut indices = Vec::new();
        for (position, step) in chain[..=first_index].iter().enumerate().rev() {
            let span = at(step.span());
            (node, cell) = match step {
                Expr::Index(indexed) => {
                    let ((index, value), (local, name)) =
                        (self.expr(&indexed.index)?, self.temporary(indexed.index.span()));
                    stmts.push(let_binding(local, index));
                    native.extend(quote_spanned!(span=> let #name = #value;));
                    indices.push((local, name.clone()));
                    let method = Ident::new(if position == first_index { "__cell" } else { "item" }, span);
                    (Node::Index(node.into(), Node::Local(local).into()), quote_spanned!(span=> #cell.#method(#name)))
                }
                Expr::Field(syn::ExprField { member: name, .. }) => {
                    (Node::Field(node.into(), member(name)), quote_spanned!(span=> #cell.field(|whole| &whole.#name)))
                }
                other => return refuse(other, "an element is not a reference; remove the `*`"),
            };
        }
        Ok(Assigned { node, native: cell, indices })
    }
}
