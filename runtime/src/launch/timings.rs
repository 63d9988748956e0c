//! How long a kernel has taken as its native body and as vector code. Gathers or lanes that disagree can make the second slower.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// The launches of the native body, once vector code exists, before the race is decided. One may meet cold caches or new pages.
const TRIALS: u32 = 4;

/// With less than this share of the native time, vector code has a clear lead.
const CLEAR_LEAD: f32 = 0.7;

/// It then runs this many times as long as the native body would, before each further trial of that.
const LEAD_TIME: f32 = 16.0;

/// Threads may race on these fields: a lost update only changes a guess.
#[derive(Default)]
struct Best {
    /// The bits of the fewest seconds for an index.
    seconds: AtomicU32,
    launches: AtomicU32,
}

impl Best {
    fn get(&self) -> Option<f32> {
        (self.launches.load(Relaxed) > 0).then(|| f32::from_bits(self.seconds.load(Relaxed)))
    }

    fn launches(&self) -> u32 {
        self.launches.load(Relaxed)
    }
}

/// The native body's and then the vector code's, for each size of launch within a factor of four.
#[derive(Default)]
pub(super) struct Timings([[Best; 2]; 32]);

impl Timings {
    fn of_size(&self, items: u64) -> &[Best; 2] {
        &self.0[items.ilog2() as usize / 2]
    }

    pub fn note(&self, items: u64, is_vector: bool, time: Duration) {
        let (both, seconds) = (self.of_size(items), time.as_secs_f32() / items as f32);
        let (best, [_, vector]) = (&both[usize::from(is_vector)], both);
        best.seconds.store(best.get().map_or(seconds, |best| best.min(seconds)).to_bits(), Relaxed);
        // Until the vector code exists, the native body may be sharing its cores with the compiler.
        let is_trial = is_vector || vector.get().is_some();
        best.launches.store(best.launches.load(Relaxed).saturating_add(is_trial.into()).max(1), Relaxed);
    }

    pub fn native_seconds(&self, items: u64) -> Option<f64> {
        Some(f64::from(self.of_size(items)[0].get()?) * items as f64)
    }

    /// `guess` is at the native body's seconds, for a launch that has never run as that.
    pub fn favour_vector(&self, items: u64, guess: f64) -> bool {
        let [native, vector] = self.of_size(items);
        let Some(vector_best) = vector.get() else { return true };
        let native_best = native.get().unwrap_or((guess as f32 / items as f32).max(2.0 * vector_best));
        match native.launches() {
            TRIALS.. => vector_best < native_best,
            trials if vector_best < CLEAR_LEAD * native_best => {
                vector.launches() as f32 * vector_best < LEAD_TIME * trials.max(1) as f32 * native_best
            }
            trials => vector.launches() <= trials,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The choices of some launches, after the native ones that have been timed so far.
    fn choices(earlier: &[u64], native: u64, vector: u64) -> String {
        let timings = Timings::default();
        earlier.iter().for_each(|&micros| timings.note(1000, false, Duration::from_micros(micros)));
        let launch = |_| {
            let is_vector = timings.favour_vector(1000, 0.0);
            timings.note(1000, is_vector, Duration::from_micros(if is_vector { vector } else { native }));
            if is_vector { 'v' } else { 'n' }
        };
        (0..1000).map(launch).collect()
    }

    #[test]
    fn the_quicker_form_is_kept() {
        let first = [20, 90, 150].map(|vector| choices(&[300, 100], 100, vector)[..9].to_owned());
        assert_eq!(first, ["vvvvvvvvv", "vvnvnvnvv", "vvnvnvnnn"]);
        assert_eq!(choices(&[100], 100, 20).matches('n').count(), 3);
    }

    #[test]
    fn a_lead_over_a_cold_launch_or_over_none_does_not_last() {
        for earlier in [&[600][..], &[]] {
            assert!(choices(earlier, 100, 300).matches('v').count() <= 33, "{earlier:?}");
        }
    }
}
