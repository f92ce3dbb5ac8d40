//! `nuts`, `vi` and `map` against exact answers, and on models that would fool a stale gradient.

use std::sync::atomic::{AtomicU64, Ordering};

use ppl_infer::algorithm::{Concern, NoUTurn};
use ppl_infer::distributions::Truncatable;
use ppl_infer::prelude::*;

fn concerns<T>(posterior: &Posterior<T>) -> Vec<Concern> {
    posterior.report().stats.warnings.iter().map(|warning| warning.concern).collect()
}

/// Each mean is within five of its own standard errors, and those are small.
#[track_caller]
fn has_means<const N: usize>(
    line: &str,
    right: [f64; N],
    model: impl Fn(&mut Context) -> Result<[f64; N], Halt> + Sync,
) -> Posterior<[f64; N]> {
    let posterior = infer(&model, line).unwrap();
    for (index, right) in right.into_iter().enumerate() {
        let summary = posterior.map(|all| all[index]).summary().unwrap();
        let (mean, sd) = (summary.estimates[0].mean, summary.estimates[0].sd.value);
        let error = mean.error.unwrap();
        assert!((mean.value - right).abs() < 5.0 * error, "{line}, {index}: {mean:?}, not {right}");
        assert!(error < 0.08 * sd, "{line}, {index}: {mean:?}");
    }
    posterior
}

/// P(x > 0) = 1/2 in the prior, and the mean of a half is this.
const HALF_MEAN: f64 = 0.797_884_560_8;

#[test]
fn every_support_under_every_algorithm() {
    let model = |cx: &mut Context| {
        let rate = cx.sample_real(Gamma::new(3.0, 2.0))?;
        cx.observe(Poisson::new(rate), 4)?;
        let bias = cx.sample_real(Beta::new(2.0, 2.0))?;
        cx.observe(Binomial::new(10, bias), 7)?;
        let below = cx.sample_real(Uniform::new(-bias, bias * 3.0))?;
        let shares = cx.sample_real(Dirichlet::new(&[2.0, 3.0, 4.0]))?;
        cx.observe(Categorical::new(&shares), 1)?;
        let sorted = cx.sample_real(Sorted::new(Uniform::new(0.0, 1.0), 2))?;
        let factor = cx.sample_real(LkjCholesky::new(2, 2.0))?;
        Ok([rate, bias, below, shares[1], sorted[1], factor[2].powi(2)].map(Real::value))
    };
    let right = [7.0 / 3.0, 9.0 / 14.0, 9.0 / 14.0, 0.4, 2.0 / 3.0, 0.2];
    let log_evidence = NegativeBinomial::new(3.0, 2.0 / 3.0).log_prob(&4)
        + BetaBinomial::new(10, 2.0, 2.0).log_prob(&7)
        - 3.0_f64.ln();
    for line in ["nuts", "vi", "vi family=diagonal", "map", "mh", "importance samples=20000"] {
        let posterior = has_means(line, right, model);
        assert_eq!(concerns(&posterior), [], "{line}");
        let found = posterior.log_evidence();
        assert!(found.is_none_or(|found| (found - log_evidence).abs() < 0.05), "{line}: {found:?}");
    }
}

#[test]
fn a_logit_keeps_the_observation_that_a_probability_would_lose() {
    let model = |cx: &mut Context| {
        let b = cx.sample_real(Normal::new(0.0, 2.0))?;
        cx.observe(Binomial::from_logit(2000, b), 1500)?;
        cx.observe(Bernoulli::from_logit(50.0 * b), false)?;
        Ok([b.value()])
    };
    for line in ["nuts", "map", "vi"] {
        has_means(line, [0.96936], model);
    }
}

#[test]
fn a_model_of_plain_numbers_runs_by_differences_and_is_told_so() {
    let model = |cx: &mut Context| {
        let (x, y) = (cx.sample(Normal::new(0.0, 1.0))?, cx.sample_real(Normal::new(0.0, 1.0))?);
        cx.observe(Normal::new(x + y, 0.01), 2.0)?;
        Ok([x, y.value()])
    };
    for line in ["nuts", "vi", "map"] {
        assert_eq!(concerns(&has_means(line, [1.0; 2], model)), [Concern::FiniteDifferences]);
    }
}

#[test]
fn a_replay_never_outlives_what_it_assumed() {
    // Each makes the positive half of a standard normal three times as likely.
    type Tilt = fn(&mut Context, Real) -> Result<(), Halt>;
    let tilts: [Tilt; 5] = [
        |cx, x| cx.factor(if x > 0.0 { 3.0_f64.ln() } else { 0.0 }),
        |cx, x| if x > 0.0 { cx.factor(3.0_f64.ln()) } else { Ok(()) },
        |cx, x| cx.factor(f64::from(x.value() > 0.0) * 3.0_f64.ln()),
        |cx, x| if x.value() > 0.0 { cx.factor(3.0_f64.ln()) } else { Ok(()) },
        |cx, x| {
            let is_positive = std::thread::scope(|scope| scope.spawn(|| x > 0.0).join().unwrap());
            cx.factor(f64::from(is_positive) * 3.0_f64.ln())
        },
    ];
    for tilt in tilts {
        has_means("nuts chains=2 samples=700 warmup=200", [0.5 * HALF_MEAN], |cx| {
            let x = cx.sample_real(Normal::new(0.0, 1.0))?;
            tilt(cx, x).map(|()| [x.value()])
        });
    }
}

#[test]
fn other_moves_cross_walls_branches_and_discrete_choices() {
    has_means("nuts", [0.0], |cx| {
        let x = cx.sample_real(Normal::new(0.0, 1.0))?;
        cx.condition(x.abs() > 1.0).map(|()| [x.value()])
    });
    // The two sides have the evidence N(1; 0, √2) and N(1; 0, 1).
    let [wide, narrow] = [2.0_f64, 1.0].map(|v| Normal::new(0.0, v.sqrt()).log_prob(&1.0).exp());
    let share = wide / (wide + narrow);
    for is_discrete in [true, false] {
        let model = |cx: &mut Context| {
            let has_effect = match is_discrete {
                true => cx.sample(Bernoulli::new(0.5))?,
                false => cx.sample_real(Normal::new(0.0, 1.0))? > 0.0,
            };
            let effect =
                if has_effect { cx.sample_real(Normal::new(0.0, 1.0))? } else { 0.0.into() };
            cx.observe(Normal::new(effect, 1.0), 1.0)?;
            Ok([f64::from(has_effect), effect.value()])
        };
        has_means("nuts", [share, share / 2.0], model);
        for line in ["vi", "map"] {
            assert!(infer(&model, line).err().unwrap().to_string().contains("use `nuts`"));
        }
    }
}

#[test]
fn choices_in_a_fold_and_given_values_are_differentiated() {
    let walk = |cx: &mut Context| {
        let last =
            cx.fold(Real::from(0.0), 0..20, |cx, at, _| cx.sample_real(Normal::new(at, 1.0)))?;
        cx.sample_real(Normal::new(last, 1.0).named("end")).map(|_| last)
    };
    let posterior = Inference::new("nuts").unwrap().given("end", 21.0).run(&walk).unwrap();
    assert!((posterior.expectation(|last| last.value()) - 20.0).abs() < 0.1);
    assert_eq!(concerns(&posterior), []);
}

#[test]
fn the_metric_learns_scales_and_correlations() {
    for (size, seed) in [(4, 0), (40, 0), (40, 1), (40, 2)] {
        let model = |cx: &mut Context| {
            let scale = |index: usize| 10_f64.powi(index as i32 % 4 * 3 - 4);
            let mut sum = Real::from(0.0);
            for index in 0..size {
                sum += cx.sample_real(Normal::new(0.0, scale(index)))? / scale(index);
            }
            cx.observe(Normal::new(sum, 0.03), 3.0).map(|()| [sum.value()])
        };
        let posterior = has_means(&format!("nuts chains=2 samples=500 seed={seed}"), [3.0], model);
        assert!(posterior.report().stats.counts["gradients"] < 20 * 1000, "{size}");
    }
}

/// The logarithm of each is skewed, one to the left and one to the right.
#[test]
fn skewed_coordinates_keep_their_tails() {
    let posterior = has_means("nuts samples=4000", [0.7, 0.1, 0.1], |cx| {
        let small = cx.sample_real(Gamma::new(0.7, 1.0))?;
        let large = cx.sample_real(InverseGamma::new(1.0, 1.0))?;
        let (small, large) = (small.value(), large.value());
        let is_tiny = Gamma::new(0.7, 1.0).tails(small).log_below < 0.1_f64.ln();
        Ok([small, f64::from(is_tiny), f64::from(large > -1.0 / 0.9_f64.ln())])
    });
    assert_eq!(concerns(&posterior), []);
}

fn advises_non_centring<T>(posterior: &Posterior<T>) -> bool {
    posterior.report().stats.warnings.iter().any(|own| own.message.contains("mean + scale * z"))
}

#[test]
fn a_centred_funnel_is_followed_into_its_neck() {
    let funnel = |width: usize| {
        move |cx: &mut Context| {
            let v = cx.sample_real(Normal::new(0.0, 3.0))?;
            cx.repeat(width, |cx| cx.sample_real(Normal::new(0.0, (v / 2.0).exp())))?;
            Ok([v.value(), f64::from(v < -6.0)])
        }
    };
    assert_eq!(concerns(&has_means("nuts samples=10000", [0.0, 0.02275], funnel(1))), []);
    has_means("nuts samples=3000", [0.0, 0.02275], funnel(9));
    assert!(advises_non_centring(&infer(&funnel(30), "nuts samples=200 warmup=100").unwrap()));
    assert_eq!(concerns(&infer(&funnel(9), "vi").unwrap()), [Concern::PoorApproximation]);
}

#[test]
fn moves_of_a_scale_carry_bounded_choices_along() {
    let posterior = has_means("nuts samples=2000", [0.0, 0.0, 1.0], |cx| {
        let scale = cx.sample_real(LogNormal::new(-3.0, 1.0))?;
        let mean = cx.sample_real(Normal::new(0.0, 0.1))?;
        let sizes = cx.repeat(12, |cx| cx.sample_real(LogNormal::new(mean, scale)))?;
        Ok([scale.ln() + 3.0, mean, ((sizes[3].ln() - mean) / scale).square()].map(Real::value))
    });
    assert!(posterior.report().stats.moves.iter().any(|own| own.0 == "scale"));
}

#[test]
fn a_model_that_is_not_centred_is_not_told_that_it_is() {
    let heavy = |cx: &mut Context| {
        let x = cx.repeat(20, |cx| cx.sample_real(Normal::new(0.0, 1e4)))?;
        cx.factor(-10.5 * x.iter().map(|x| x * x).sum::<Real>().ln_1p())
    };
    let posterior = infer(&heavy, "nuts samples=1000").unwrap();
    assert!(
        concerns(&posterior).contains(&Concern::SlowEnergy) && !advises_non_centring(&posterior)
    );
}

#[test]
fn steps_are_cut_at_a_cliff_and_taken_whole_over_a_jump() {
    let cliff = has_means("nuts samples=4000", [HALF_MEAN - 0.0031], |cx| {
        let x = cx.sample_real(Normal::new(0.0, 1.0))?;
        cx.factor(-0.5 * (200.0 * x.min(0.0)).powi(2)).map(|()| [x.value()])
    });
    assert_eq!(concerns(&cliff), []);
    // The jump makes up for the prior odds of the tail beyond 2.5, which is then half of the whole.
    has_means("nuts samples=10000", [0.5], |cx| {
        let x = cx.sample_real(Normal::new(0.0, 1.0))?;
        cx.factor(if x > 2.5 { 5.0754 } else { 0.0 }).map(|()| [f64::from(x > 2.5)])
    });
}

#[test]
fn a_fault_that_the_posterior_reaches_is_an_error() {
    let model = |cx: &mut Context| {
        let rate = cx.sample_real(Normal::new(1.0, 0.4))?;
        cx.sample_real(Normal::new(0.0, 1.0))?;
        cx.observe(Poisson::new(rate), 0)
    };
    for seed in 0..4 {
        let text = infer(&model, format!("nuts seed={seed}")).err().unwrap().to_string();
        assert!(text.contains("Poisson's rate must be"), "{text}");
    }
}

#[test]
fn a_sum_is_seldom_run_and_keeps_an_outcome_that_was_impossible() {
    let runs = AtomicU64::new(0);
    let model = |cx: &mut Context| {
        let x = cx.sample_real(Normal::new(0.0, 1.0))?;
        let inner = cx.marginalize("enumerate", &|cx: &mut Context| {
            let is_heavy = cx.sample(Bernoulli::new(x.logistic()))?;
            runs.fetch_add(is_heavy.into(), Ordering::Relaxed);
            cx.factor(if is_heavy { 3.0_f64.ln() } else { 0.0 })
        })?;
        Ok([inner.log_evidence().unwrap_or(0.0).exp() - 2.0 * x.logistic().value()])
    };
    let posterior = infer(&model, "nuts chains=1 samples=8000").unwrap();
    assert!(posterior.iter().all(|([one], _)| (one - 1.0).abs() < 1e-9));
    assert!(runs.into_inner() < 4000);

    // Beyond 1.5, where the prior has this share, the weight rises from 1 to 5 at once.
    let share = 0.066_807;
    let posterior = has_means("nuts", [5.0 * share / (1.0 + 4.0 * share)], |cx| {
        let x = cx.sample_real(Normal::new(0.0, 1.0))?;
        cx.marginalize("enumerate", &|cx: &mut Context| {
            let is_heavy = cx.sample(Bernoulli::new(0.5 * (x - 1.5).signum().max(0.0)))?;
            cx.factor(if is_heavy { 9.0_f64.ln() } else { 0.0 })
        })?;
        Ok([f64::from(x.value() > 1.5)])
    });
    // A replay that had been found wrong would have left it to finite differences.
    assert_eq!(concerns(&posterior), []);
}

#[test]
fn approximations_weigh_their_peaks_and_give_the_mode() {
    let peaks = |cx: &mut Context| {
        let parts = [Normal::new(-3.0, 0.2), Normal::new(3.0, 0.2)];
        Ok([cx.sample_real(Mixture::new(&[1.0, 3.0], &parts))?.value()])
    };
    has_means("map", [1.5], peaks);
    has_means("vi starts=12", [1.5], peaks);
    let coin = |cx: &mut Context| {
        let bias = cx.sample_real(Beta::new(2.0, 2.0))?;
        cx.observe(Binomial::new(10, bias), 7).map(|()| bias.value())
    };
    let mode = infer(&coin, "map samples=0").unwrap();
    assert!((mode.expectation(|&bias| bias) - 8.0 / 12.0).abs() < 1e-5);
    let log_evidence = BetaBinomial::new(10, 2.0, 2.0).log_prob(&7);
    assert!((mode.log_evidence().unwrap() - log_evidence).abs() < 0.05);
}

#[test]
fn tempered_particles_move_by_trajectories() {
    let model = |cx: &mut Context| {
        let means = cx.repeat(10, |cx| cx.sample_real(Normal::new(0.0, 1.0)))?;
        cx.observe_each(&means, |mean| (Normal::new(*mean, 0.1), 1.0)).map(|()| means[0].value())
    };
    let tempered = Inference::new("smc temper=true particles=400 rejuvenate=2").unwrap();
    let posterior = tempered.transition(NoUTurn::default()).run(&model).unwrap();
    let log_evidence = 10.0 * Normal::new(0.0, 1.01_f64.sqrt()).log_prob(&1.0);
    assert!((posterior.log_evidence().unwrap() - log_evidence).abs() < 0.8);
    assert!((posterior.sd(|&mean| mean) - 0.0995).abs() < 0.015);
}
