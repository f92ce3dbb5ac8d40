//! The workloads under ferric and fugue.

use engine_bench::{ACCEPTED, Answer, Data, PROPOSALS, WARMUP, Workload};
use fugue::{Categorical, Cauchy, Distribution, Gamma, Model, ModelExt, Normal};
use fugue::{
    adaptive_mcmc_chain, adaptive_mcmc_chain_thinned, addr, factor, observe, pure, sample,
    sequence_vec,
};
use rand::SeedableRng;
use rand::rngs::StdRng;

ferric::make_model! {
    name garden;
    use ferric::distributions::Bernoulli;
    let cloudy : bool ~ Bernoulli::new(0.5);
    let rain : bool ~ Bernoulli::new(if cloudy { 0.8 } else { 0.2 });
    let sprinkler : bool ~ Bernoulli::new(if cloudy { 0.1 } else { 0.5 });
    let wet : bool ~ Bernoulli::new(if rain && sprinkler { 0.99 } else if rain || sprinkler { 0.9 } else { 0.0 });
    observe wet;
    query rain;
}

fn normal(mean: f64, sd: f64) -> Normal {
    Normal::new(mean, sd).unwrap()
}

/// With one factor for all points, which is fugue's faster form.
fn regression(data: &'static Data) -> Model<Vec<f64>> {
    sample(addr!("slope"), normal(0.0, 10.0)).bind(move |slope| {
        sample(addr!("intercept"), normal(0.0, 10.0)).bind(move |intercept| {
            sample(addr!("noise"), Gamma::new(2.0, 1.0).unwrap()).bind(move |noise: f64| {
                let score = |(x, y)| normal(slope * x + intercept, noise).log_prob(y);
                factor(data.xs.iter().zip(&data.ys).map(score).sum())
                    .map(move |()| vec![slope, intercept, noise])
            })
        })
    })
}

fn schools(data: &'static Data) -> Model<Vec<f64>> {
    sample(addr!("mean"), normal(0.0, 5.0)).bind(move |mean| {
        sample(addr!("spread"), Cauchy::new(0.0, 5.0).unwrap()).map(f64::abs).bind(move |spread| {
            let school = |j: usize| {
                sample(addr!("offset", j), normal(0.0, 1.0)).bind(move |offset: f64| {
                    let expected = normal(mean + spread * offset, data.errors[j]);
                    observe(addr!("effect", j), expected, data.effects[j]).map(move |()| offset)
                })
            };
            sequence_vec((0..8).map(school).collect())
                .map(move |offsets| [vec![mean, spread], offsets].concat())
        })
    })
}

fn hmm(data: &'static Data, time: usize, chances: [f64; 3]) -> Model<usize> {
    sample(addr!("state", time), Categorical::new(chances.to_vec()).unwrap()).bind(
        move |state: usize| {
            observe(addr!("reading", time), normal(data.means[state], 1.0), data.hmm[time]).bind(
                move |()| {
                    if time + 1 < data.hmm.len() {
                        hmm(data, time + 1, data.transitions[state])
                    } else {
                        pure(state)
                    }
                },
            )
        },
    )
}

fn main() {
    let data: &'static Data = Box::leak(Box::new(Data::simulate()));
    let sprinkler = |_| {
        let samples = garden::Model { wet: true };
        let rains = samples.sample_iter().take(ACCEPTED as usize).filter(|sample| sample.rain);
        Answer::Number(rains.count() as f64 / ACCEPTED as f64)
    };
    Workload::new("rejection", "ferric", ACCEPTED, sprinkler).report(5);

    for (name, model) in [("regression", regression as fn(_) -> _), ("schools", schools)] {
        let chain = |seed| {
            let random = &mut StdRng::seed_from_u64(seed);
            let draws =
                adaptive_mcmc_chain(random, || model(data), PROPOSALS as usize, WARMUP as usize);
            Answer::Draws {
                columns: draws[0].0.len(),
                values: draws.into_iter().flat_map(|draw| draw.0).collect(),
            }
        };
        Workload::new(name, "fugue", PROPOSALS + WARMUP, chain).report(3);
    }

    let chain = |seed| {
        let random = &mut StdRng::seed_from_u64(seed);
        let draws =
            adaptive_mcmc_chain_thinned(random, || hmm(data, 0, [1.0 / 3.0; 3]), 28_000, 2000, 100);
        Answer::Number(draws.iter().map(|draw| draw.0 as f64).sum::<f64>() / draws.len() as f64)
    };
    Workload::new("hmm", "fugue", 30_000, chain).report(3);
}
