//! Enumeration's orders, bounds and endless supports.

use ppl_infer::prelude::*;

use crate::agreement::{ENUMERATE, assert_close, case, coin};

fn values<T: Clone + Send + Sync + 'static>(model: &ppl_infer::Model<T>, line: &str) -> Vec<T> {
    infer(model, line).unwrap().iter().map(|(value, _)| value.clone()).collect()
}

#[test]
fn each_strategy_has_its_order() {
    let model = |cx: &mut Context| {
        if cx.sample(Bernoulli::new(0.3))? {
            return Ok("short");
        }
        Ok(if cx.sample(Bernoulli::new(0.8))? { "likely" } else { "first" })
    };
    assert_eq!(values(&model, "enumerate strategy=depth-first"), ["first", "likely", "short"]);
    assert_eq!(values(&model, "enumerate strategy=breadth-first"), ["short", "first", "likely"]);
    assert_eq!(values(&model, "enumerate strategy=likely-first"), ["likely", "short", "first"]);
    assert_eq!(values(&model, "enumerate executions=2"), ["likely", "short"]);
}

#[test]
fn it_says_how_much_prior_mass_is_left() {
    let model = |cx: &mut Context| cx.sample(Geometric::new(0.5));
    let cut = infer(&model, "enumerate executions=3").unwrap();
    assert!(cut.is_partial());
    assert_close(cut.report().unexplored.unwrap(), 0.125);
    assert_close(cut.log_evidence().unwrap(), 0.875_f64.ln());
    assert!(!infer(&coin, "enumerate executions=2").unwrap().is_partial());
}

#[test]
fn endless_supports_and_recursions_converge() {
    let sum = |cx: &mut Context| {
        Ok((cx.sample(Poisson::new(2.0))? + cx.sample(Poisson::new(300.0))?) as f64)
    };
    case(sum).moments(302.0, 302.0_f64.sqrt()).log_evidence(0.0).holds_under(&["enumerate"]);

    fn failures(cx: &mut Context) -> Result<f64, Halt> {
        Ok(if cx.sample(Bernoulli::new(0.1))? { 0.0 } else { 1.0 + failures(cx)? })
    }
    case(failures).moments(9.0, 90.0_f64.sqrt()).holds_under(&[ENUMERATE[0], ENUMERATE[2]]);
}

#[test]
fn a_rare_condition_far_down_an_endless_support_is_found() {
    let model = |cx: &mut Context| {
        let count = cx.sample(Geometric::new(0.5))?;
        cx.condition(count >= 200).map(|()| count as f64)
    };
    case(model)
        .moments(201.0, 2.0_f64.sqrt())
        .log_evidence(200.0 * 0.5_f64.ln())
        .holds_under(ENUMERATE);
}

#[test]
fn a_bound_limits_the_work_on_a_tree_too_wide_to_cross() {
    let model = |cx: &mut Context| Ok(cx.repeat(300, coin)?.len());
    for strategy in ["depth-first", "breadth-first", "likely-first"] {
        assert_eq!(
            values(&model, &format!("enumerate executions=50 strategy={strategy}")),
            [300; 50]
        );
    }
}

#[test]
fn built_distributions_list_each_value_once() {
    let repeated = case(|cx| cx.sample(Categorical::new(&[1.0, 2.0, 1.0]).over(&['a', 'b', 'a'])));
    repeated.chances([('a', 0.5)]).log_evidence(0.0).holds_under(ENUMERATE);
    let mixed = |cx: &mut Context| {
        let parts: [&dyn Distribution<Value = usize>; 3] =
            [&Delta::new(1), &Binomial::new(2, 0.5), &Poisson::new(1.0)];
        cx.sample(Mixture::new(&[1.0, 2.0, 1.0], &parts))
    };
    case(mixed).chances([(1, 0.5 + 0.25 / 1.0_f64.exp())]).log_evidence(0.0).holds_under(ENUMERATE);
    let positive = case(|cx| cx.sample(Truncated::new(Poisson::new(1.0), 1, usize::MAX)));
    positive.chances([(1, 1.0 / 1.0_f64.exp_m1())]).log_evidence(0.0).holds_under(ENUMERATE);
}

#[test]
fn the_merging_entry_point_keeps_one_entry_for_each_value() {
    let model =
        |cx: &mut Context| (0..16).try_fold(0, |heads, _| Ok(heads + usize::from(coin(cx)?)));
    let (heads, report) = enumerate(&model, "enumerate").unwrap();
    assert_eq!((heads.iter().len(), *heads.mode(), report.executions), (17, 8, 1 << 16));
    assert_close(heads.probability(&5), Binomial::new(16, 0.5).log_prob(&5).exp());
}

#[test]
fn a_branch_that_looks_light_at_first_is_not_left_out() {
    let redeemed = |cx: &mut Context| {
        let heads = coin(cx)?;
        cx.factor(-60.0 * f64::from(heads))?;
        cx.sample(Poisson::new(1.0))?;
        cx.factor(60.0 * f64::from(heads)).map(|()| heads)
    };
    case(redeemed).chances([(true, 0.5)]).log_evidence(0.0).holds_under(ENUMERATE);
    let far_out = |cx: &mut Context| {
        let count = cx.sample(Poisson::new(2.0))?;
        cx.factor(if count == 30 { 200.0 } else { 0.0 }).map(|()| count)
    };
    case(far_out).chances([(30, 1.0)]).holds_under(ENUMERATE);
}

#[test]
fn rounding_does_not_keep_a_wide_support_open() {
    let counts = infer(&|cx: &mut Context| cx.sample(Poisson::new(20_000.0)), "enumerate").unwrap();
    assert!((counts.expectation(|&count| count as f64) - 20_000.0).abs() < 1e-6);
    assert!(counts.report().executions < 20_000);
}
