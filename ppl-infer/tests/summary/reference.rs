//! The diagnostics of chains against those of `arviz` 0.23 on the same draws.

use ppl_infer::Draws;
use ppl_infer::prelude::*;

/// Chains, draws, persistence, offset between chains, share of repeats, and whether it is rounded.
type Case = (u32, usize, f64, f64, f64, bool);

/// R-hat, bulk and tail ESS, and the errors of the mean, sd and median, from `reference.py`.
#[rustfmt::skip]
#[allow(clippy::unreadable_literal)]
const ARVIZ: [(Case, [f64; 6]); 7] = [
    ((4, 1000, 0.0, 0.0, 0.0, false), [1.000214e+00, 4.039429e+03, 4.013925e+03, 6.254394e-03, 3.209145e-03, 6.877290e-03]),
    ((4, 1001, 0.9, 0.0, 0.6, false), [1.041691e+00, 7.106051e+01, 1.867084e+02, 1.443805e-01, 8.907793e-02, 8.595018e-02]),
    ((3, 500, 0.5, 0.4, 0.0, false), [1.222587e+00, 1.041040e+01, 1.579683e+02, 1.790059e-01, 1.561641e-02, 1.795254e-01]),
    ((2, 2040, 0.995, 0.0, 0.0, false), [1.140279e+00, 1.132354e+01, 4.221028e+01, 3.964718e+00, 1.650914e+00, 2.440100e+00]),
    ((4, 600, -0.7, 0.0, 0.0, false), [1.002515e+00, 8.112507e+03, 1.833686e+03, 7.391049e-03, 2.122397e-02, 7.740878e-03]),
    ((4, 800, 0.8, 0.0, 0.3, true), [1.016340e+00, 2.888480e+02, 4.648252e+02, 5.053440e-02, 3.309909e-02, 0.000000e+00]),
    ((2, 21, 0.3, 0.0, 0.0, false), [1.080986e+00, 2.931730e+01, 4.890995e+01, 8.177368e-02, 4.312482e-02, 1.236606e-01]),
];

fn posterior((chains, length, persistence, offset, repeats, is_rounded): Case) -> Posterior<f64> {
    let mut state = 1_u64;
    let mut uniform = || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / 2.0_f64.powi(53)
    };
    let batches = (0..chains).map(|chain| {
        let mut level = 0.0_f64;
        let draw = || {
            if uniform() >= repeats {
                level = persistence * level + (uniform() - 0.5);
            }
            let value = level * (1.0 + level.abs()) + offset * f64::from(chain);
            if is_rounded { value.floor() } else { value }
        };
        Draws::from_chain(chain as usize, std::iter::repeat_with(draw).take(length).collect())
    });
    let report = infer(&super::normal, "mh samples=4").unwrap().report().clone();
    Posterior::from_draws(batches, report).unwrap()
}

#[test]
fn diagnostics_equal_those_of_arviz() {
    for (case, expected) in ARVIZ {
        let summary = posterior(case).summary().unwrap();
        let own = summary.estimate("value").unwrap();
        let found = [
            own.rhat,
            own.ess_bulk,
            own.ess_tail,
            own.mean.error,
            own.sd.error,
            own.quantiles[1].error,
        ];
        // ArviZ's error of the mean divides the variance by n − 1. Its error of a quantile takes a
        // beta interval where ours takes a normal one, which can move an end by a draw.
        let draws = f64::from(case.0) * case.1 as f64;
        let tolerances = [1e-6, 1e-6, 1e-6, 1.0 / draws, 1e-6, 0.15];
        for ((found, expected), tolerance) in found.into_iter().zip(expected).zip(tolerances) {
            let found = found.unwrap();
            assert!(
                (found - expected).abs() <= tolerance * expected,
                "{case:?}: {found}, not {expected}"
            );
        }
    }
}
