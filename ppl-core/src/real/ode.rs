//! Ordinary differential equations, by Dormand and Prince's method of order 5(4).
//!
//! The solvers on crates.io need nalgebra's number traits, and take long to build.

use super::Number;

/// When each stage is taken, and the weights of the earlier stages in it. The last is the step.
#[rustfmt::skip]
const STAGES: [(f64, &[f64]); 6] = [
    (0.2, &[0.2]),
    (0.3, &[3.0 / 40.0, 9.0 / 40.0]),
    (0.8, &[44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0]),
    (8.0 / 9.0, &[19372.0 / 6561.0, -25360.0 / 2187.0, 64448.0 / 6561.0, -212.0 / 729.0]),
    (1.0, &[9017.0 / 3168.0, -355.0 / 33.0, 46732.0 / 5247.0, 49.0 / 176.0, -5103.0 / 18656.0]),
    (1.0, &[35.0 / 384.0, 0.0, 500.0 / 1113.0, 125.0 / 192.0, -2187.0 / 6784.0, 11.0 / 84.0]),
];
/// The weights of the stages in the estimate of a step's error.
#[rustfmt::skip]
const ERROR: [f64; 7] = [
    71.0 / 57600.0, 0.0, -71.0 / 16695.0, 71.0 / 1920.0, -17253.0 / 339_200.0, 22.0 / 525.0, -0.025,
];

/// A solver for equations that are not stiff, over `f64` or [`Real`](super::Real).
///
/// ```
/// use ppl_core::{Real, real::Ode};
/// let decay = Real::from(0.5);
/// let amounts = Ode::default().solve(|_, [y]| [-decay * y], 0.0, [Real::from(1.0)], &[1.0, 2.0])?;
/// assert!((amounts[1][0] - (-1.0_f64).exp()).abs() < 1e-6);
/// # Ok::<(), ppl_core::real::OdeError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ode {
    /// The error allowed in a step, as a share of the state; 10⁻⁶ by default.
    pub relative: f64,
    /// The error allowed besides; 10⁻⁶ by default.
    pub absolute: f64,
    /// The most steps from one time to the next; 10,000 by default.
    pub steps: usize,
}

/// Why an equation has no solution.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum OdeError {
    /// A time is before the one that precedes it, or is not finite.
    #[error("the times of a differential equation must be finite and in order, but {0} is not")]
    OutOfOrder(f64),
    /// The solver ran out of steps.
    #[error(
        "the differential equation blows up or is stiff near time {0}; allow it more `steps`, or \
         rule such parameters out with `cx.condition(solution.is_ok())`"
    )]
    Stuck(f64),
}

impl Default for Ode {
    fn default() -> Self {
        Self { relative: 1e-6, absolute: 1e-6, steps: 10_000 }
    }
}

impl Ode {
    /// The state at each of `times`, if it is `state` at `time` and changes at `rate(time, state)`.
    ///
    /// # Errors
    /// Says that the times are out of order, or where the solver got stuck.
    pub fn solve<N: Number, const D: usize>(
        &self,
        rate: impl Fn(f64, [N; D]) -> [N; D],
        mut time: f64,
        mut state: [N; D],
        times: &[f64],
    ) -> Result<Vec<[N; D]>, OdeError> {
        let mut rates = [rate(time, state); 7];
        let mut step = f64::INFINITY;
        let mut states = Vec::with_capacity(times.len());
        for &end in times {
            if !(0.0..f64::INFINITY).contains(&(end - time)) {
                return Err(OdeError::OutOfOrder(end));
            }
            for tries in 0.. {
                if time == end {
                    break;
                } else if tries == self.steps {
                    return Err(OdeError::Stuck(time));
                }
                // Equal steps to the next time leave no sliver at the end.
                let count = ((end - time) / step).ceil().max(1.0);
                step = (end - time) / count;
                let mut next = state;
                for (stage, (delay, weights)) in STAGES.into_iter().enumerate() {
                    next = state;
                    for (rates, &weight) in rates.iter().zip(weights).filter(|(_, w)| **w != 0.0) {
                        next.iter_mut()
                            .zip(rates)
                            .for_each(|(y, &rate)| *y += rate * (step * weight));
                    }
                    rates[stage + 1] = rate(time + delay * step, next);
                }
                let error = self.error(&state, &next, &rates) * step;
                if error <= 1.0 {
                    time = if count == 1.0 { end } else { time + step };
                    (state, rates[0]) = (next, rates[6]);
                }
                step *= if error.is_nan() { 0.2 } else { (0.9 * error.powf(-0.2)).clamp(0.2, 5.0) };
            }
            // The steps were chosen for these very parameters.
            states.push(state.map(|y| N::of(y.into().pinned_at(y.raw()))));
        }
        Ok(states)
    }

    /// The error of a step for each unit of its length, as a share of what is allowed.
    fn error<N: Number, const D: usize>(
        &self,
        from: &[N; D],
        to: &[N; D],
        rates: &[[N; D]],
    ) -> f64 {
        let square = |part: usize| {
            let error: f64 = rates.iter().zip(ERROR).map(|(rate, w)| rate[part].raw() * w).sum();
            let size = from[part].raw().abs().max(to[part].raw().abs());
            if size.is_finite() {
                (error / (self.absolute + self.relative * size)).powi(2)
            } else {
                size
            }
        };
        ((0..D).map(square).sum::<f64>() / D.max(1) as f64).sqrt()
    }
}
