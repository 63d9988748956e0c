//! Valid kernels that tests start from.

use einkorn_ir::*;

pub fn closure(params: &[u32], body: Block, results: &[u32]) -> Closure {
    let vars = |numbers: &[u32]| numbers.iter().copied().map(Var).collect();
    Closure { params: vars(params), body, results: vars(results) }
}

/// Teams each add up a row of view 0, scaled and passed through a local array. The total goes to view 1.
pub fn row_sums() -> Kernel {
    use Scalar::{F32, Usize};
    let sum = |first: u32| Reducer {
        identity: closure(&[], vec![], &[3]),
        join: closure(
            &[first, first + 1],
            vec![Stmt::Let(Var(first + 2), Expr::Binary(Binary::Add, Var(first), Var(first + 1)))],
            &[first + 2],
        ),
        commutative: true,
    };
    let whole = |element| Address { element: ElementId(element), offset: 0, dynamic: None };
    let entry = vec![
        Stmt::Locate { element: ElementId(0), view: ViewId(0), indices: vec![Var(4), Var(5)], site: Site(0) },
        Stmt::Load { into: Var(6), at: whole(0) },
        Stmt::SetItem { array: ArrayId(0), index: Var(0), value: Var(6) },
        Stmt::Let(Var(7), Expr::Item(ArrayId(0), Var(0))),
        Stmt::Let(Var(8), Expr::Binary(Binary::Mul, Var(7), Var(2))),
    ];
    let pattern = Pattern::Reduce { map: closure(&[5], entry, &[8]), reducer: sum(9) }.into();
    let row = Stmt::Nested { ranges: vec![(Var(0), Var(1))], pattern, results: vec![Var(12)] };
    let store = vec![
        Stmt::Locate { element: ElementId(1), view: ViewId(1), indices: vec![], site: Site(1) },
        Stmt::Store { at: whole(1), value: Var(16) },
    ];
    Kernel {
        vars: [&[Usize, Usize, F32, F32, Usize, Usize][..], &[F32; 11]].concat(),
        arrays: vec![LocalArray { item: F32, len: 300 }],
        params: vec![F32],
        views: vec![
            ViewParam { rank: 2, element_size: 4, access: Access::Read },
            ViewParam { rank: 0, element_size: 4, access: Access::Write },
        ],
        domain: Domain::Teams,
        setup: vec![
            Stmt::Let(Var(0), Expr::Const(0)),
            Stmt::Let(Var(1), Expr::Extent(ViewId(0), 1)),
            Stmt::Let(Var(2), Expr::Param(0)),
            Stmt::Let(Var(3), Expr::Const(0)),
        ],
        pattern: Pattern::Reduce { map: closure(&[4], vec![row], &[12]), reducer: sum(13) },
        sink: Some(closure(&[16], store, &[])),
    }
}
