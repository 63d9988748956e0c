//! What a program sees of a plugin that fails, panics, calls back or loses its device.

use super::unreliable::{open, scripted};
use crate::prelude::*;
use crate::{ErrorKind, Result};
use einkorn_abi::Failure;
use std::cell::RefCell;
use std::rc::Rc;

const KEPT: [u32; 3] = [1, 2, 3];

type Action = fn(&Space, &mut View<u32, 1>) -> Result<()>;

/// Each call to a plugin that can fail, and a way to cause it that leaves the view as it is.
const CALLS: [(&str, Action); 9] = [
    ("allocate", |space, _| View::<u8, 1>::zeros(space, "new", [1]).map(drop)),
    ("upload", |_, kept| kept.copy_from_slice(&KEPT)),
    ("download", |_, kept| kept.to_vec().map(drop)),
    ("copy", |space, kept| kept.to_space(space).map(drop)),
    ("fill", |_, kept| kept.subview_mut((..1,))?.fill(1)),
    ("prepare", |space, kept| space.parallel_for("first", 0..3, kernel!(|i| kept[i] += 0))),
    ("launch", |space, kept| space.parallel_reduce("sum", 0..3, Sum, kernel!(|i| kept[i])).map(drop)),
    ("fence", |space, _| space.fence()),
    ("open_queue", |space, _| space.instance(2).map(drop)),
];

fn device_with_a_view() -> Result<(Space, View<u32, 1>)> {
    let space = open()?;
    View::from_slice(&space, "kept", [3], &KEPT).map(|kept| (space, kept))
}

fn at(culprit: &'static str, mishap: fn() -> Failure) -> impl Fn(&str) -> einkorn_abi::Result {
    move |call| if call == culprit { Err(mishap()) } else { Ok(()) }
}

fn fall_over() -> Failure {
    panic!("the driver fell over")
}

#[track_caller]
fn fails<T>(call: &str, outcome: Result<T>, kind: ErrorKind, part: &str) {
    let Err(error) = outcome else { panic!("{call} succeeded") };
    assert!(error.kind() == kind && error.to_string().contains(part), "{call}: {error:?}");
}

#[test]
fn a_failure_or_a_panic_leaves_the_space_usable() -> Result<()> {
    for (call, action) in CALLS {
        for mishap in [fall_over, || Failure::device("the compiler fell over")] {
            let (space, mut kept) = device_with_a_view()?;
            fails(call, scripted(at(call, mishap), || action(&space, &mut kept)), ErrorKind::Device, "fell over");
            CALLS.iter().try_for_each(|(_, action)| action(&space, &mut kept))?;
            assert_eq!(kept.to_vec()?, KEPT, "{call}");
        }
    }
    Ok(())
}

#[test]
fn a_panic_in_any_other_call_is_contained() -> Result<()> {
    for call in ["devices", "open", "capabilities"] {
        fails(call, scripted(at(call, fall_over), open), ErrorKind::Device, "panicked: the driver fell over");
    }
    let (space, mut kept) = device_with_a_view()?;
    let described = scripted(at("configuration", fall_over), || space.configuration().to_string());
    assert!(described.contains("the driver fell over"), "{described}");
    let atomic = kept.as_atomic();
    let count = || space.parallel_for("count", 0..3, kernel!(|i| atomic[i] += 1));
    fails("atomic_route", scripted(at("atomic_route", fall_over), count), ErrorKind::Unsupported, "fell over");
    let spare = kept.to_space(&space)?;
    scripted(at("free", fall_over), || drop(spare));
    assert_eq!(kept.to_vec()?, KEPT);
    Ok(())
}

#[test]
fn a_loss_that_only_a_destructor_meets_is_kept_until_a_call_returns_it() -> Result<()> {
    let (space, mut kept) = device_with_a_view()?;
    space.instance(1)?.parallel_for("elsewhere", 0..3, kernel!(|i| kept[i] += 0))?;
    scripted(at("fence", || Failure::lost("it fell off the bus")), || drop(kept));
    fails("exit", space.device.last_error(false).map_or(Ok(()), Err), ErrorKind::DeviceLost, "fell off the bus");
    fails("fence", space.fence(), ErrorKind::DeviceLost, "fell off the bus");
    assert!(space.device.last_error(false).is_none());
    Ok(())
}

#[test]
fn a_lost_device_fails_every_later_call_on_every_instance_and_thread() -> Result<()> {
    for (call, action) in CALLS {
        let (space, mut kept) = device_with_a_view()?;
        let (side, (bystander, mut unharmed)) = (space.instance(1)?, device_with_a_view()?);
        let loss = scripted(at(call, || Failure::lost("it fell off the bus")), || action(&space, &mut kept));
        fails(call, loss, ErrorKind::DeviceLost, "fell off the bus");

        // A lost device might hang, so it is never asked again, not even to free the view.
        let later = move || {
            calls_during(
                |_| (),
                || {
                    for ((call, action), space) in CALLS.iter().flat_map(|call| [(call, &space), (call, &side)]) {
                        fails(call, action(space, &mut kept), ErrorKind::DeviceLost, "fell off the bus");
                    }
                    drop(kept);
                    Ok(())
                },
            )
        };
        assert_eq!(std::thread::spawn(later).join().expect("every call fails")?, [""; 0]);
        CALLS.iter().try_for_each(|(_, action)| action(&bystander, &mut unharmed))?;
    }
    Ok(())
}

#[test]
fn a_call_from_inside_a_launch_is_refused() -> Result<()> {
    for (call, action) in CALLS {
        let (space, kept) = device_with_a_view()?;
        let inside = Rc::new(RefCell::new((space.clone(), kept, None)));
        let shared = Rc::clone(&inside);
        let call_back = move |current: &str| {
            if current == "launch" {
                let (space, kept, outcome) = &mut *shared.borrow_mut();
                *outcome = Some(action(space, kept));
            }
            Ok(())
        };
        scripted(call_back, || space.parallel_for("outer", 0..1, kernel!(|_| {})))?;
        let (_, kept, outcome) = &mut *inside.borrow_mut();
        fails(call, outcome.take().expect("the plugin called back"), ErrorKind::InvalidArgument, "inside a launch");
        action(&space, kept)?;
        assert_eq!(kept.to_vec()?, KEPT);
    }
    Ok(())
}

/// Gives the names of the calls that reach the plugin during `calls`, after `hook` has seen each.
fn calls_during(hook: impl Fn(&str) + 'static, calls: impl FnOnce() -> Result<()>) -> Result<Vec<String>> {
    let asked = Rc::new(RefCell::new(Vec::new()));
    let log = Rc::clone(&asked);
    let record = move |call: &str| {
        hook(call);
        log.borrow_mut().push(call.to_owned());
        Ok(())
    };
    scripted(record, calls).map(|()| asked.take())
}

#[test]
fn a_view_that_is_dropped_inside_a_call_is_freed_by_the_next_fence() -> Result<()> {
    for (call, action) in CALLS.into_iter().filter(|(call, _)| !matches!(*call, "prepare" | "open_queue")) {
        let (space, mut kept) = device_with_a_view()?;
        let frees = |spare: Option<View<u32, 1>>, kept: &mut View<u32, 1>| {
            let spare = RefCell::new(spare);
            let hook = move |current: &str| drop(spare.borrow_mut().take_if(|_| current == call));
            let calls = calls_during(hook, || action(&space, kept).and(space.fence()).and(space.fence()))?;
            Ok(calls.iter().filter(|call| *call == "free").count())
        };
        let spare = kept.to_space(&space)?;
        assert_eq!(frees(Some(spare), &mut kept)?, frees(None, &mut kept)? + 1, "{call}");
    }
    Ok(())
}

#[test]
fn the_commands_and_freed_bytes_between_two_waits_are_bounded() -> Result<()> {
    let (space, mut kept) = device_with_a_view()?;
    let longest_run = |calls: Vec<String>| calls.split(|call| call == "fence").map(<[_]>::len).max();
    let fills = calls_during(|_| (), || (0..10_000).try_for_each(|_| kept.fill(1)))?;
    assert_eq!(longest_run(fills), Some(4096));
    let quarter = space.limits().max_allocation_bytes / 4 + 1;
    let allocate = |_| View::<u8, 1>::zeros(&space, "large", [quarter]).map(drop);
    assert_eq!(longest_run(calls_during(|_| (), || (0..5).try_for_each(allocate))?), Some(2));
    Ok(())
}
