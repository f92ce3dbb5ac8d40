//! Samplers, densities, tails and truncations against each other, with parameters from all of `f64`.

use std::fmt::Debug;

use ppl_core::distributions::*;
use ppl_core::{Distribution, Random, Support};

use crate::densities::assert_near;

const DRAWS: usize = 500;
/// By the Dvoretzky-Kiefer-Wolfowitz inequality, right draws stray further once in 10⁸ times.
const TOLERANCE: f64 = 0.14;

/// A positive number: ordinary, large or small, or from anywhere in the range.
fn magnitude(random: &mut Random) -> f64 {
    let reach = [2.0, 20.0, 300.0][random.below(3)];
    10_f64.powf(reach * (2.0 * random.uniform() - 1.0))
}

fn signed(random: &mut Random) -> f64 {
    magnitude(random) * (random.below(3) as f64 - 1.0)
}

fn probability(random: &mut Random) -> f64 {
    1.0 / (1.0 + magnitude(random))
}

fn step<V: Ordered>(value: V, ranks: i64) -> V {
    V::from_rank(value.rank().saturating_add_signed(ranks))
}

fn sorted_draws<D: Distribution<Value: Ordered> + Debug>(law: &D, count: usize) -> Vec<D::Value> {
    assert_eq!(law.check(), Ok(()), "{law:?}");
    let random = &mut Random::new(1);
    let mut draws: Vec<_> = (0..count).map(|_| law.sample(random)).collect();
    draws.sort_by_key(|draw| draw.rank());
    draws
}

/// The midpoint rule, where that works: on a fine grid of numbers, and with no sharp peak.
fn integral<D: Distribution<Value: Ordered>>(
    law: &D,
    low: D::Value,
    high: D::Value,
) -> Option<f64> {
    let height = |part: u32| law.log_prob(&low.toward(high, (f64::from(part) + 0.5) / 100.0));
    let heights: Vec<f64> = (0..100).map(height).collect();
    let is_sharp = heights.windows(2).any(|pair| (pair[0] - pair[1]).abs() > 0.1);
    let works = !is_sharp && high.rank() - low.rank() > 1 << 24;
    works.then(|| (log_sum_exp(heights) + low.log_width(high)).exp() / 100.0)
}

/// The draws follow the tails, to within rounding, and the density is the slope of the tails.
fn agrees<D: Truncatable + Debug>(law: &D) {
    let draws = sorted_draws(law, DRAWS);
    let (least, most) = match law.support() {
        Support::Interval { low, high } => (low + 1e-305, high.min(1e305).next_down().next_down()),
        _ => (-1.0, 1e19),
    };
    let is_inside = |value: D::Value| value.real() > least.max(-1e305) && value.real() < most;
    let below = |value| law.tails(value).log_below.exp();
    for place in (50..DRAWS).step_by(50) {
        let (draw, share) = (draws[place], place as f64 / DRAWS as f64);
        let slack = if D::Value::IS_CONTINUOUS { 2000 } else { 1 + (draw.real() / 1e15) as i64 };
        let (before, after) = (step(draw, -slack), step(draw, slack));
        if is_inside(before) && before < draw {
            assert!(below(before) < share + TOLERANCE, "{law:?} at {draw:?}: {}", below(before));
        }
        if is_inside(after) {
            assert!(below(after) > share - TOLERANCE, "{law:?} at {draw:?}: {}", below(after));
        }
        assert!(law.log_prob(&draw).is_finite(), "{law:?} at {draw:?}");
    }
    let (low, high) = (draws[DRAWS / 2], draws[DRAWS / 2 + 20]);
    if let Some(mass) = integral(law, low, high).filter(|_| is_inside(low) && is_inside(high)) {
        assert_near(mass, below(high) - below(low), 1e-4, &format!("{law:?} from {low:?}"));
    }
}

/// Between the quartiles of its draws, the density of a truncation has half of its mass.
fn truncates<D: Truncatable + Debug>(law: D, low: D::Value, high: D::Value) {
    let law = Truncated::new(law, low, high);
    let draws = sorted_draws(&law, 24);
    assert!(low <= draws[0] && draws[23] <= high, "{law:?}");
    let (first, last) = (draws[6], draws[17]);
    assert!(law.log_prob(&first).is_finite() && law.log_prob(&last).is_finite(), "{law:?}");
    if let Some(mass) = integral(&law, first, last).filter(|_| first.real().abs() > 1e-300) {
        assert!((0.05..0.95).contains(&mass), "{law:?} has {mass}");
    }
}

fn continuous<D: Truncatable<Value = f64> + Debug>(make: impl Fn(&mut Random) -> D) {
    let random = &mut Random::new(2);
    for _ in 0..60 {
        let law = make(random);
        agrees(&law);
        let Support::Interval { low, high } = law.support() else { panic!("{law:?}") };
        let start = if high == 1.0 { probability(random) } else { signed(random) }.max(low);
        let end = (start + magnitude(random)).min(high);
        // Past this the log density itself is out of range.
        if start.next_up() < end && law.log_prob(&start.next_up()) > -1e300 {
            truncates(law, start, end);
        }
    }
}

fn discrete<D: Truncatable<Value = usize> + Debug>(make: impl Fn(&mut Random) -> D) {
    let random = &mut Random::new(3);
    for _ in 0..60 {
        let law = make(random);
        agrees(&law);
        let low = [law.sample(random), magnitude(random) as usize][random.below(2)].min(1 << 60);
        if law.log_prob(&low) > -1e300 {
            let few = Truncated::new(law, low, low + 20);
            let mass = log_sum_exp((low..=low + 20).map(|count| few.log_prob(&count)));
            assert_near(mass, 0.0, 1e-4, &format!("{few:?}"));
        }
    }
}

#[test]
fn laws_on_the_line() {
    continuous(|random| Normal::new(signed(random), magnitude(random)));
    continuous(|random| Cauchy::new(signed(random), magnitude(random)));
    continuous(|random| Laplace::new(signed(random), magnitude(random)));
    continuous(|random| StudentT::new(magnitude(random), signed(random), magnitude(random)));
}

#[test]
fn laws_on_part_of_the_line() {
    continuous(|random| HalfNormal::new(magnitude(random)));
    continuous(|random| HalfCauchy::new(magnitude(random)));
    continuous(|random| Exponential::new(magnitude(random)));
    continuous(|random| Uniform::new(0.0, magnitude(random)));
    continuous(|random| LogNormal::new(random.normal(), magnitude(random).max(1e-10)));
    continuous(|random| Weibull::new(magnitude(random).min(1e10), magnitude(random)));
    // Beyond these shapes, the whole law lies between two neighbouring numbers.
    continuous(|random| Gamma::new(magnitude(random).min(1e28), magnitude(random)));
    continuous(|random| InverseGamma::new(magnitude(random).min(1e28), magnitude(random)));
    continuous(|random| Beta::new(magnitude(random).min(1e28), magnitude(random)));
}

#[test]
fn laws_on_counts() {
    discrete(|random| Poisson::new(magnitude(random)));
    discrete(|random| Geometric::new(probability(random).max(1e-17)));
    discrete(|random| Binomial::new(magnitude(random).min(1e18) as usize, probability(random)));
    discrete(|random| NegativeBinomial::new(magnitude(random), probability(random)));
}

#[test]
fn a_very_wide_normal_truncates_to_a_uniform() {
    for sd in [1e5, 1e12, 1e17, 1e154, f64::MAX] {
        let law = Truncated::new(Normal::new(0.0, sd), 0.0, 1.0);
        assert_near(law.log_prob(&0.2), 0.0, 1e-10, "a normal");
        let law = Truncated::new(HalfNormal::new(sd), 0.0, 2.0);
        assert_near(law.log_prob(&0.2), 0.5_f64.ln(), 1e-9, "a half normal");
    }
}

#[test]
fn a_very_remote_normal_truncates_to_an_exponential() {
    for distance in [1e5, 1e9, 1e200] {
        let law = Truncated::new(Normal::new(-distance, 1.0), 0.0, f64::INFINITY);
        assert_near(law.log_prob(&(2.0 / distance)), distance.ln() - 2.0, 1e-9, "the density");
        let median = sorted_draws(&law, DRAWS)[DRAWS / 2] * distance;
        assert!(((-median).exp() - 0.5).abs() < TOLERANCE, "{median}");
    }
    let law = Truncated::new(Normal::new(0.0, 1.0), 1e9, f64::INFINITY);
    assert_near(law.log_prob(&1e9), 1e9_f64.ln(), 1e-9, "narrower than a number");
}

#[test]
fn a_lopsided_beta_has_its_mean() {
    let mean = sorted_draws(&Beta::new(0.5, 1e17), 40_000).iter().sum::<f64>() / 40_000.0;
    // Five standard errors.
    assert!((mean * 1e17 - 0.5).abs() < 0.018, "{mean}");
}

#[test]
fn huge_counts_keep_their_digits() {
    let peak = |variance: f64| Normal::new(0.0, variance.sqrt()).log_prob(&0.0);
    let (half, count) = (500_000_000_000_000_000, 1_000_000_000_000_000_000);
    assert_near(Poisson::new(1e18).log_prob(&count), peak(1e18), 1e-12, "Poisson");
    assert_near(Binomial::new(count, 0.5).log_prob(&half), peak(0.25e18), 1e-12, "binomial");
    assert_near(NegativeBinomial::new(1e18, 0.5).log_prob(&count), peak(2e18), 1e-12, "negative");
    assert_near(Gamma::new(1e18, 1.0).log_prob(&1e18), peak(1e18), 1e-12, "gamma");
    assert_near(Beta::new(5e17, 5e17).log_prob(&0.5), peak(0.25e-18), 1e-12, "beta");
    let shares = Dirichlet::new(&[5e17, 5e17]).log_prob(&vec![0.5, 0.5]);
    assert_near(shares, peak(0.25e-18), 1e-12, "Dirichlet");
    let counts = Multinomial::new(count, &[1.0, 1.0]).log_prob(&vec![half, half]);
    assert_near(counts, peak(0.25e18), 1e-12, "multinomial");
    let rare = Categorical::new(&[1e-300, 1e300]).log_prob(&0);
    assert_near(rare, -600.0 * 10_f64.ln(), 1e-12, "categorical");
}

#[test]
fn vanishing_concentrations_pick_a_corner_in_proportion() {
    let random = &mut Random::new(1);
    let law = Dirichlet::new(&[1e-310, 3e-310]);
    let first = (0..DRAWS).filter(|_| law.sample(random)[0] > 0.5).count();
    assert!((first as f64 / DRAWS as f64 - 0.25).abs() < TOLERANCE, "{first}");
}

#[test]
fn a_vague_precision_of_a_truncated_normal_has_its_evidence() {
    let random = &mut Random::new(1);
    let (mut evidence, mut vague) = (0.0, 0.0);
    for _ in 0..40_000 {
        let precision = Gamma::new(0.01, 0.01).sample(random);
        let law = Truncated::new(Normal::new(0.0, precision.powf(-0.5)), 0.0, 1.0);
        law.check().unwrap();
        let weight = [0.2, 0.5, 0.9].iter().map(|x| law.log_prob(x)).sum::<f64>().exp();
        evidence += weight;
        vague += if precision < 1e-10 { weight } else { 0.0 };
    }
    // Five standard errors.
    assert_near((evidence / 40_000.0).ln(), -0.0281, 0.004, "the log evidence");
    assert_near(vague / evidence, 0.785, 0.006, "the share of tiny precisions");
}
