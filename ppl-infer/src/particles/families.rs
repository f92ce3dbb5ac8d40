//! The error of SMC's evidence, from one run.
//!
//! The particles are dealt into a few families, whose descendants stay side by side. Each family's
//! share of the weight is an estimate of the same evidence, so their spread gives its variance (Chan
//! and Lai, 2013). Before a few families take over, that is added up and they are dealt again.

const FAMILIES: usize = 16;

#[derive(Clone)]
pub(super) struct Families {
    /// Where each one's particles end.
    ends: Vec<u32>,
    variance_before: f64,
}

impl Families {
    pub fn new(particles: usize) -> Self {
        let count = FAMILIES.min(particles);
        let ends = (1..=count).map(|family| (family * particles / count) as u32).collect();
        Self { ends, variance_before: 0.0 }
    }

    pub fn resample(&mut self, ancestors: &[u32]) {
        const TOO_UNEVEN: f64 = 0.03;
        for end in &mut self.ends {
            *end = ancestors.partition_point(|ancestor| ancestor < end) as u32;
        }
        let variance =
            self.variance(ancestors.len(), |range| range.len() as f64 / ancestors.len() as f64);
        if variance > TOO_UNEVEN {
            *self = Self {
                variance_before: self.variance_before + variance,
                ..Self::new(ancestors.len())
            };
        }
    }

    /// Of the log evidence, given the last weights.
    pub fn error(&self, weights: &[f64], total: f64) -> Option<f64> {
        let last = self.variance(weights.len(), |range| weights[range].iter().sum::<f64>() / total);
        Some((self.variance_before + last).sqrt()).filter(|error| error.is_finite())
    }

    fn variance(&self, particles: usize, share: impl Fn(std::ops::Range<usize>) -> f64) -> f64 {
        let count = self.ends.len();
        let (mut start, mut squares) = (0, 0.0);
        for (family, &end) in self.ends.iter().enumerate() {
            let dealt = (family + 1) * particles / count - family * particles / count;
            squares += (share(start..end as usize) - dealt as f64 / particles as f64).powi(2);
            start = end as usize;
        }
        squares * count as f64 / (count - 1) as f64
    }
}
