//! Comparisons, plots and files, through the public interface.

mod checking;
mod comparing;
mod files;
mod loading;
mod pictures;
mod resuming;

use ppl_infer::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Fit {
    mean: f64,
    next: [f64; 2],
}

/// The posterior of `mean` is Normal(1, √½).
fn normal(cx: &mut Context) -> Result<Fit, Halt> {
    let mean = cx.sample(Normal::new(0.0, 1.0))?;
    cx.observe(Normal::new(mean, 1.0), 2.0)?;
    Ok(Fit { mean, next: [cx.sample(Normal::new(mean, 1.0))?, 2.0 * mean] })
}

/// The posterior that is uniform over `values`.
fn exactly<T: Clone + Send + Sync + 'static>(values: &[T]) -> Posterior<T> {
    infer(&|cx: &mut Context| Ok(cx.choose(values)?.clone()), "enumerate").unwrap()
}
