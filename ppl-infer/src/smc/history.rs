//! Every particle's choices and ancestors, from which whole executions are traced back.

use ppl_core::handler::{Site, Stop};
use ppl_core::{Random, Value};

use super::Source;
use crate::survey::Size;

#[derive(Clone, Default)]
pub(crate) struct History {
    choices: Vec<Value>,
    /// The particle that made each choice. Within a stage they are in order.
    owners: Vec<u32>,
    ancestors: Vec<u32>,
    stages: Vec<Marks>,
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
    }

    /// Starts a stage, whose particles are copies of `ancestors` if they were resampled.
    pub fn begin_stage(&mut self, ancestors: Option<&[u32]>) {
        let marks = Marks {
            choices: self.choices.len(),
            ancestors: ancestors.map(|_| self.ancestors.len()),
        };
        self.stages.push(marks);
        self.ancestors.extend_from_slice(ancestors.unwrap_or_default());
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
