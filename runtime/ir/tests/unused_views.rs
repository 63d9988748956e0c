//! The kernel that a device gets has only the views that it indexes.

use einkorn_ir::{Kernel, ViewId};

#[test]
fn the_other_views_go_and_their_extents_become_parameters() {
    let parse = |views: &str, [own, other]: [&str; 2], view: &str| {
        let text = format!(
            "kernel over range 1
            param p0: u32
            {views}
            for_each |v0: usize| {{
                let v1: usize = {own}
                let v2: usize = {other}
                let v3: usize = {other}
                locate e0 = {view}[v0] site 0
                store e0 = v2
            }}"
        );
        text.parse::<Kernel>().unwrap()
    };
    let views = "view x0: read, rank 2, size 4\n view x1: write, rank 1, size 8\n view x2: atomic, rank 1, size 4";
    let mut kernel = parse(views, ["extent(x1, 0)", "extent(x0, 1)"], "x1");
    assert_eq!(kernel.drop_unindexed_views(), [(ViewId(0), 1)]);
    assert_eq!(kernel, parse("param p1: usize\n view x0: write, rank 1, size 8", ["extent(x0, 0)", "p1"], "x0"));
    assert_eq!(kernel.validate(), Ok(()));
}
