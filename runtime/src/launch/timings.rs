//! How long a kernel has taken as its native body and as vector code. Gathers or lanes that disagree can make the second slower.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// The launches of each kind before a close race is decided. The first may have met cold caches or new pages.
const TRIALS: u32 = 4;

/// With less than this share of the native time, vector code has won at once.
const CLEAR_LEAD: f32 = 0.7;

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

    fn needs_trials(&self) -> bool {
        self.launches.load(Relaxed) < TRIALS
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

    pub fn favour_vector(&self, items: u64) -> bool {
        let [native, vector] = self.of_size(items);
        match native.get().zip(vector.get()) {
            None => true,
            Some((native_best, vector_best)) if vector_best < CLEAR_LEAD * native_best => true,
            Some(_) if native.needs_trials() => vector.launches.load(Relaxed) <= native.launches.load(Relaxed),
            Some((native_best, vector_best)) => vector_best < native_best,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The choices of some launches, after a first native one that is three times too slow.
    fn choices(native: u64, vector: u64) -> String {
        let timings = Timings::default();
        timings.note(1000, false, Duration::from_micros(3 * native));
        timings.note(1000, false, Duration::from_micros(native));
        let launch = |_| {
            let is_vector = timings.favour_vector(1000);
            timings.note(1000, is_vector, Duration::from_micros(if is_vector { vector } else { native }));
            if is_vector { 'v' } else { 'n' }
        };
        (0..9).map(launch).collect()
    }

    #[test]
    fn the_quicker_form_is_kept_and_a_clear_loser_is_not_tried_again() {
        assert_eq!([choices(100, 20), choices(100, 90), choices(100, 150)], ["vvvvvvvvv", "vvnvnvnvv", "vvnvnvnnn"]);
    }
}
