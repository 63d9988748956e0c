//! Expressions whose text shows that they change nothing, so that they can run any number of times.

use crate::tokens::field_path;
use proc_macro2::Ident;
use syn::{BinOp, Block, Expr, Stmt};

/// Whether this is one of std's methods that take only numbers.
pub(super) fn takes_numbers(method: &Ident) -> bool {
    let name = method.to_string();
    ["min", "max", "mul_add"].contains(&&*name) || name.starts_with("wrapping_") || name.starts_with("saturating_")
}

pub(super) fn computes(op: &BinOp) -> bool {
    use BinOp::{Add, BitAnd, BitOr, BitXor, Div, Eq, Ge, Gt, Le, Lt, Mul, Ne, Rem, Shl, Shr, Sub};
    matches!(op, Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_) | BitAnd(_) | BitOr(_) | BitXor(_) | Shl(_) | Shr(_))
        || matches!(op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
}

fn tail(block: &mut Block) -> Option<&mut Expr> {
    if let [Stmt::Expr(tail, None)] = &mut block.stmts[..] { Some(tail) } else { None }
}

/// The expressions directly inside one that does nothing but compute with them.
fn inner(expr: &mut Expr) -> Option<Vec<&mut Expr>> {
    Some(match expr {
        Expr::Lit(_) | Expr::Path(_) => vec![],
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Field(syn::ExprField { base: expr, .. }) => vec![expr],
        Expr::Binary(syn::ExprBinary { left, op, right, .. }) => {
            (computes(op) || matches!(op, BinOp::And(_) | BinOp::Or(_))).then(|| vec![&mut **left, right])?
        }
        Expr::Index(syn::ExprIndex { expr, index, .. }) => vec![expr, index],
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            elems.iter_mut().collect()
        }
        Expr::Struct(syn::ExprStruct { fields, rest, .. }) => {
            fields.iter_mut().map(|field| &mut field.expr).chain(rest.as_deref_mut()).collect()
        }
        Expr::Block(syn::ExprBlock { label: None, block, .. }) => vec![tail(block)?],
        Expr::If(syn::ExprIf { cond, then_branch, else_branch: Some((_, otherwise)), .. }) => {
            vec![cond, tail(then_branch)?, otherwise]
        }
        Expr::MethodCall(syn::ExprMethodCall { receiver, method, args, .. }) => {
            takes_numbers(method).then(|| [&mut **receiver].into_iter().chain(args).collect())?
        }
        _ => return None,
    })
}

/// Whether `expr` is free of effects. `visit` sees each part before those inside it, and may give that part's verdict.
pub(super) fn is_effect_free(expr: &mut Expr, visit: &mut impl FnMut(&mut Expr) -> Option<bool>) -> bool {
    visit(expr).unwrap_or_else(|| {
        field_path(expr).is_some()
            || inner(expr).is_some_and(|parts| parts.into_iter().all(|part| is_effect_free(part, visit)))
    })
}
