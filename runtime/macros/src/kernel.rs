//! `kernel!` and `reducer!`.

use crate::captures::{self, Capture};
use crate::translate::{Translator, at, hidden, inline, plain, refuse, refuse_cfg};
use einkorn_ir::syntax::{Function, Receiver};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Expr, ExprClosure, Result, Token};

pub struct Arguments(Punctuated<Expr, Token![,]>);

impl Parse for Arguments {
    fn parse(input: ParseStream) -> Result<Self> {
        Punctuated::parse_terminated(input).map(Self)
    }
}

fn closure(expr: &Expr) -> Result<&ExprClosure> {
    refuse_cfg(expr)?;
    match plain(expr) {
        Expr::Closure(closure) => Ok(closure),
        other => refuse(other, "expected a closure, such as `|i| y[i] = x[i]`"),
    }
}

pub fn kernel(Arguments(arguments): &Arguments) -> Result<TokenStream> {
    let closures = arguments.iter().map(closure).collect::<Result<Vec<_>>>()?;
    if !(1..=2).contains(&closures.len()) {
        return refuse(arguments, "`kernel!` takes one closure, or two for a scan");
    }
    // How a name is captured depends on all its uses, so a first pass only collects them.
    let mut survey = Translator::for_kernel(Vec::new());
    survey.indexed_closures(&closures, None)?;
    let captures = captures::merge(survey.into_uses());

    let variables = captures.iter().enumerate().map(|(position, capture)| capture.pattern(position));
    let pattern = captures::nest(&variables.collect::<Vec<_>>());
    let taken = captures::nest(&captures.iter().map(Capture::take).collect::<Vec<_>>());
    let mut translator = Translator::for_kernel(captures);
    let (functions, bodies): (Vec<Function>, Vec<_>) =
        translator.indexed_closures(&closures, Some(pattern))?.into_iter().unzip();
    let (slots, description) = translator.finish(functions, Receiver::Value);

    let span = Span::mixed_site();
    let k = hidden(span);
    let (first, second) = (&bodies[0], bodies.get(1).map(|second| quote!(.then(#second))));
    Ok(quote_spanned!(span=> {
        #[allow(warnings, clippy::all, clippy::pedantic)]
        let kernel = {
            #slots
            let draft = #k::draft(#taken, #first)#second;
            let description = #description;
            static __PROGRAMS: #k::Programs = #k::Programs::new();
            unsafe { draft.seal(&__PROGRAMS, description) }
        };
        kernel
    }))
}

pub fn reducer(Arguments(arguments): &Arguments) -> Result<TokenStream> {
    let usage = "`reducer!` takes an identity and a closure that joins two values, as in `reducer!(0, |a, b| a ^ b)`";
    let [identity, join] = arguments.iter().collect::<Vec<_>>()[..] else { return refuse(arguments, usage) };
    let join = closure(join)?;
    if join.inputs.len() != 2 {
        return refuse(join, usage);
    }
    let mut translator = Translator::for_reducer();
    let (function, params, body) = translator.closure(join, false)?;
    let scale = translator.scale();
    let (slots, description) = translator.finish(vec![function], Receiver::Value);

    let span = at(Span::call_site());
    let (k, inline) = (hidden(span), inline());
    Ok(quote_spanned!(span=> {
        let identity = #identity;
        #[allow(warnings, clippy::all, clippy::pedantic)]
        let reducer = #k::custom(identity, #inline |#(#params),*| {
            #slots
            let result = #body;
            let description = #description;
            unsafe { #k::Called::helper(result, description, #scale) }
        });
        reducer
    }))
}
