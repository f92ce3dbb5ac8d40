//! Conjugate models, whose posteriors have closed forms.

use ppl_infer::prelude::*;

use crate::agreement::{WEIGHTED, case};

#[test]
fn beta_bernoulli() {
    let flips = [true, true, false, true];
    let model = |cx: &mut Context| {
        let bias = cx.sample(Beta::new(2.0, 2.0))?;
        for &flip in &flips {
            cx.observe(Bernoulli::new(bias), flip)?;
        }
        Ok(bias)
    };
    // Beta(5, 3), with evidence B(5, 3) / B(2, 2).
    let exact = case(model).moments(0.625, (15.0_f64 / 576.0).sqrt());
    exact.log_evidence((6.0_f64 / 105.0).ln()).holds_when_sampled();
}

#[test]
fn gamma_poisson_with_the_data_in_a_fold() {
    let counts = [2, 0, 3];
    let model = |cx: &mut Context| {
        let rate = cx.sample(Gamma::new(2.0, 1.0))?;
        cx.fold((), &counts, |cx, (), &count| cx.observe(Poisson::new(rate), count))?;
        Ok(rate)
    };
    // Gamma(7, 4), with evidence Γ(7) / (4⁷ · 2! · 3!).
    let exact = case(model).moments(1.75, 7.0_f64.sqrt() / 4.0);
    exact.log_evidence((720.0 / 12.0 / 4.0_f64.powi(7)).ln()).holds_under(WEIGHTED);
}

#[test]
fn dirichlet_categorical_with_the_data_at_once() {
    let model = |cx: &mut Context| {
        let shares = cx.sample(Dirichlet::new(&[1.0, 2.0, 0.5]))?;
        cx.observe_all(Categorical::new(&shares), &[0, 0, 2])?;
        Ok(shares)
    };
    let exact =
        case(model).expect(|shares| shares[0], 3.0 / 6.5).expect(|shares| shares[2], 1.5 / 6.5);
    exact.log_evidence((1.0_f64 / (3.5 * 4.5 * 5.5)).ln()).holds_when_sampled();
}
