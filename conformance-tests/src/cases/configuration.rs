//! What a backend says about itself.

use crate::case::{Case, case};
use crate::check::{fails, vector};
use einkorn::{DeviceKind, ErrorKind, Result, Space};
use std::collections::HashSet;

pub fn cases() -> Vec<Case> {
    vec![case!(names_the_device_and_no_key_twice), case!(declares_every_atomic_route), case!(limits_are_true)]
}

fn names_the_device_and_no_key_twice(space: &Space) -> Result<()> {
    let configuration = space.configuration();
    for (verbose, text) in [(false, format!("{configuration}")), (true, format!("{configuration:#}"))] {
        let mut keys = HashSet::new();
        for (key, value) in configuration.facts(verbose) {
            assert!(keys.insert(key), "`{key}` comes twice");
            assert!(!value.is_empty() && text.contains(value), "`{key}` is not printed");
        }
        for key in ["backend", "device", "compiler", "team size", "scratch", "types"] {
            assert!(keys.contains(key), "there is no `{key}` in:\n{text}");
        }
        assert!(text.contains(space.backend()));
    }
    assert!(configuration.facts(true).count() > configuration.facts(false).count());
    Ok(())
}

fn declares_every_atomic_route(space: &Space) -> Result<()> {
    let routes = space.atomic_routes();
    let keys: HashSet<_> = routes.iter().map(|route| (&*route.operation, &*route.element, &*route.memory)).collect();
    assert_eq!(keys.len(), routes.len());
    assert!(keys.contains(&("add", "f32", "scratch")) && keys.contains(&("xor", "u8", "global")));
    assert_eq!(routes.iter().find(|route| route.reason.is_empty()), None, "a route has no reason");
    Ok(())
}

fn limits_are_true(space: &Space) -> Result<()> {
    let limits = space.limits();
    assert!((1..=limits.max_team_size).contains(&limits.max_lanes), "{limits:?}");
    assert_eq!(limits.host_memory, space.device_kind() == DeviceKind::Host);
    let mut view = vector(space, "three", &[1, 2, 3])?;
    if limits.host_memory {
        view.as_mut_slice()?[1] = 7;
        assert_eq!((view[1], view.to_vec()?), (7, vec![1, 7, 3]));
    } else {
        fails(view.as_slice(), ErrorKind::InvalidArgument, &["`three`"]);
    }
    Ok(())
}
