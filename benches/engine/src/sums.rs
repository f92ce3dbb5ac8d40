//! Loops whose time must be linear in their length, and an exact HMM against one written by hand.

use std::ops::ControlFlow::{Break, Continue};

use ppl_infer::prelude::*;

use crate::{Data, fastest, models, run};

/// The log evidence, and the probability of each state at each time.
fn forward_backward(data: &Data, readings: &[f64]) -> (f64, Vec<[f64; 3]>) {
    let fit = |reading| data.means.map(|mean| Normal::new(mean, 1.0).log_prob(reading).exp());
    let fits: Vec<_> = readings.iter().map(fit).collect();
    let scaled = |row: [f64; 3]| row.map(|own| own / row.iter().sum::<f64>());
    let (mut log_evidence, mut ahead, mut all) = (0.0, [1.0 / 3.0; 3], Vec::new());
    for fit in &fits {
        let joint = [0, 1, 2].map(|k| ahead[k] * fit[k]);
        log_evidence += joint.iter().sum::<f64>().ln();
        let now = *all.push_mut(scaled(joint));
        ahead = [0, 1, 2].map(|k| (0..3).map(|j| now[j] * data.transitions[j][k]).sum());
    }
    let mut behind = [1.0; 3];
    for (row, fit) in all.iter_mut().zip(&fits).rev() {
        *row = scaled([0, 1, 2].map(|k| row[k] * behind[k]));
        behind =
            scaled(data.transitions.map(|to| (0..3).map(|k| to[k] * fit[k] * behind[k]).sum()));
    }
    (log_evidence, all)
}

fn path(cx: &mut Context, data: &Data, readings: &[f64]) -> Result<Vec<usize>, Halt> {
    cx.scan(None, readings, |cx, before: Option<usize>, &reading| {
        let chances = before.map_or(&[1.0; 3], |before| &data.transitions[before]);
        let state = cx.sample(Categorical::new(chances))?;
        cx.observe(Normal::new(data.means[state], 1.0), reading).map(|()| (Some(state), state))
    })
}

/// A sentence of nested brackets, with the depth of the recursion for a state.
fn brackets(cx: &mut Context, opens: &[bool]) -> Result<usize, Halt> {
    cx.iterate((0, 0_usize), |cx, (read, depth)| {
        let Some(&seen) = opens.get(read) else { return Ok(Break(depth)) };
        let opens = depth == 0 || depth < 5 && cx.sample(Bernoulli::new(0.4))?;
        cx.observe(Bernoulli::new(if opens { 0.9 } else { 0.1 }), seen)?;
        Ok(Continue((read + 1, if opens { depth + 1 } else { depth - 1 })))
    })
}

pub fn print(data: &Data) {
    let readings = data.sticky_chain(50_000);
    let exact = |steps| run(&|cx| models::hmm(cx, data, &readings[..steps]), "enumerate", 1);
    let paths = |steps, line: &str| run(&|cx| path(cx, data, &readings[..steps]), line, 1);
    let opens: Vec<bool> = readings.iter().map(|&reading| reading > 0.0).collect();
    let nested = |steps, line: &str| drop(run(&|cx| brackets(cx, &opens[..steps]), line, 1));

    println!("| job | steps | ms | times as long at 10× the steps |\n|---|---|---|---|");
    let row = |job: &str, steps: usize, work: &dyn Fn(usize)| {
        let [short, long] = [steps, 10 * steps].map(|steps| fastest(1_000_000, || work(steps)));
        println!("| {job} | {steps} | {short:.2} | {:.1} |", long / short);
    };
    row("forward-backward, by hand", 5000, &|steps| {
        std::hint::black_box(forward_backward(data, &readings[..steps]));
    });
    row("`enumerate`, HMM as a `fold`", 5000, &|steps| drop(exact(steps)));
    row("the same as a `scan`, with 400 paths", 5000, &|steps| drop(paths(steps, "enumerate")));
    let gibbs = "pg particles=20 sweeps=20 warmup=0 chains=1 ess=1 ancestors=true";
    row("the `scan`, 20 sweeps of ancestor sampling", 1000, &|steps| drop(paths(steps, gibbs)));
    let walk = "mh samples=1e5 warmup=0 chains=1 thin=1000";
    row("the `scan`, 100,000 proposals", 1000, &|steps| drop(paths(steps, walk)));
    row("`enumerate`, recursion by `iterate`", 1000, &|steps| nested(steps, "enumerate"));
    row("the same, 1,000 particles", 1000, &|steps| nested(steps, "smc particles=1000"));
    let gap = exact(5000).log_evidence().unwrap_or(f64::NAN)
        - forward_backward(data, &readings[..5000]).0;
    println!("\nThe HMM's two log evidences differ by {:.0e}.", gap.abs());
}
