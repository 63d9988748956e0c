//! Patterns.

use super::expansion::has_macro;
use super::literal::literal;
use super::state::{Both, Translator, member};
use super::variants::is_variant;
use crate::names;
use crate::tokens::{at, is_capitalised, is_option, last_name, plain, refuse};
use einkorn_front::syntax::{Limit, Member, Pat as Node};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Pat, Result};

fn fields(path: &syn::Path, fields: Vec<(Member, Node)>) -> Node {
    Node::Fields { name: Some(last_name(path).unraw().to_string()), fields }
}

impl Translator {
    /// Translates a pattern and brings its names into scope.
    pub(super) fn pattern(&mut self, pattern: &Pat) -> Result<Both<Node>> {
        let (node, native) = self.subpattern(pattern, false)?;
        if node.binds_in_alternatives() {
            return refuse(pattern, "alternatives bind names only in a `match` or a `let`; take the whole value here");
        }
        Ok((node, native))
    }

    /// Where the pattern may fail to match, a capitalised name is taken to be a constant.
    pub(super) fn subpattern(&mut self, pattern: &Pat, refutable: bool) -> Result<Both<Node>> {
        let span = at(pattern.span());
        Ok(match pattern {
            Pat::Wild(_) => (Node::Wild, quote!(_)),
            Pat::Paren(inner) => self.subpattern(&inner.pat, refutable)?,
            Pat::Type(typed) => {
                let ((node, native), ty) = (self.subpattern(&typed.pat, refutable)?, &typed.ty);
                (node, quote!(#native: #ty))
            }
            Pat::Ident(name) if name.ident == "None" => {
                (Node::None, quote_spanned!(span=> ::core::option::Option::None))
            }
            Pat::Path(path) if is_option(&path.path, "None") => {
                (Node::None, quote_spanned!(span=> ::core::option::Option::None))
            }
            Pat::Ident(name) if name.by_ref.is_some() && name.mutability.is_some() => {
                return refuse(name, "kernels have no `ref mut`; match on a reference, as in `match &mut value`");
            }
            Pat::Ident(syn::PatIdent { ident, by_ref: None, mutability: None, subpat: None, .. })
                if refutable && is_capitalised(ident) =>
            {
                self.subpattern(&Pat::Path(syn::parse_quote!(#ident)), true)?
            }
            Pat::Ident(binding) => {
                let (inner, native) =
                    binding.subpat.as_ref().map(|(_, inner)| self.subpattern(inner, refutable)).transpose()?.unzip();
                let ((local, name), mutability) =
                    (self.bind(&binding.ident, binding.mutability.is_some()), binding.mutability);
                // With the `@`, no constant can turn the binding into a test.
                let native = native.unwrap_or_else(|| quote_spanned!(binding.ident.span()=> _));
                let node = Node::Bind { local, mutable: mutability.is_some(), inner: inner.map(Box::new) };
                // To the IR a shared reference is a copy, as nothing can change behind it.
                let by_ref = &binding.by_ref;
                (node, quote_spanned!(binding.ident.span()=> #by_ref #mutability #name @ #native))
            }
            Pat::Lit(value) => (Node::Equal(self.limit(&Expr::Lit(value.clone()))?), quote!(#value)),
            // A generic enum's variant has no type of its own, so it cannot be a constant. With braces it can be no other.
            Pat::Path(syn::ExprPath { qself: None, path, .. }) if is_variant(path) => {
                (fields(path, Vec::new()), quote_spanned!(span=> #path {}))
            }
            Pat::Path(path) => (Node::Equal(self.limit(&Expr::Path(path.clone()))?), quote!(#path)),
            Pat::Range(range) => {
                let start = range.start.as_deref().map(|start| self.limit(start)).transpose()?;
                let end = range.end.as_deref().map(|end| self.limit(end)).transpose()?;
                (
                    Node::Range { start, end, inclusive: matches!(range.limits, syn::RangeLimits::Closed(_)) },
                    quote!((#range)),
                )
            }
            Pat::Reference(reference) => {
                let ((inner, native), mutability) = (self.subpattern(&reference.pat, refutable)?, reference.mutability);
                (Node::Deref(inner.into()), quote_spanned!(span=> &#mutability (#native)))
            }
            Pat::Or(choice) => {
                let (cases, native) = self.alternatives(choice)?;
                (Node::Or(cases), quote_spanned!(span=> (#(#native)|*)))
            }
            Pat::Tuple(tuple) => {
                let (fields, native) = self.positional(&tuple.elems, refutable)?;
                (Node::Fields { name: None, fields }, quote_spanned!(span=> (#native)))
            }
            Pat::Slice(array) => {
                let (items, native) = self.positional(&array.elems, refutable)?;
                (Node::Items { has_rest: items.len() < array.elems.len(), items }, quote_spanned!(span=> [#native]))
            }
            Pat::TupleStruct(some) if is_option(&some.path, "Some") && some.elems.len() == 1 => {
                let (inner, native) = self.subpattern(&some.elems[0], refutable)?;
                (Node::Some(inner.into()), quote_spanned!(span=> ::core::option::Option::Some(#native)))
            }
            Pat::TupleStruct(record) => {
                let ((parts, native), path) = (self.positional(&record.elems, refutable)?, &record.path);
                (fields(path, parts), quote_spanned!(span=> #path(#native)))
            }
            Pat::Struct(record) => {
                let (mut parts, mut native) = (Vec::new(), Vec::new());
                for syn::FieldPat { member: name, pat, .. } in &record.fields {
                    let (node, inner) = self.subpattern(pat, refutable)?;
                    parts.push((member(name), node));
                    native.push(quote!(#name: #inner,));
                }
                let (path, rest) = (&record.path, &record.rest);
                (fields(path, parts), quote_spanned!(span=> #path { #(#native)* #rest }))
            }
            other => {
                return refuse(other, "kernels do not have this kind of pattern; bind the whole value and index it");
            }
        })
    }

    /// Each case binds the locals of the last.
    fn alternatives(&mut self, choice: &syn::PatOr) -> Result<(Vec<Node>, Vec<TokenStream>)> {
        let translate = |this: &mut Self, case| {
            let mark = this.in_scope.len();
            let both = this.subpattern(case, true)?;
            let mut spellings = this.in_scope[mark..].to_vec();
            spellings.sort();
            let bound = spellings
                .chunk_by(PartialEq::eq)
                .flat_map(|same| this.bindings[&same[0]].iter().rev().take(same.len()));
            Ok((both, Vec::from_iter(bound.filter_map(|binding| Some((binding.name.clone(), binding.local?))))))
        };
        let mut cases = Vec::new();
        for (position, case) in (1..).zip(&choice.cases) {
            let is_last = position == choice.cases.len();
            cases.push(if is_last { translate(self, case) } else { self.scoped(|this| translate(this, case)) }?);
        }
        let shared = cases.last().map_or_else(Vec::new, |(_, bound)| bound.clone());
        for ((node, _), bound) in &mut cases {
            for (name, own) in bound {
                let mut same = shared.iter().filter(|(other, _)| other.unraw() == name.unraw());
                match (same.next(), same.next()) {
                    (Some((other, local)), None) if names::same(name, other) => node.rename(*own, *local),
                    _ => return refuse(choice, format_args!("each alternative must bind `{name}`, and only once")),
                }
            }
        }
        Ok(cases.into_iter().map(|(both, _)| both).unzip())
    }

    fn positional<'a>(
        &mut self,
        patterns: impl IntoIterator<Item = &'a Pat>,
        refutable: bool,
    ) -> Result<Both<Vec<(Member, Node)>>> {
        let patterns: Vec<_> = patterns.into_iter().collect();
        let (mut fields, mut native, mut after_rest) = (Vec::new(), TokenStream::new(), false);
        for (position, pattern) in patterns.iter().enumerate() {
            if matches!(pattern, Pat::Rest(_)) {
                after_rest = true;
                native.extend(quote!(..,));
                continue;
            }
            let (node, inner) = self.subpattern(pattern, refutable)?;
            fields.push((
                if after_rest {
                    Member::FromEnd((patterns.len() - position) as u32)
                } else {
                    Member::At(position as u32)
                },
                node,
            ));
            native.extend(quote!(#inner,));
        }
        Ok((fields, native))
    }

    /// A pattern has no place for a slot, so a constant's is filled before the statement.
    fn limit(&mut self, expr: &Expr) -> Result<Limit> {
        match (literal(expr)?, plain(expr)) {
            (Some(value), _) => Ok(Limit::Literal(value)),
            (None, Expr::Path(path)) if has_macro(quote!(#path)) => {
                refuse(path, "a kernel cannot have a macro inside a constant's path; give its value a `const`")
            }
            (None, Expr::Path(path)) => {
                let (slot, filled) = self.constant(quote!({ #path }), path.span());
                self.constants.push(quote!('limit: { break 'limit; #filled; };));
                Ok(Limit::Constant(slot))
            }
            (None, other) => refuse(other, "expected a literal or a constant"),
        }
    }
}
