//! Ordinary models that break what an algorithm might assume get the right answer, or an error.

use ppl_infer::prelude::*;
use ppl_infer::{Error, Fault, State};

use crate::agreement::{assert_close, case, coin};

const LINES: [&str; 5] = [
    "importance samples=500",
    "mh samples=500 warmup=100",
    "smc particles=500",
    "pg particles=5 sweeps=50",
    "enumerate",
];

fn fault<T>(result: Result<Posterior<T>, Error>) -> Fault {
    match result {
        Err(Error::Model(failure)) => failure.into_parts().0,
        other => panic!("{:?}", other.map(|_| "a posterior")),
    }
}

#[test]
fn an_endless_enumeration_finds_the_same_peak_in_any_units() {
    for (unit, points, nuisance, peak) in
        [(1e-3, 20, 300, 120), (1.0, 20, 300, 120), (1e-3, 200, 20, 1500)]
    {
        for form in ["at once", "factor", "fold"].into_iter().take(if points == 20 { 3 } else { 1 })
        {
            let model = |cx: &mut Context| {
                let count = cx.sample(Geometric::new(0.5))?;
                cx.sample(DiscreteUniform::new(1, nuisance))?;
                let parts = [
                    Normal::new(count as f64 * unit, 0.3 * unit),
                    Normal::new(0.0, 3.0 * f64::from(peak) * unit),
                ];
                let (mixture, point) = (Mixture::new(&[1.0, 1.0], &parts), f64::from(peak) * unit);
                if form == "fold" {
                    cx.fold((), 0..points, |cx, (), _| cx.observe(&mixture, point))?;
                } else if form == "factor" {
                    cx.factor(points as f64 * mixture.log_prob(&point))?;
                } else {
                    cx.observe_each(0..points, |_| (&mixture, point))?;
                }
                Ok(count)
            };
            let counts = infer(&model, "enumerate").unwrap().marginal(|&count| count);
            assert_eq!(*counts.mode(), peak as usize, "{unit}, {points} points, {form}");
        }
    }
}

#[test]
fn a_guide_that_leaves_out_what_the_model_allows_is_an_error() {
    let (die, small_die) = (DiscreteUniform::new(1, 6), DiscreteUniform::new(1, 3));
    for line in LINES {
        let narrow = |cx: &mut Context| cx.guided(die, small_die);
        assert!(matches!(fault(infer(&narrow, line)), Fault::NarrowGuide(_)), "{line}");
        // The first gap is ruled out, and hides the second.
        let second = |cx: &mut Context| {
            let first = cx.guided(die, small_die)?;
            cx.condition(first <= 3)?;
            cx.guided(Poisson::new(0.01), DiscreteUniform::new(0, 9))
        };
        assert!(matches!(fault(infer(&second, line)), Fault::NarrowGuide(_)), "{line}");
        let ruled_out = |cx: &mut Context| {
            let face = cx.guided(die, small_die)?;
            cx.condition(face <= 3).map(|()| face)
        };
        assert!(infer(&ruled_out, line).is_ok(), "{line}");
    }
    let bell = Normal::new(0.0, 1.0);
    let half = |cx: &mut Context| cx.guided(bell, Exponential::new(1.0));
    let box_of = |cx: &mut Context| cx.guided(bell, Uniform::new(-6.0, 6.0));
    assert!(matches!(fault(infer(&half, "importance")), Fault::NarrowGuide(_)));
    assert!(matches!(fault(infer(&box_of, "smc")), Fault::NarrowGuide(_)));
    let nested = |cx: &mut Context| cx.sample(infer(&half, "importance samples=10")?);
    assert!(matches!(fault(infer(&nested, "enumerate")), Fault::NarrowGuide(_)));
    let positive = |cx: &mut Context| half(cx).and_then(|x| cx.condition(x >= 0.0).map(|()| x));
    case(positive)
        .expect(|&x| x, (2.0 / std::f64::consts::PI).sqrt())
        .holds_under(&["importance samples=2000"]);
}

/// The state rounds to 0.0 or -0.0, and the next step tells them apart.
fn signed_zeros<S: State>(wrap: fn(f64) -> S, read: fn(&S) -> f64) {
    let step = move |cx: &mut Context, state: S, _| {
        cx.observe(Normal::new(read(&state).signum(), 1.0), 0.5)?;
        let x = *cx.choose(&[-0.3_f64, 0.3, 0.8])?;
        Ok((wrap(x.round()), x))
    };
    let exact = 2.0 / (2.0 + (-1.0_f64).exp());
    let path = case(|cx| Ok(cx.scan(wrap(0.0), 0..4, step)?[1]));
    path.expect(|&x| f64::from(x > 0.0), exact)
        .holds_under(&["mh samples=5000 warmup=100 chains=1 redraw=0"]);
    let before_last = case(|cx| {
        let both = |cx: &mut Context, (state, _): (S, bool), time| {
            let was_positive = read(&state).is_sign_positive();
            Ok((step(cx, state, time)?.0, was_positive && time == 3))
        };
        Ok(cx.fold((wrap(0.0), false), 0..4, both)?.1)
    });
    let ancestors = "pg particles=3 sweeps=1500 warmup=10 chains=1 ess=1 ancestors=true";
    before_last.chances([(true, exact)]).holds_under(&[ancestors]);
}

#[test]
fn the_sign_of_a_zero_in_a_state_is_not_lost() {
    signed_zeros(|x| x, |&x| x);
    signed_zeros(|x| (7_u8, Some(x)), |state| state.1.unwrap());
    signed_zeros(|x| (vec![x], 1), |state| state.0[0]);
}

#[test]
fn a_point_mass_is_not_weighed_against_a_density() {
    for chance in [0.5, 0.01] {
        let either = |cx: &mut Context| {
            let is_exact = cx.sample(Bernoulli::new(chance))?;
            if is_exact {
                cx.observe(Delta::new(0.0), 0.0)
            } else {
                cx.observe(Normal::new(0.0, 0.1), 0.0)
            }
        };
        for line in ["enumerate", "importance samples=2000", "mh", "smc"] {
            assert!(matches!(fault(infer(&either, line)), Fault::MassAndDensity(_)), "{line}");
        }
    }
    let hurdle = |cx: &mut Context| {
        let often = coin(cx)?;
        let weights = if often { [0.6, 0.4] } else { [0.2, 0.8] };
        let parts = (Delta::new(0.0), Normal::new(0.0, 0.1));
        cx.observe(Mixture::new(&weights, &parts), 0.0)?;
        cx.observe(Normal::new(0.0, 1.0), 0.0).map(|()| often)
    };
    assert_close(infer(&hurdle, "enumerate").unwrap().probability(|&often| often), 0.75);
}

#[test]
fn a_filter_runs_on_a_system_whose_prior_overflows() {
    let (mut random, mut state) = (Random::new(1), 0.0);
    let mut log = Vec::new();
    for _ in 0..3000 {
        let control = -1.5 * state;
        state = 0.3 * random.normal();
        log.push((control, state + 0.1 * random.normal()));
    }
    let model = |cx: &mut Context| {
        cx.fold(0.0, &log, |cx, state, &(control, reading)| {
            let state = cx.sample(Normal::new(1.5 * state + control, 0.3))?;
            cx.observe(StudentT::new(4.0, state, 0.1), reading).map(|()| state)
        })
    };
    let last = infer(&model, "smc particles=400").unwrap().expectation(|&last| last);
    assert!((last - state).abs() < 0.5);
}

#[test]
fn an_overflow_says_how_to_rule_it_out() {
    let model = |rules_out: bool| {
        move |cx: &mut Context| {
            let size = cx.sample(Normal::new(0.0, 3.0))?.exp().exp();
            cx.condition(size.is_finite() || !rules_out)?;
            cx.observe(Normal::new(size, 1.0), 5.0)
        }
    };
    let line = "smc particles=500 temper=true";
    assert!(
        infer(&model(false), line).unwrap_err().to_string().contains("cx.condition(x.is_finite())")
    );
    assert!(infer(&model(true), line).is_ok());
}

#[test]
fn choices_at_one_line_and_column_of_two_files_are_told_apart() {
    mod wide {
        include!("same_place/wide.rs");
    }
    mod narrow {
        include!("same_place/narrow.rs");
    }
    let model = |cx: &mut Context| {
        let both = (wide::draw(cx)?, narrow::draw(cx)?);
        cx.observe(Normal::new(both.0, 100.0), 0.0)?;
        cx.observe(Normal::new(both.1, 0.001), 0.0).map(|()| both)
    };
    let summary = infer(&model, "mh samples=5000").unwrap().summary().unwrap();
    assert!(summary.least_ess().unwrap().1 > 4000.0, "{summary}");
}

#[test]
fn traces_refuse_another_model_a_wrong_type_and_half_of_the_rows() {
    let model = |reading: f64, factor: f64| {
        move |cx: &mut Context| {
            let mean = cx.guided(Normal::new(0.0, 1.0).named("mean"), Normal::new(0.5, 1.5))?;
            cx.observe(Normal::new(mean, 1.0), reading)?;
            cx.factor(factor * mean * mean)
        }
    };
    let traced = |model| infer(model, "importance samples=20 traces=true").unwrap();
    let (usual, censored) = (model(1.0, 0.0), model(1.0, -1.0));
    let posterior = traced(&usual);
    assert!(posterior.log_likelihoods(&usual).unwrap().iter().all(|(row, _)| row.len() == 1));
    assert!(posterior.traces(&model(1.1, 0.0), drop).is_err());
    assert!(posterior.traces(&|_| Ok(()), drop).is_err());
    assert!(matches!(
        posterior.traces(&usual, |own| own.replicates::<usize>()),
        Err(Error::WrongType("usize"))
    ));
    assert!(posterior.traces(&usual, |own| own.get::<bool>("mean")).is_err());
    assert!(
        traced(&censored).log_likelihoods(&censored).unwrap_err().to_string().contains("`factor`")
    );
}

#[test]
fn chains_that_a_timeout_stops_are_of_one_length() {
    let model = |cx: &mut Context| cx.repeat(300, coin).map(|flips| flips[0]);
    let posterior = infer(&model, "mh samples=1e9 warmup=10 chains=3 timeout=300ms").unwrap();
    let lengths: Vec<_> = posterior.chains().map(Iterator::count).collect();
    assert_eq!(lengths, [lengths[0]; 3]);
}
