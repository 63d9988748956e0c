//! The bytes of version 1, which released plugins read. A new variant adds a line here, and no line ever changes.

mod samples;

use einkorn_ir::*;
use samples::closure;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Debug;

/// Takes each variant in order, with the bytes after its tag, and checks that there is no further variant.
fn frozen<T: Serialize + DeserializeOwned + PartialEq + Debug>(variants: Vec<(T, &[u8])>) {
    for (tag, (variant, fields)) in (0_u8..).zip(&variants) {
        let bytes = [&[tag], *fields].concat();
        assert_eq!(postcard::to_allocvec(variant).as_ref(), Ok(&bytes), "{variant:?}");
        assert_eq!(postcard::from_bytes(&bytes).as_ref(), Ok(variant));
    }
    let next = postcard::from_bytes::<T>(&[&[variants.len() as u8][..], &[0; 64]].concat());
    assert!(next.is_err(), "{next:?} is not frozen here");
}

macro_rules! tags {
    ($ty:ident: $($variant:ident)*) => {
        frozen(vec![$(($ty::$variant, &[][..])),*])
    };
}

#[test]
fn names_keep_their_tags() {
    tags!(Scalar: Bool I8 I16 I32 I64 Isize U8 U16 U32 U64 Usize F32 F64);
    tags!(Access: Read Write Atomic);
    tags!(Unary: Neg Not CountOnes LeadingZeros TrailingZeros ReverseBits);
    tags!(Binary: Add Sub Mul Div Rem And Or Xor Shl Shr Min Max Eq Ne Lt Le);
    tags!(AtomicOp: Load Store Swap CompareExchange Add Sub Mul Div Min Max And Or Xor Rem Shl Shr);
    tags!(Math: Abs Sqrt Cbrt Floor Ceil Trunc Round RoundTiesEven Exp Exp2 ExpM1 Ln Log2 Log10 Ln1p
        Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Powf Atan2 Hypot Copysign MulAdd
        Erf Erfc Gamma LnGamma);
}

#[test]
fn the_lists_of_names_are_whole_and_in_order() {
    fn listed<T: Serialize + DeserializeOwned + PartialEq + Debug + Copy>(all: &[T]) {
        frozen(all.iter().map(|&name| (name, &[][..])).collect());
    }
    listed(Scalar::ALL);
    listed(AtomicOp::ALL);
    listed(Math::ALL);
}

#[test]
fn expressions_keep_their_bytes() {
    let (a, b, c) = (Var(21), Var(22), Var(23));
    frozen(vec![
        (Expr::Const(u64::MAX), &[255, 255, 255, 255, 255, 255, 255, 255, 255, 1]),
        (Expr::Param(300), &[172, 2]),
        (Expr::Extent(ViewId(31), 200), &[31, 200]),
        (Expr::TeamCount, &[]),
        (Expr::Get(a), &[21]),
        (Expr::Item(ArrayId(31), a), &[31, 21]),
        (Expr::Unary(Unary::Not, a), &[1, 21]),
        (Expr::Binary(Binary::Mul, a, b), &[2, 21, 22]),
        (Expr::Math(Math::Powf, vec![a, b]), &[27, 2, 21, 22]),
        (Expr::Cast(a), &[21]),
        (Expr::Bitcast(a), &[21]),
        (Expr::Select(a, b, c), &[21, 22, 23]),
    ]);
}

#[test]
fn statements_keep_their_bytes() {
    let (a, b, c) = (Var(21), Var(22), Var(23));
    let (at, exit) = (Address { element: ElementId(31), offset: 32, dynamic: Some(c) }, || vec![Stmt::Exit(Label(41))]);
    let (below, pattern) = (Steps::Below { start: b, end: c }, Pattern::For(Closure::default()).into());
    frozen(vec![
        (below, &[22, 23]),
        (Steps::Through { first: a, last: b, step: c, descending: true }, &[21, 22, 23, 1]),
    ]);
    frozen(vec![
        (Stmt::Let(a, Expr::TeamCount), &[21, 3]),
        (Stmt::Declare(a), &[21]),
        (Stmt::Set { target: a, value: b }, &[21, 22]),
        (Stmt::SetItem { array: ArrayId(31), index: a, value: b }, &[31, 21, 22]),
        (
            Stmt::Locate { element: ElementId(31), view: ViewId(32), indices: vec![a], site: Site(33) },
            &[31, 32, 1, 21, 33],
        ),
        (Stmt::Load { into: a, at }, &[21, 31, 32, 1, 23]),
        (Stmt::Store { at: Address { dynamic: None, ..at }, value: a }, &[31, 32, 0, 21]),
        (Stmt::Atomic { old: a, op: AtomicOp::Add, at, operands: vec![b] }, &[21, 4, 31, 32, 1, 23, 1, 22]),
        (Stmt::If { condition: a, then: exit(), otherwise: vec![] }, &[21, 1, 12, 41, 0]),
        (Stmt::Loop(exit()), &[1, 12, 41]),
        (Stmt::For { index: a, steps: below, body: exit() }, &[21, 0, 22, 23, 1, 12, 41]),
        (Stmt::Block(Label(31), exit()), &[31, 1, 12, 41]),
        (Stmt::Exit(Label(31)), &[31]),
        (Stmt::Fail { site: Site(31), values: vec![a, b] }, &[31, 2, 21, 22]),
        (Stmt::Nested { ranges: vec![(a, b)], pattern, results: vec![c] }, &[1, 21, 22, 0, 0, 0, 0, 1, 23]),
    ]);
}

#[test]
fn patterns_keep_their_bytes() {
    let taking = |param| closure(&[param], vec![], &[]);
    let reducer = || Reducer { identity: taking(22), join: taking(23), commutative: true };
    frozen(vec![(Domain::Range(200), &[200]), (Domain::Teams, &[])]);
    frozen(vec![
        (Pattern::For(closure(&[21], vec![Stmt::Declare(Var(22))], &[23])), &[1, 21, 1, 1, 22, 1, 23]),
        (Pattern::Reduce { map: taking(21), reducer: reducer() }, &[1, 21, 0, 0, 1, 22, 0, 0, 1, 23, 0, 0, 1]),
        (
            Pattern::Scan { map: taking(21), reducer: reducer(), apply: taking(24) },
            &[1, 21, 0, 0, 1, 22, 0, 0, 1, 23, 0, 0, 1, 1, 24, 0, 0],
        ),
        (Pattern::OrderedReduce { map: taking(21), reducer: reducer() }, &[1, 21, 0, 0, 1, 22, 0, 0, 1, 23, 0, 0, 1]),
    ]);
}

#[test]
fn a_whole_kernel_keeps_its_bytes() {
    let parts: [(&str, &[u8]); 14] = [
        ("format", &[1]),
        ("vars", &[17, 10, 10, 11, 11, 10, 10, 11, 11, 11, 11, 11, 11, 11, 11, 11, 11, 11]),
        ("arrays", &[1, 11, 172, 2]),
        ("params", &[1, 11]),
        ("views", &[2, 2, 4, 0, 0, 4, 1]),
        ("domain", &[1]),
        ("setup", &[4, 0, 0, 0, 0, 0, 1, 2, 0, 1, 0, 2, 1, 0, 0, 3, 0, 0]),
        ("pattern, up to the nested closure's body", &[1, 1, 4, 1, 14, 1, 0, 1, 1, 1, 5]),
        ("that body", &[5, 4, 0, 0, 2, 4, 5, 0, 5, 6, 0, 0, 0, 3, 0, 0, 6, 0, 7, 5, 0, 0, 0, 8, 7, 2, 7, 2]),
        ("its result", &[1, 8]),
        ("nested reducer", &[0, 0, 1, 3, 2, 9, 10, 1, 0, 11, 7, 0, 9, 10, 1, 11, 1]),
        ("nested and outer results", &[1, 12, 1, 12]),
        ("outer reducer", &[0, 0, 1, 3, 2, 13, 14, 1, 0, 15, 7, 0, 13, 14, 1, 15, 1]),
        ("sink", &[1, 1, 16, 2, 4, 1, 1, 0, 1, 6, 1, 0, 0, 16, 0]),
    ];
    let bytes = parts.map(|(_, bytes)| bytes).concat();
    assert_eq!(samples::row_sums().encode(), bytes);
    assert_eq!(Kernel::decode(&bytes), Ok(samples::row_sums()));
}
