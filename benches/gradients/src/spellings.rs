//! Some of the thirteen posteriors again, as another user might write them.

use ppl_infer::prelude::*;

use crate::models::{Data, Model, WIDE};

/// Each name is that of its posterior, a slash, and what sets it apart.
pub const SPELLINGS: [(&str, Model); 6] = [
    ("eight_schools/centred", centred_schools),
    ("garch11/fold", garch_by_fold),
    ("gauss_mix/each", mixture_by_observation),
    ("gauss_mix/mixture", mixture_as_distribution),
    ("hmm/categorical", hmm_by_table),
    ("stoch_vol/scan", volatility_by_scan),
];

fn centred_schools(cx: &mut Context, data: &Data) -> Result<Vec<Real>, Halt> {
    let mu = cx.sample_real(Normal::new(0.0, 5.0))?;
    let tau = cx.sample_real(HalfCauchy::new(5.0))?;
    let mut all = vec![mu, tau];
    for (&s, &y) in data.s.iter().zip(&data.y) {
        let effect = cx.sample_real(Normal::new(mu, tau))?;
        cx.observe(Normal::new(effect, s), y)?;
        all.push((effect - mu) / tau);
    }
    Ok(all)
}

fn garch_by_fold(cx: &mut Context, data: &Data) -> Result<Vec<Real>, Halt> {
    let mu = cx.sample_real(Normal::new(0.0, WIDE))?;
    let alpha0 = cx.sample_real(Uniform::new(0.0, 100.0))?;
    let shares = cx.sample_real(Dirichlet::new(&[1.0; 3]))?;
    cx.fold(Real::from(data.s1), &data.y, |cx, sd, &y| {
        cx.observe(Normal::new(mu, sd), y)?;
        Ok((alpha0 + shares[0] * (y - mu) * (y - mu) + shares[1] * sd * sd).sqrt())
    })?;
    Ok(vec![mu, alpha0, shares[0], shares[1]])
}

fn mixture_parameters(cx: &mut Context) -> Result<Vec<Real>, Halt> {
    let mu = cx.sample_real(Sorted::new(Normal::new(0.0, 2.0), 2))?;
    let sigma = cx.repeat(2, |cx| cx.sample_real(HalfNormal::new(2.0)))?;
    Ok([mu, sigma, vec![cx.sample_real(Beta::new(5.0, 5.0))?]].concat())
}

fn mixture_by_observation(cx: &mut Context, data: &Data) -> Result<Vec<Real>, Halt> {
    let all = mixture_parameters(cx)?;
    for &y in &data.y {
        cx.marginalize("enumerate", &|cx: &mut Context| {
            let part = cx.sample(Categorical::new(&[all[4], 1.0 - all[4]]))?;
            cx.observe(Normal::new(all[part], all[2 + part]), y)
        })?;
    }
    Ok(all)
}

fn mixture_as_distribution(cx: &mut Context, data: &Data) -> Result<Vec<Real>, Halt> {
    let all = mixture_parameters(cx)?;
    let (weights, parts) =
        ([all[4], 1.0 - all[4]], [0, 1].map(|k| Normal::new(all[k], all[2 + k])));
    cx.observe_all(Mixture::new(&weights, &parts), &data.y).map(|()| all)
}

fn hmm_by_table(cx: &mut Context, data: &Data) -> Result<Vec<Real>, Halt> {
    let rows = cx.repeat(2, |cx| cx.sample_real(Dirichlet::new(&[1.0; 2])))?;
    let mu = [cx.sample_real(Normal::new(3.0, 1.0))?, cx.sample_real(Normal::new(10.0, 1.0))?];
    cx.condition(0.0 < mu[0] && mu[0] < mu[1])?;
    cx.marginalize("enumerate", &|cx: &mut Context| {
        let first = cx.sample(DiscreteUniform::new(0_usize, 1))?;
        cx.observe(Normal::new(mu[first], 1.0), data.y[0])?;
        cx.fold(first, &data.y[1..], |cx, before, &y| {
            let state = cx.sample(Categorical::new(&rows[before]))?;
            cx.observe(Normal::new(mu[state], 1.0), y).map(|()| state)
        })
    })?;
    Ok(vec![rows[0][0], rows[1][1], mu[0], mu[1]])
}

fn volatility_by_scan(cx: &mut Context, data: &Data) -> Result<Vec<Real>, Halt> {
    let mu = cx.sample_real(Cauchy::new(0.0, 10.0))?;
    let phi = cx.sample_real(Uniform::new(-1.0, 1.0))?;
    let sigma = cx.sample_real(HalfCauchy::new(5.0))?;
    let z = cx.scan(None, &data.y, |cx, before: Option<Real>, &y| {
        let z = cx.sample_real(Normal::new(0.0, 1.0))?;
        let level = match before {
            Some(before) => mu + phi * (before - mu) + sigma * z,
            None => mu + sigma * z / (1.0 - phi.powi(2)).sqrt(),
        };
        cx.observe(Normal::new(0.0, (0.5 * level).exp()), y).map(|()| (Some(level), z))
    })?;
    Ok([vec![mu, phi, sigma], z].concat())
}
