//! The effect of coaching in eight schools (Rubin, 1981), partly pooled. Try it with `--help`.

use std::process::ExitCode;

use ppl_infer::prelude::*;

/// Each school's measured effect, with its standard error.
const SCHOOLS: [(f64, f64); 8] =
    [(28., 15.), (8., 10.), (-3., 16.), (7., 11.), (-1., 9.), (1., 11.), (18., 10.), (12., 18.)];

#[derive(Clone, serde::Serialize)]
struct Effects {
    mu: Real,
    tau: Real,
    theta: Vec<Real>,
}

fn eight_schools(cx: &mut Context) -> Result<Effects, Halt> {
    let mu = cx.sample_real(Normal::new(0.0, 5.0))?;
    let tau = cx.sample_real(HalfCauchy::new(5.0))?;
    let mut theta = Vec::with_capacity(SCHOOLS.len());
    for (measured, error) in SCHOOLS {
        // Sampling the standardised effect keeps the posterior from forming a funnel.
        let effect = mu + tau * cx.sample_real(Normal::new(0.0, 1.0))?;
        cx.observe(Normal::new(effect, error), measured)?;
        theta.push(effect);
    }
    Ok(Effects { mu, tau, theta })
}

fn main() -> ExitCode {
    ppl_report::Workbench::new("Eight schools").lines(["nuts"]).main(&eight_schools)
}
