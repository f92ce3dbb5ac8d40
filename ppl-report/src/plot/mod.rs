//! Plots of [`Analysis`](crate::Analysis)es, as SVG.
//!
//! ```
//! use ppl_infer::prelude::*;
//! use ppl_report::{Analysis, plot};
//!
//! let model = |cx: &mut Context| cx.sample(Gamma::new(3.0, 1.0));
//! let both = [Analysis::of(&infer(&model, "mh")?)?, Analysis::of(&infer(&model, "smc")?)?];
//! let svg = plot::marginal(&both, "value")?;
//! assert!(svg.to_string().starts_with("<svg"));
//! # Ok::<(), ppl_report::Error>(())
//! ```

mod canvas;
mod checks;
mod draws;
mod intervals;
mod marginals;
mod progress;
mod svg;

pub(crate) use canvas::colour;
pub use checks::{calibration, pareto_k, predictions, replicates};
pub(crate) use draws::pairs_in;
pub use draws::{pairs, ranks, trace};
pub use intervals::{forest, ranking};
pub use marginals::{marginal, top_values};
pub use progress::{error_by_time, ess_by_step};
pub use svg::Svg;
pub(crate) use svg::escape;
