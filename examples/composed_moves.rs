//! Two transitions on different choices: a move of our own for the scale, and the engine's for the
//! labels of a model of outliers.

use ppl_infer::algorithm::*;
use ppl_infer::prelude::*;

const READINGS: [f64; 8] = [0.3, -0.5, 0.1, 0.8, -0.2, 9.0, -0.7, 0.4];

/// Doubles or halves a positive choice, give or take.
#[derive(Clone)]
struct Rescale;

impl Transition for Rescale {
    fn step(&mut self, target: &mut Target, at: &mut Execution, runner: &mut Runner) -> Moved {
        let Some((place, _)) = target.pick(at, &mut runner.random) else { return Ok(false) };
        let mut edit = At::new(place, |choice, random| choice.shift(|_| 0.7 * random.normal()));
        let log_ratio = target.update(at, &mut edit, runner)? + target.log_pick_ratio(at);
        Ok(target.accept(at, log_ratio, &mut runner.random))
    }
}

#[derive(Clone, serde::Serialize)]
struct Fit {
    scale: f64,
    outliers: usize,
}

fn outliers(cx: &mut Context) -> Result<Fit, Halt> {
    let scale = cx.sample(HalfNormal::new(1.0).named("scale"))?;
    let mut outliers = 0;
    for reading in READINGS {
        let is_outlier = cx.sample(Bernoulli::new(0.1))?;
        cx.observe(Normal::new(0.0, if is_outlier { 10.0 } else { scale }), reading)?;
        outliers += usize::from(is_outlier);
    }
    Ok(Fit { scale, outliers })
}

fn main() -> Result<(), Error> {
    let labels = Single::default().on(Selection::discrete()).times(4);
    let moves = Rescale.on(Selection::named(["scale"])).then(labels);
    for line in ["mh", "smc particles=2000 temper=true rejuvenate=3"] {
        println!("{}\n", Inference::new(line)?.transition(moves.clone()).run(&outliers)?);
    }
    Ok(())
}
