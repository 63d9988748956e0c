//! What the macros know of the built-in methods by their names alone.

use proc_macro2::Ident;

/// Methods that take a number and give one.
const NUMERIC: &[&str] = &[
    "abs",
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "cbrt",
    "ceil",
    "copysign",
    "cos",
    "cosh",
    "count_ones",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "exp_m1",
    "floor",
    "gamma",
    "hypot",
    "leading_zeros",
    "ln",
    "ln_1p",
    "ln_gamma",
    "log",
    "log10",
    "log2",
    "max",
    "min",
    "mul_add",
    "pow",
    "powf",
    "powi",
    "recip",
    "reverse_bits",
    "round",
    "round_ties_even",
    "signum",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
    "to_bits",
    "trailing_zeros",
    "trunc",
];

/// The other methods that are taken not to change their receiver. An intrinsic has no probe, so it must be in one of these lists.
const READING: &[&str] = &[
    "as_ref",
    "barrier",
    "call",
    "clone",
    "cmp",
    "commutative",
    "contains",
    "count",
    "draws_from",
    "ends",
    "extent",
    "extents",
    "first",
    "get",
    "index",
    "into",
    "into_iter",
    "is_empty",
    "iter",
    "last",
    "league_rank",
    "league_size",
    "len",
    "load",
    "map",
    "partial_cmp",
    "skip_nan",
    "slice",
    "team_barrier",
    "team_rank",
    "team_size",
];

/// Methods whose receiver is borrowed mutably.
const WRITING: &[&str] = &["as_mut", "iter_mut", "slice_mut"];

/// Methods whose last argument is a function of one parameter.
const TAKING_UNARY: &[&str] = &[
    "all",
    "and_then",
    "any",
    "filter",
    "filter_map",
    "find",
    "find_map",
    "for_each",
    "is_none_or",
    "is_some_and",
    "map",
    "map_err",
    "map_or",
    "map_or_else",
    "max_by_key",
    "min_by_key",
    "position",
    "skip_while",
    "take_while",
];

/// And of two.
const TAKING_BINARY: &[&str] = &["fold", "max_by", "min_by", "reduce", "sort_by"];

fn is_among(method: &Ident, names: &[&str]) -> bool {
    names.contains(&&*method.to_string())
}

pub fn is_numeric(method: &Ident) -> bool {
    is_among(method, NUMERIC)
}

/// Whether the first argument is the index of an atomic view.
pub fn is_atomic(method: &Ident) -> bool {
    let name = method.to_string();
    name == "compare_exchange"
        || name
            .strip_prefix("fetch_")
            .is_some_and(|op| ["add", "sub", "mul", "div", "min", "max", "and", "or", "xor"].contains(&op))
}

/// An atomic view's methods whose names users' own are likely to have.
pub fn may_be_atomic(method: &Ident) -> bool {
    is_among(method, &["load", "store", "swap"])
}

pub fn only_reads(method: &Ident) -> bool {
    is_numeric(method) || is_atomic(method) || is_among(method, READING) || method.to_string().starts_with("__")
}

pub fn writes(method: &Ident) -> bool {
    is_among(method, WRITING)
}

pub fn function_arity(method: &Ident) -> Option<usize> {
    [TAKING_UNARY, TAKING_BINARY].iter().position(|names| is_among(method, names)).map(|position| position + 1)
}
