//! Operators and constructors.

use super::literal::literal;
use super::place::Access;
use super::{Both, Translator, at, hidden, is_option, member, plain, refuse};
use einkorn_ir::Binary;
use einkorn_ir::syntax::Expr as Node;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, RangeLimits, Result, UnOp};

/// The operation, and whether the operator assigns.
fn arithmetic(op: &BinOp) -> Option<(Binary, bool)> {
    macro_rules! table {
        ($($plain:ident $assigning:ident $op:ident,)*) => {
            match op {
                $(BinOp::$plain(_) => Some((Binary::$op, false)), BinOp::$assigning(_) => Some((Binary::$op, true)),)*
                _ => None,
            }
        };
    }
    table! {
        Add AddAssign Add, Sub SubAssign Sub, Mul MulAssign Mul, Div DivAssign Div, Rem RemAssign Rem,
        BitAnd BitAndAssign And, BitOr BitOrAssign Or, BitXor BitXorAssign Xor, Shl ShlAssign Shl, Shr ShrAssign Shr,
    }
}

/// The runtime's type for an operation.
pub(super) fn operator(op: Binary, span: Span) -> TokenStream {
    let (k, name) = (hidden(at(span)), format_ident!("{}", format!("{op:?}"), span = at(span)));
    quote_spanned!(at(span)=> #k::ops::#name)
}

impl Translator {
    pub(super) fn expr(&mut self, expr: &Expr) -> Result<Both> {
        let expr = plain(expr);
        let span = at(expr.span());
        let k = hidden(span);
        if literal(expr)?.is_some() {
            return Ok(self.literal(expr));
        }
        Ok(match expr {
            Expr::Path(path) if is_option(&path.path, "None") => {
                let turbofish = path.path.segments.iter().map(|segment| &segment.arguments);
                let (slot, native) = self.tie(quote_spanned!(span=> ::core::option::Option::None #(#turbofish)*), span);
                (Node::None(slot), native)
            }
            Expr::Path(_)
            | Expr::Field(_)
            | Expr::Index(_)
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. }) => self.place(expr, Access::Value)?,
            Expr::Reference(reference) => {
                let mutability = &reference.mutability;
                if mutability.is_some() {
                    self.refuse_in_guard(reference)?;
                }
                let (place, mut native) =
                    self.place(&reference.expr, if mutability.is_some() { Access::Mutable } else { Access::Shared })?;
                if mutability.is_some() && !place.is_place() {
                    native = quote_spanned!(span=> #k::variable(#native));
                }
                (
                    Node::Borrow { place: place.into(), mutable: mutability.is_some() },
                    quote_spanned!(span=> (&#mutability #native)),
                )
            }
            Expr::Unary(unary) => {
                let (operand, native) = self.expr(&unary.expr)?;
                match unary.op {
                    UnOp::Neg(_) => (Node::Neg(operand.into()), quote_spanned!(span=> #k::ops::negate(#native))),
                    _ => (Node::Not(operand.into()), quote_spanned!(span=> #k::ops::invert(#native))),
                }
            }
            Expr::Binary(binary) => self.binary(binary)?,
            Expr::Assign(assign) => self.assignment(&assign.left, None, &assign.right)?,
            Expr::Cast(cast) => self.cast(cast)?,
            Expr::Tuple(tuple) => {
                let (items, native) = self.exprs(&tuple.elems)?;
                (Node::Tuple(items), quote_spanned!(span=> (#(#native,)*)))
            }
            Expr::Array(array) => {
                let (items, mut native) = self.exprs(&array.elems)?;
                // The others have the type of the first.
                native.iter_mut().take(1).for_each(|first| *first = quote_spanned!(span=> #k::item(#first)));
                (Node::Array(items), quote_spanned!(span=> [#(#native),*]))
            }
            Expr::Repeat(repeat) => {
                let ((item, native), len) = (self.expr(&repeat.expr)?, &repeat.len);
                let (slot, native) = self.tie(quote_spanned!(span=> [#native; #len]), span);
                (Node::Repeat(item.into(), slot), native)
            }
            Expr::Struct(literal) => {
                let fields = literal.fields.iter().map(|field| (field.member.clone(), &field.expr));
                self.construct(&literal.path, fields, literal.rest.as_deref())?
            }
            Expr::Range(syn::ExprRange { start: Some(start), end: Some(end), limits, .. }) => {
                let ((start, first), (end, last)) = (self.expr(start)?, self.expr(end)?);
                let inclusive = matches!(limits, RangeLimits::Closed(_));
                (
                    Node::Range { start: start.into(), end: end.into(), inclusive },
                    quote_spanned!(span=> (#first #limits #last)),
                )
            }
            Expr::Range(range) => return refuse(range, "a range in a kernel needs both ends"),
            Expr::Const(block) => {
                let (slot, native) = self.const_block(&block.block, span);
                (Node::Constant(slot), native)
            }
            Expr::Call(call) => self.call(call)?,
            Expr::MethodCall(call) => self.method_call(call)?,
            Expr::Macro(call) => self.macro_call(&call.mac)?,
            _ => self.control(expr)?,
        })
    }

    pub(super) fn exprs<'a>(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
    ) -> Result<(Vec<Node>, Vec<TokenStream>)> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> Result<Both> {
        let (token, span) = (&binary.op, at(binary.op.span()));
        let arithmetic = arithmetic(token);
        if let Some((op, true)) = arithmetic {
            return self.assignment(&binary.left, Some(op), &binary.right);
        }
        let ((left, a), (right, b)) = (self.expr(&binary.left)?, self.expr(&binary.right)?);
        let (left, right, k) = (Box::new(left), Box::new(right), hidden(span));
        if let Some((op, _)) = arithmetic {
            let operator = operator(op, span);
            return Ok((
                Node::Binary { op, swapped: false, left, right },
                quote_spanned!(span=> #k::ops::apply(#operator, #a, #b)),
            ));
        }
        let (op, swapped, function) = match token {
            BinOp::And(_) | BinOp::Or(_) => {
                return Ok((
                    Node::Lazy { or: matches!(token, BinOp::Or(_)), left, right },
                    quote_spanned!(span=> (#a #token #b)),
                ));
            }
            BinOp::Eq(_) => (Binary::Eq, false, "equal"),
            BinOp::Ne(_) => (Binary::Ne, false, "unequal"),
            BinOp::Lt(_) => (Binary::Lt, false, "less"),
            BinOp::Le(_) => (Binary::Le, false, "at_most"),
            BinOp::Gt(_) => (Binary::Lt, true, "greater"),
            BinOp::Ge(_) => (Binary::Le, true, "at_least"),
            other => return refuse(other, "kernels do not have this operator"),
        };
        let function = format_ident!("{function}", span = span);
        Ok((Node::Binary { op, swapped, left, right }, quote_spanned!(span=> #k::ops::#function(#a, #b))))
    }

    /// Braces serve a tuple struct too, and unlike parentheses they cannot call a function.
    pub(super) fn construct<'a>(
        &mut self,
        path: &syn::Path,
        fields: impl Iterator<Item = (syn::Member, &'a Expr)>,
        rest: Option<&Expr>,
    ) -> Result<Both> {
        let span = at(path.span());
        let (mut nodes, mut native) = (Vec::new(), Vec::new());
        for (name, value) in fields {
            let (node, value) = self.expr(value)?;
            nodes.push((member(&name), node));
            native.push(quote!(#name: #value,));
        }
        let (rest, base) = rest.map(|rest| self.expr(rest)).transpose()?.unzip();
        let base = base.map(|base| quote!(..#base));
        let (ty, native) = self.tie(quote_spanned!(span=> #path { #(#native)* #base }), span);
        Ok((Node::Struct { ty, fields: nodes, rest: rest.map(Box::new) }, native))
    }
}
