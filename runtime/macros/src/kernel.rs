//! `kernel!` and `reducer!`.

use crate::captures::{self, Capture};
use crate::names;
use crate::tokens::{allow_generated, at, has_lowercase, hidden, inline, nest, plain, refuse};
use crate::translate::{Mode, Translator, refuse_cfg};
use einkorn_front::syntax::Receiver;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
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

/// The variables that a `move` kernel takes over. A constant is not moved, as it may be a `static`.
fn moved_roots(captures: &[Capture]) -> Vec<&Ident> {
    let mut roots: Vec<&Ident> = Vec::new();
    for Capture { root, .. } in captures {
        if has_lowercase(root) && !roots.iter().any(|known| names::same(known, root)) {
            roots.push(root);
        }
    }
    roots
}

pub fn kernel(Arguments(arguments): &Arguments) -> Result<TokenStream> {
    let closures = arguments.iter().map(closure).collect::<Result<Vec<_>>>()?;
    if !(1..=2).contains(&closures.len()) {
        return refuse(arguments, "`kernel!` takes one closure, or two for a scan");
    }
    // How a name is captured depends on all its uses, so a first pass only collects them.
    let mut survey = Translator::new(Mode::Kernel, Vec::new());
    survey.kernel(&closures, &quote!(_))?;
    let captures = captures::merge(survey.into_uses());

    let variables = captures
        .iter()
        .enumerate()
        .map(|(position, capture)| capture.variable(position, Span::call_site()).into_token_stream());
    let pattern = nest(&variables.collect::<Vec<_>>());
    let span = Span::mixed_site();
    let (k, allow) = (hidden(span), allow_generated());
    let moves = closures.iter().any(|closure| closure.capture.is_some());
    let moved = if moves { moved_roots(&captures) } else { Vec::new() };
    let owned = Vec::from_iter((0..moved.len()).map(|position| format_ident!("__moved_{position}", span = span)));
    let take = |capture: &Capture| {
        let owned = moved.iter().position(|root| names::same(root, &capture.root)).map(|position| &owned[position]);
        capture.take(&owned.map_or_else(|| capture.root.to_token_stream(), |owned| quote!((*#owned))))
    };
    let taken = nest(&captures.iter().map(take).collect::<Vec<_>>());
    let owner = match moves {
        true => quote_spanned!(span=>
            let owner = #k::Owner::new((#(#moved,)*));
            let (#(#owned,)*) = unsafe { owner.lend() };
        ),
        false => quote_spanned!(span=> let owner = ();),
    };

    let mut translator = Translator::new(Mode::Kernel, captures.clone());
    let (functions, bodies): (Vec<_>, Vec<_>) = translator.kernel(&closures, &pattern)?.into_iter().unzip();
    let (prelude, syntax) = translator.finish(functions, Receiver::Value);
    let (first, second) = (&bodies[0], bodies.get(1).map(|second| quote!(.then(#second))));
    Ok(quote_spanned!(span=> {
        #prelude
        #allow
        #[allow(unreachable_code)]
        let kernel = {
            #owner
            let draft = #k::draft(#taken, #first)#second;
            static __PROGRAMS: #k::Programs = #k::Programs::new();
            unsafe { draft.seal(&__PROGRAMS, #syntax, owner) }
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
    let mut translator = Translator::new(Mode::Reducer, Vec::new());
    let (function, params, body) = translator.pattern_closure(join, false)?;
    let (slots, facts) = translator.take_slots();
    let (prelude, syntax) = translator.finish(vec![function], Receiver::Value);

    let span = at(Span::call_site());
    let (k, inline, allow) = (hidden(span), inline(), allow_generated());
    Ok(quote_spanned!(span=> {
        let identity = #identity;
        #prelude
        #allow
        #[allow(unreachable_code)]
        let reducer = #k::custom(identity, #inline |#(#params),*| {
            #slots
            let result = #body;
            unsafe { #k::Called::helper(result, #syntax, #facts) }
        });
        reducer
    }))
}
