//! Summaries of a posterior: estimates with their Monte Carlo errors, diagnostics, and warnings.
//!
//! Printing a [`Posterior`](crate::Posterior) prints its [`Summary`]. Results are taken apart through serde.
//!
//! ```
//! use ppl_infer::prelude::*;
//!
//! #[derive(Clone, serde::Serialize)]
//! struct Fit { mean: f64, is_large: bool }
//!
//! let model = |cx: &mut Context| {
//!     let mean = cx.sample(Normal::new(0.0, 1.0))?;
//!     cx.observe(Normal::new(mean, 1.0), 2.0)?;
//!     Ok(Fit { mean, is_large: mean > 1.0 })
//! };
//! let posterior = infer(&model, "mh")?;
//! println!("{posterior}");
//!
//! let summary = posterior.summary()?;
//! assert!(summary.warnings.is_empty());
//! assert!(summary.estimate("mean").unwrap().rhat.unwrap() < 1.01);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod capture;
mod columns;
mod display;
mod estimate;
mod measured;
mod overview;
mod plain;
mod series;
mod summarise;
mod table;
mod warning;

pub use columns::Columns;
pub use estimate::{Estimate, Tally};
pub use measured::Measured;
pub use overview::Summary;
pub use plain::{Plain, TableError};
pub use table::{Kind, Table};

pub use crate::contract::warning::{Concern, Warning};
pub use crate::diagnostics::fit_pareto;

/// Numbers, bars and tables as text.
pub mod text {
    pub use crate::text::{Grid, bar, count, percent, printable, significant};
}
