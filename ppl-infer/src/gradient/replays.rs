//! The compiled recordings of a density, and when to compile another.
//!
//! A replay rounds otherwise than a recording, and a chain that is resumed has only the replays of
//! its warm-up. So once they are settled, one that is compiled lasts for only one trajectory.

use ppl_core::Real;
use ppl_core::real::{Recording, Replay};

use super::layout::Layout;

/// How many to keep, for a model that goes back and forth between branches: at least a few, and more
/// while their [work](Replay::work) is within `ROOM`.
const KEPT: [usize; 2] = [4, 32];
const ROOM: usize = 1 << 22;
/// About how many recordings it costs to compile one.
const COMPILING: u64 = 8;

#[derive(Clone, Default)]
pub(super) struct Replays {
    pub is_settled: bool,
    /// The most lately used comes first.
    kept: Vec<Compiled>,
    /// How many more recordings to make before one is kept, and how many it was last time.
    wait: u64,
    patience: u64,
    /// The replay for this trajectory alone, and the recordings that it has made.
    passing: Option<Replay>,
    recordings: u64,
}

#[derive(Clone)]
struct Compiled {
    replay: Replay,
    layout: Layout,
    is_current: bool,
    /// Its hits less its misses, within bounds.
    credit: i32,
}

impl Replays {
    pub fn set_layout(&mut self, layout: &Layout) {
        self.kept.iter_mut().for_each(|own| own.is_current = own.layout.is_like(layout));
        self.begin_trajectory();
    }

    pub fn begin_trajectory(&mut self) {
        (self.passing, self.recordings) = (None, 0);
    }

    pub fn clear(&mut self) {
        *self = Self { is_settled: self.is_settled, ..Self::default() };
    }

    pub fn have_more_outputs_than(&self, count: usize) -> bool {
        let kept = self.kept.iter().map(|own| &own.replay);
        kept.chain(&self.passing).any(|replay| replay.outputs() > count)
    }

    /// One that holds at `inputs`, and has just been [run](Replay::run) there.
    #[inline]
    pub fn run(
        &mut self,
        inputs: &[f64],
        weights: &[f64],
        gradient: &mut [f64],
    ) -> Option<&Replay> {
        let mut holds = |replay: &mut Replay| replay.run(inputs, weights, gradient);
        if self.passing.as_mut().is_some_and(&mut holds) {
            return self.passing.as_ref();
        }
        let mut index =
            self.kept.iter_mut().position(|own| own.is_current && holds(&mut own.replay))?;
        if !self.is_settled {
            self.kept[index].credit = (self.kept[index].credit + 1).min(1000);
            if index > 0 {
                self.kept[..=std::mem::take(&mut index)].rotate_right(1);
            }
        }
        Some(&self.kept[index].replay)
    }

    /// Takes note that none held, and compiles `recording` if that looks worthwhile.
    pub fn consider(&mut self, recording: &mut Recording, outputs: &[Real], layout: &Layout) {
        if self.is_settled {
            self.recordings += 1;
            if self.recordings >= COMPILING && self.recordings.is_power_of_two() {
                self.passing = Some(recording.compile(outputs));
            }
            return;
        }
        self.kept.iter_mut().for_each(|own| own.credit -= i32::from(own.is_current));
        self.kept.retain(|own| own.credit > -(COMPILING as i32));
        if self.wait > 0 {
            self.wait -= 1;
            return;
        }
        // It waits twice as long after each replay that did not earn its cost.
        let has_paid = self.kept.iter().any(|own| own.credit > 2 * COMPILING as i32);
        self.patience =
            if has_paid { COMPILING } else { (2 * self.patience).clamp(COMPILING, 4096) };
        self.wait = self.patience;
        // A recording is several times the size of its replay, and may not be needed again.
        let (replay, layout) = (std::mem::take(recording).compile(outputs), layout.clone());
        self.kept.truncate((ROOM / replay.work().max(1)).clamp(KEPT[0], KEPT[1]) - 1);
        self.kept.insert(0, Compiled { replay, layout, is_current: true, credit: 0 });
    }
}
