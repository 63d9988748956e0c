//! Assignments that compute an element's new value from its old one, as `y[k] = y[k] + v` does.
//!
//! The value is split into its *operands*, which run once and in order, and the *formula* that joins them to the old
//! value. Where iterations may meet in the element, the formula is repeated until it has had the latest value.
//! A value that plainly has no effect is all formula, and may read the element any number of times.

use super::assign::is_behind_reference;
use super::effect_free::{computes, is_effect_free, takes_numbers};
use super::state::{Both, Translator};
use crate::names;
use crate::tokens::{at, chain, field_path, hidden, inline, plain, span_of};
use einkorn_front::syntax::{Local, Node, Stmt};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote_spanned};
use syn::{BinOp, Expr, Result, UnOp, parse_quote};

/// The parts of an expression that always run, in their order, if it only computes with them. Each comes with whether
/// it may be a view or a reference, which no variable can stand for.
fn parts(expr: &mut Expr) -> Vec<(&mut Expr, bool)> {
    let (numbers, arguments): (Vec<&mut Expr>, Vec<&mut Expr>) = match expr {
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_) | UnOp::Not(_), expr, .. }) => (vec![expr], vec![]),
        Expr::Binary(syn::ExprBinary { left, op, right, .. }) => {
            (if computes(op) { vec![left, right] } else { vec![] }, vec![])
        }
        Expr::MethodCall(syn::ExprMethodCall { receiver, method, args, .. }) => match takes_numbers(method) {
            true => ([&mut **receiver].into_iter().chain(args).collect(), vec![]),
            false => (vec![receiver], args.iter_mut().collect()),
        },
        Expr::Call(call) => (vec![], call.args.iter_mut().collect()),
        _ => Default::default(),
    };
    numbers.into_iter().map(|part| (part, false)).chain(arguments.into_iter().map(|part| (part, true))).collect()
}

/// The first term of `a || b || c` or of `a && b && c`, and whether it is the former.
fn first_term(chain: &mut Expr) -> Option<(&mut Expr, bool)> {
    fn operator(expr: &Expr) -> Option<bool> {
        let Expr::Binary(syn::ExprBinary { op: op @ (BinOp::Or(_) | BinOp::And(_)), .. }) = plain(expr) else {
            return None;
        };
        Some(matches!(op, BinOp::Or(_)))
    }
    let (is_or, mut term) = (operator(chain)?, chain);
    while operator(term) == Some(is_or) {
        let (Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Binary(syn::ExprBinary { left: expr, .. })) = term
        else {
            return None;
        };
        term = expr;
    }
    Some((term, is_or))
}

/// A name and the fields that follow it.
type Path<'a> = (&'a Ident, Vec<syn::Member>);

/// The name or field path that an argument is, or borrows.
fn named(argument: &Expr) -> Option<Path<'_>> {
    let path = if let Expr::Reference(reference) = plain(argument) { &reference.expr } else { argument };
    field_path(path)
}

fn mentions(code: TokenStream, name: &Ident) -> usize {
    let count = |token| match token {
        TokenTree::Group(group) => mentions(group.stream(), name),
        TokenTree::Ident(other) => usize::from(other == *name),
        _ => 0,
    };
    code.into_iter().map(count).sum()
}

/// Whether two spellings that are alike name the same variables.
fn has_same_names(one: TokenStream, other: TokenStream) -> bool {
    one.into_iter().zip(other).all(|pair| match pair {
        (TokenTree::Group(one), TokenTree::Group(other)) => has_same_names(one.stream(), other.stream()),
        (TokenTree::Ident(one), TokenTree::Ident(other)) => names::same(&one, &other),
        (TokenTree::Punct(_), TokenTree::Punct(_)) | (TokenTree::Literal(_), TokenTree::Literal(_)) => true,
        _ => false,
    })
}

/// An element of a view, or a part of one, that is assigned to.
struct Target<'a> {
    expr: &'a Expr,
    view: Path<'a>,
    /// The whole of the assigned value.
    value: TokenStream,
}

/// The path that a place with an index starts from.
fn indexed(place: &Expr) -> Option<Path<'_>> {
    let mut chain = chain(place);
    chain.find(|step| matches!(step, Expr::Index(_)))?;
    chain.find_map(field_path)
}

impl Target<'_> {
    /// Whether `expr` is spelt alike. Whether its indices have the same values is left to run time.
    fn is(&self, expr: &Expr) -> bool {
        indexed(expr).is_some_and(|(other, _)| names::same(self.view.0, other))
            && self.expr.to_token_stream().to_string() == plain(expr).to_token_stream().to_string()
    }

    /// Whether `value` can be the formula as it stands: it reads the view only at the target, and neither has any effect.
    /// `replace` gets each of those reads.
    fn is_whole_formula(&self, value: &mut Expr, mut replace: impl FnMut(&mut Expr)) -> bool {
        let mut reads = 0;
        let mut visit = |part: &mut Expr| {
            if self.is(part) && has_same_names(self.expr.to_token_stream(), plain(part).to_token_stream()) {
                reads += 1;
                replace(part);
                return Some(true);
            }
            let (root, fields) = field_path(part)?;
            Some(root != self.view.0 || self.view.1.iter().zip(&fields).any(|(one, other)| one != other))
        };
        is_effect_free(&mut self.expr.clone(), &mut |_| None) && is_effect_free(value, &mut visit) && reads > 0
    }

    /// Whether a call with this among its `arguments` can run later than it is written, and more than once.
    fn allows(&self, argument: &Expr, arguments: &[&Expr]) -> bool {
        match (plain(argument), named(argument)) {
            (Expr::Reference(syn::ExprReference { mutability: Some(_), .. }) | Expr::Closure(_), _) => false,
            // Any use of the name outside this call might change it, or see what the call changes.
            (_, Some((name, fields))) => {
                let passed = arguments.iter().filter(|other| named(other).is_some_and(|(root, _)| root == name));
                let (root, view_fields) = &self.view;
                let is_beside_view = *root == name && view_fields.iter().zip(&fields).any(|(one, other)| one != other);
                mentions(self.value.clone(), name) == passed.count() + usize::from(is_beside_view)
            }
            (other, None) => !matches!(other, Expr::Reference(_) | Expr::Range(_) | Expr::Tuple(_)),
        }
    }

    /// Whether a formula leads from `value` to a read of the target.
    fn is_read_by(&self, value: &mut Expr) -> bool {
        if self.is(value) {
            return true;
        }
        let only_first = matches!(value, Expr::MethodCall(call) if !takes_numbers(&call.method));
        let mut parts = parts(value);
        let candidates = if only_first { 1 } else { parts.len() };
        let arguments = Vec::from_iter(parts.iter().filter(|(_, may_refer)| *may_refer).map(|(part, _)| &**part));
        arguments.iter().all(|argument| self.allows(argument, &arguments))
            && parts[..candidates].iter_mut().any(|(part, _)| self.is_read_by(part))
    }
}

/// A local in both forms.
type Variable = (Local, Ident);

/// What runs before the formula.
#[derive(Default)]
struct Operands {
    stmts: Vec<Stmt>,
    native: TokenStream,
    /// The variable with the old value, and those with the indices that it was read at.
    old: Option<(Variable, Vec<Variable>)>,
}

impl Translator {
    /// There is none unless `value` reads `target`, which may lie in a view.
    pub(super) fn update(&mut self, target: &Expr, value: &Expr) -> Result<Option<Both>> {
        let Some(view) = indexed(target).filter(|_| !is_behind_reference(target)) else {
            return Ok(None);
        };
        let (target, mut formula) = (Target { expr: target, view, value: value.to_token_stream() }, value.clone());
        let is_whole = target.is_whole_formula(&mut formula, |_| ());
        if !is_whole
            && !target.is_read_by(&mut formula)
            && !first_term(&mut formula).is_some_and(|(term, _)| target.is(term))
        {
            return Ok(None);
        }
        self.scoped(|this| this.split_update(&target, formula, is_whole)).map(Some)
    }

    fn split_update(&mut self, target: &Target, mut formula: Expr, is_whole: bool) -> Result<Both> {
        let (span, mut operands) = (at(span_of(target.expr)), Operands::default());
        if is_whole {
            let mut old = target.expr.clone();
            self.take_operands(target, &mut old, &mut operands)?;
            target.is_whole_formula(&mut formula, |read| *read = old.clone());
        } else if let Some((first, is_or)) = first_term(&mut formula) {
            // The other terms are one operand, which changes nothing where the old value cuts them short.
            self.take_operands(target, first, &mut operands)?;
            let old = first.clone();
            let rest = if is_or { parse_quote!(!#old && (#formula)) } else { parse_quote!(!#old || (#formula)) };
            let rest = self.expr(&rest)?;
            self.stand_in(&mut formula, rest, &mut operands);
            formula = if is_or { parse_quote!(#old | #formula) } else { parse_quote!(#old & #formula) };
        } else {
            self.take_operands(target, &mut formula, &mut operands)?;
        }
        let Operands { mut stmts, mut native, old } = operands;
        let ((old, old_name), read_at) = old.expect("the value reads the target");
        let (formula, native_formula) = self.expr(&formula)?;
        let is_built_in = self.temporary(span).1;
        native.extend(quote_spanned!(span=> let mut #is_built_in = true;));
        let written = self.target(target.expr, Some(&is_built_in), &mut stmts, &mut native)?;

        let (k, inline, cell) = (hidden(span), inline(), written.native);
        let (indices, same): (Vec<_>, Vec<_>) = read_at
            .iter()
            .zip(&written.indices)
            .map(|((read, a), (written, b))| ((*read, *written), quote_spanned!(span=> #k::same_index(#a, #b))))
            .unzip();
        let node = Node::Update { operands: stmts, place: written.node.into(), indices, old, formula: formula.into() };
        let formula = quote_spanned!(span=> #inline |#old_name| #native_formula);
        Ok((
            node.into(),
            quote_spanned!(span=> { #native #cell.revise(#is_built_in #(&& #same)*, #old_name, #formula); }),
        ))
    }

    /// Puts a variable in the place of each operand in `formula`, and of its first read of the target.
    fn take_operands(&mut self, target: &Target, formula: &mut Expr, operands: &mut Operands) -> Result<()> {
        if target.is(formula) {
            // Under `macro_rules!`, indices that are spelt alike may name different variables.
            let (mut read, mut indices) = (formula.clone(), Vec::new());
            self.take_indices(&mut read, &mut indices, operands)?;
            let value = self.expr(&read)?;
            operands.old = Some((self.stand_in(formula, value, operands), indices));
            return Ok(());
        }
        for (part, may_refer) in parts(formula) {
            if operands.old.is_none() && target.is_read_by(part) {
                self.take_operands(target, part, operands)?;
            } else if !may_refer || named(part).is_none() {
                let value = self.expr(part)?;
                self.stand_in(part, value, operands);
            }
        }
        Ok(())
    }

    /// Puts a variable in the place of each index of `place`, from left to right.
    fn take_indices(&mut self, place: &mut Expr, indices: &mut Vec<Variable>, operands: &mut Operands) -> Result<()> {
        match place {
            Expr::Index(syn::ExprIndex { expr, index, .. }) => {
                self.take_indices(expr, indices, operands)?;
                let value = self.index(index)?;
                indices.push(self.stand_in(index, value, operands));
                Ok(())
            }
            Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Group(syn::ExprGroup { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Field(syn::ExprField { base: expr, .. }) => self.take_indices(expr, indices, operands),
            _ => Ok(()),
        }
    }

    /// Binds a new variable to `value`, and names it in the place of `expr`.
    fn stand_in(&mut self, expr: &mut Expr, (value, native): Both, operands: &mut Operands) -> Variable {
        let name = format_ident!("_operand_{}", self.next_id, span = Span::mixed_site().located_at(span_of(expr)));
        let ((local, variable), is_value) = (self.bind(&name, false), self.is_value(expr));
        if is_value {
            self.mark_value();
        }
        operands.stmts.push(Stmt::binding(local, value));
        operands.native.extend(quote_spanned!(name.span()=> let #variable = #native;));
        *expr = parse_quote!(#name);
        (local, variable)
    }
}
