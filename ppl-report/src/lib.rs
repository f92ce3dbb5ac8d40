//! Compares inference algorithms on a model, and plots, exports and merges what they give.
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
//! [`Workbench::main`] gives a program of your own the same through `--infer` and `--out`.

#![forbid(unsafe_code)]

mod analysis;
mod comparison;
mod error;
mod exact;
mod export;
mod findings;
mod histogram;
mod html;
pub mod plot;
mod scale;
mod terminal;
mod workbench;

pub use analysis::Analysis;
pub use comparison::Comparison;
pub use error::Error;
pub use export::{load, merge, save, stream, write_csv, write_json};
pub use histogram::{Histogram, histogram};
pub use terminal::{ctrl_c, progress_bar};
pub use workbench::{Workbench, compare};
