//! The hidden sibling of one function.

use super::bounds::{add_twins, complete_generics};
use super::signature::{
    borrow_as_view_ref, generic_names, has_impl, is_self, referent, replace_iterators_in, type_names,
};
use crate::tokens::{allow_generated, at, hidden, inline, probe_name, refuse};
use crate::translate::{Mode, Translator, refuse_cfg};
use einkorn_front::syntax::Receiver;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Block, FnArg, GenericParam, Pat, Result, ReturnType, Signature, Type, TypeParam, parse_quote};

/// What a function stands in.
#[derive(Clone, Default)]
pub struct Owner {
    pub mode: Mode,
    /// The generic parameters in scope around the function.
    pub generics: Vec<TokenStream>,
    /// The types around it that may hold references.
    pub types: Vec<TokenStream>,
    /// How `Self` refers to its value, if it is written as a reference.
    pub reference: Option<Receiver>,
    pub is_trait: bool,
    /// Whether it is an `impl` of one of std's traits.
    pub is_standard: bool,
}

pub struct Sibling {
    mode: Mode,
    signature: Signature,
    own_name: Ident,
    is_in_trait: bool,
    is_standard: bool,
    /// Whether the visible function cannot call this, as it is `const` or the two differ in their types.
    is_apart: bool,
    /// Whether it takes or gives `Self` by value.
    needs_size: bool,
    attributes: Vec<Attribute>,
    patterns: Vec<Pat>,
    arguments: Vec<Ident>,
    receiver: Receiver,
    /// Whether the receiver's type is written as the reference that it is.
    is_reference: bool,
    /// Whether it borrows a receiver that the function takes by value, which puts it behind a number's own method.
    copies_receiver: bool,
    result: TokenStream,
    /// The function's own generic arguments.
    turbofish: Vec<TokenStream>,
    /// A parameter for each `impl Trait` among the arguments, as an opaque type must name all that it holds.
    pub anonymous: Vec<TypeParam>,
}

impl Sibling {
    /// Leaves the visible function with a plain name for each parameter.
    pub fn new(visible: &mut Signature, attributes: &mut Vec<Attribute>, name: Ident, owner: &Owner) -> Result<Self> {
        if visible.asyncness.is_some() || visible.unsafety.is_some() || visible.abi.is_some() {
            return refuse(&*visible, "a kernel function cannot be `async`, `unsafe` or `extern`");
        }
        refuse_cfg(&visible.inputs)?;
        complete_generics(&mut visible.generics, owner.mode != Mode::Library);
        let written_inputs = visible.inputs.clone();
        let (mut patterns, mut arguments, mut anonymous) = (Vec::new(), Vec::new(), Vec::new());
        for (position, input) in visible.inputs.iter_mut().enumerate() {
            match input {
                FnArg::Receiver(receiver) if receiver.colon_token.is_some() => {
                    return refuse(receiver, "write the receiver as `self`, `&self` or `&mut self`");
                }
                FnArg::Receiver(receiver) => {
                    let mutability = if receiver.reference.is_none() { receiver.mutability.take() } else { None };
                    let ident = Ident::from(receiver.self_token);
                    arguments.push(ident.clone());
                    patterns.push(
                        syn::PatIdent { attrs: Vec::new(), by_ref: None, mutability, ident, subpat: None }.into(),
                    );
                }
                FnArg::Typed(typed) => {
                    let name = match &*typed.pat {
                        Pat::Ident(binding) => binding.ident.clone(),
                        other => format_ident!("argument_{position}", span = at(other.span())),
                    };
                    match referent(&mut typed.ty) {
                        Type::ImplTrait(opaque) => add_twins(&mut opaque.bounds, &quote!(Self)),
                        Type::TraitObject(object) => {
                            return refuse(object, "kernels have no `dyn`; write `impl` or a generic type");
                        }
                        _ => {}
                    }
                    patterns.push(std::mem::replace(&mut *typed.pat, parse_quote!(#name)));
                    arguments.push(name);
                }
            }
        }
        let mut signature = Signature { ident: name, constness: None, ..visible.clone() };
        for input in &mut signature.inputs {
            if let FnArg::Typed(typed) = input {
                borrow_as_view_ref(&mut typed.ty);
            }
            if let FnArg::Typed(typed) = input
                && let ty = referent(&mut typed.ty)
                && let Type::ImplTrait(syn::TypeImplTrait { bounds, impl_token }) = ty
            {
                let name = format_ident!("__Impl{}", anonymous.len(), span = impl_token.span);
                anonymous.push(parse_quote!(#name: #bounds));
                *ty = parse_quote!(#name);
            }
        }
        let has_iterators = replace_iterators_in(&mut signature, &mut anonymous);
        let is_apart = has_iterators || visible.constness.is_some() || has_impl(visible.output.to_token_stream());
        if is_apart {
            visible.inputs = written_inputs;
        }
        let receiver = match visible.receiver() {
            Some(syn::Receiver { reference: Some(_), mutability: Some(_), .. }) => Receiver::Mutable,
            Some(syn::Receiver { reference: Some(_), .. }) => Receiver::Shared,
            _ => Receiver::Value,
        };
        let by_value = visible.receiver().is_some() && receiver == Receiver::Value;
        let copies_receiver =
            by_value && owner.is_trait && owner.mode != Mode::Library && crate::builtin::is_numeric(&visible.ident);
        if copies_receiver {
            let token = &arguments[0];
            signature.inputs[0] = parse_quote!(&#token);
            signature.generics.make_where_clause().predicates.push(parse_quote!(for<'any> Self: ::core::marker::Copy));
        }
        let result = match &signature.output {
            ReturnType::Default => quote!(()),
            ReturnType::Type(_, ty) => ty.to_token_stream(),
        };
        let needs_size = by_value
            || matches!(&visible.output, ReturnType::Type(_, ty) if is_self(ty))
            || visible.inputs.iter().any(|input| matches!(input, FnArg::Typed(typed) if is_self(&typed.ty)));
        // The marker's slots have lifetimes that mean nothing. All become this one, for which every type is well formed.
        let named = || anonymous.iter().map(|param: &TypeParam| param.ident.to_token_stream());
        let types = owner.types.iter().cloned().chain(type_names(&visible.generics)).chain(named());
        signature
            .generics
            .make_where_clause()
            .predicates
            .extend(types.map(|ty| -> syn::WherePredicate { parse_quote!(#ty: '__call) }));
        signature.generics.params.insert(0, parse_quote!('__call));
        let turbofish = Vec::from_iter(generic_names(&visible.generics));
        let (k, all) = (hidden(Span::mixed_site()), owner.generics.iter().chain(&turbofish).cloned().chain(named()));
        let must_use =
            attributes.iter().any(|attribute| attribute.path().is_ident("must_use")).then(|| quote!(MustUse;));
        let marker = quote_spanned!(at(visible.ident.span())=> #k::kernel_functions_cannot_be_recursive!(#must_use '__call #(, #all)*));
        signature.output = parse_quote!(-> #k::Called<#marker, #result>);

        let is = |attribute: &Attribute, names: &[&str]| names.iter().any(|name| attribute.path().is_ident(name));
        let shared = attributes
            .iter()
            .filter(|attribute| is(attribute, &["cfg", "deprecated", "allow", "warn", "deny", "expect"]));
        let shared = shared.cloned().collect();
        attributes.retain(|attribute| !is(attribute, &["expect"]));
        Ok(Self {
            mode: owner.mode,
            signature,
            own_name: visible.ident.clone(),
            is_in_trait: owner.is_trait,
            is_standard: owner.is_standard,
            is_apart,
            needs_size,
            attributes: shared,
            patterns,
            arguments,
            receiver: owner.reference.filter(|_| by_value).unwrap_or(receiver),
            is_reference: by_value && owner.reference.is_some(),
            copies_receiver,
            result,
            turbofish,
            anonymous,
        })
    }

    /// Makes the anonymous parameters its last.
    pub fn with_anonymous(mut self) -> Self {
        self.turbofish.extend(self.anonymous.iter().map(|_| quote!(_)));
        self.signature.generics.params.extend(self.anonymous.drain(..).map(GenericParam::Type));
        self
    }

    pub fn bound_by(&mut self, predicate: syn::WherePredicate) {
        self.signature.generics.make_where_clause().predicates.push(predicate);
    }

    pub fn copies_receiver(&self) -> bool {
        self.copies_receiver
    }

    /// Has the visible function call this, where it can.
    pub fn redirect(&self, owner: impl ToTokens, attributes: &mut Vec<Attribute>, body: &mut Block) {
        if self.is_apart {
            // The sibling raises the lints.
            return attributes.push(parse_quote!(#[allow(unused, clippy::all, clippy::pedantic)]));
        }
        let (name, Self { turbofish, arguments, .. }) = (&self.signature.ident, self);
        let borrow = self.copies_receiver.then(|| quote!(&));
        *body = parse_quote!({ #owner::#name::<#(#turbofish),*>(#borrow #(#arguments),*).into_result() });
    }

    fn head(&self, visibility: impl ToTokens) -> TokenStream {
        let (Self { attributes, signature, .. }, allow) = (self, allow_generated());
        quote!(#[doc(hidden)] #allow #[allow(dead_code)] #(#attributes)* #visibility #signature)
    }

    /// For a trait's required method. With a body, an `impl` that is not marked lacks only the trait's marker.
    pub fn declaration(mut self) -> TokenStream {
        if self.needs_size && self.mode != Mode::Library {
            self.bound_by(parse_quote!(Self: ::core::marker::Sized));
        }
        let (head, k) = (self.head(quote!()), hidden(Span::mixed_site()));
        match self.mode == Mode::Library || has_impl(self.result.clone()) {
            true => quote!(#head;),
            false => quote!(#[allow(unused_variables)] #head { #k::Called::unmarked() }),
        }
    }

    /// A body with a mistake still has a sibling, so that its callers get no errors.
    pub fn definition(&self, visibility: impl ToTokens, body: &Block) -> TokenStream {
        self.translation(&visibility, body).unwrap_or_else(|error| {
            let (error, head, k) = (error.into_compile_error(), self.head(visibility), hidden(Span::mixed_site()));
            quote!(#[allow(unused)] #head { #k::Called::mistaken({ #error }) })
        })
    }

    fn translation(&self, visibility: impl ToTokens, body: &Block) -> Result<TokenStream> {
        refuse_cfg(body)?;
        let (span, mut translator) = (Span::mixed_site(), Translator::new(self.mode, Vec::new()));
        // In a trait, a call of the same name may be of the type's own method.
        if !self.is_in_trait {
            translator.forbid_recursion(&self.own_name, self.signature.ident != "__kernel_fn");
        }
        translator.gives_opaque = has_impl(self.result.clone());
        translator.operator_method = self.is_standard.then(|| self.own_name.clone());
        let (mut arguments, mut receiver) = (self.arguments.clone(), TokenStream::new());
        if self.copies_receiver {
            let (token, copy) = (&self.arguments[0], Ident::new("receiver", span));
            (receiver, arguments[0]) = (quote!(let #copy = *#token;), copy);
        } else if self.signature.receiver().is_some() && !self.is_reference {
            receiver = translator.check_self(&arguments[0], self.receiver != Receiver::Value);
        }
        let result = (!translator.gives_opaque).then(|| self.result.clone());
        let (function, native) = translator.helper(&self.patterns, &arguments, body, result)?;
        let (slots, facts) = translator.take_slots();
        let (prelude, syntax) = translator.finish(vec![function], self.receiver);
        let (k, inline, head) = (hidden(span), inline(), self.head(visibility));
        let caller = (self.mode == Mode::Library).then(|| quote!(#[track_caller]));
        Ok(quote_spanned!(span=> #inline #caller #head {
            #prelude
            #[allow(unreachable_code)]
            {
                #slots #receiver
                let result = #native;
                unsafe { #k::Called::helper(result, #syntax, #facts) }
            }
        }))
    }

    /// A method that borrows its receiver as this one does, and does nothing else.
    pub fn probe(&self, visibility: impl ToTokens) -> Option<TokenStream> {
        let mutability = self.signature.receiver()?.mutability;
        let (name, conditions) =
            (probe_name(&self.own_name), self.attributes.iter().filter(|attribute| attribute.path().is_ident("cfg")));
        Some(quote!(
            #(#conditions)* #[doc(hidden)] #[allow(warnings, clippy::all, clippy::pedantic)] #[inline(always)]
            #visibility fn #name(&#mutability self) -> &#mutability Self { self }
        ))
    }
}
