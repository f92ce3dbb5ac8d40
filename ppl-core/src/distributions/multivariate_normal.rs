use super::Cholesky;
use super::density::{by_density, cast};
use super::require::{self, Checked};
use crate::real::Number;
use crate::real::special::LN_SQRT_TAU;
use crate::{Distribution, InvalidParameter, Point, Random, Support};

/// A normal distribution over vectors, by its mean and the rows of its covariance.
///
/// Making one factorises the covariance. With a constant covariance, make it outside the model and
/// sample a reference to it.
///
/// ```
/// # use ppl_core::{Distribution, Random, distributions::MultivariateNormal};
/// let pair = MultivariateNormal::new(&[0.0, 1.0], &[[1.0, 0.9], [0.9, 1.0]]);
/// assert_eq!(pair.sample(&mut Random::new(1)).len(), 2);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct MultivariateNormal<M = f64, C = f64> {
    mean: Vec<M>,
    /// With its log determinant.
    factor: Result<(Cholesky<C>, C), InvalidParameter>,
}

impl<M: Number, C: Number> MultivariateNormal<M, C> {
    /// Needs a finite mean, and a symmetric, positive definite covariance of its size.
    pub fn new(mean: &[M], covariance: &[impl AsRef<[C]>]) -> Self {
        Self::with(mean, Cholesky::of(covariance))
    }

    /// By the Cholesky factor of its covariance, which must be of the mean's size.
    pub fn from_cholesky(mean: &[M], factor: &Cholesky<C>) -> Self {
        Self::with(mean, Ok(factor.clone()))
    }

    fn with(mean: &[M], factor: Result<Cholesky<C>, InvalidParameter>) -> Self {
        let fitted = |factor: Cholesky<C>| {
            let (rows, log_determinant) = (factor.rows().len(), factor.log_determinant());
            let parameter = "MultivariateNormal's number of rows";
            require::that(rows == mean.len(), parameter, "the mean's length", rows as f64)?;
            require::finite("the log determinant of a Cholesky factor", log_determinant)?;
            Ok((factor, log_determinant))
        };
        Self { mean: mean.to_vec(), factor: factor.and_then(fitted) }
    }

    fn density<N: Number>(&self, at: Point<Vec<f64>>) -> N {
        let Ok((factor, log_determinant)) = &self.factor else { return f64::NAN.into() };
        if at.value.len() != self.mean.len() {
            return f64::NEG_INFINITY.into();
        }
        let centred = |(x, &mean): (N, &M)| x - cast::<N>(mean);
        let mut z: Vec<N> = at.numbers().zip(&self.mean).map(centred).collect();
        factor.whiten(&mut z);
        z.iter().map(|z| z.square() * -0.5 - LN_SQRT_TAU).sum::<N>() - cast::<N>(*log_determinant)
    }
}

impl<M: Number, C: Number> Distribution for MultivariateNormal<M, C> {
    type Value = Vec<f64>;

    fn sample(&self, random: &mut Random) -> Vec<f64> {
        let mut x: Vec<f64> = self.mean.iter().map(|_| random.normal()).collect();
        if let Ok((factor, _)) = &self.factor {
            factor.correlate(&mut x);
        }
        x.iter_mut().zip(&self.mean).for_each(|(x, mean)| *x += mean.raw());
        x
    }

    by_density!();

    fn support(&self) -> Support {
        Support::Vector(self.mean.len())
    }

    fn check(&self) -> Checked {
        self.factor.as_ref().map_err(|invalid| *invalid)?;
        self.mean.iter().try_for_each(|&mean| require::finite("MultivariateNormal's mean", mean))
    }
}
