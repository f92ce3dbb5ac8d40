//! Bugs that other engines shipped, each as a small model with its right answer.
//!
//! The bugs of conditional SMC are in `exact`, and those of densities in `ppl-core`'s tests.

use ppl_infer::prelude::*;
use ppl_infer::{Error, Fault};

use crate::agreement::{ENUMERATE, WEIGHTED, assert_agrees, case, coin};
use crate::state_space::sticky_chain;

/// With no full redraws to hide a wrong single-choice move.
const SINGLE_MOVES: &[&str] = &["mh samples=5000 chains=1 redraw=0"];

#[test]
fn the_number_of_choices_changes() {
    let model = |cx: &mut Context| Ok(coin(cx)? && coin(cx).map(|_| true)?);
    let exact = case(model).chances([(true, 0.5)]);
    exact.holds_everywhere();
    exact.holds_under(SINGLE_MOVES);
}

#[test]
fn a_support_grows_or_moves_away() {
    for (low, high) in [(1, 4), (3, 4)] {
        let model = |cx: &mut Context| {
            let heads = coin(cx)?;
            let (low, high) = if heads { (1, 2) } else { (low, high) };
            assert!((low..=high).contains(&cx.sample(DiscreteUniform::new(low, high))?));
            Ok(heads)
        };
        let exact = case(model).chances([(true, 0.5)]);
        exact.holds_everywhere();
        exact.holds_under(SINGLE_MOVES);
    }
}

#[test]
fn supports_are_disjoint_by_weight_by_value_or_by_type() {
    fn any_one<D: Distribution>(cx: &mut Context, distribution: D) -> Result<(), Halt> {
        cx.sample(distribution).map(drop)
    }
    let model = |cx: &mut Context| {
        let heads = coin(cx)?;
        cx.sample(Categorical::new(if heads { &[1.0, 0.0] } else { &[0.0, 1.0] }))?;
        cx.sample(Bernoulli::new(f64::from(heads)))?;
        cx.sample(Delta::new(heads.to_string()))?;
        cx.sample(Uniform::new(f64::from(heads), f64::from(heads) + 0.5))?;
        if heads {
            any_one(cx, DiscreteUniform::new(0_u8, 9))
        } else {
            any_one(cx, DiscreteUniform::new(0_i64, 9))
        }?;
        Ok(heads)
    };
    case(model).chances([(true, 0.5)]).holds_under(&["mh samples=20000 chains=1 redraw=0"]);
}

#[test]
fn a_walk_on_a_logarithm_needs_its_jacobian() {
    let exact = case(|cx| cx.sample(Gamma::new(3.0, 1.0))).moments(3.0, 3.0_f64.sqrt());
    exact.holds_under(SINGLE_MOVES);
}

#[test]
fn observations_are_no_part_of_a_proposal() {
    let model = |cx: &mut Context| {
        if coin(cx)? {
            return cx.observe(Normal::new(0.0, 1.0), 0.0).map(|()| true);
        }
        cx.observe(Normal::new(1.0, 1.0), 0.0).map(|()| false)
    };
    case(model).chances([(true, 1.0 / (1.0 + (-0.5_f64).exp()))]).holds_everywhere();
}

#[test]
fn a_memo_belongs_to_its_execution_and_its_creator() {
    let either = |cx: &mut Context| {
        let mut table = Memo::new();
        let mut lookup = |cx: &mut Context, key| table.get(cx, key, |cx, _| coin(cx));
        let holds = lookup(cx, 'a')? || lookup(cx, 'b')?;
        cx.condition(holds)?;
        lookup(cx, 'a')
    };
    case(either).chances([(true, 2.0 / 3.0)]).holds_everywhere();

    // The inner model cannot borrow the table mutably, so the value is drawn outside it.
    let nested = |cx: &mut Context| {
        let p = Memo::new().get(cx, (), |cx, _| cx.sample(Uniform::new(0.0, 1.0)))?;
        let inner = |cx: &mut Context| {
            cx.observe(Bernoulli::new(p), true)?;
            cx.sample(Bernoulli::new(p))
        };
        cx.sample(infer(&inner, "enumerate")?)
    };
    case(nested).chances([(true, 0.5)]).holds_under(&["importance samples=1000"]);
}

#[test]
fn the_prior_counts_once_and_moves_leave_weights_alone() {
    let model = |cx: &mut Context| {
        let rain = cx.sample(Bernoulli::new(0.2))?;
        cx.observe(Bernoulli::new(if rain { 0.9 } else { 0.3 }), true).map(|()| rain)
    };
    case(model).chances([(true, 3.0 / 7.0)]).log_evidence(0.42_f64.ln()).holds_everywhere();
}

#[test]
fn only_failing_runs_reach_a_factor() {
    let model = |cx: &mut Context| {
        let (mut time, mut bit) = (cx.sample(Exponential::new(1.0))?, false);
        while time < 5.0 {
            (time, bit) = (time + cx.sample(Exponential::new(1.0))?, !bit);
        }
        if bit { Ok(()) } else { cx.factor(f64::NEG_INFINITY) }
    };
    case(model).log_evidence(((1.0 - (-10.0_f64).exp()) / 2.0).ln()).holds_when_sampled();
}

#[test]
fn the_evidence_is_right_at_every_threshold() {
    let model = |cx: &mut Context| {
        let p = if coin(cx)? { 0.9 } else { 0.1 };
        (0..2).try_for_each(|_| cx.observe(Bernoulli::new(p), true))
    };
    case(model).log_evidence(0.41_f64.ln()).holds_under(&["smc ess=0", "smc ess=0.5", "smc ess=1"]);
}

#[test]
fn the_final_weights_count() {
    let model = |cx: &mut Context| {
        let x = cx.sample(Uniform::new(0.0, 1.0))?;
        cx.observe(Normal::new(x, 1.0), 1.0).map(|()| x)
    };
    case(model).expect(|&x| x, 0.540_137_7).log_evidence(-1.074_862_3).holds_when_sampled();
}

#[test]
fn particle_gibbs_reports_no_evidence() {
    assert_eq!(infer(&sticky_chain, "pg particles=3 sweeps=10").unwrap().log_evidence(), None);
}

#[test]
fn a_run_in_which_all_die_has_no_posterior_and_is_not_retried() {
    let model = |cx: &mut Context| {
        cx.sample(DiscreteUniform::new(0, 99)).and_then(|x| cx.condition(x == 0))
    };
    let evidence = |seed| match infer(&model, format!("smc particles=100 seed={seed}")) {
        Ok(posterior) => posterior.log_evidence().unwrap().exp(),
        Err(Error::AllParticlesDead { .. }) => 0.0,
        Err(error) => panic!("{error}"),
    };
    let batch = |batch: u64| (100 * batch..100 * batch + 100).map(evidence).sum::<f64>() / 100.0;
    assert_agrees(&(0..20).map(batch).collect::<Vec<_>>(), 0.01, 0.01, "the evidence");
}

#[test]
fn a_nan_weight_is_an_error_and_never_an_acceptance() {
    let model = |requires_positive: bool| {
        move |cx: &mut Context| {
            let x = cx.sample(Normal::new(0.0, 1.0))?;
            cx.condition(x > 0.0 || !requires_positive)?;
            cx.factor(x.ln()).map(|()| x)
        }
    };
    for line in WEIGHTED {
        let error = infer(&model(false), line).unwrap_err();
        assert!(
            matches!(&error, Error::Model(failure) if matches!(failure.fault(), Fault::InvalidWeight(_)))
        );
    }
    let exact = case(model(true)).expect(|&x| x, std::f64::consts::FRAC_PI_2.sqrt());
    exact.log_evidence(-0.5 * std::f64::consts::TAU.ln()).holds_under(WEIGHTED);
}

#[test]
fn mass_that_underflows_is_still_counted() {
    let high = |cx: &mut Context| Ok(cx.sample(Beta::new(0.001, 0.001))? > 0.5);
    case(high).chances([(true, 0.5)]).holds_when_sampled();
    // P(X < x) is x^0.001 / Γ(1.001) for so small an x.
    let tiny = |cx: &mut Context| Ok(cx.sample(Gamma::new(0.001, 1.0))? < 1e-300);
    case(tiny).chances([(true, 0.501_476_2)]).holds_when_sampled();
}

#[test]
fn a_weight_above_the_bound_is_an_error() {
    let model = |cx: &mut Context| {
        let narrow = coin(cx)?;
        cx.observe(Normal::new(0.0, if narrow { 0.1 } else { 1.0 }), 0.0).map(|()| narrow)
    };
    assert!(matches!(infer(&model, "rejection"), Err(Error::BoundExceeded { bound: 0.0, .. })));
    let lines = [ENUMERATE, WEIGHTED, &["rejection samples=1000 bound=1.4"]].concat();
    case(model).chances([(true, 10.0 / 11.0)]).holds_under(&lines);
}

#[test]
fn the_two_infinities_are_two_outcomes() {
    let model = |cx: &mut Context| Ok(if coin(cx)? { f64::INFINITY } else { f64::NEG_INFINITY });
    let marginal = infer(&model, "enumerate").unwrap().marginal(|&x| OrderedFloat(x));
    assert_eq!(marginal.iter().map(|(_, probability)| probability).collect::<Vec<_>>(), [0.5, 0.5]);
}

#[test]
fn mass_that_underflows_is_weighed_rightly_under_another_shape() {
    let model = |cx: &mut Context| {
        let heads = coin(cx)?;
        let shape = if heads { 0.001 } else { 0.003 };
        cx.sample(Gamma::new(shape, 1.0))?;
        cx.sample(Dirichlet::new(&[shape, 1.0]))?;
        cx.sample(Beta::new(1.0, 10.0 * shape)).map(|_| heads)
    };
    case(model)
        .chances([(true, 0.5)])
        .holds_under(&["mh samples=20000 chains=1", "pg particles=3 chains=1"]);
}

/// P(spike) = ½ N(0.5; 0, √2) / (½ N(0.5; 0, √2) + ½ N(0.5; 0, √5)), wherever the spike has moved.
#[test]
fn a_spike_that_moves_is_sampled_soundly() {
    let model = |cx: &mut Context| {
        let centre = cx.sample(Normal::new(0.0, 1.0))?;
        let parts = (Delta::new(centre), Normal::new(0.0, 2.0));
        let effect = cx.sample(Mixture::new(&[1.0, 1.0], &parts))?;
        cx.observe(Normal::new(effect, 1.0), 0.5)?;
        Ok(effect == centre)
    };
    let [spike, slab] = [2.0_f64, 5.0].map(|v| Normal::new(0.0, v.sqrt()).log_prob(&0.5).exp());
    let found = infer(&model, "mh samples=20000").unwrap().probability(|&is_spike| is_spike);
    assert!((found - spike / (spike + slab)).abs() < 0.02, "{found}");
}

#[test]
fn tempering_is_unsure_of_an_evidence_whose_rare_cause_no_particle_began_with() {
    let model = |cx: &mut Context| {
        let is_ill = cx.sample(Bernoulli::new(0.001))?;
        cx.observe(Bernoulli::new(if is_ill { 0.95 } else { 0.01 }), true).map(|()| is_ill)
    };
    let exact = (0.001_f64 * 0.95 + 0.999 * 0.01).ln();
    for seed in 900..920 {
        let posterior = infer(&model, format!("smc temper=true seed={seed}")).unwrap();
        let miss = (posterior.log_evidence().unwrap() - exact).abs();
        assert!(miss < 4.0 * posterior.report().evidence_error.unwrap(), "seed {seed}");
    }
}
