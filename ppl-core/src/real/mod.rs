//! A number that can be differentiated, its recording, and the replay of a recording.
//!
//! A model needs only [`Real`]. An algorithm runs the model inside a [`Recording`], and may compile
//! that into a [`Replay`], which gives the same gradients without running the model.
//!
//! ```
//! use ppl_core::real::Recording;
//!
//! let mut recording = Recording::default();
//! let y = recording.record(|| Recording::input(3.0).powi(2) + 1.0);
//! let mut slope = [0.0];
//! recording.gradient(&[(y, 1.0)], &mut slope);
//! assert_eq!((y.value(), slope), (10.0, [6.0]));
//!
//! let mut replay = recording.compile(&[y]);
//! assert!(replay.run(&[4.0], &[1.0], &mut slope));
//! assert_eq!((replay.output(0), slope), (17.0, [8.0]));
//! ```

mod aligned;
mod arithmetic;
mod nodes;
mod number;
mod ode;
mod op;
mod polynomial;
mod recording;
mod replay;
mod scalar;
pub(crate) mod special;

pub use aligned::{Aligned, LANES};
pub(crate) use number::ln_sum_exp;
pub use number::{Number, Term, log_sum_exp};
pub use ode::{Ode, OdeError};
pub use recording::{Recording, identical};
pub use replay::Replay;
pub use scalar::Real;
