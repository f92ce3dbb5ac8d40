//! Models of other shapes under every algorithm, against a run of the same model written by hand.

use ppl_infer::Model;
use ppl_infer::prelude::*;

use crate::{Data, fastest, run};

fn log_normal(x: f64, mean: f64) -> f64 {
    -0.5 * (x - mean).powi(2)
}

fn mixture(cx: &mut Context, points: &[f64]) -> Result<f64, Halt> {
    let means = [cx.sample(Normal::new(-1.0, 2.0))?, cx.sample(Normal::new(1.0, 2.0))?];
    cx.fold((), points, |cx, (), &point| {
        let cluster = cx.sample(Categorical::new(&[0.4, 0.6]))?;
        cx.observe(Normal::new(means[cluster], 1.0), point)
    })?;
    Ok(means[0])
}

fn mixture_by_hand(random: &mut Random, points: &[f64]) -> f64 {
    let means = [2.0 * random.normal() - 1.0, 2.0 * random.normal() + 1.0];
    points.iter().map(|&point| log_normal(point, means[usize::from(random.flip(0.6))])).sum()
}

fn survivors(cx: &mut Context, time: f64) -> Result<usize, Halt> {
    let left = time - cx.sample(Exponential::new(1.5))?;
    Ok(if left < 0.0 {
        1
    } else if cx.sample(Bernoulli::new(2.0 / 3.0))? {
        survivors(cx, left)? + survivors(cx, left)?
    } else {
        0
    })
}

fn tree(cx: &mut Context) -> Result<f64, Halt> {
    let alive = survivors(cx, 4.0)? as f64;
    cx.observe(Poisson::new(alive + 0.1), 12).map(|()| alive)
}

fn survivors_by_hand(random: &mut Random, time: f64) -> usize {
    let left = time - random.exponential() / 1.5;
    if left < 0.0 {
        1
    } else if random.flip(2.0 / 3.0) {
        survivors_by_hand(random, left) + survivors_by_hand(random, left)
    } else {
        0
    }
}

/// A speaker who reasons about a listener, with no cache.
fn nested(cx: &mut Context) -> Result<f64, Halt> {
    let least = cx.sample(DiscreteUniform::new(0, 9))?;
    let listener = |cx: &mut Context| {
        let count = cx.sample(DiscreteUniform::new(0, 19))?;
        cx.condition(count >= least)?;
        cx.factor(-0.1 * f64::from(count)).map(|()| count)
    };
    cx.observe(infer(&listener, "enumerate")?, 9).map(|()| f64::from(least))
}

fn nested_by_hand(random: &mut Random) -> f64 {
    -0.9 - (random.below(10)..20).map(|count| (-0.1 * count as f64).exp()).sum::<f64>().ln()
}

const FIELD: usize = 500;

/// Each step nudges one of many cells, and reads it.
fn large_state(cx: &mut Context, readings: &[f64]) -> Result<f64, Halt> {
    let field = cx.fold(vec![0.0; FIELD], readings, |cx, mut field, &reading| {
        let cell = cx.sample(DiscreteUniform::new(0, FIELD - 1))?;
        field[cell] += cx.sample(Normal::new(0.0, 2.0))?;
        cx.observe(Normal::new(field[cell], 1.0), reading).map(|()| field)
    })?;
    Ok(field[0])
}

fn large_state_by_hand(random: &mut Random, readings: &[f64]) -> f64 {
    let mut field = vec![0.0; FIELD];
    let step = |&reading: &f64| {
        let cell = random.below(FIELD);
        field[cell] += 2.0 * random.normal();
        log_normal(reading, field[cell])
    };
    readings.iter().map(step).sum()
}

fn many_names(cx: &mut Context, readings: &[f64]) -> Result<f64, Halt> {
    let mean = cx.sample(Normal::new(0.0, 1.0).named("mean"))?;
    for (unit, &reading) in readings.iter().enumerate() {
        let effect = cx.sample(Normal::new(mean, 1.0).named(("effect", unit)))?;
        cx.observe(Normal::new(effect, 1.0), reading)?;
    }
    Ok(mean)
}

fn many_names_by_hand(random: &mut Random, readings: &[f64]) -> f64 {
    let mean = random.normal();
    readings.iter().map(|&reading| log_normal(reading, mean + random.normal())).sum()
}

fn row(name: &str, model: &Model<f64>, applies: &[&str], by_hand: impl Fn(&mut Random) -> f64) {
    const RUNS: usize = 2000;
    let by_hand = fastest(RUNS, || {
        (0..RUNS).scan(Random::new(1), |random, _| Some(by_hand(random))).sum::<f64>()
    });
    print!("| {name} | {by_hand:.0} |");
    for line in [
        "enumerate",
        "rejection samples=200",
        "importance samples=2000",
        "mh samples=2000 chains=1",
        "smc particles=2000",
        "pg particles=50 sweeps=40 chains=1",
    ] {
        let is_exact = line.starts_with("enumerate") || line.starts_with("rejection");
        if is_exact && !applies.iter().any(|name| line.starts_with(name)) {
            print!(" |");
            continue;
        }
        let executions = run(model, line, 1).report().executions as usize;
        print!(" {:.1}× |", fastest(executions, || run(model, line, 1)) / by_hand);
    }
    println!();
}

pub fn print(data: &Data) {
    println!(
        "| model | ns by hand | `enumerate` | `rejection` | `importance` | `mh` | `smc` | `pg` |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    let (few, many) = (&data.readings[..50], &data.readings[..200]);
    row("mixture of 50 points", &|cx| mixture(cx, few), &[], |random| mixture_by_hand(random, few));
    row("birth-death tree", &tree, &["rejection"], |random| {
        let rate = survivors_by_hand(random, 4.0) as f64 + 0.1;
        12.0 * rate.ln() - rate
    });
    row("nested enumeration", &nested, &["enumerate", "rejection"], nested_by_hand);
    row("4 kB state, 50 steps", &|cx| large_state(cx, few), &[], |random| {
        large_state_by_hand(random, few)
    });
    row("200 named choices", &|cx| many_names(cx, many), &[], |random| {
        many_names_by_hand(random, many)
    });
}
