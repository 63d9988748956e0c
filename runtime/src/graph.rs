//! A series of launches that is recorded once and replayed.

use crate::allocation::Backing;
use crate::device::{self, Marks, Use};
use crate::types::Arguments;
use crate::{Capture, Result, Space, profile};
use einkorn_abi::ViewArg;

/// A function that makes launches, which a device records and then replays without calling it.
///
/// Each [`run`](Self::run) has the effect of calling the function. It captures nothing, and gets its views and numbers
/// from a state. While that state is what it was at the recording, many small launches cost about as much as one.
/// After any change, such as another time step, the function is called and recorded again.
///
/// ```
/// use einkorn::Graph;
/// use einkorn::prelude::*;
///
/// let space = Space::auto()?;
/// let mut graph = Graph::new(&space, |space, (x, rate): &mut (View<f32, 1>, f32)| {
///     let rate = *rate;
///     (0..10).try_for_each(|_| space.parallel_for("grow", 0..x.len(), kernel!(|i| x[i] += rate)))
/// });
/// let mut state = (View::zeros(&space, "x", [2])?, 1.0);
/// for rate in [1.0, 1.0, 1.0, 0.5] {
///     state.1 = rate;
///     graph.run(&mut state)?;
/// }
/// assert_eq!(state.0.to_vec()?, [35.0; 2]);
/// # Ok::<(), einkorn::Error>(())
/// ```
///
/// A replay repeats only the function's launches, copies and fills. So the function must have no other effect, and must
/// depend on nothing but the state, without its skipped fields.
pub struct Graph<S> {
    space: Space,
    launches: fn(&Space, &mut S) -> Result<()>,
    recorded: Option<Recorded>,
}

struct Recorded {
    graph: u64,
    state: Snapshot,
    /// The position of each view of the state that the graph uses.
    uses: Vec<(usize, Use)>,
}

/// All that a kernel could learn of a state.
struct Snapshot {
    shape: Vec<usize>,
    words: Vec<u64>,
    disjoint: Vec<bool>,
    /// The marks tell an allocation from a later one at the same address.
    views: Vec<(ViewArg, Marks)>,
}

impl Snapshot {
    fn of(state: &impl Capture) -> (Self, Arguments) {
        let (mut shape, mut arguments) = (Vec::new(), Arguments::default());
        state.shape(&mut shape);
        state.gather(&mut arguments);
        let views =
            (0..).zip(&arguments.views).map(|(at, &view)| (view, arguments.allocation(at).marks.clone())).collect();
        (Self { shape, words: arguments.words.clone(), disjoint: arguments.disjoint.clone(), views }, arguments)
    }

    fn is_same(&self, other: &Self) -> bool {
        let place = |view: &ViewArg| (view.memory, view.offset, view.extents, view.strides);
        (&self.shape, &self.words, &self.disjoint) == (&other.shape, &other.words, &other.disjoint)
            && self.views.iter().zip(&other.views).all(|(a, b)| place(&a.0) == place(&b.0) && a.1.is_same(&b.1))
    }
}

impl<S: Capture> Graph<S> {
    /// A graph of the launches that a function makes on `space`. The state is anything that a kernel can capture.
    pub fn new(space: &Space, launches: fn(&Space, &mut S) -> Result<()>) -> Self {
        Self { space: space.clone(), launches, recorded: None }
    }

    /// Queues the launches for this state.
    pub fn run(&mut self, state: &mut S) -> Result<()> {
        let queue = self.space.device;
        let (before, arguments) = Snapshot::of(state);
        // The function could read and write a view on the host unseen.
        let is_on_device = |at| match arguments.allocation(at).backing {
            Backing::Device(owner) => !owner.capabilities.host_memory && owner.shares_memory(queue),
            Backing::Scratch { .. } => true,
        };
        if !(0..before.views.len()).all(is_on_device)
            || !arguments.shared.is_empty()
            || device::is_recording()
            || profile::is_active()
        {
            return (self.launches)(&self.space, state);
        }
        if let Some(Recorded { graph, uses, .. }) =
            self.recorded.as_ref().filter(|recorded| recorded.state.is_same(&before))
        {
            // SAFETY: the state has the views that it had at the recording, and is borrowed as it was then.
            if unsafe { queue.replay(*graph, uses.iter().map(|&(at, kind)| arguments.allocation(at).usage(kind))) }? {
                return Ok(());
            }
        }
        let Some(mut recorder) = queue.begin_recording()? else { return (self.launches)(&self.space, state) };
        let outcome = (self.launches)(&self.space, state);
        let is_repeatable = outcome.is_ok() && Snapshot::of(state).0.is_same(&before);
        let positions = |uses: &[(Marks, Use)]| {
            let position = |(marks, kind): &(Marks, Use)| {
                Some((before.views.iter().position(|view| view.1.is_same(marks))?, *kind))
            };
            uses.iter().map(position).collect::<Option<Vec<_>>>().filter(|_| is_repeatable)
        };
        // SAFETY: the earlier graph is this queue's, and is given up.
        let ended = unsafe { recorder.end(self.recorded.take().map(|recorded| recorded.graph), positions) };
        self.recorded = ended?.map(|(graph, uses)| Recorded { graph, state: before, uses });
        outcome
    }

    /// Whether the last run has left a recording. There is none on the host, and none of a function that does more than a
    /// graph can hold.
    pub fn is_recorded(&self) -> bool {
        self.recorded.is_some()
    }
}

impl<S> Drop for Graph<S> {
    fn drop(&mut self) {
        // SAFETY: the graph is this queue's, and this is its last use.
        self.recorded.iter().for_each(|recorded| unsafe { self.space.device.free_graph(recorded.graph) });
    }
}
