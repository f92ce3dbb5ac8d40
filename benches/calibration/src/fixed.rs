//! Models with one structure, and their answers by closed forms, recursions or quadrature.

use ppl_infer::prelude::*;

use crate::known::Known;

/// The masses of a fine grid from `low` to `high`, under a log density.
fn grid(low: f64, high: f64, log_density: impl Fn(f64) -> f64) -> Vec<(f64, f64)> {
    let width = (high - low) / 20_000.0;
    let points = (0..20_000).map(|at| low + width * (f64::from(at) + 0.5));
    points.map(|x| (x, width * log_density(x).exp())).collect()
}

fn normal(mean: f64, sd: f64, x: f64) -> f64 {
    Normal::new(mean, sd).log_prob(&x)
}

pub fn all() -> Vec<Known> {
    vec![coin(), tail(), rare(), tries(), modes(), tied(), schools(), walk(), weather()]
}

fn coin() -> Known {
    let masses = grid(0.0, 1.0, |p| Binomial::new(20, p).log_prob(&14));
    Known::by_masses("a coin's bias", masses, |cx| {
        let bias = cx.sample(Beta::new(1.0, 1.0))?;
        cx.observe(Binomial::new(20, bias), 14).map(|()| bias)
    })
}

fn tail() -> Known {
    let masses =
        grid(-5.0, 15.0, |x| normal(0.0, 2.0, x) + normal(x, 1.0, 5.5) + normal(x, 1.0, 6.5));
    Known::by_masses("a mean in the tail", masses, |cx| {
        let mean = cx.sample(Normal::new(0.0, 2.0))?;
        cx.observe(Normal::new(mean, 1.0), 5.5)?;
        cx.observe(Normal::new(mean, 1.0), 6.5).map(|()| mean)
    })
}

fn rare() -> Known {
    Known::by_masses("a rare cause", [(1.0, 0.001 * 0.95), (0.0, 0.999 * 0.01)], |cx| {
        let is_ill = cx.sample(Bernoulli::new(0.001))?;
        cx.observe(Bernoulli::new(if is_ill { 0.95 } else { 0.01 }), true)?;
        Ok(f64::from(is_ill))
    })
}

fn tries() -> Known {
    let mass =
        |n: i32| (f64::from(n), 0.5_f64.powi(n) * Poisson::new(f64::from(n)).log_prob(&6).exp());
    Known::by_masses("a recursion", (1..100).map(mass), |cx| {
        let mut tries = 1.0;
        while cx.sample(Bernoulli::new(0.5))? {
            tries += 1.0;
        }
        cx.observe(Poisson::new(tries), 6).map(|()| tries)
    })
}

fn modes() -> Known {
    let masses = grid(-4.0, 4.0, |x| normal(0.5, 2.0, x) + normal(x * x, 0.1, 9.0));
    Known::by_masses("two modes", masses, |cx| {
        let x = cx.sample(Normal::new(0.5, 2.0))?;
        cx.observe(Normal::new(x * x, 0.1), 9.0).map(|()| x)
    })
}

/// Coins that would all rather agree.
fn tied() -> Known {
    let pull = |heads: usize| (heads as f64 - 12.0).powi(2) / 6.0;
    let mass =
        |heads| (heads as f64, (Binomial::new(24, 0.51).log_prob(&heads) + pull(heads)).exp());
    Known::by_masses("24 tied coins", (0..=24).map(mass), move |cx| {
        let coins = cx.repeat(24, |cx| cx.sample(Bernoulli::new(0.51)))?;
        let heads = coins.into_iter().filter(|&own| own).count();
        cx.factor(pull(heads)).map(|()| heads as f64)
    })
}

/// The spread among the eight schools (Rubin, 1981), with the means integrated out for the answer.
fn schools() -> Known {
    const SCHOOLS: [(f64, f64); 8] = [
        (28.0, 15.0),
        (8.0, 10.0),
        (-3.0, 16.0),
        (7.0, 11.0),
        (-1.0, 9.0),
        (1.0, 11.0),
        (18.0, 10.0),
        (12.0, 18.0),
    ];
    let masses = grid(0.0, 100.0, |spread| {
        let (mut mean, mut variance, mut sum) =
            (0.0, 25.0, Exponential::new(0.2).log_prob(&spread));
        for (effect, error) in SCHOOLS {
            let total = variance + spread * spread + error * error;
            sum += normal(mean, total.sqrt(), effect);
            (mean, variance) =
                (mean + variance / total * (effect - mean), variance - variance * variance / total);
        }
        sum
    });
    Known::by_masses("eight schools", masses, |cx| {
        let mean = cx.sample_real(Normal::new(0.0, 5.0))?;
        let spread = cx.sample_real(Exponential::new(0.2))?;
        for (effect, error) in SCHOOLS {
            let own = cx.sample_real(Normal::new(0.0, 1.0))?;
            cx.observe(Normal::new(mean + spread * own, error), effect)?;
        }
        Ok(spread.value())
    })
}

/// The last position of a random walk, by the Kalman filter.
fn walk() -> Known {
    let readings: Vec<f64> = (0..100).map(|time| 3.0 * (f64::from(time) / 5.0).sin()).collect();
    let (mut mean, mut variance, mut log_evidence) = (0.0, 0.0, 0.0);
    for &reading in &readings {
        variance += 1.0_f64;
        log_evidence += normal(mean, (variance + 1.0).sqrt(), reading);
        variance /= variance + 1.0;
        mean += variance * (reading - mean);
    }
    let model = move |cx: &mut Context| {
        cx.fold(0.0, &readings, |cx, before, &reading| {
            let now = cx.sample(Normal::new(before, 1.0))?;
            cx.observe(Normal::new(now, 1.0), reading).map(|()| now)
        })
    };
    Known { name: "a random walk", model: Box::new(model), mean, sd: variance.sqrt(), log_evidence }
}

/// The last state of a hidden Markov model, by the forward recursion.
fn weather() -> Known {
    let umbrellas: Vec<bool> = (0..50).map(|day| day % 7 < 3 || day % 11 == 0).collect();
    let next = |rains: bool| Bernoulli::new(if rains { 0.8 } else { 0.2 });
    let mut masses = [1.0, 0.0];
    for umbrella in &umbrellas {
        masses = [false, true].map(|now| {
            let from =
                |before: bool| masses[usize::from(before)] * next(before).log_prob(&now).exp();
            (from(false) + from(true)) * next(now).log_prob(umbrella).exp()
        });
    }
    Known::by_masses("a hidden Markov model", [0.0, 1.0].into_iter().zip(masses), move |cx| {
        let day = |cx: &mut Context, before, &umbrella: &bool| {
            let rains = cx.sample(next(before))?;
            cx.observe(next(rains), umbrella).map(|()| rains)
        };
        cx.fold(false, &umbrellas, day).map(f64::from)
    })
}
