//! A new algorithm, written outside the engine: annealed importance sampling (Neal, 2001).

use ppl_infer::handler::{Runner, with_deep_stack};
use ppl_infer::prelude::*;
use ppl_infer::{Error, Execution, Kernel, Model};

/// Carries one draw of the prior to the posterior through prior × likelihood^power, and gives it
/// with its log weight. `None` if the prior's draw is impossible.
fn anneal<T: Clone>(
    model: &Model<T>,
    powers: &[f64],
    runner: &mut Runner,
) -> Result<Option<(T, f64)>, Error> {
    let Some(mut execution) = Execution::draw(model, runner)? else { return Ok(None) };
    let mut kernel = Kernel::default();
    let mut log_weight = 0.0;
    for pair in powers.windows(2) {
        log_weight += (pair[1] - pair[0]) * execution.log_weight();
        kernel.power = pair[1];
        for _ in 0..5 {
            kernel.step(model, &mut execution, runner)?;
        }
    }
    Ok(execution.value().map(|value| (value.clone(), log_weight)))
}

fn main() -> Result<(), Error> {
    const RUNS: u32 = 1000;

    // The posterior is far out in the prior's tail, where plain importance sampling never looks.
    let model = |cx: &mut Context| {
        let mean = cx.sample(Normal::new(0.0, 1.0))?;
        cx.observe(Normal::new(mean, 0.5), 8.0)?;
        Ok(mean)
    };
    let powers: Vec<f64> = (0..=200).map(|step| (f64::from(step) / 200.0).powi(2)).collect();

    let mut runner = Runner::new(1);
    let runs = (0..RUNS).filter_map(|_| anneal(&model, &powers, &mut runner).transpose());
    let draws = with_deep_stack(|| runs.collect::<Result<Vec<_>, _>>())??;

    let log_total = log_sum_exp(draws.iter().map(|&(_, log_weight)| log_weight));
    let mean: f64 =
        draws.iter().map(|(mean, log_weight)| mean * (log_weight - log_total).exp()).sum();
    let plain = infer(&model, "importance samples=1000000")?;
    let exact = Normal::new(0.0, 1.25_f64.sqrt()).log_prob(&8.0);

    println!("              mean  log evidence");
    println!("exact       {:6.3}  {exact:8.3}", 6.4);
    println!("annealed    {mean:6.3}  {:8.3}", log_total - f64::from(RUNS).ln());
    let plain_evidence = plain.log_evidence().unwrap_or(f64::NAN);
    println!("importance  {:6.3}  {plain_evidence:8.3}", plain.expectation(|&mean| mean));
    Ok(())
}
