//! Draws against the distribution's own density.
//!
//! By the Dvoretzky-Kiefer-Wolfowitz inequality, the cumulative shares of `DRAWS` right draws stray
//! by more than `TOLERANCE` with probability at most 2·exp(−2·`DRAWS`·`TOLERANCE`²) < 10⁻⁶.

use ppl_core::distributions::*;
use ppl_core::{Distribution, Random, Support};

const DRAWS: usize = 40_000;
const TOLERANCE: f64 = 0.0135;

fn draws<D: Distribution>(law: &D) -> Vec<D::Value> {
    law.check().unwrap();
    let random = &mut Random::new(1);
    let draws: Vec<_> = (0..DRAWS).map(|_| law.sample(random)).collect();
    assert_eq!(draws.iter().find(|draw| !law.log_prob(draw).is_finite()), None);
    draws
}

/// Integrates the density between neighbouring draws, by Simpson's rule, over the central 99%.
#[track_caller]
fn assert_follows(mut draws: Vec<f64>, law: &impl Distribution<Value = f64>) {
    draws.sort_by(f64::total_cmp);
    let density = |x: f64| law.log_prob(&x).exp();
    let mut mass = 0.0;
    for (passed, pair) in (1..).zip(draws[DRAWS / 200..DRAWS - DRAWS / 200].windows(2)) {
        let (left, right) = (pair[0], pair[1]);
        mass += (right - left) / 6.0
            * (density(left) + 4.0 * density(left.midpoint(right)) + density(right));
        assert!((mass - f64::from(passed) / DRAWS as f64).abs() < TOLERANCE, "at {right}");
    }
}

#[track_caller]
fn continuous(law: impl Distribution<Value = f64>) {
    assert_follows(draws(&law), &law);
}

#[track_caller]
fn discrete<D: Distribution>(law: D) {
    let draws = draws(&law);
    let count = if let Support::Finite { count, .. } = law.support() { count } else { 400 };
    let (mut mass, mut share) = (0.0, 0.0);
    for value in (0..count).filter_map(|index| law.outcome(index)) {
        mass += law.log_prob(&value).exp();
        share += draws.iter().filter(|draw| **draw == value).count() as f64 / DRAWS as f64;
        assert!((mass - share).abs() < TOLERANCE, "at {value:?}");
    }
    assert!((mass - 1.0).abs() < 1e-9, "the outcomes have a mass of {mass}");
}

#[test]
fn continuous_scalars() {
    continuous(Normal::new(3.0, 2.0));
    continuous(LogNormal::new(1.0, 0.7));
    continuous(HalfNormal::new(2.0));
    continuous(StudentT::new(1.5, -2.0, 3.0));
    continuous(Cauchy::new(2.0, 1.5));
    continuous(HalfCauchy::new(5.0));
    continuous(Laplace::new(1.0, 3.0));
    continuous(Exponential::new(2.0));
    continuous(Gamma::new(0.3, 2.0));
    continuous(Gamma::new(12.0, 8.0));
    continuous(InverseGamma::new(3.0, 2.0));
    continuous(Beta::new(0.4, 0.7));
    continuous(Beta::new(6.0, 2.0));
    continuous(Uniform::new(3.0, 5.0));
    continuous(Weibull::new(1.5, 2.0));
    continuous(Mixture::new(&[1.0, 3.0], &[Normal::new(0.0, 1.0), Normal::new(3.0, 0.5)]));
}

#[test]
fn truncations_near_and_far() {
    continuous(Truncated::new(Normal::new(0.0, 1.0), -1.0, 0.5));
    continuous(Truncated::new(Normal::new(0.0, 1.0), 50.0, f64::INFINITY));
    continuous(Truncated::new(Cauchy::new(0.0, 1.0), -3000.0, -1000.0));
    continuous(Truncated::new(Gamma::new(2.0, 1.0), 30.0, 32.0));
    discrete(Truncated::new(Poisson::new(0.001), 1, usize::MAX));
    discrete(Truncated::new(Poisson::new(1.0), 200, usize::MAX));
    continuous(Truncated::new(Gamma::new(2.0, 1.0), 800.0, f64::INFINITY));
    continuous(Truncated::new(Beta::new(5e5, 5e5), 0.5, 1.0));
    discrete(Truncated::new(Binomial::new(20, 0.3), 4, 9));
}

#[test]
fn discrete_scalars_and_counts() {
    for p in [0.0, 1e-30, 0.003, 0.3, 0.5, 1.0] {
        discrete(Bernoulli::new(p));
        discrete(Binomial::new(60, p));
    }
    for rate in [0.0, 4.0, 100.0] {
        discrete(Poisson::new(rate));
    }
    discrete(Geometric::new(0.2));
    discrete(Geometric::new(1.0));
    discrete(NegativeBinomial::new(2.5, 0.3));
    discrete(DiscreteUniform::new(-3_i8, 4));
    discrete(Categorical::new(&[0.0, 1.0, 0.0, 3.0, 0.0]));
    discrete(Categorical::new(&[1.0, 2.0, 1.0]).over(&["a", "b", "a"]));
    discrete(Delta::new('x'));
    discrete(Bernoulli::from_logit(-1.0));
    discrete(Binomial::from_logit(9, 1.0));
    discrete(Poisson::from_log_rate(1.0));
    discrete(NegativeBinomial::from_mean(4.0, 2.0));
    discrete(Categorical::from_logits(&[1.0, f64::NEG_INFINITY, 2.0]));
    discrete(BetaBinomial::new(9, 2.0, 0.7));
    discrete(OrderedLogistic::new(0.5, &[-1.0, 0.0, 2.0]));
    discrete(ZeroInflated::new(0.2, Binomial::new(5, 0.3)));
    discrete(Hurdle::new(0.2, Poisson::new(0.5)));
    discrete(Censored::new(Poisson::new(3.0), 1, 4));
    discrete(Censored::above(Geometric::new(0.3), 4));
    discrete(Multinomial::new(5, &[0.0, 4.0, 5.0, 1.0]));
    discrete(Restaurant::pitman_yor(-0.2, 0.5));
}

#[test]
fn vectors_by_their_margins() {
    let shares = draws(&Dirichlet::new(&[0.4, 2.0, 0.6]));
    assert_follows(shares.iter().map(|parts| parts[0]).collect(), &Beta::new(0.4, 2.6));
    assert_follows(shares.iter().map(|parts| parts[1]).collect(), &Beta::new(2.0, 1.0));
    let points = draws(&MultivariateNormal::new(&[-1.0, 1.0], &[[0.8, 0.4], [0.4, 1.0]]));
    assert_follows(
        points.iter().map(|x| x[0] - 2.0 * x[1]).collect(),
        &Normal::new(-3.0, 3.2_f64.sqrt()),
    );
}

#[test]
fn extreme_parameters_give_draws_that_can_be_scored() {
    let high = draws(&Beta::new(0.001, 0.001)).iter().filter(|&&x| x > 0.5).count();
    assert!((high as f64 / DRAWS as f64 - 0.5).abs() < TOLERANCE);
    draws(&Beta::new(9999.0, 0.1));
    draws(&Gamma::new(0.001, 1.0));
    draws(&InverseGamma::new(0.001, 0.001));
    draws(&LogNormal::new(0.0, 1000.0));
    draws(&StudentT::new(0.001, 0.0, 1.0));
    draws(&Dirichlet::new(&[1e-5; 4]));
    draws(&NegativeBinomial::new(0.001, 1e-12));
    draws(&Poisson::new(1e15));
    draws(&Binomial::new(1 << 50, 0.5));
    draws(&DiscreteUniform::new(0, u64::MAX));
}

#[test]
fn rare_successes_in_very_many_trials() {
    // 1 − p rounds to 1 − 1.1e-16, which is far from p.
    let law = Binomial::new(50_000_000_000_000_000, 1.6e-16);
    let mean = draws(&law).iter().sum::<usize>() as f64 / DRAWS as f64;
    // Five standard errors.
    assert!((mean - 8.0).abs() < 0.071, "{mean}");
}

#[test]
fn a_beta_with_a_small_shape_has_its_tails() {
    for (a, b) in [(0.01, 0.03), (0.002, 3.0), (0.5, 0.04)] {
        let law = Beta::new(a, b);
        let draws = draws(&law);
        for x in [1e-200, 1e-20, 0.5, 1.0 - 1e-10] {
            let share = draws.iter().filter(|&&draw| draw <= x).count() as f64 / DRAWS as f64;
            assert!((share - law.tails(x).log_below.exp()).abs() < TOLERANCE, "{law:?} at {x}");
        }
    }
}
