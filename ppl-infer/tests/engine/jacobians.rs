//! Each continuous move alone, on each kind of support, so that no other move can hide its Jacobian.

use ppl_infer::Value;
use ppl_infer::algorithm::{
    At, Decision, Edit, Execution, Place, Request, Runner, Stop, Target, Transition, Tuned, Typed,
};
use ppl_infer::prelude::*;

use crate::agreement::assert_agrees;

const FIRST: Place = Place { fold: None, index: 0 };

/// The part of an edit's ratio that the priors do not explain, and the values that it gives.
fn jacobian(
    model: &ppl_infer::Model<()>,
    from: &[Value],
    edit: &mut dyn Edit,
) -> (f64, Vec<Value>) {
    let (model, runner) = (Typed(model), &mut Runner::new(0));
    let mut target = Target::new(&model);
    let mut at = target.replay(from, runner).unwrap().unwrap();
    let log_prior = |at: &Execution| at.choices().map(|(_, own)| own.log_prob).sum::<f64>();
    let (before, log_ratio) = (log_prior(&at), target.update(&at, edit, runner).unwrap());
    assert!(target.commit(&mut at));
    (log_ratio - (log_prior(&at) - before), at.values())
}

fn step(steps: &[f64]) -> impl Edit {
    At::new(FIRST, |choice: &Request, _: &mut Random| -> Result<Decision, Stop> {
        choice.shift(|index| steps[index])
    })
}

#[track_caller]
fn assert_is_log_of(log_jacobian: f64, slope: f64) {
    assert!((log_jacobian - slope.abs().ln()).abs() < 1e-5, "{log_jacobian}, not ln {slope}");
}

#[test]
fn a_step_has_the_slope_of_its_map() {
    let bell = Normal::new(0.0, 3.0);
    for (low, high) in [
        (-1.0, 3.0),
        (-1.0, f64::INFINITY),
        (f64::NEG_INFINITY, 3.0),
        (f64::NEG_INFINITY, f64::INFINITY),
    ] {
        let model = |cx: &mut Context| cx.sample(Truncated::new(bell, low, high)).map(drop);
        let moved = |x: f64| jacobian(&model, &[Value::new(x)], &mut step(&[0.8]));
        let to = |x| moved(x).1[0].get::<f64>().unwrap();
        assert_is_log_of(moved(0.5).0, (to(0.500_001) - to(0.499_999)) / 2e-6);
    }
}

#[test]
fn a_step_of_a_simplex_has_the_determinant_of_its_map() {
    let model = |cx: &mut Context| cx.sample(Dirichlet::new(&[2.0, 1.0, 3.0])).map(drop);
    let moved = |a: f64, b: f64| {
        jacobian(&model, &[Value::new(vec![a, b, 1.0 - a - b])], &mut step(&[0.9, -0.4]))
    };
    let to = |a, b| moved(a, b).1[0].get::<Vec<f64>>().unwrap();
    let slope = |part: usize, da: f64, db: f64| {
        (to(0.2 + da, 0.3 + db)[part] - to(0.2 - da, 0.3 - db)[part]) / 2e-6
    };
    let determinant =
        slope(0, 1e-6, 0.0) * slope(1, 0.0, 1e-6) - slope(0, 0.0, 1e-6) * slope(1, 1e-6, 0.0);
    assert_is_log_of(moved(0.2, 0.3).0, determinant);
}

#[test]
fn a_value_keeps_its_place_between_bounds_that_move() {
    let model = |cx: &mut Context| {
        let centre = cx.sample(Normal::new(0.0, 1.0))?;
        cx.sample(Uniform::new(centre, centre + centre.exp())).map(drop)
    };
    let (log_jacobian, values) =
        jacobian(&model, &[Value::new(0.0), Value::new(0.25)], &mut step(&[1.0]));
    assert!((values[1].get::<f64>().unwrap() - (1.0 + 0.25 * 1.0_f64.exp())).abs() < 1e-12);
    assert_is_log_of(log_jacobian, 1.0_f64.exp());
}

/// After a warm-up most moves are walks and jumps, and this skewed prior is far from their fit.
#[test]
fn joint_moves_keep_a_skewed_prior() {
    let model = Typed(&|cx: &mut Context| {
        cx.sample(Gamma::new(0.7, 1.0))?;
        cx.sample(Beta::new(1.0, 3.0))
    });
    let means = |seed| {
        let (mut target, runner) = (Target::new(&model), &mut Runner::new(seed));
        let (mut at, mut moves) =
            (target.draw(runner).unwrap().unwrap(), Tuned::new(Some(0.0), Some(1000)));
        for step in 1..=1000 {
            moves.warm_up(f64::from(step) / 1000.0, &mut target, &mut at, runner).unwrap();
        }
        moves.settle(&mut target, &at);
        (0..4000).fold([0.0; 2], |sums, _| {
            moves.step(&mut target, &mut at, runner).unwrap();
            [0, 1].map(|own| sums[own] + at.parameters()[own].value.number().unwrap() / 4000.0)
        })
    };
    let runs: Vec<_> = (0..20).map(means).collect();
    assert_agrees(&runs.iter().map(|own| own[0]).collect::<Vec<_>>(), 0.7, 0.84, "gamma");
    assert_agrees(&runs.iter().map(|own| own[1]).collect::<Vec<_>>(), 0.25, 0.19, "beta");
}
