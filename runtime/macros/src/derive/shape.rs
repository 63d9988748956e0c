//! A struct or an enum, as a list of variants with fields. A struct has one.

use crate::tokens::{at, hidden, refuse};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{
    Attribute, Data, DeriveInput, Fields, GenericParam, Generics, Member, Meta, Result, Token, Type, TypeParamBound,
};

pub struct Variant<'a> {
    /// `Self`, or `Self::Name`.
    pub path: TokenStream,
    pub name: String,
    pub members: Vec<Member>,
    pub types: Vec<&'a Type>,
    pub skipped: Vec<Member>,
    pub is_default: bool,
}

pub struct Shape<'a> {
    pub input: &'a DeriveInput,
    pub variants: Vec<Variant<'a>>,
    /// Only an enum with fields that is to be an element has one.
    pub repr: Option<Repr>,
}

/// A `repr` for which Rust defines the layout of an enum with fields.
pub struct Repr {
    pub integer: Ident,
    pub is_c: bool,
}

impl Repr {
    pub fn of(input: &DeriveInput) -> Option<Self> {
        const INTEGERS: [&str; 10] = ["u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize"];
        let lists = input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
        let hints =
            lists.flat_map(|list| list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)).flatten();
        let names = Vec::from_iter(hints.filter_map(|hint| hint.path().get_ident().map(Ident::unraw)));
        let integer = names.iter().find(|name| INTEGERS.iter().any(|integer| name == integer))?.clone();
        Some(Self { integer, is_c: names.iter().any(|name| name == "C") })
    }
}

fn is_skipped(attributes: &[Attribute]) -> Result<bool> {
    let Some(attribute) = attributes.iter().find(|attribute| attribute.path().is_ident("capture")) else {
        return Ok(false);
    };
    match attribute.parse_args::<Ident>() {
        Ok(word) if word == "skip" => Ok(true),
        _ => refuse(attribute, "expected `#[capture(skip)]`"),
    }
}

impl<'a> Variant<'a> {
    fn new(path: TokenStream, name: &Ident, fields: &'a Fields, attributes: &[Attribute]) -> Result<Self> {
        let is_default = attributes.iter().any(|attribute| attribute.path().is_ident("default"));
        let mut variant =
            Self { path, name: name.unraw().to_string(), members: vec![], types: vec![], skipped: vec![], is_default };
        for (member, field) in fields.members().zip(fields) {
            match (is_skipped(&field.attrs)?, member) {
                (true, Member::Unnamed(_)) => return refuse(field, "only a field with a name can be skipped"),
                (true, member) => variant.skipped.push(member),
                (false, member) => {
                    variant.members.push(member);
                    variant.types.push(&field.ty);
                }
            }
        }
        Ok(variant)
    }

    /// A name for each field.
    pub fn names(&self, prefix: &str) -> Vec<Ident> {
        (0..self.members.len())
            .map(|position| format_ident!("__{prefix}{position}", span = Span::mixed_site()))
            .collect()
    }

    /// The pattern that binds those names.
    pub fn pattern(&self, prefix: &str) -> TokenStream {
        let (Self { path, members, .. }, names) = (self, self.names(prefix));
        quote!(#path { #(#members: #names,)* .. })
    }

    /// For each field, a closure that reaches it. A later attribute may change the type that is written.
    pub fn selectors(&self) -> Vec<TokenStream> {
        let (pattern, k) = (self.pattern("field"), hidden(Span::mixed_site()));
        let select = |name| quote!(|whole: &Self| match whole { #pattern => #name, _ => #k::never() });
        self.names("field").iter().map(select).collect()
    }
}

impl<'a> Shape<'a> {
    pub fn of(input: &'a DeriveInput) -> Result<Self> {
        let is_packed = |attribute: &&Attribute| {
            let list = attribute.meta.require_list();
            list.is_ok_and(|list| list.path.is_ident("repr") && list.tokens.to_string().contains("packed"))
        };
        if let Some(attribute) = input.attrs.iter().find(is_packed) {
            return refuse(attribute, "devices need aligned fields; remove `packed`");
        }
        let variant =
            |syn::Variant { ident, fields, attrs, .. }: &'a _| Variant::new(quote!(Self::#ident), ident, fields, attrs);
        let variants = match &input.data {
            Data::Struct(data) => vec![Variant::new(quote!(Self), &input.ident, &data.fields, &[])?],
            Data::Enum(data) if !data.variants.is_empty() => {
                data.variants.iter().map(variant).collect::<Result<_>>()?
            }
            _ => return refuse(&input.ident, "kernels take structs, and enums that have a variant"),
        };
        Ok(Self { input, variants, repr: None })
    }

    pub fn is_enum(&self) -> bool {
        matches!(self.input.data, Data::Enum(_))
    }

    /// Whether it is an enum that `as` cannot cast.
    pub fn has_payload(&self) -> bool {
        matches!(&self.input.data, Data::Enum(data) if data.variants.iter().any(|variant| !matches!(variant.fields, Fields::Unit)))
    }

    /// The discriminant of each variant of an enum, or its position if it has fields and no `repr`.
    pub fn discriminants(&self) -> Vec<TokenStream> {
        match (&self.input.data, &self.repr) {
            (Data::Enum(data), Some(Repr { integer, .. })) => {
                let (mut base, mut from) = (quote!(0), 0);
                let each = data.variants.iter().enumerate().map(|(position, variant)| {
                    if let Some((_, given)) = &variant.discriminant {
                        (base, from) =
                            (quote!(::core::convert::identity::<::core::primitive::#integer>(#given)), position);
                    }
                    quote!(#base as i128 + (#position - #from) as i128)
                });
                each.collect()
            }
            _ if self.has_payload() => (0..self.variants.len()).map(|position| quote!(#position as i128)).collect(),
            _ => self.variants.iter().map(|Variant { path, .. }| quote!(#path as i128)).collect(),
        }
    }

    /// An enum's `Tags`.
    pub fn tags(&self) -> TokenStream {
        let (k, names) = (hidden(Span::mixed_site()), self.variants.iter().map(|variant| &variant.name));
        let values = self.discriminants();
        let size = match &self.repr {
            Some(Repr { integer, .. }) => quote!(::core::mem::size_of::<::core::primitive::#integer>()),
            None if self.has_payload() => quote!(4),
            None => quote!(::core::mem::size_of::<Self>()),
        };
        let scalar = quote!(#k::Tags::scalar_for(#size, &[#(#values),*]));
        quote!(const { #k::Tags { scalar: #scalar, variants: &const { let scalar = #scalar; [#((#names, scalar.wrap(#values))),*] } } })
    }

    /// `Self`, and for a generic type some concrete ones, as only those show an `impl` that has bounds of its own.
    pub fn instances(&self) -> Vec<TokenStream> {
        const MET: [&str; 12] = [
            "Add",
            "Arithmetic",
            "Clone",
            "Copy",
            "Debug",
            "Default",
            "Element",
            "Mul",
            "Number",
            "PartialEq",
            "PartialOrd",
            "Real",
        ];
        let is_met = |bound: &TypeParamBound| {
            matches!(bound, TypeParamBound::Trait(bound) if bound.path.segments.last().is_some_and(|last| {
                last.arguments.is_none() && MET.iter().any(|name| last.ident == name)
            }))
        };
        let (name, Generics { params, where_clause, .. }) = (&self.input.ident, &self.input.generics);
        let instance = |number: TokenStream| {
            let arguments = params.iter().map(|param| match param {
                GenericParam::Type(ty) if ty.bounds.iter().all(is_met) => Some(number.clone()),
                GenericParam::Const(constant) => Some(constant.ident.to_token_stream()),
                _ => None,
            });
            let arguments =
                arguments.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty() && where_clause.is_none())?;
            Some(quote!(#name<#(#arguments),*>))
        };
        let numbers = [quote!(::core::primitive::f32), quote!(::core::primitive::f64)];
        [quote!(Self)].into_iter().chain(numbers.into_iter().filter_map(instance)).collect()
    }

    pub fn types(&self) -> impl Iterator<Item = &'a Type> {
        self.variants.iter().flat_map(|variant| variant.types.iter().copied())
    }

    /// For a type with no parameters but lifetimes: a constant that gives `check` each field's type, and a type that stands for
    /// any other if that fails. With a bound on it, a bad field is reported once, and the derived `impl`s still apply.
    pub fn checked_fields(&self, check: &str) -> Option<(TokenStream, TokenStream)> {
        let (name, generics) = (&self.input.ident, &self.input.generics);
        if generics.params.len() > generics.lifetimes().count() || self.types().next().is_none() {
            return None;
        }
        let checks = self.types().map(|ty| {
            let (k, check) = (hidden(ty.span()), Ident::new(check, ty.span()));
            quote_spanned!(ty.span()=> #k::#check::<#ty>();)
        });
        let (k, (params, arguments, bounds)) = (hidden(Span::mixed_site()), generics.split_for_impl());
        let constant = quote!(impl #params #name #arguments #bounds { const __FIELDS: usize = { #(#checks)* 0 }; });
        Some((constant, quote!(#k::CheckedFields<{ #name::__FIELDS }>)))
    }

    /// The type's generics, where each field has the bound. A field that lacks it is reported at its own type.
    pub fn bounded(&self, bound: &TokenStream) -> Generics {
        let mut generics = self.input.generics.clone();
        let predicates = self.types().map(|ty| -> syn::WherePredicate {
            let bound = bound.clone().into_iter().map(|mut token| {
                token.set_span(at(ty.span()));
                token
            });
            syn::parse_quote_spanned!(at(ty.span())=> #ty: #(#bound)*)
        });
        generics.make_where_clause().predicates.extend(predicates);
        generics
    }
}
