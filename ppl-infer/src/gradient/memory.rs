//! What a chain of trajectories carries from one to the next, and so into a checkpoint.

use serde::{Deserialize, Serialize};

use super::point::Point;
use crate::contract::saved::Values;
use crate::execution::record::Execution;
use crate::transition::Target;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Memory {
    /// Its coordinates are kept, since those of the execution's values may differ in their last bits.
    pub point: Point,
    /// The choices, horizon and power of the execution that `point` was read from or last put in.
    pub seen: Option<(Values, u64, f64)>,
    /// The runs since the model last disagreed with a replay.
    pub agreed: u32,
    pub has_met_wall: bool,
}

impl Memory {
    pub fn see(&mut self, target: &Target, at: &Execution) {
        let (Values(values), horizon, power) =
            self.seen.get_or_insert((Values(Vec::new()), 0, 0.0));
        values.clear();
        at.choices().for_each(|(_, choice)| values.push(choice.value.clone()));
        (*horizon, *power) = (at.horizon, target.power);
    }

    /// Whether `at` is as it was left.
    pub fn has_seen(&self, target: &Target, at: &Execution) -> bool {
        let Some((Values(values), horizon, power)) = &self.seen else { return false };
        let mut values = values.iter();
        (*horizon, *power, values.len()) == (at.horizon, target.power, at.count())
            && at.choices().all(|(_, choice)| values.next() == Some(&choice.value))
    }
}
