//! The derivatives of each density, and the Jacobian of each support's coordinates.

use ppl_core::distributions::*;
use ppl_core::{Distribution, Random, Real, Support};

use crate::densities::assert_near;
use crate::programs::differentiates;

const POINTS: [&[f64]; 2] = [&[0.3, 0.6, 0.8], &[0.45, 0.55, 0.7]];

/// Checks a law's log probability of some values, as a function of three numbers in (0, 1).
macro_rules! law {
    (|$x:ident| $law:expr, $values:expr, replays: $replays:expr) => {
        for value in $values {
            let what = format!("{} at {value:?}", stringify!($law));
            let plain = |$x: &[Real]| $law.check().map(|()| $law.log_prob(&value));
            let real = |$x: &[Real]| $law.log_prob_real((&value).into());
            let at = [0.3, 0.6, 0.8].map(Real::from);
            assert_near(real(&at).value(), plain(&at).unwrap(), 1e-12, &what);
            assert!(differentiates(real, POINTS, &what) || !$replays, "{what} has no replay");
        }
    };
    (|$x:ident| $law:expr, $values:expr) => {
        law!(|$x| $law, $values, replays: true)
    };
}

#[test]
fn densities_by_their_parameters() {
    law!(|x| Normal::new(x[0], x[1]), [-1.0]);
    law!(|x| LogNormal::new(x[0], x[1]), [2.0]);
    law!(|x| HalfNormal::new(x[0]), [0.0, 2.0]);
    law!(|x| Cauchy::new(x[0], x[1]), [2.0]);
    law!(|x| Laplace::new(x[0], x[1]), [0.4]);
    law!(|x| StudentT::new(x[0], x[1], x[2]), [2.0]);
    law!(|x| Exponential::new(x[0]), [2.0]);
    law!(|x| Gamma::new(x[0], x[1]), [2.0, f64::MIN_POSITIVE]);
    law!(|x| Gamma::new(x[0] * 1e5, x[1] * 1e5), [0.501]);
    law!(|x| InverseGamma::new(x[0], x[1]), [2.0]);
    law!(|x| Weibull::new(x[0], x[1]), [2.0]);
    law!(|x| Beta::new(x[0], x[1]), [0.2]);
    law!(|x| Uniform::new(x[0], x[2]), [0.5]);
    law!(|x| Dirichlet::new(x), [vec![0.2, 0.3, 0.5]]);
    law!(|x| LkjCholesky::new(2, x[0]), [vec![1.0, 0.0, 0.6, 0.8]]);
    law!(|x| Sorted::new(Normal::new(x[0], x[1]), 2), [vec![0.1, 0.2]]);
    law!(|x| MultivariateNormal::new(&x[..2], &[[x[2], x[0]], [x[0], x[1]]]), [vec![0.1, 0.2]]);
    law!(|x| Mixture::new(&x[..2], &(Delta::new(0.0), Normal::new(x[2], 1.0))), [0.0, 1.0]);
    law!(|x| Hurdle::new(x[0], LogNormal::new(x[1], x[2])), [0.0, 1.0]);
}

#[test]
fn masses_by_their_parameters() {
    law!(|x| Bernoulli::new(x[0]), [false, true]);
    law!(|x| Bernoulli::from_logit(x[0] * 200.0), [false, true]);
    law!(|x| Binomial::new(5, x[0]), [0, 2, 5]);
    law!(|x| Binomial::from_logit(100_000, x[0]), [3, 57_500]);
    law!(|x| BetaBinomial::new(5, x[0], x[1]), [0, 2, 5]);
    law!(|x| BetaBinomial::new(100_000, x[0], x[1]), [0, 30_000]);
    law!(|x| Poisson::new(x[0]), [0, 3]);
    law!(|x| Poisson::from_log_rate(x[0] + 10.0), [0, 29_800]);
    law!(|x| Geometric::new(x[0]), [0, 3]);
    law!(|x| NegativeBinomial::new(x[0], x[1]), [0, 3]);
    law!(|x| NegativeBinomial::from_mean(x[0], x[1]), [0, 3]);
    law!(|x| Categorical::new(x), [1]);
    law!(|x| Categorical::from_logits(x).over(&['a', 'b', 'a']), ['a']);
    law!(|x| Multinomial::new(3, x), [vec![1, 0, 2]]);
    law!(|x| OrderedLogistic::new(x[0], &x[1..]), [0, 1, 2]);
    law!(|x| ZeroInflated::from_logit(x[0], Poisson::new(x[1])), [0, 2]);
    law!(|x| Hurdle::new(x[0], NegativeBinomial::from_mean(x[1], x[2])), [0, 2]);
}

#[test]
fn tails_by_their_parameters_and_bounds() {
    law!(|x| Truncated::new(Normal::new(x[0], x[1]), 0.0, x[2]), [0.1]);
    law!(|x| Truncated::new(Cauchy::new(x[0], x[1]), x[0], f64::INFINITY), [1.0]);
    law!(|x| Truncated::new(HalfNormal::new(x[0]), 0.0, x[2]), [0.1]);
    law!(|x| Truncated::new(Uniform::new(x[0], x[2]), 0.0, x[1]), [0.5]);
    law!(|x| Censored::above(Weibull::new(x[0], x[1]), 2.0), [1.0, 2.0]);
    law!(|x| Censored::new(Normal::new(x[0], x[1]), 0.0, 1.0), [0.0, 0.5, 1.0]);
    law!(|x| Censored::below(Laplace::new(x[0], x[1]), 0.4), [0.4], replays: false);
    law!(|x| Truncated::new(Gamma::new(x[0], x[1]), x[2], 3.0), [1.0], replays: false);
    law!(|x| Truncated::new(StudentT::new(x[0], x[1], x[2]), 0.0, 3.0), [1.0], replays: false);
    law!(|x| Censored::new(Binomial::new(9, x[0]), 2, 5), [2, 3, 5], replays: false);
    law!(|x| Truncated::new(Normal::new(x[0], 1e17 * x[1]), 0.0, x[2]), [0.1], replays: false);
}

#[test]
fn a_logit_never_saturates() {
    assert_eq!(Bernoulli::from_logit(800.0).log_prob(&false), -800.0);
    assert_eq!(Binomial::from_logit(3, -800.0).log_prob(&1), 3.0_f64.ln() - 800.0);
    assert_eq!(Poisson::from_log_rate(-800.0).log_prob(&1), -800.0);
    assert_eq!(Categorical::from_logits(&[0.0, 800.0]).log_prob(&0), -800.0);
    assert_eq!(NegativeBinomial::from_mean(0.0, 2.0).log_prob(&0), 0.0);
    let nearly_poisson = NegativeBinomial::from_mean(3.0, 1e30).log_prob(&2);
    assert_near(nearly_poisson, Poisson::new(3.0).log_prob(&2), 1e-12, "no dispersion");
}

/// The density of the coordinates integrates to one, which tests the Jacobian and the normalising
/// constant together. Draws of the law and of its coordinates then have one mean.
#[track_caller]
fn has_coordinates(law: impl Distribution<Value = Vec<f64>>, watched: usize) {
    const DRAWS: usize = 40_000;
    let (support, random) = (law.support(), &mut Random::new(1));
    let (wide, mut mass, mut gap) = (Normal::new(0.0, 1.5), 0.0, 0.0);
    for _ in 0..DRAWS {
        let free: Vec<f64> = (0..support.dimension()).map(|_| wide.sample(random)).collect();
        let (mut value, mut back) = (Vec::new(), Vec::new());
        let log_density = support.constrain(None, &free, &mut value) + law.log_prob(&value);
        support.unconstrain(&value, &mut back);
        free.iter().zip(back).for_each(|(&free, back)| assert_near(back, free, 1e-7, "and back"));
        let weight = (log_density - free.iter().map(|x| wide.log_prob(x)).sum::<f64>()).exp();
        mass += weight / DRAWS as f64;
        gap +=
            (weight * value[watched].powi(2) - law.sample(random)[watched].powi(2)) / DRAWS as f64;
    }
    assert!((mass - 1.0).abs() < 0.06 && gap.abs() < 0.02, "{support:?}: {mass}, {gap}");
}

#[test]
fn every_support_has_coordinates() {
    has_coordinates(Dirichlet::new(&[2.0, 3.0, 1.5, 4.0]), 1);
    has_coordinates(LkjCholesky::new(3, 1.5), 7);
    has_coordinates(Sorted::new(Normal::new(0.0, 0.7), 3), 1);
    has_coordinates(Sorted::new(Beta::new(2.0, 2.0), 3), 2);
    has_coordinates(Sorted::new(Gamma::new(3.0, 5.0), 2), 0);
    has_coordinates(
        Sorted::new(Truncated::new(Normal::new(0.0, 0.5), f64::NEG_INFINITY, 0.5), 2),
        0,
    );
    assert_eq!(Support::Correlation(3).dimension(), 3);
}
