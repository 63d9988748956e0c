//! Literals and casts. rustc gives each its type.

use super::state::{Both, Translator};
use crate::tokens::{hidden, plain, refuse, span_of};
use einkorn_front::syntax::{Literal, Node};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprCast, Lit, Result, Stmt, UnOp, parse_quote_spanned};

/// The value of a literal or of a negated one, as the sign belongs to the value in `-128_i8`.
pub(super) fn literal(expr: &Expr) -> Result<Option<Literal>> {
    let (is_negated, unsigned) = match plain(expr) {
        Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => (true, plain(expr)),
        other => (false, other),
    };
    let Expr::Lit(syn::ExprLit { lit, .. }) = unsigned else { return Ok(None) };
    let digits = match lit {
        Lit::Bool(truth) => u8::from(truth.value).to_string(),
        Lit::Byte(byte) => byte.value().to_string(),
        Lit::Float(number) => number.base10_digits().to_owned(),
        Lit::Int(number) => number.base10_digits().to_owned(),
        text => return refuse(text, "kernels have no text; use numbers, or a byte such as `b'a'`"),
    };
    // Each float is rounded once, from the digits, as rustc rounds it.
    let (Ok(single), Ok(double)) = (digits.parse::<f32>(), digits.parse::<f64>()) else {
        return refuse(lit, "this is no number");
    };
    let integer = digits.parse::<i128>().unwrap_or_else(|_| digits.parse::<u128>().unwrap_or(0).cast_signed());
    Ok(Some(match is_negated {
        true => Literal { integer: integer.wrapping_neg(), single: -single, double: -double },
        false => Literal { integer, single, double },
    }))
}

/// Whether this is a constant that may take its type from a cast around it.
fn follows_cast(operand: &Expr) -> Result<bool> {
    match plain(operand) {
        Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_) | UnOp::Not(_), expr, .. }) => follows_cast(expr),
        Expr::Block(block) if let (None, [Stmt::Expr(tail, None)]) = (&block.label, &block.block.stmts[..]) => {
            follows_cast(tail)
        }
        Expr::Const(_) => Ok(true),
        other => Ok(literal(other)?.is_some()),
    }
}

impl Translator {
    pub(super) fn literal(&mut self, value: Literal, expr: &Expr) -> Both {
        let (slot, native) = self.number(expr.to_token_stream(), span_of(expr));
        (Node::Literal(value, slot).into(), native)
    }

    /// A cast passes its type down to a literal, which a slot between them would prevent.
    pub(super) fn cast(&mut self, cast: &ExprCast) -> Result<Both> {
        let (operand, ty, span) = (plain(&cast.expr), &cast.ty, cast.as_token.span);
        if follows_cast(operand)? {
            let (slot, native) = self.constant(quote!({ (#operand) as #ty }), span);
            return Ok((Node::Constant(slot).into(), native));
        }
        if let Expr::Block(block @ syn::ExprBlock { label: None, .. }) = operand
            && let [before @ .., Stmt::Expr(tail, None)] = &block.block.stmts[..]
            && follows_cast(tail)?
        {
            return self.expr(&parse_quote_spanned!(span=> { #(#before)* (#tail) as #ty }));
        }
        let ((operand, native), k) = (self.expr(operand)?, hidden(span));
        let (slot, native) = self.number(quote_spanned!(span=> #k::scalar(#native) as #ty), span);
        Ok((Node::Cast(operand.into(), slot).into(), native))
    }
}
