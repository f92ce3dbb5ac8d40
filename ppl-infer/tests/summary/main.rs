//! Summaries, diagnostics and merging, through the public interface.

mod claims;
mod errors;
mod merge;
mod printing;
mod reference;
mod warnings;

use ppl_infer::prelude::*;

/// Its posterior is Normal(1, √½), and its evidence the density of Normal(0, √2) at 2.
fn normal(cx: &mut Context) -> Result<f64, Halt> {
    let mean = cx.sample(Normal::new(0.0, 1.0))?;
    cx.observe(Normal::new(mean, 1.0), 2.0)?;
    Ok(mean)
}

/// The path of a random walk that is seen through noise.
fn walk(cx: &mut Context, steps: u32, noise: f64) -> Result<Vec<f64>, Halt> {
    cx.scan(0.0, 0..steps, |cx, position, step| {
        let position = cx.sample(Normal::new(position, 1.0))?;
        cx.observe(Normal::new(position, noise), 2.0 * f64::from(step).sin())?;
        Ok((position, position))
    })
}
