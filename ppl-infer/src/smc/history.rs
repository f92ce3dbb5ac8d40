//! Every particle's choices and ancestors, from which whole executions are traced back.

use ppl_core::handler::{Site, Stop};
use ppl_core::{Random, Value};

use super::Source;

#[derive(Clone, Default)]
pub(crate) struct History {
    /// Each choice with its particle. Within a stage they are in the particles' order.
    choices: Vec<(u32, Value)>,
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
    pub fn clear(&mut self) {
        self.choices.clear();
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
        self.choices.push((particle as u32, value.clone()));
        value
    }

    /// The choices of a particle of the last stage and of its ancestors, in order.
    pub fn path(&self, particle: usize) -> Vec<Value> {
        let mut path = Vec::new();
        let (mut particle, mut end) = (particle as u32, self.choices.len());
        for marks in self.stages.iter().rev() {
            let stage = &self.choices[marks.choices..end];
            let up_to_own = &stage[..stage.partition_point(|&(owner, _)| owner <= particle)];
            let own = up_to_own.iter().rev().take_while(|&&(owner, _)| owner == particle);
            path.extend(own.map(|(_, value)| value.clone()));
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
