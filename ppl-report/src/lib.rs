//! Checks and compares models and algorithms, and plots, saves and merges what they give.
//!
//! ```
//! use ppl_infer::prelude::*;
//!
//! let model = |cx: &mut Context| {
//!     let bias = cx.sample(Beta::new(2.0, 2.0))?;
//!     cx.observe(Binomial::new(10, bias), 8)?;
//!     Ok(bias)
//! };
//! let comparison = ppl_report::compare(&model, ["mh samples=2000", "smc particles=2000"], 1..=2)?;
//! println!("{comparison}");
//! # let temporary = tempfile::tempdir()?;
//! # let folder = temporary.path();
//! comparison.save(folder)?; // report.html, each plot as SVG, and the draws as CSV and JSON
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Workbench::main`] gives a program of your own the same through `--infer` and `--out`. A
//! [`Study`] does that for several models, with their checks and their ranking.

#![forbid(unsafe_code)]

mod analysis;
mod chapter;
mod checks;
mod comparison;
mod conclusions;
mod error;
mod exact;
mod export;
mod findings;
mod histogram;
mod html;
mod names;
pub mod plot;
mod scale;
mod terminal;
mod workbench;

pub use analysis::Analysis;
pub use chapter::Chapter;
pub use checks::{
    Calibration, Check, Loo, Ranking, Ranks, Score, Test, calibrate, calibrate_with,
    check_posterior, check_prior, loo,
};
pub use comparison::Comparison;
pub use conclusions::Conclusions;
pub use error::Error;
pub use export::{Checkpoints, load, merge, save, stream, write_csv, write_json};
pub use histogram::{Histogram, histogram};
pub use ppl_input::{Groups, Labelled, groups, read_csv};
pub use terminal::{ctrl_c, progress_bar};
pub use workbench::{Study, Workbench, compare};
