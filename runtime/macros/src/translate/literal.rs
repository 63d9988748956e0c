//! Literals and casts. rustc gives each literal its type and its value, and nothing here reads either.

use super::{Both, Translator, at, hidden, plain, refuse};
use einkorn_ir::syntax::{Expr as Node, Limit};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprCast, Lit, Result, Stmt, UnOp, parse_quote_spanned};

/// The token of a literal or of a negated one, as the sign belongs to the value in `-128_i8`.
pub(super) fn literal(expr: &Expr) -> Result<Option<&Lit>> {
    let unsigned = match plain(expr) {
        Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => plain(expr),
        other => other,
    };
    let Expr::Lit(syn::ExprLit { lit, .. }) = unsigned else { return Ok(None) };
    match lit {
        Lit::Bool(_) | Lit::Byte(_) | Lit::Float(_) | Lit::Int(_) => Ok(Some(lit)),
        text => refuse(text, "kernels have no text; use numbers, or a byte such as `b'a'`"),
    }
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
    pub(super) fn literal(&mut self, literal: &Expr) -> Both {
        let span = at(literal.span());
        let (slot, name) = self.slot(quote!(TypeSlot), quote_spanned!(span=> value(&(#literal))), span);
        (Node::Constant(slot), quote_spanned!(span=> #name.tie(#literal)))
    }

    /// A pattern has no place for a slot, so rustc is asked for the literal in each type that could hold it.
    pub(super) fn literal_pattern(&mut self, literal: &Expr, token: &Lit) -> Limit {
        let span = at(literal.span());
        let value = if matches!(token, Lit::Float(_)) || token.suffix().starts_with('f') {
            quote_spanned!(span=> (#literal as ::core::primitive::f32, #literal as ::core::primitive::f64))
        } else {
            quote_spanned!(span=> (#literal as ::core::primitive::i128 as ::core::primitive::i64))
        };
        Limit::Literal(self.slot(quote!(TypeSlot), quote_spanned!(span=> value(&#value)), span).0)
    }

    /// A cast passes its type down to a literal, which a slot between them would prevent.
    pub(super) fn cast(&mut self, cast: &ExprCast) -> Result<Both> {
        let (operand, ty, span) = (plain(&cast.expr), &cast.ty, at(cast.span()));
        if follows_cast(operand)? {
            let (slot, native) = self.const_block(&parse_quote_spanned!(span=> { (#operand) as #ty }), span);
            return Ok((Node::Constant(slot), native));
        }
        if let Expr::Block(block @ syn::ExprBlock { label: None, .. }) = operand
            && let [before @ .., Stmt::Expr(tail, None)] = &block.block.stmts[..]
            && follows_cast(tail)?
        {
            return self.expr(&parse_quote_spanned!(span=> { #(#before)* (#tail) as #ty }));
        }
        let ((operand, native), k) = (self.expr(operand)?, hidden(span));
        let (slot, native) = self.tie(quote_spanned!(span=> #k::scalar(#native) as #ty), span);
        Ok((Node::Cast(operand.into(), slot), native))
    }
}
