//! Thirteen posteriors, as a user would write them. Each returns its parameters in the order of the
//! names beside it in `ALL`.

use ppl_infer::prelude::*;

/// Stands in for a flat prior: far wider than any of these posteriors.
pub const WIDE: f64 = 1e4;

pub type Model = fn(&mut Context, &Data) -> Result<Vec<Real>, Halt>;

pub const ALL: [(&str, Model, &[&str]); 13] = [
    ("eight_schools", eight_schools, &["mu", "tau", "z"]),
    ("kidiq", kidiq, &["a", "b", "sigma"]),
    ("wells", wells, &["a", "b"]),
    ("diamonds", diamonds, &["a", "b", "sigma"]),
    ("radon_mn", radon_mn, &["mu_a", "mu_b", "sigma_a", "sigma_b", "sigma", "za", "zb"]),
    ("radon_all", radon_all, &["mu_a", "sigma_a", "sigma", "b", "za"]),
    ("irt_2pl", irt_2pl, &["sigma_theta", "sigma_a", "sigma_b", "mu_b", "theta", "a", "b"]),
    ("garch11", garch11, &["mu", "alpha0", "alpha1", "beta1"]),
    ("gauss_mix", gauss_mix, &["mu", "sigma", "w"]),
    ("hmm", hmm, &["stay", "mu"]),
    ("gp_pois", gp_pois, &["rho", "alpha", "z"]),
    ("lotka_volterra", lotka_volterra, &["theta", "z0", "sigma"]),
    ("stoch_vol", stoch_vol, &["mu", "phi", "sigma", "z"]),
];

/// The fields of all the data sets. Each has only some.
#[derive(Default, serde::Deserialize)]
#[serde(default)]
pub struct Data {
    #[serde(rename = "J")]
    groups: usize,
    #[serde(rename = "X")]
    rows: Vec<Vec<f64>>,
    /// `y`, where that is a table.
    table: Vec<Vec<f64>>,
    county: Vec<usize>,
    x: Vec<f64>,
    pub y: Vec<f64>,
    y0: Vec<f64>,
    pub s: Vec<f64>,
    pub s1: f64,
    t: Vec<f64>,
}

fn normals(cx: &mut Context, count: usize, sd: impl Into<Real>) -> Result<Vec<Real>, Halt> {
    let law = Normal::new(0.0, sd);
    cx.repeat(count, |cx| cx.sample_real(law))
}

fn dot(row: &[f64], slopes: &[Real]) -> Real {
    row.iter().zip(slopes).map(|(x, slope)| x * slope).sum()
}

fn positive<D: ppl_infer::distributions::Truncatable<Value = f64>>(law: D) -> Truncated<D> {
    Truncated::new(law, 0.0, f64::INFINITY)
}

fn eight_schools(cx: &mut Context, data: &Data) -> Result<Vec<Real>, Halt> {
    let mu = cx.sample_real(Normal::new(0.0, 5.0))?;
    let tau = cx.sample_real(HalfCauchy::new(5.0))?;
    let z = normals(cx, data.groups, 1.0)?;
    for ((z, &s), &y) in z.iter().zip(&data.s).zip(&data.y) {
        cx.observe(Normal::new(mu + tau * z, s), y)?;
    }
    Ok([&[mu, tau], &z[..]].concat())
}

fn kidiq(cx: &mut Context, data: &Data) -> Result<Vec<Real>, Halt> {
    let a = cx.sample_real(Normal::new(0.0, WIDE))?;
    let b = normals(cx, 3, WIDE)?;
    let sigma = cx.sample_real(HalfCauchy::new(2.5))?;
    for (row, &y) in data.rows.iter().zip(&data.y) {
        cx.observe(Normal::new(a + dot(row, &b), sigma), y)?;
    }
    Ok([&[a], &b[..], &[sigma]].concat())
}

fn wells(cx: &mut Context, data: &Data) -> Result<Vec<Real>, Halt> {
    let a = cx.sample_real(Normal::new(0.0, WIDE))?;
    let b = normals(cx, 5, WIDE)?;
    for (row, &y) in data.rows.iter().zip(&data.y) {
        cx.observe(Bernoulli::from_logit(a + dot(row, &b)), y == 1.0)?;
    }
    Ok([&[a], &b[..]].concat())
}

fn diamonds(cx: &mut Context, data: &Data) -> Result<Vec<Real>, Halt> {
    let a = cx.sample_real(StudentT::new(3.0, 8.0, 10.0))?;
    let b = normals(cx, 24, 1.0)?;
    let sigma = cx.sample_real(positive(StudentT::new(3.0, 0.0, 10.0)))?;
    for (row, &y) in data.rows.iter().zip(&data.y) {
        cx.observe(Normal::new(a + dot(row, &b), sigma), y)?;
    }
    Ok([&[a], &b[..], &[sigma]].concat())
}

fn radon_mn(cx: &mut Context, data: &Data) -> Result<Vec<Real>, Halt> {
    let mu = normals(cx, 2, 10.0)?;
    let sigma = cx.repeat(3, |cx| cx.sample_real(HalfNormal::new(1.0)))?;
    let (za, zb) = (normals(cx, data.groups, 1.0)?, normals(cx, data.groups, 1.0)?);
    for ((county, x), &y) in data.county.iter().zip(&data.x).zip(&data.y) {
        let (a, b) = (mu[0] + sigma[0] * za[county - 1], mu[1] + sigma[1] * zb[county - 1]);
        cx.observe(Normal::new(a + b * x, sigma[2]), y)?;
    }
    Ok([mu, sigma, za, zb].concat())
}

fn radon_all(cx: &mut Context, data: &Data) -> Result<Vec<Real>, Halt> {
    let mu = cx.sample_real(Normal::new(0.0, 10.0))?;
    let sigma = cx.repeat(2, |cx| cx.sample_real(HalfNormal::new(1.0)))?;
    let (b, z) = (normals(cx, 2, 10.0)?, normals(cx, data.groups, 1.0)?);
    let a: Vec<Real> = z.iter().map(|z| mu + sigma[0] * z).collect();
    for ((county, row), &y) in data.county.iter().zip(&data.rows).zip(&data.y) {
        cx.observe(Normal::new(a[county - 1] + dot(row, &b), sigma[1]), y)?;
    }
    Ok([vec![mu], sigma, b, z].concat())
}

fn irt_2pl(cx: &mut Context, data: &Data) -> Result<Vec<Real>, Halt> {
    let sigma = cx.repeat(3, |cx| cx.sample_real(HalfCauchy::new(2.0)))?;
    let mu_b = cx.sample_real(Normal::new(0.0, 5.0))?;
    let theta = normals(cx, data.groups, sigma[0])?;
    let a = cx.repeat(data.table.len(), |cx| cx.sample_real(LogNormal::new(0.0, sigma[1])))?;
    let b = cx.repeat(data.table.len(), |cx| cx.sample_real(Normal::new(mu_b, sigma[2])))?;
    for (item, answers) in data.table.iter().enumerate() {
        for (ability, &answer) in theta.iter().zip(answers) {
            cx.observe(Bernoulli::from_logit(a[item] * (ability - b[item])), answer == 1.0)?;
        }
    }
    Ok([sigma, vec![mu_b], theta, a, b].concat())
}

fn garch11(cx: &mut Context, data: &Data) -> Result<Vec<Real>, Halt> {
    let mu = cx.sample_real(Normal::new(0.0, WIDE))?;
    let alpha0 = cx.sample_real(HalfNormal::new(WIDE))?;
    let alpha1 = cx.sample_real(Uniform::new(0.0, 1.0))?;
    let beta1 = cx.sample_real(Uniform::new(0.0, 1.0 - alpha1))?;
    // Flat on the triangle.
    cx.factor((1.0 - alpha1).ln())?;
    let mut variance = Real::from(data.s1 * data.s1);
    for &y in &data.y {
        cx.observe(Normal::new(mu, variance.sqrt()), y)?;
        variance = alpha0 + alpha1 * (y - mu).powi(2) + beta1 * variance;
    }
    Ok(vec![mu, alpha0, alpha1, beta1])
}

fn gauss_mix(cx: &mut Context, data: &Data) -> Result<Vec<Real>, Halt> {
    let mu = cx.sample_real(Sorted::new(Normal::new(0.0, 2.0), 2))?;
    let sigma = cx.repeat(2, |cx| cx.sample_real(HalfNormal::new(2.0)))?;
    let w = cx.sample_real(Beta::new(5.0, 5.0))?;
    let parts = [Normal::new(mu[1], sigma[1]), Normal::new(mu[0], sigma[0])];
    cx.marginalize("enumerate", &|cx: &mut Context| {
        cx.fold((), &data.y, |cx, (), &y| {
            let is_first = cx.sample(Bernoulli::new(w))?;
            cx.observe(&parts[usize::from(is_first)], y)
        })
    })?;
    Ok([mu, sigma, vec![w]].concat())
}

fn hmm(cx: &mut Context, data: &Data) -> Result<Vec<Real>, Halt> {
    let stay = cx.repeat(2, |cx| cx.sample_real(Uniform::new(0.0, 1.0)))?;
    let mu =
        [cx.sample_real(positive(Normal::new(3.0, 1.0)))?, cx.sample_real(Normal::new(10.0, 1.0))?];
    cx.condition(mu[0] < mu[1])?;
    cx.marginalize("enumerate", &|cx: &mut Context| {
        cx.fold(None, &data.y, |cx, before: Option<usize>, &y| {
            let stays = cx.sample(Bernoulli::new(before.map_or(0.5.into(), |k| stay[k])))?;
            let state = before.unwrap_or(0) ^ usize::from(!stays);
            cx.observe(Normal::new(mu[state], 1.0), y).map(|()| Some(state))
        })
    })?;
    Ok([&stay[..], &mu].concat())
}

fn gp_pois(cx: &mut Context, data: &Data) -> Result<Vec<Real>, Halt> {
    let rho = cx.sample_real(Gamma::new(25.0, 4.0))?;
    let alpha = cx.sample_real(HalfNormal::new(2.0))?;
    let z = normals(cx, data.x.len(), 1.0)?;
    let kernel = |a: f64, b: f64| {
        alpha.powi(2) * (-0.5 * ((a - b) / rho).powi(2)).exp() + if a == b { 1e-10 } else { 0.0 }
    };
    let row = |&a: &f64| data.x.iter().map(|&b| kernel(a, b)).collect::<Vec<_>>();
    let mut log_rates = z.clone();
    Cholesky::of(&data.x.iter().map(row).collect::<Vec<_>>())?.correlate(&mut log_rates);
    for (&log_rate, &y) in log_rates.iter().zip(&data.y) {
        cx.observe(Poisson::from_log_rate(log_rate), y as usize)?;
    }
    Ok([&[rho, alpha], &z[..]].concat())
}

fn lotka_volterra(cx: &mut Context, data: &Data) -> Result<Vec<Real>, Halt> {
    let mut theta = Vec::new();
    for (mean, sd) in [(1.0, 0.5), (0.05, 0.05), (1.0, 0.5), (0.05, 0.05)] {
        theta.push(cx.sample_real(positive(Normal::new(mean, sd)))?);
    }
    let start = cx.repeat(2, |cx| cx.sample_real(LogNormal::new(10_f64.ln(), 1.0)))?;
    let sigma = cx.repeat(2, |cx| cx.sample_real(LogNormal::new(-1.0, 1.0)))?;
    let rate = |_, [prey, hunters]: [Real; 2]| {
        [(theta[0] - theta[1] * hunters) * prey, (theta[3] * prey - theta[2]) * hunters]
    };
    let solver = Ode { relative: 1e-5, absolute: 1e-3, steps: 500 };
    let path = solver.solve(rate, 0.0, [start[0], start[1]], &data.t);
    cx.condition(path.as_ref().is_ok_and(|path| path.iter().flatten().all(|&size| size > 0.0)))?;
    let seen = [&data.y0].into_iter().chain(&data.table);
    for (sizes, counts) in [[start[0], start[1]]].into_iter().chain(path?).zip(seen) {
        for k in 0..2 {
            cx.observe(LogNormal::new(sizes[k].ln(), sigma[k]), counts[k])?;
        }
    }
    Ok([theta, start, sigma].concat())
}

fn stoch_vol(cx: &mut Context, data: &Data) -> Result<Vec<Real>, Halt> {
    let mu = cx.sample_real(Cauchy::new(0.0, 10.0))?;
    let phi = cx.sample_real(Uniform::new(-1.0, 1.0))?;
    let sigma = cx.sample_real(HalfCauchy::new(5.0))?;
    let z = normals(cx, data.y.len(), 1.0)?;
    let mut level = sigma * z[0] / (1.0 - phi * phi).sqrt();
    for (t, &y) in data.y.iter().enumerate() {
        if t > 0 {
            level = phi * level + sigma * z[t];
        }
        cx.observe(Normal::new(0.0, ((mu + level) / 2.0).exp()), y)?;
    }
    Ok([&[mu, phi, sigma], &z[..]].concat())
}
