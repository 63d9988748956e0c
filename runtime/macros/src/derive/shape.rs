//! A struct or an enum, as a list of variants with fields. A struct has one.

use crate::tokens::{at, hidden, refuse};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Fields, Generics, Member, Result, Type};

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
        Ok(Self { input, variants })
    }

    pub fn is_enum(&self) -> bool {
        matches!(self.input.data, Data::Enum(_))
    }

    /// Whether it is an enum that `as` cannot cast.
    pub fn has_payload(&self) -> bool {
        matches!(&self.input.data, Data::Enum(data) if data.variants.iter().any(|variant| !matches!(variant.fields, Fields::Unit)))
    }

    /// An enum's `Tags`: its discriminants, or with a payload the positions of its variants.
    pub fn tags(&self) -> TokenStream {
        let (k, names) = (hidden(Span::mixed_site()), self.variants.iter().map(|variant| &variant.name));
        let value = |(position, Variant { path, .. }): (usize, &Variant)| match self.has_payload() {
            true => quote!(#position as i128),
            false => quote!(#path as i128),
        };
        let values = Vec::from_iter(self.variants.iter().enumerate().map(value));
        let size = if self.has_payload() { quote!(4) } else { quote!(::core::mem::size_of::<Self>()) };
        let scalar = quote!(#k::Tags::scalar_for(#size, &[#(#values),*]));
        quote!(const { #k::Tags { scalar: #scalar, variants: &const { let scalar = #scalar; [#((#names, scalar.wrap(#values))),*] } } })
    }

    pub fn types(&self) -> impl Iterator<Item = &'a Type> {
        self.variants.iter().flat_map(|variant| variant.types.iter().copied())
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
