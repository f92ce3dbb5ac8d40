//! Every particle's choices and ancestors, from which whole executions are traced back.

use ppl_core::handler::{Site, Stop};
use ppl_core::{Random, Value};

use super::entry::Source;
use crate::sampler::Size;

#[derive(Clone, Default)]
pub(crate) struct History {
    choices: Vec<Value>,
    /// The particle that made each choice. Within a stage they are in order.
    owners: Vec<u32>,
    ancestors: Vec<u32>,
    stages: Vec<Marks>,
    resampled_at: Option<usize>,
}

/// Where a stage starts in the lists.
#[derive(Clone, Copy)]
struct Marks {
    choices: usize,
    /// Those of the resampling before it, if there was one.
    ancestors: Option<usize>,
}

impl History {
    /// About the memory that it takes for each particle.
    pub fn bytes_for(size: Size) -> usize {
        size.choices * (size_of::<Value>() + 2 * size_of::<u32>())
    }

    pub fn clear(&mut self) {
        self.choices.clear();
        self.owners.clear();
        self.ancestors.clear();
        self.stages.clear();
        self.resampled_at = None;
    }

    /// Makes the particles of the next stage copies of `ancestors`.
    pub fn resample(&mut self, ancestors: &[u32]) {
        self.resampled_at = Some(self.ancestors.len());
        self.ancestors.extend_from_slice(ancestors);
    }

    pub fn next_stage(&mut self) -> &mut Self {
        self.stages
            .push(Marks { choices: self.choices.len(), ancestors: self.resampled_at.take() });
        self
    }

    #[inline]
    pub fn record(&mut self, particle: usize, value: Value) -> Value {
        self.owners.push(particle as u32);
        self.choices.push(value.clone());
        value
    }

    /// The choices of a particle of the last stage and of its ancestors, in order.
    pub fn path(&self, particle: usize) -> Vec<Value> {
        let mut path = Vec::new();
        let (mut particle, mut end) = (particle as u32, self.choices.len());
        for marks in self.stages.iter().rev() {
            let owners = &self.owners[marks.choices..end];
            let before =
                |particle| marks.choices + owners.partition_point(|&owner| owner < particle);
            path.extend(self.choices[before(particle)..before(particle + 1)].iter().rev().cloned());
            particle =
                marks.ancestors.map_or(particle, |first| self.ancestors[first + particle as usize]);
            end = marks.choices;
        }
        path.reverse();
        path
    }
}

impl Source for History {
    fn choose(&mut self, particle: usize, site: &Site, random: &mut Random) -> Result<Value, Stop> {
        Ok(self.record(particle, site.distribution.draw(random)))
    }
}
