//! The programs that are profiled, each in a process of its own.

use einkorn::prelude::*;
use einkorn::profile::{finish, region};
use einkorn::{ErrorKind, Result};
use tracing::span::{Attributes, Id};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

/// Puts each wait for a device among the tool's lines.
struct ShowWaits;

impl<S: tracing::Subscriber> Layer<S> for ShowWaits {
    fn on_new_span(&self, span: &Attributes, _: &Id, _: Context<S>) {
        if span.metadata().name() == "fence" {
            println!("tool: (wait)");
        }
    }
}

pub fn run(name: &str) -> Result<()> {
    // A region can come before any space.
    let _early = (name == "tour").then(|| region("whole"));
    let space = Space::auto()?;
    match name {
        "tour" => tour(&space),
        "faults" => faults(&space),
        "unseen_fault" => overrun(&space, &mut View::<u32, 1>::zeros(&space, "x", [4])?),
        "waits" => tracing::subscriber::with_default(tracing_subscriber::registry().with(ShowWaits), || {
            let mut x = View::<u32, 1>::zeros(&space, "x", [4])?;
            let _step = region("step");
            space.parallel_for("one", 0..4, kernel!(|i| x[i] = 1))
        }),
        "threads" => threads(&space),
        "large_scratch" => {
            let mut cells = Scratch::<u32, 1>::large([1 << 19]);
            let count = kernel!(|team: Team| {
                team.for_each(0..cells.len(), |i| cells[i] = 1);
                cells[team.index()]
            });
            assert_eq!(space.parallel_reduce("count", Teams::new(16), Sum, count)?, 16);
            Ok(())
        }
        "overlap" => {
            let [first, second, third] = ["first", "second", "third"].map(region);
            drop(first);
            std::thread::spawn(|| drop(third)).join().unwrap();
            drop(second);
            Ok(())
        }
        "exit" => {
            let _held = (region("open"), View::<u8, 1>::zeros(&space, "held", [5])?);
            std::process::exit(3)
        }
        "finish" => {
            let _open = region("open");
            finish();
            finish();
            println!("tool: (the program goes on)");
            tour(&space)
        }
        "labels" => ["", "a\0b\n\x1b[2J\"%s", &"é".repeat(5000)].into_iter().try_for_each(|label| {
            let (_region, mut x) = (region(label), View::<u32, 1>::zeros(&space, label, [1])?);
            space.parallel_for(label, 0..1, kernel!(|i| x[i] = 1))
        }),
        "flood" => (0..3000).try_for_each(|number| {
            std::mem::forget(region("leaked"));
            let label = format!("label {number}");
            let mut x = View::<u32, 1>::zeros(&space, &label, [1])?;
            space.parallel_for(&label, 0..1, kernel!(|i| x[i] = 1))
        }),
        _ => panic!("there is no program `{name}`"),
    }
}

fn tour(space: &Space) -> Result<()> {
    let mut x = View::<u32, 1>::zeros(space, "x", [10])?;
    x.fill(1)?;
    for _ in 0..2 {
        let _step = region("step");
        space.parallel_for("double", 0..10, kernel!(|i| x[i] *= 2))?;
    }
    assert_eq!(space.parallel_reduce("total", 0..10, Sum, kernel!(|i| x[i]))?, 40);
    space.parallel_scan("offsets", 0..10, Sum, kernel!(|i| x[i], |i, before| x[i] = before))?;
    for len in [3, 2] {
        let mut y = View::zeros(space, "y", [len])?;
        deep_copy(&mut y, &*x.subview([..len])?)?;
    }
    assert_eq!(x.to_vec()?[9], 36);
    space.fence()
}

fn overrun(space: &Space, x: &mut ViewRef<u32, 1>) -> Result<()> {
    space.parallel_for("overrun", 0..4, kernel!(|i| x[i + 1] = 1))
}

/// The fault comes back once, from the call that would return it in a program that is not profiled.
fn faults(space: &Space) -> Result<()> {
    let mut x = View::<u32, 1>::zeros(space, "x", [4])?;
    let error = if space.limits().host_memory {
        overrun(space, &mut x).unwrap_err()
    } else {
        overrun(space, &mut x)?;
        drop(region("after"));
        std::thread::scope(|scope| {
            let (read, fenced) = scope.spawn(|| (x.to_vec(), space.fence())).join().unwrap();
            assert!(fenced.is_ok() && read.is_err(), "another thread got {fenced:?} and {read:?}");
        });
        space.fence().unwrap_err()
    };
    assert!(error.kind() == ErrorKind::Fault && error.to_string().contains("`overrun`"), "{error}");
    space.fence()
}

fn threads(space: &Space) -> Result<()> {
    let work = || {
        (0..25).try_for_each(|_| {
            let (_step, mut x) = (region("step"), View::from_slice(space, "x", [500], &[1_u32; 500])?);
            std::thread::yield_now();
            space.parallel_for("double", 0..500, kernel!(|i| x[i] *= 2))?;
            assert_eq!(x.to_vec()?, [2; 500]);
            space.fence()
        })
    };
    std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(work)).into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}
