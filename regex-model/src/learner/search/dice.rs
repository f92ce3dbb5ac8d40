//! The random choices inside one draft, with their joint probability.

use ppl_infer::prelude::Random;

/// Makes choices and keeps the probability of having made them.
pub(super) struct Dice<'r> {
    random: &'r mut Random,
    /// The probability is `factor · exp(log_scale)`, which saves a logarithm for each choice.
    factor: f64,
    log_scale: f64,
}

impl<'r> Dice<'r> {
    pub fn new(random: &'r mut Random) -> Self {
        Self { random, factor: 1.0, log_scale: 0.0 }
    }

    pub fn log_prob(&self) -> f64 {
        self.log_scale + self.factor.ln()
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        let happens = self.random.flip(probability);
        self.note(if happens { probability } else { 1.0 - probability });
        happens
    }

    /// A number below `bound`, which must be positive.
    pub fn below(&mut self, bound: usize) -> usize {
        self.note(1.0 / bound as f64);
        self.random.below(bound)
    }

    /// One of `options`, each as likely as another.
    pub fn any<T>(&mut self, mut options: impl Iterator<Item = T> + Clone) -> Option<T> {
        let count = options.clone().count();
        (count > 0).then(|| options.nth(self.below(count)))?
    }

    /// One of `options`, which must not be empty, in proportion to its weight.
    pub fn pick<T: Copy>(&mut self, options: &[(T, f64)]) -> T {
        let total: f64 = options.iter().map(|option| option.1).sum();
        let mut point = self.random.uniform() * total;
        let reached = options.iter().find(|option| {
            point -= option.1;
            point < 0.0
        });
        let &(option, weight) = reached.unwrap_or(&options[0]);
        self.note(weight / total);
        option
    }

    fn note(&mut self, probability: f64) {
        self.factor *= probability;
        if self.factor < 1e-200 {
            (self.log_scale, self.factor) = (self.log_prob(), 1.0);
        }
    }
}
