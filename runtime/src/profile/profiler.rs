//! Passes events to the summary and the tool, one thread at a time.

use super::summary::{Key, Summary};
use super::tool::Tool;
use super::{Activity, Place, devices};
use crate::{Error, Result};
use einkorn_abi::settings;
use parking_lot::ReentrantMutex;
use std::cell::RefCell;
use std::io::Write;
use std::time::{Duration, Instant};

/// Further regions are not recorded. The kernel timer has room for 512.
const MAX_OPEN_REGIONS: usize = 500;

/// How long the end of profiling waits for a kernel on another thread.
const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) struct Profiler {
    /// Whether the devices must be idle when an activity begins and ends.
    waits: bool,
    /// Held from the beginning of a launch, copy or fence to its end, since tools take those for one nested sequence.
    /// The state is None once profiling has ended.
    turn: ReentrantMutex<RefCell<Option<State>>>,
}

struct State {
    summary: Option<Summary>,
    tool: Option<Tool>,
    open: Vec<Open>,
    begun: u64,
}

/// An activity that has begun and not ended.
struct Open {
    number: u64,
    row: Option<Key>,
    start: Instant,
}

impl State {
    fn end(&mut self, number: u64) {
        let Some(position) = self.open.iter().rposition(|open| open.number == number) else { return };
        let Open { row, start, .. } = self.open.remove(position);
        if let (Some(summary), Some(row)) = (&mut self.summary, row) {
            summary.add_time(row, start.elapsed());
        }
        if let Some(tool) = &mut self.tool {
            tool.end(number);
        }
    }
}

/// Ends an activity even if its work unwinds.
struct Ending<'a>(&'a Profiler, Option<u64>);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        if let Self(profiler, Some(number)) = *self {
            profiler.end(number);
        }
    }
}

impl Profiler {
    pub(super) fn from_environment() -> Result<Option<Self>> {
        let is_on = settings::PROFILE.get().map_or(Ok(false), |value| value.switch()).map_err(Error::invalid)?;
        let summary = is_on.then(Summary::new);
        let tool = Tool::from_environment()?;
        Ok((summary.is_some() || tool.is_some()).then(|| Self {
            waits: summary.is_some() || tool.as_ref().is_some_and(Tool::needs_fences),
            turn: ReentrantMutex::new(RefCell::new(Some(State { summary, tool, open: Vec::new(), begun: 0 }))),
        }))
    }

    fn with_state<T>(&self, call: impl FnOnce(&mut State) -> T) -> Option<T> {
        self.turn.lock().try_borrow_mut().ok()?.as_mut().map(call)
    }

    pub(super) fn watch(&self, activity: &Activity, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        let _turn = self.turn.lock();
        activity.devices().for_each(devices::add);
        let ending = Ending(self, self.begin(activity));
        work()?;
        drop(ending);
        devices::take_failure(|failed| activity.devices().any(|device| std::ptr::eq(device, failed)))
    }

    /// Gives the number for [`Self::end`], if the activity is recorded.
    pub(super) fn begin(&self, activity: &Activity) -> Option<u64> {
        let _turn = self.turn.lock();
        // The wait is what a fence's time shows.
        if self.waits && !matches!(activity, Activity::Fence(_)) {
            devices::wait();
        }
        self.with_state(|State { summary, tool, open, begun }| {
            if matches!(activity, Activity::Region(_)) && open.len() >= MAX_OPEN_REGIONS {
                summary.as_mut()?.missed_regions += 1;
                return None;
            }
            *begun += 1;
            if let Some(tool) = tool {
                tool.begin(*begun, activity);
            }
            open.push(Open {
                number: *begun,
                row: summary.as_ref().and_then(|_| Key::of(activity)),
                start: Instant::now(),
            });
            Some(*begun)
        })?
    }

    pub(super) fn end(&self, number: u64) {
        let _turn = self.turn.lock();
        if self.waits {
            devices::wait();
        }
        self.with_state(|state| state.end(number));
    }

    pub(super) fn allocated(&self, place: &Place, bytes: u64) {
        // Its zeros may be queued, and are no part of the next kernel's time.
        devices::add(place.device);
        self.with_state(|State { summary, tool, .. }| {
            summary.iter_mut().for_each(|summary| summary.allocated(place, bytes));
            tool.iter().for_each(|tool| tool.allocated(place, bytes));
        });
    }

    pub(super) fn freeing(&self, place: &Place, bytes: u64) {
        self.with_state(|State { summary, tool, .. }| {
            summary.iter_mut().for_each(|summary| summary.freeing(place, bytes));
            tool.iter().for_each(|tool| tool.freeing(place, bytes));
        });
    }

    pub(super) fn finish(&self) {
        let print = |text: String| _ = std::io::stderr().write_all(text.as_bytes());
        let Some(turn) = self.turn.try_lock_for(PATIENCE) else {
            return print("einkorn: there is no profile, as another thread is still in a launch or a copy\n".into());
        };
        // The state is borrowed if the tool itself is ending the process.
        let Some(mut state) = turn.try_borrow_mut().ok().and_then(|mut state| state.take()) else { return };
        while let Some(&Open { number, .. }) = state.open.last() {
            state.end(number);
        }
        // In one write, so that the summaries of several processes do not mix.
        state.summary.iter().map(Summary::to_string).for_each(print);
        state.tool.into_iter().for_each(Tool::finish);
        while let Err(error) = devices::take_failure(|_| true) {
            print(format!("einkorn: unreported at the end of profiling: {error}\n"));
        }
    }
}
