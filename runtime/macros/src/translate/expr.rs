//! Constructors, and the dispatch on every other expression.

use super::literal::literal;
use super::place::Access;
use super::state::{Both, Mode, Translator, member};
use crate::tokens::{at, hidden, is_option, last_name, plain, span_of};
use einkorn_front::syntax::{self, Node};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, RangeLimits, Result, UnOp};

impl Translator {
    pub(super) fn expr(&mut self, expr: &Expr) -> Result<Both> {
        let (expr, span) = (plain(expr), span_of(expr));
        let both = match literal(expr)? {
            Some(value) => self.literal(value, expr),
            None => self.compound(expr)?,
        };
        Ok(self.located(both, span))
    }

    fn compound(&mut self, expr: &Expr) -> Result<Both> {
        let span = at(span_of(expr));
        let k = hidden(span);
        let (node, native) = match expr {
            Expr::Path(path) if is_option(&path.path, "None") => {
                let turbofish = path.path.segments.iter().map(|segment| &segment.arguments);
                let none = quote_spanned!(span=> ::core::option::Option::None #(#turbofish)*);
                let (slot, native) = self.tie("made", none, span);
                (Node::None(slot), native)
            }
            Expr::Path(_)
            | Expr::Field(_)
            | Expr::Index(_)
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. }) => {
                return self.place(expr, &Access::Value);
            }
            Expr::Reference(reference) => return self.borrow(reference),
            Expr::Unary(unary) => return self.unary(unary),
            Expr::Binary(binary) => return self.binary(binary),
            Expr::Assign(assign) => return self.assignment(&assign.left, None, &assign.right),
            Expr::Cast(cast) => return self.cast(cast),
            Expr::Tuple(tuple) => {
                let (items, native) = self.exprs(&tuple.elems)?;
                (Node::Tuple(items), quote_spanned!(span_of(expr)=> (#(#native,)*)))
            }
            Expr::Array(array) => {
                let (items, mut native) = self.exprs(&array.elems)?;
                // The others have the type of the first.
                if let Some((first, native)) = array.elems.first().zip(native.first_mut()) {
                    *native = self.bounded("item", first, native, span);
                }
                (Node::Array(items), quote_spanned!(span=> [#(#native),*]))
            }
            Expr::Repeat(repeat) => {
                let ((item, native), len) = (self.expr(&repeat.expr)?, &repeat.len);
                let (slot, name) = self.slot(span);
                (Node::Repeat(item.into(), slot), quote_spanned!(span=> #k::repeated([#native; #len], #name)))
            }
            Expr::Struct(literal) => {
                let fields = literal.fields.iter().map(|field| (field.member.clone(), &field.expr));
                return self.construct(&literal.path, fields, literal.rest.as_deref());
            }
            Expr::Range(syn::ExprRange { start, end, limits, .. }) => {
                let mut side = |side: &Option<Box<Expr>>| side.as_deref().map(|side| self.expr(side)).transpose();
                let ((start, first), (end, last)) = (side(start)?.unzip(), side(end)?.unzip());
                let (start, end, inclusive) =
                    (start.map(Box::new), end.map(Box::new), matches!(limits, RangeLimits::Closed(_)));
                (Node::Range { start, end, inclusive }, quote_spanned!(span=> (#first #limits #last)))
            }
            Expr::Const(block) => {
                let (slot, native) = self.constant(block.block.to_token_stream(), span);
                (Node::Constant(slot), native)
            }
            Expr::Closure(closure) => {
                let (node, native) = self.local_closure(closure)?;
                return Ok((node, quote_spanned!(span=> #k::typed(#native))));
            }
            Expr::Call(call) => return self.call(call),
            Expr::MethodCall(call) => return self.method_call(call),
            Expr::Macro(call) => return self.macro_call(&call.mac),
            _ => return self.control(expr),
        };
        Ok((node.into(), native))
    }

    pub(super) fn exprs<'a>(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
    ) -> Result<(Vec<syntax::Expr>, Vec<TokenStream>)> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    /// Braces serve a tuple struct too, and unlike parentheses they cannot call a function.
    pub(super) fn construct<'a>(
        &mut self,
        path: &syn::Path,
        fields: impl Iterator<Item = (syn::Member, &'a Expr)>,
        rest: Option<&Expr>,
    ) -> Result<Both> {
        let span = last_name(path).span();
        let (mut nodes, mut native) = (Vec::new(), Vec::new());
        for (name, value) in fields {
            let (node, value) = self.expr(value)?;
            nodes.push((member(&name), node));
            native.push(quote!(#name: #value,));
        }
        if self.mode == Mode::Library
            && nodes.iter().all(|(name, _)| matches!(name, syntax::Member::At(_)))
            && path.segments.len() == 1
        {
            // The library's iterators hold closures, which have no description. To the IR they are tuples.
            let items = nodes.into_iter().map(|(_, item)| item).collect();
            return Ok((Node::Tuple(items).into(), quote_spanned!(span=> (#path { #(#native)* }))));
        }
        let (rest, base) = rest.map(|rest| self.expr(rest)).transpose()?.unzip();
        let base = base.map(|base| quote!(..#base));
        let (ty, native) = self.tie("made", quote_spanned!(span=> #path { #(#native)* #base }), span);
        let name = last_name(path).unraw().to_string();
        let native = if rest.is_some() { native } else { self.confirm_constructor(path, native) };
        Ok((Node::Struct { ty, name, fields: nodes, rest: rest.map(Box::new) }.into(), native))
    }
}
