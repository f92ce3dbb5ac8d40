//! The speed workloads: each under the engine, and as the loop that one would write by hand.

mod by_hand;
mod data;
mod measure;
mod models;
pub mod scaling;
pub mod shapes;
pub mod sums;
pub mod tree;

pub use data::Data;
pub use measure::{Answer, Workload, fastest};
use ppl_infer::Model;
use ppl_infer::prelude::*;

pub const ACCEPTED: u64 = 200_000;
pub const PROPOSALS: u64 = 100_000;
pub const WARMUP: u64 = 10_000;

/// Runs `model` on one thread.
pub fn run<T: Clone + Send + Sync + 'static>(
    model: &Model<T>,
    line: &str,
    seed: u64,
) -> Posterior<T> {
    infer(model, format!("{line} threads=1 seed={seed}")).expect("the workloads are sound models")
}

fn draws<const N: usize>(posterior: &Posterior<[f64; N]>) -> Answer {
    Answer::Draws { columns: N, values: posterior.chains().flatten().flatten().copied().collect() }
}

/// A workload under the engine, and by hand.
fn pair<'a>(
    name: &str,
    units: u64,
    engine: impl Fn(u64) -> Answer + 'a,
    by_hand: impl Fn(&mut Random) -> Answer + 'a,
) -> [Workload<'a>; 2] {
    let seeded = move |seed| by_hand(&mut Random::new(seed));
    [Workload::new(name, "ppl", units, engine), Workload::new(name, "by hand", units, seeded)]
}

/// The workloads that the peers run too.
pub fn workloads(data: &Data) -> Vec<Workload<'_>> {
    let mut all = Vec::new();
    let coins = |seed| {
        Answer::Number(run(&models::coins, "enumerate", seed).expectation(|&heads| heads.into()))
    };
    all.extend(pair("enumerate", 1 << 18, coins, |_| by_hand::coins()));
    let sprinkler = |seed| {
        let posterior = run(&models::sprinkler, &format!("rejection samples={ACCEPTED}"), seed);
        Answer::Number(posterior.probability(|&rain| rain))
    };
    all.extend(pair("rejection", ACCEPTED, sprinkler, by_hand::sprinkler));
    all.extend(markov_chains(data));
    all.extend(particles(data));
    all
}

fn markov_chains(data: &Data) -> impl Iterator<Item = Workload<'_>> {
    let line = || format!("mh samples={PROPOSALS} warmup={WARMUP} chains=1");
    let regression = move |seed| draws(&run(&|cx| models::regression(cx, data), &line(), seed));
    let schools = move |seed| draws(&run(&|cx| models::schools(cx, data), &line(), seed));
    let hmm = move |seed| {
        let posterior = run(&|cx| models::hmm(cx, data, &data.hmm), &line(), seed);
        Answer::Number(posterior.expectation(|&state| state as f64))
    };
    let units = PROPOSALS + WARMUP;
    let regression =
        pair("regression", units, regression, |random| by_hand::regression(data, random));
    let schools = pair("schools", units, schools, |random| by_hand::schools(data, random));
    [regression, schools, pair("hmm", units, hmm, |random| by_hand::hmm(data, random))]
        .into_iter()
        .flatten()
}

fn particles(data: &Data) -> Vec<Workload<'_>> {
    let filter = |name: &str,
                  model: fn(&mut Context, &[f64]) -> _,
                  steps: usize,
                  particles: usize| {
        let readings = &data.readings[..steps];
        let engine = move |seed| {
            let line = format!("smc particles={particles} ess=1");
            let posterior: Posterior<f64> = run(&|cx| model(cx, readings), &line, seed);
            Answer::Number(posterior.log_evidence().unwrap_or(f64::NAN))
        };
        let by_hand = move |random: &mut Random| by_hand::filter(readings, particles, random);
        pair(&format!("{name}-{steps}-{particles}"), (steps * particles) as u64, engine, by_hand)
    };
    let mut all = Vec::new();
    for (steps, particles) in [(100, 1000), (100, 10_000), (1000, 1000), (1000, 10_000)] {
        all.extend(filter("smc", models::tracker, steps, particles));
    }
    all.extend(filter("loop", models::tracker_in_a_loop, 100, 1000));

    let readings = &data.readings[..100];
    let gibbs = |seed| {
        let line = "pg particles=100 sweeps=100 warmup=0 chains=1 ess=1 ancestors=false";
        Answer::Number(
            run(&|cx| models::tracker(cx, readings), line, seed).expectation(|&last| last),
        )
    };
    all.extend(pair("pg", 1_000_000, gibbs, |random| {
        by_hand::particle_gibbs(readings, 100, 100, random)
    }));
    all
}
