//! Names, fields and indexing.

use super::literal::literal;
use super::state::{Both, Mode, Translator, member};
use crate::captures::{Capture, ItemMethod, Step, Use};
use crate::names;
use crate::tokens::{at, field_path, has_lowercase, hidden, is_option, plain, refuse, shown_at, span_of};
use einkorn_front::syntax::{self, Node};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, Result, UnOp};

/// What is done with a place.
#[derive(Clone)]
pub(super) enum Access {
    Value,
    Argument,
    Shared,
    /// Borrowed for longer than a copy of an element would live.
    Lent,
    Mutable,
    /// It is the receiver of this method, or with a `lens` a place around the receiver.
    ///
    /// rustc picks between `Index` and `IndexMut` by what the method takes, and no macro can. So each `[..]` is first
    /// indexed by the lens, whose type says which is needed, and that gives the kernel's own way to an element.
    Receiver {
        usage: Use,
        lens: Option<TokenStream>,
    },
}

impl Translator {
    pub(super) fn place(&mut self, expr: &Expr, access: &Access) -> Result<Both> {
        let (expr, span) = (plain(expr), span_of(expr));
        if let Some((root, fields)) = field_path(expr)
            && self.is_captured(root)
        {
            return self.capture(root, fields, access).map(|both| self.located(both, span));
        }
        let inner = match access {
            Access::Value | Access::Argument => &Access::Shared,
            other => other,
        };
        let (node, native) = match expr {
            Expr::Path(path) if !is_option(&path.path, "None") => self.name(path, access),
            Expr::Field(field) => {
                let ((base, native), name) = (self.place(&field.base, inner)?, &field.member);
                (Node::Field(base.into(), member(name)).into(), quote_spanned!(at(span)=> #native.#name))
            }
            Expr::Index(indexed) => self.indexed(indexed, inner)?,
            Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => {
                // A method finds its receiver through references, and then the `*` would be one too many.
                let inner = if let Access::Receiver { lens: None, .. } = inner { &Access::Value } else { inner };
                let (reference, native) = self.place(expr, inner)?;
                (Node::Deref(reference.into()).into(), quote_spanned!(at(span)=> (*#native)))
            }
            _ => self.expr(expr).map(|(node, native)| (node, quote_spanned!(at(span)=> (#native))))?,
        };
        Ok(self.located((node, native), span))
    }

    pub(super) fn is_captured(&self, name: &Ident) -> bool {
        self.mode == Mode::Kernel && self.binding(name).is_none()
    }

    fn name(&mut self, path: &syn::ExprPath, access: &Access) -> Both {
        let (name, span) = (path.path.get_ident(), at(crate::tokens::last_name(&path.path).span()));
        let is_outer = name.and_then(|name| self.binding(name)).is_some_and(|at| at.depth < self.borrowed.len());
        let Some((node, native)) = name.and_then(|name| self.local(name)) else {
            let (slot, native) = self.constant(quote_spanned!(span=> { #path }), span);
            return (Node::Constant(slot).into(), native);
        };
        if is_outer && matches!(access, Access::Mutable) {
            self.checks.extend(quote_spanned!(span=> (&#native).__changed();));
        }
        (node, native)
    }

    fn indexed(&mut self, indexed: &syn::ExprIndex, access: &Access) -> Result<Both> {
        let span = indexed.bracket_token.span.join();
        let outer = match access {
            Access::Receiver { lens: Some(lens), .. } => {
                &Access::Receiver { usage: Use::Shared, lens: Some(lens.clone()) }
            }
            Access::Receiver { .. } => &Access::Shared,
            other => other,
        };
        let ((base, mut native), (index, position)) = (self.place(&indexed.expr, outer)?, self.index(&indexed.index)?);
        let method = match access {
            Access::Mutable => "__at_mut",
            Access::Lent => "__lend",
            Access::Receiver { lens: Some(lens), .. } => {
                native = quote_spanned!(at(span)=> #native[#lens]);
                "__at"
            }
            _ => "__at",
        };
        let method = Ident::new(method, span);
        let native = shown_at(&indexed.expr, native);
        let (callee, native) = self.returned(quote_spanned!(span=> #native.#method(#position)), span);
        let node = Node::Index { callee, base: base.into(), index: index.into() };
        Ok((node.into(), quote_spanned!(span=> (*#native))))
    }

    /// An index may be any integer, and is a `usize` if nothing else decides. Each coordinate has its own type.
    pub(super) fn index(&mut self, index: &Expr) -> Result<Both> {
        let span = span_of(index);
        let k = hidden(span);
        match plain(index) {
            Expr::Range(range) => {
                refuse(range, "a kernel takes a part of a view with `slice`, and can only loop over a part of an array")
            }
            Expr::Array(coordinates) => {
                let each = coordinates.elems.iter().map(|coordinate| {
                    let ((node, native), ty) = (self.index(coordinate)?, self.usize_slot());
                    Ok((
                        syntax::Expr::from(Node::Cast(node.into(), ty)),
                        quote_spanned!(span=> #k::coordinate(#native)),
                    ))
                });
                let (items, native): (_, Vec<_>) = each.collect::<Result<_>>()?;
                Ok((
                    Node::Array(items).into(),
                    quote_spanned!(span=> #k::typed::<[::core::primitive::usize; _]>([#(#native),*])),
                ))
            }
            Expr::Cast(_) => self.expr(index),
            // It takes the type that a user's `Index` has, and is else an `i32`.
            small if literal(small)?.is_some_and(|value| i32::try_from(value.integer).is_ok()) => self.expr(index),
            _ => self.expr(index).map(|(node, native)| (node, quote_spanned!(span=> #k::Hint(#native).index()))),
        }
    }

    /// The lens for a receiver that has an index, and starts from a name. `probe` is the method's.
    pub(super) fn lens(&mut self, receiver: &Expr, probe: &Ident) -> Result<Option<TokenStream>> {
        let steps = Vec::from_iter(crate::tokens::chain(receiver));
        let Some(first_index) = steps.iter().rposition(|step| matches!(step, Expr::Index(_))) else { return Ok(None) };
        let (span, root) = (at(probe.span()), steps[first_index + 1]);
        let Some(Expr::Path(_)) = crate::tokens::chain(root).last() else { return Ok(None) };
        let step = |expr: &&Expr| match expr {
            Expr::Index(_) => Step::Index,
            Expr::Field(field) => Step::Field(field.member.clone()),
            _ => Step::Deref,
        };
        let method = ItemMethod { steps: steps[..=first_index].iter().rev().map(step).collect(), probe: probe.clone() };
        // A constant is never written, and its borrow must stay one that Rust lets outlive the statement.
        let is_variable = field_path(root).is_some_and(|(root, _)| has_lowercase(root)) && !self.in_scan_input;
        let usage = if is_variable { Use::Items(vec![method.clone()]) } else { Use::Shared };
        let (k, (_, whole)) = (hidden(span), self.place(root, &Access::Receiver { usage, lens: None })?);
        let borrowed = method.borrow(&whole);
        let is_read_only = field_path(root).filter(|(root, _)| self.is_captured(root)).is_some_and(|(root, fields)| {
            let used = Capture { root: root.clone(), fields, usage: Use::Shared };
            self.captures
                .iter()
                .any(|capture| capture.covers(&used) && matches!(capture.usage, Use::Shared | Use::Copied))
        });
        let check = Ident::new(if is_read_only { "shared_borrow" } else { "borrow" }, span);
        // As `inferred_from`, with a label of its own, since a constant in the receiver has that one.
        Ok(Some(quote_spanned!(span=> #k::lens('lens: { break 'lens #k::Slot; #k::#check(#borrowed) }))))
    }

    fn capture(&mut self, root: &Ident, fields: Vec<syn::Member>, access: &Access) -> Result<Both> {
        let usage = match access {
            Access::Mutable if self.in_scan_input => {
                return refuse(root, "a scan's first closure cannot write; write in its second");
            }
            Access::Mutable => Use::Written,
            Access::Argument => Use::Passed,
            Access::Value => Use::Copied,
            Access::Shared | Access::Lent => Use::Shared,
            Access::Receiver { usage, .. } => usage.clone(),
        };
        let used = Capture { root: root.clone(), fields, usage };
        self.uses.push(used.clone());
        let Some(position) = self.captures.iter().position(|capture| capture.covers(&used)) else {
            // The first pass, whose output is dropped.
            return Ok((Node::Tuple(Vec::new()).into(), TokenStream::new()));
        };
        self.confirm_use(root);
        self.note_use(position as u32);
        let (capture, span) = (&self.captures[position], at(root.span()));
        self.name_checks.extend(names::confirmation(&capture.root, root));
        let (variable, rest) = (capture.variable(position, span), &used.fields[capture.fields.len()..]);
        let (mut node, mut native) = (Node::Local(position as u32), quote!(#variable));
        if capture.is_borrowed() {
            (node, native) = (Node::Deref(node.into()), quote_spanned!(root.span()=> (*(#variable))));
        }
        let node = rest.iter().fold(node, |base, name| Node::Field(base.into(), member(name)));
        native.extend(quote_spanned!(span=> #(.#rest)*));
        if used.fields.is_empty() && !has_lowercase(root) && used.usage == Use::Copied && capture.usage != Use::Written
        {
            // rustc can fold a constant only if it sees the name. The very token that was captured has the captured
            // value, whatever the hygiene of this one.
            let (k, root) = (hidden(span), &capture.root);
            native = quote_spanned!(span=> __Either(#k::copied(&#root), #native).__pick());
            self.names_constants = true;
        }
        Ok((node.into(), native))
    }
}
