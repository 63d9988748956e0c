//! The names in scope.

use super::state::{Binding, Both, Translator};
use crate::names;
use einkorn_front::syntax::{Local, Node};
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::Result;
use syn::ext::IdentExt;

/// A local keeps its name, so that rustc's lints and errors speak of it.
pub(super) fn native_name(name: &Ident, local: Local) -> Ident {
    if name == "self" { names::renamed(name, local, name.span()) } else { name.clone() }
}

/// Has rustc confirm which of the `declared` names, innermost first, a use refers to.
pub(super) fn confirm<'a>(checks: &mut TokenStream, declared: impl Iterator<Item = &'a Ident>, used: &Ident) {
    for name in declared {
        checks.extend(names::confirmation(name, used));
        if names::same(name, used) {
            break;
        }
    }
}

impl Translator {
    fn declare(&mut self, name: &Ident, local: Option<Local>, mutable: bool) -> &mut Binding {
        self.in_scope.push(name.unraw().to_string());
        let bindings = self.bindings.entry(name.unraw().to_string()).or_default();
        bindings.push_mut(Binding { name: name.clone(), local, depth: self.borrowed.len(), mutable, is_value: false })
    }

    pub(super) fn bind(&mut self, name: &Ident, mutable: bool) -> (Local, Ident) {
        let local = self.fresh();
        self.declare(name, Some(local), mutable);
        (local, native_name(name, local))
    }

    pub(super) fn declare_item(&mut self, name: &Ident) {
        self.declare(name, None, false);
    }

    /// Notes that the name which was bound last is no reference.
    pub(super) fn mark_value(&mut self) {
        if let Some(binding) = self.in_scope.last().and_then(|name| self.bindings.get_mut(name)?.last_mut()) {
            binding.is_value = true;
        }
    }

    pub(super) fn binding(&self, name: &Ident) -> Option<&Binding> {
        let mut outwards = self.bindings.get(&name.unraw().to_string())?.iter().rev();
        // Items have no hygiene.
        outwards.find(|binding| binding.local.is_none() || names::same(&binding.name, name))
    }

    pub(super) fn confirm_use(&mut self, name: &Ident) {
        let outwards = self.bindings.get(&name.unraw().to_string()).into_iter().flatten().rev();
        confirm(&mut self.name_checks, outwards.map_while(|binding| binding.local.map(|_| &binding.name)), name);
    }

    /// Notes a use of a local or a capture in the local closures around it.
    pub(super) fn note_use(&mut self, local: Local) {
        for (_, uses) in self.closures.iter_mut().filter(|(first, uses)| local < *first && !uses.contains(&local)) {
            uses.push(local);
        }
    }

    /// Resolves a use of a local.
    pub(super) fn local(&mut self, name: &Ident) -> Option<Both> {
        self.confirm_use(name);
        let &Binding { local, depth, mutable, .. } = self.binding(name)?;
        let (local, native) = (local?, native_name(name, local?));
        for borrowed in &mut self.borrowed[depth..] {
            if !borrowed.iter().any(|(other, ..)| *other == local) {
                borrowed.push((local, native.clone(), mutable));
            }
        }
        self.note_use(local);
        Some((Node::Local(local).into(), native.into_token_stream()))
    }

    pub(super) fn scoped<T>(&mut self, translate: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mark = self.in_scope.len();
        let result = translate(self);
        for name in self.in_scope.drain(mark..) {
            self.bindings.get_mut(&name).and_then(Vec::pop);
        }
        result
    }
}
