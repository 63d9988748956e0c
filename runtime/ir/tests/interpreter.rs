//! The interpreter, on kernels whose behaviour is known.

use einkorn_ir::interpreter::*;
use einkorn_ir::{Kernel, Site, ViewId};

/// One view of eight elements, each of two `u32`s.
#[derive(Default)]
struct Words([u32; 16]);

impl Memory for Words {
    fn load(&mut self, at: Place) -> u64 {
        self.0[at.element as usize * 2 + at.offset as usize / 4].into()
    }

    fn store(&mut self, at: Place, word: u64) {
        self.0[at.element as usize * 2 + at.offset as usize / 4] = word as u32;
    }
}

/// Four teams, with the view `x0` and the scratch `x1`. `v0` to `v4` hold their own numbers.
fn teams(pattern: &str, wide_usize: bool, options: Options) -> (Outcome, Words) {
    let text = format!(
        "kernel over teams  view x0: write, rank 1, size 8  view x1: write, rank 1, size 8  array a0: [u32; 2]
        setup {{ let v0: usize = 0  let v1: usize = 1  let v2: usize = 2  let v3: usize = 3  let v4: usize = 4  let v5: u32 = 7 }}
        {pattern}"
    );
    let kernel: Kernel = text.parse().unwrap_or_else(|error| panic!("{error}"));
    let views = [false, true].map(|is_scratch| View { is_scratch, extents: [8; 8], strides: [1; 8] }).to_vec();
    let (launch, mut memory) =
        (Launch { range: vec![(0, 4)], params: Vec::new(), views, wide_usize }, Words::default());
    (run(&kernel, &launch, &mut memory, Options { steps: 10_000, finds_collisions: true, ..options }), memory)
}

/// The team's index is `v10`.
fn each_team(body: &str) -> Outcome {
    teams(&format!("for_each |v10: usize| {{ {body} }}"), true, Options::default()).0
}

#[test]
fn a_fault_ends_only_its_own_iteration() {
    let pattern = "for_each |v10: usize| { let v11: usize = v10 - v1  locate e0 = x0[v11] site 9  store e0 = v5 }";
    for (wide_usize, index) in [(true, u64::MAX), (false, u32::MAX.into())] {
        let (outcome, memory) = teams(pattern, wide_usize, Options::default());
        assert_eq!(outcome.faults, [Fault { site: Site(9), view: Some(ViewId(0)), values: vec![index] }]);
        assert_eq!(memory.0[..8], [7, 0, 7, 0, 7, 0, 0, 0]);
    }
    assert_eq!(teams(pattern, true, Options { stops_at_fault: true, ..Options::default() }).1.0, [0; 16]);
}

#[test]
fn what_has_no_meaning_halts_the_run() {
    for (body, reason) in [
        ("let v11: usize = v1 / v10", "divided by 0"),
        ("let v11: i8 = -128  let v12: i8 = -1  let v13: i8 = v11 % v12", "least one by -1"),
        ("set a0[v10] = v5", "local array is out of bounds"),
        ("let v11: bool = v10 == v0  if v11 { set a0[v0] = v5 }  let v12: u32 = a0[v0]", "before it is set"),
        ("locate e0 = x0[v10] site 0  store e0 + 4 + v4 = v5", "leaves its element"),
        ("locate e0 = x0[v10] site 0  store e0 + v2 = v5", "not aligned"),
        ("for v11: usize in v0 up_to v4 by v10 {}", "step of 0"),
        ("for v11: usize in v2 down_to v10 by v1 {}", "starts past"),
        ("loop {}", "out of steps"),
    ] {
        assert!(each_team(body).halt.is_some_and(|halt| halt.to_string().contains(reason)), "{body}");
    }
}

#[test]
fn collisions_are_found_at_their_own_level() {
    let found = |body: &str| {
        Vec::from_iter(each_team(body).collisions.iter().map(|c| (c.view, c.level, c.touches, c.shares_bytes)))
    };
    let nested = |element: &str| {
        found(&format!(
            "nested [v0..v2] for_each |v11: usize| {{ nested [v0..v2] for_each |v12: usize| {{
                let v13: usize = v11 + v12  locate e0 = {element} site 0  store e0 = v5 }} }}"
        ))
    };
    let writes = |view, levels: &[usize]| {
        Vec::from_iter(levels.iter().map(|&level| (view, level, [AccessKind::Write; 2], true)))
    };
    assert_eq!(nested("x0[v10]"), writes(0, &[2, 1]));
    assert_eq!(nested("x0[v11]"), writes(0, &[2, 0]));
    assert_eq!(nested("x0[v12]"), writes(0, &[1, 0]));
    assert_eq!(nested("x1[v13]"), writes(1, &[1]), "teams never meet in scratch");
    assert_eq!(found("locate e0 = x0[v0] site 0  let v11: u32 = load e0"), []);
    assert_eq!(
        found("locate e0 = x0[v0] site 0  let v11: u32 = load e0  store e0 = v11"),
        [(0, 0, [AccessKind::Read, AccessKind::Update], true), (0, 0, [AccessKind::Update; 2], true)]
    );
    assert_eq!(
        found("locate e0 = x0[v0] site 0  let v11: u32 = load e0 + 4  locate e1 = x0[v10] site 1  store e1 = v11"),
        [(0, 0, [AccessKind::Read, AccessKind::Write], false)]
    );
}

#[test]
fn no_team_sees_the_scratch_of_another() {
    let read = "locate e1 = x1[v0] site 1  let v12: u32 = load e1";
    assert_eq!(each_team(&format!("locate e0 = x1[v0] site 0  store e0 = v5  {read}")).unwritten_reads, []);
    assert_eq!(each_team(&format!("locate e0 = x1[v10] site 0  store e0 = v5  {read}")).unwritten_reads, [ViewId(1)]);
    assert_eq!(
        each_team(&format!("locate e0 = x1[v0] site 0  store e0 + 4 = v5  {read}")).unwritten_reads,
        [ViewId(1)]
    );
}

#[test]
fn values_are_joined_in_row_major_order_however_they_run() {
    // The join appends a digit in base 16.
    let reducer = |v: u32| {
        let [a, b, c, d] = [v, v + 1, v + 2, v + 3];
        format!(
            "identity || {{ yield v0 }} join |v{a}: usize, v{b}: usize| {{ let v{c}: usize = v{a} << v4  let v{d}: usize = v{c} | v{b}  yield v{d} }}"
        )
    };
    let pattern = format!(
        "ordered_reduce |v10: usize| {{
            nested (v11: usize) = [v0..v2, v1..v4] scan |v12: usize, v13: usize| {{ yield v13 }} {}
            apply |v14: usize, v15: usize, v16: usize, v17: usize| {{
                let v18: usize = v14 * v4  let v19: usize = v18 + v15  let v20: u32 = cast(v16)
                locate e0 = x0[v19] site 0  store e0 = v20
            }}
            let v21: u32 = cast(v10)  locate e1 = x0[v0] site 1  store e1 = v21
            yield v10
        }} {}",
        reducer(30),
        reducer(40)
    );
    for (order, last) in [(Order::Forward, 3), (Order::Backward, 0)] {
        let (outcome, memory) = teams(&pattern, true, Options { order, ..Options::default() });
        assert_eq!(outcome.results, [0x0123]);
        assert!(memory.0.into_iter().step_by(2).eq([last, 0, 0x1, 0x12, 0, 0x123, 0x1231, 0x12312]));
    }
}
