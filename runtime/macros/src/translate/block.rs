//! Blocks and their statements.

use super::state::{Both, Translator};
use crate::builtin;
use crate::tokens::{at, hidden, last_name, plain, refuse, shown_at, span_of};
use einkorn_front::syntax::{Node, Pat, Stmt};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::borrow::Cow;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, Item, Result, UseTree};

/// The names that a `use` brings.
fn imported(tree: &UseTree) -> Result<Vec<&Ident>> {
    Ok(match tree {
        UseTree::Path(path) => imported(&path.tree)?,
        UseTree::Name(name) => vec![&name.ident],
        UseTree::Rename(renamed) => vec![&renamed.rename],
        UseTree::Group(group) => group.items.iter().map(imported).collect::<Result<Vec<_>>>()?.concat(),
        UseTree::Glob(glob) => {
            return refuse(
                glob,
                "a kernel takes a `*` only in a `use` of its own in the outermost block; list the names",
            );
        }
    })
}

fn is_glob(tree: &UseTree) -> bool {
    match tree {
        UseTree::Path(path) => is_glob(&path.tree),
        other => matches!(other, UseTree::Glob(_)),
    }
}

/// A statement's expression, and whether a `;` follows it.
fn expression(stmt: &syn::Stmt) -> Option<(Cow<'_, Expr>, bool)> {
    match stmt {
        syn::Stmt::Expr(expr, semicolon) => Some((Cow::Borrowed(expr), semicolon.is_some())),
        syn::Stmt::Macro(syn::StmtMacro { attrs, mac, semi_token }) => {
            Some((Cow::Owned(syn::ExprMacro { attrs: attrs.clone(), mac: mac.clone() }.into()), semi_token.is_some()))
        }
        _ => None,
    }
}

/// `let (a, b);` is a statement for each name.
fn declarations(whole: &syn::Local) -> Vec<Cow<'_, syn::Local>> {
    match (&whole.pat, &whole.init) {
        (syn::Pat::Tuple(names), None) => {
            names.elems.iter().map(|name| Cow::Owned(syn::Local { pat: name.clone(), ..whole.clone() })).collect()
        }
        _ => vec![Cow::Borrowed(whole)],
    }
}

fn always_leaves(stmt: &syn::Stmt) -> bool {
    matches!(stmt, syn::Stmt::Expr(expr, _) if matches!(plain(expr), Expr::Return(_) | Expr::Break(_) | Expr::Continue(_)))
}

impl Translator {
    pub(super) fn statement_or_tail(&mut self, expr: &Expr, is_chosen: bool) -> Result<Both> {
        if let Expr::MethodCall(call) = plain(expr) {
            self.statement = Some(call);
        }
        if is_chosen { self.chosen(expr) } else { self.expr(expr) }
    }

    /// If its value `is_chosen` at run time, it is checked to be one that can be.
    pub(super) fn block(&mut self, block: &syn::Block, is_chosen: bool) -> Result<Both> {
        self.scoped(|this| {
            let (mut stmts, mut last, mut native) = (Vec::new(), None, Vec::new());
            let (outer_constants, first_slot) = (std::mem::take(&mut this.constants), this.undeclared.len());
            this.depth += 1;
            for stmt in &block.stmts {
                if let syn::Stmt::Item(item) = stmt {
                    native.push((this.item(item)?, first_slot));
                }
            }
            this.lint_unreachable(&block.stmts);
            for (position, stmt) in block.stmts.iter().enumerate() {
                let tokens = match stmt {
                    syn::Stmt::Local(whole) => {
                        let each = declarations(whole).into_iter().map(|binding| {
                            let ((stmt, tokens), attributes) = (this.let_statement(&binding)?, &binding.attrs);
                            stmts.push(stmt);
                            Ok(quote!(#(#attributes)* #tokens))
                        });
                        each.collect::<Result<_>>()?
                    }
                    _ => match expression(stmt) {
                        None => continue,
                        Some((expr, false)) if position + 1 == block.stmts.len() => {
                            let (node, tokens) = this.result(&expr, |this| this.statement_or_tail(&expr, is_chosen))?;
                            last = Some(Box::new(node));
                            shown_at(&expr, tokens)
                        }
                        Some((expr, _)) => {
                            let (node, tokens) = this.statement_or_tail(&expr, false)?;
                            let tokens = this.dropped(plain(&expr), &node.node, tokens);
                            stmts.push(Stmt::Expr(node));
                            tokens
                        }
                    },
                };
                native.push((this.constants.drain(..).chain([tokens]).collect(), this.undeclared.len()));
            }
            (this.constants, this.depth) = (outer_constants, this.depth - 1);
            let (span, native) = (at(block.brace_token.span.join()), this.with_slots(first_slot, native));
            Ok((Node::Block { stmts, tail: last }.into(), quote_spanned!(span=> { #native })))
        })
    }

    /// An item stays as it is, and hides any outer name that it has. A function can be called, marked or not.
    fn item(&mut self, item: &Item) -> Result<TokenStream> {
        let names = match item {
            Item::Const(syn::ItemConst { ident, .. })
            | Item::Static(syn::ItemStatic { ident, .. })
            | Item::Struct(syn::ItemStruct { ident, .. }) => vec![ident],
            Item::Fn(function) => vec![&function.sig.ident],
            Item::Use(import) if is_glob(&import.tree) && self.depth == 1 => {
                import.to_tokens(&mut self.globs);
                return Ok(TokenStream::new());
            }
            Item::Use(import) => imported(&import.tree)?,
            Item::Enum(_) | Item::Impl(_) | Item::Trait(_) | Item::Type(_) => Vec::new(),
            other => return refuse(other, "move this item out of the kernel"),
        };
        names.into_iter().filter(|name| *name != "self").for_each(|name| self.declare_item(name));
        Ok(match item {
            Item::Fn(function)
                if !function.attrs.iter().any(|attribute| last_name(attribute.path()) == "kernel_fn") =>
            {
                quote!(#[::einkorn::kernel_fn] #function)
            }
            _ => item.to_token_stream(),
        })
    }

    /// A statement that drops an expression's value. rustc warns where it would of the user's own text.
    fn dropped(&mut self, expr: &Expr, node: &Node, native: TokenStream) -> TokenStream {
        let span = span_of(expr);
        let (k, operand) = (hidden(span), quote_spanned!(span=> ::core::primitive::u8::MAX));
        let lint = match expr {
            Expr::Binary(syn::ExprBinary { op: BinOp::And(_) | BinOp::Or(_), .. }) => None,
            Expr::Binary(syn::ExprBinary { op, .. }) if super::effect_free::computes(op) => {
                Some(quote_spanned!(span=> #k::typed(1_u8) #op #k::typed(1);))
            }
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_) | syn::UnOp::Not(_), .. }) => {
                Some(quote_spanned!(span=> !#operand;))
            }
            Expr::MethodCall(call) if builtin::is_numeric(&call.method) => {
                return quote_spanned!(span=> #k::Dropped(#native).result(););
            }
            Expr::Call(_) | Expr::MethodCall(_) if let &Node::Call { callee, .. } = node => {
                Some(self.lint_dropped_call(callee, span))
            }
            _ => None,
        };
        let native = shown_at(expr, native);
        quote!(#native; #lint)
    }

    fn lint_unreachable(&mut self, stmts: &[syn::Stmt]) {
        let mut running = stmts.iter().filter(|stmt| !matches!(stmt, syn::Stmt::Item(_)));
        if let Some((jump, next)) = running.find(|stmt| always_leaves(stmt)).zip(running.next()) {
            let (jump, next) = (quote_spanned!(jump.span()=> return;), quote_spanned!(next.span()=> ();));
            self.lints.extend(quote!(let _ = || { #jump #next };));
        }
    }

    fn let_statement(&mut self, binding: &syn::Local) -> Result<Both<Stmt>> {
        let span = at(binding.let_token.span);
        let k = hidden(span);
        let Some(init) = &binding.init else {
            let (Pat::Bind { local, inner: None, .. }, native) = self.pattern(&binding.pat)? else {
                return refuse(&binding.pat, "give this pattern a value, or declare each name on its own");
            };
            let name =
                &self.bindings[&self.in_scope[self.in_scope.len() - 1]].last().expect("it was just bound").name.clone();
            let (slot, tied) = self.tie("computed", quote_spanned!(span=> #k::unreached()), span);
            return Ok((
                Stmt::Declare(local, slot),
                quote_spanned!(span=> let #native; 'declared: { break 'declared; #name = #tied; };),
            ));
        };
        let ((value, mut native_value), is_value) = (self.initial_value(&init.expr)?, self.is_value(&init.expr));
        let (pat, ty) = if let syn::Pat::Type(typed) = &binding.pat {
            (&*typed.pat, Some(&typed.ty))
        } else {
            (&binding.pat, None)
        };
        // Only a reference can be coerced, and a number is none.
        if ty.is_some() && !matches!(plain(&init.expr), Expr::Lit(_) | Expr::Cast(_)) {
            let (_, slot) = self.slot(span);
            let slot = super::slots::inferred_from(slot, span);
            native_value = quote_spanned!(span=> if false { #k::coerced_value(#slot) } else { #native_value });
        }
        let (otherwise, diverges) =
            init.diverge.as_ref().map(|(_, otherwise)| self.expr(otherwise)).transpose()?.unzip();
        let diverges = diverges.map(|diverges| quote_spanned!(span=> else { #diverges }));
        let ((node, native), ty) = (self.subpattern(pat, otherwise.is_some())?, ty.into_iter());
        if is_value && matches!(node, Pat::Bind { inner: None, .. }) {
            self.mark_value();
        }
        let (confirming, native_value) = match otherwise.is_some() || node.binds_in_alternatives() {
            true => self.confirm_let(pat, &init.expr, native_value),
            false => (quote!(), native_value),
        };
        Ok((
            Stmt::Let { pat: node, value, otherwise },
            quote_spanned!(span=> #confirming let #native #(: #ty)* = (#native_value) #diverges;),
        ))
    }
}
