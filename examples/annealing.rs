//! A new algorithm, written outside the engine: annealed importance sampling (Neal, 2001).
//!
//! Try it with `--infer "anneal steps=200" --seed 1,2 --out results`.

use std::process::ExitCode;

use ppl_infer::algorithm::*;
use ppl_infer::prelude::*;

/// The line `anneal`, with its keys.
#[derive(Clone, Debug)]
struct Anneal {
    samples: u64,
    steps: u32,
}

impl Default for Anneal {
    fn default() -> Self {
        Self { samples: 1000, steps: 100 }
    }
}

impl Algorithm for Anneal {
    const NAME: &'static str = "anneal";

    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![
            Key::new("samples", &mut self.samples).within(1.0, 1e9).scales(),
            Key::new("steps", &mut self.steps).within(1.0, 1e6),
        ]
    }

    /// Carries each draw of the prior to the posterior through prior × likelihood^power.
    fn start<'a>(&self, problem: Problem<'a>, _: &mut Runner) -> Started<'a> {
        let steps = self.steps;
        let moves = problem.transition(Tuned::default()).times(10);
        Ok(Box::new(Independent::new(problem, self.samples, move |target, runner| {
            let Some(mut execution) = target.draw(runner)? else { return Ok(None) };
            let (mut moves, mut log_weight) = (moves.clone(), 0.0);
            target.power = 0.0;
            for step in 1..=steps {
                let power = (f64::from(step) / f64::from(steps)).powi(2);
                log_weight += (power - target.power) * execution.log_weight();
                target.power = power;
                moves.step(target, &mut execution, runner)?;
            }
            Ok(Some((execution, log_weight)))
        })))
    }
}

/// The posterior is far out in the prior's tail, where plain importance sampling never looks.
fn surprise(cx: &mut Context) -> Result<f64, Halt> {
    let mean = cx.sample(Normal::new(0.0, 1.0))?;
    cx.observe(Normal::new(mean, 0.5), 8.0)?;
    Ok(mean)
}

fn main() -> ExitCode {
    ppl_infer::register::<Anneal>();
    ppl_report::Workbench::new("A surprising reading")
        .lines(["anneal steps=200"])
        .exact("value", 6.4, 0.2_f64.sqrt())
        .exact_log_evidence(Normal::new(0.0, 1.25_f64.sqrt()).log_prob(&8.0))
        .main(&surprise)
}
