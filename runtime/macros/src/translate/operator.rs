//! Operators.

use super::state::{Both, Translator};
use crate::builtin;
use crate::tokens::{at, has_lowercase, hidden, plain, refuse, span_of};
use einkorn_front::syntax::Node;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, Result, UnOp};

/// The name of the operator's type in the runtime, and whether it assigns.
fn operation(op: &BinOp) -> Option<(&'static str, bool)> {
    macro_rules! table {
        ($($plain:ident $assigning:ident,)*) => {
            match op {
                $(BinOp::$plain(_) => Some((stringify!($plain), false)),)*
                $(BinOp::$assigning(_) => Some((stringify!($plain), true)),)*
                BinOp::Lt(_) => Some(("Less", false)),
                BinOp::Le(_) => Some(("AtMost", false)),
                BinOp::Gt(_) => Some(("Greater", false)),
                BinOp::Ge(_) => Some(("AtLeast", false)),
                _ => None,
            }
        };
    }
    table! {
        Add AddAssign, Sub SubAssign, Mul MulAssign, Div DivAssign, Rem RemAssign,
        BitAnd BitAndAssign, BitOr BitOrAssign, BitXor BitXorAssign, Shl ShlAssign, Shr ShrAssign,
    }
}

fn operator(name: &str, span: Span) -> TokenStream {
    let (k, name) = (hidden(span), Ident::new(name, span));
    quote_spanned!(span=> #k::ops::#name)
}

impl Translator {
    /// Whether the text shows that an expression gives no reference, or all but shows it.
    pub(super) fn is_value(&self, expr: &Expr) -> bool {
        match plain(expr) {
            Expr::Path(path) => path.path.get_ident().is_none_or(|name| match self.binding(name) {
                Some(binding) => binding.is_value || binding.local.is_none(),
                None => !has_lowercase(name),
            }),
            Expr::Field(field) => matches!(field.member, syn::Member::Named(_)),
            Expr::MethodCall(call) => builtin::is_numeric(&call.method) && !call.args.is_empty(),
            Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)),
            Expr::Reference(_) | Expr::Call(_) | Expr::Try(_) | Expr::Struct(_) | Expr::Tuple(_) => false,
            _ => true,
        }
    }

    /// An operand, where `method` turns a reference into a copy if the operator does not take one.
    pub(super) fn operand(&mut self, expr: &Expr, method: &str) -> Result<Both> {
        let ((node, native), span) = (self.expr(expr)?, span_of(expr));
        let (k, method) = (hidden(span), Ident::new(method, span));
        let native =
            if self.is_value(expr) { native } else { quote_spanned!(span=> #k::ops::Operand(#native).#method()) };
        Ok((node, native))
    }

    pub(super) fn unary(&mut self, unary: &syn::ExprUnary) -> Result<Both> {
        let ((operand, native), span) = (self.operand(&unary.expr, "number")?, unary.op.span());
        let (k, op) = (hidden(span), operator(if matches!(unary.op, UnOp::Neg(_)) { "Neg" } else { "Not" }, span));
        let (callee, native) =
            self.returned(quote_spanned!(span=> <_ as #k::ops::UnaryOperator<#op>>::apply(#native)), span);
        Ok((Node::Call { callee, method: false, args: vec![operand] }.into(), native))
    }

    /// The calls have the user's own span, as a fault reports their line.
    pub(super) fn binary(&mut self, binary: &syn::ExprBinary) -> Result<Both> {
        let (token, span) = (&binary.op, binary.op.span());
        let (k, operation) = (hidden(span), operation(token));
        if let Some((name, true)) = operation {
            return self.assignment(&binary.left, Some(operator(name, span)), &binary.right);
        }
        if let BinOp::And(_) | BinOp::Or(_) = token {
            let ((left, a), (right, b)) = (self.expr(&binary.left)?, self.expr(&binary.right)?);
            let node = Node::Lazy { or: matches!(token, BinOp::Or(_)), left: left.into(), right: right.into() };
            return Ok((node.into(), quote_spanned!(at(span)=> (#a #token #b))));
        }
        let compares =
            matches!(token, BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_));
        let method = if compares { "value" } else { "number" };
        let ((left, a), (right, b)) = (self.operand(&binary.left, method)?, self.operand(&binary.right, method)?);
        if let Some((name, _)) = operation {
            let op = operator(name, span);
            let function = match compares {
                true => quote_spanned!(span=> #k::ops::compare::<#op, _, _>),
                false => quote_spanned!(span=> <_ as #k::ops::Operator<#op, _>>::apply),
            };
            let (callee, native) = self.returned(quote_spanned!(span=> #function(#a, #b)), span);
            return Ok((Node::Call { callee, method: false, args: vec![left, right] }.into(), native));
        }
        if !compares {
            return refuse(token, "kernels do not have this operator");
        }
        let (callee, native) = self.returned(quote_spanned!(span=> #k::ops::Sides(#a, #b).equal()), span);
        let negated = matches!(token, BinOp::Ne(_));
        let node = Node::Equal { callee, negated, left: left.into(), right: right.into() };
        Ok((node.into(), if negated { quote_spanned!(at(span)=> (!#native)) } else { native }))
    }
}
