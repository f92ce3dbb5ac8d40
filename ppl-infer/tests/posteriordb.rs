//! Plain `mh samples=50000` against six reference posteriors of stan-dev/posteriordb.
//!
//! The data is not ours to ship, so these run with `--ignored`, on `$PPL_DATA/engine/posteriordb`.

use ppl_infer::prelude::*;
use serde_json::Value as Json;

/// Stands in for a flat prior: far wider than any of these posteriors.
const WIDE: f64 = 1000.0;

struct Reference(Json);

impl Reference {
    fn load(name: &str) -> Self {
        let folder = std::env::var("PPL_DATA").expect("PPL_DATA names the folder of data sets");
        let text = std::fs::read_to_string(format!("{folder}/engine/posteriordb/{name}.json"));
        Self(serde_json::from_str(&text.unwrap()).unwrap())
    }

    fn data<T: serde::de::DeserializeOwned>(&self, name: &str) -> T {
        T::deserialize(&self.0["data"][name]).unwrap()
    }

    /// `model` returns the parameters in the order of `names`, where `x[]` is x[1], x[2] and so on.
    fn assert_matched_by(
        &self,
        names: &[&str],
        model: impl Fn(&mut Context) -> Result<Vec<f64>, Halt> + Sync,
    ) {
        let reference = self.0["reference"].as_object().unwrap();
        let expand = |name: &&str| match name.strip_suffix("[]") {
            Some(stem) => (1..)
                .map(|index| format!("{stem}[{index}]"))
                .take_while(|name| reference.contains_key(name))
                .collect(),
            None => vec![(*name).to_owned()],
        };
        let names: Vec<String> = names.iter().flat_map(expand).collect();
        assert_eq!(names.len(), reference.len());
        let seeds = std::env::var("SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
        let mut worst: f64 = 0.0;
        for seed in 0..seeds {
            let posterior = infer(&model, format!("mh samples=50000 seed={seed}")).unwrap();
            for (index, name) in names.iter().enumerate() {
                let [mean, sd] =
                    ["mean", "sd"].map(|figure| reference[name][figure].as_f64().unwrap());
                let error =
                    (posterior.expectation(|parameters| parameters[index]) - mean).abs() / sd;
                assert!(error < 0.15, "{name} is off by {error} sd with seed {seed}");
                worst = worst.max(error);
            }
        }
        println!("{}: at worst {worst:.3} sd", self.0["name"]);
    }
}

#[test]
#[ignore = "needs the posteriordb data"]
fn eight_schools() {
    let reference = Reference::load("eight_schools-eight_schools_noncentered");
    let (effects, errors): (Vec<f64>, Vec<f64>) = (reference.data("y"), reference.data("sigma"));
    reference.assert_matched_by(&["mu", "tau", "theta[]"], |cx| {
        let (mean, spread) = (cx.sample(Normal::new(0.0, 5.0))?, cx.sample(HalfCauchy::new(5.0))?);
        let mut parameters = vec![mean, spread];
        for (&effect, &error) in effects.iter().zip(&errors) {
            let true_effect = mean + spread * cx.sample(Normal::new(0.0, 1.0))?;
            cx.observe(Normal::new(true_effect, error), effect)?;
            parameters.push(true_effect);
        }
        Ok(parameters)
    });
}

#[test]
#[ignore = "needs the posteriordb data"]
fn garch() {
    let reference = Reference::load("garch-garch11");
    let (returns, first_sd): (Vec<f64>, f64) = (reference.data("y"), reference.data("sigma1"));
    reference.assert_matched_by(&["mu", "alpha0", "alpha1", "beta1"], |cx| {
        let mean = cx.sample(Uniform::new(-WIDE, WIDE))?;
        let base = cx.sample(Uniform::new(0.0, WIDE))?;
        let shock = cx.sample(Uniform::new(0.0, 1.0))?;
        let memory = cx.sample(Uniform::new(0.0, 1.0 - shock))?;
        cx.factor((1.0 - shock).ln())?;
        cx.fold(first_sd * first_sd, &returns, |cx, variance, &value| {
            cx.observe(Normal::new(mean, variance.sqrt()), value)?;
            Ok(base + shock * (value - mean).powi(2) + memory * variance)
        })?;
        Ok(vec![mean, base, shock, memory])
    });
}

#[test]
#[ignore = "needs the posteriordb data"]
fn hidden_markov_model_with_its_states_sampled() {
    let reference = Reference::load("hmm_example-hmm_example");
    let readings: Vec<f64> = reference.data("y");
    reference.assert_matched_by(&["theta1[]", "theta2[]", "mu[]"], |cx| {
        let rows = cx.repeat(2, |cx| cx.sample(Dirichlet::new(&[1.0, 1.0])))?;
        let means = [cx.sample(Normal::new(3.0, 1.0))?, cx.sample(Normal::new(10.0, 1.0))?];
        cx.condition(0.0 < means[0] && means[0] < means[1])?;
        cx.fold(None, &readings, |cx, before: Option<usize>, &reading| {
            let state =
                cx.sample(Categorical::new(before.map_or(&[1.0, 1.0], |before| &rows[before])))?;
            cx.observe(Normal::new(means[state], 1.0), reading).map(|()| Some(state))
        })?;
        Ok([&rows[0][..], &rows[1], &means].concat())
    });
}

#[test]
#[ignore = "needs the posteriordb data"]
fn correlated_regression() {
    let reference = Reference::load("kidiq-kidscore_momiq");
    let (mothers, children): (Vec<f64>, Vec<f64>) =
        (reference.data("mom_iq"), reference.data("kid_score"));
    reference.assert_matched_by(&["beta[]", "sigma"], |cx| {
        let (intercept, slope) =
            (cx.sample(Uniform::new(-WIDE, WIDE))?, cx.sample(Uniform::new(-WIDE, WIDE))?);
        let sd = cx.sample(HalfCauchy::new(2.5))?;
        let pairs = mothers.iter().zip(&children);
        cx.observe_each(pairs, |(mother, &child)| {
            (Normal::new(intercept + slope * mother, sd), child)
        })?;
        Ok(vec![intercept, slope, sd])
    });
}

#[test]
#[ignore = "needs the posteriordb data"]
fn mixture() {
    let reference = Reference::load("low_dim_gauss_mix-low_dim_gauss_mix");
    let points: Vec<f64> = reference.data("y");
    reference.assert_matched_by(&["mu[]", "sigma[]", "theta"], |cx| {
        let means = cx.repeat(2, |cx| cx.sample(Normal::new(0.0, 2.0)))?;
        cx.condition(means[0] < means[1])?;
        let sds = cx.repeat(2, |cx| cx.sample(HalfNormal::new(2.0)))?;
        let share = cx.sample(Beta::new(5.0, 5.0))?;
        let parts = [0, 1].map(|part| Normal::new(means[part], sds[part]));
        cx.observe_all(Mixture::new(&[share, 1.0 - share], &parts), &points)?;
        Ok([means, sds, vec![share]].concat())
    });
}

#[test]
#[ignore = "needs the posteriordb data"]
fn regression_far_narrower_than_its_prior() {
    let reference = Reference::load("sblrc-blr");
    let (rows, targets): (Vec<Vec<f64>>, Vec<f64>) = (reference.data("X"), reference.data("y"));
    reference.assert_matched_by(&["beta[]", "sigma"], |cx| {
        let weights = cx.repeat(5, |cx| cx.sample(Normal::new(0.0, 10.0)))?;
        let sd = cx.sample(HalfNormal::new(10.0))?;
        for (row, &target) in rows.iter().zip(&targets) {
            cx.observe(
                Normal::new(row.iter().zip(&weights).map(|(x, w)| x * w).sum::<f64>(), sd),
                target,
            )?;
        }
        Ok([weights, vec![sd]].concat())
    });
}
