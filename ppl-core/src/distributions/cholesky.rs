use super::density::cast;
use super::require;
use crate::InvalidParameter;
use crate::real::Number;

/// The lower triangular L for which L·Lᵀ is a covariance, of `f64`s or of `Real`s.
///
/// ```
/// # use ppl_core::distributions::Cholesky;
/// let mut x = [1.0, 1.0];
/// Cholesky::of(&[[4.0, 2.0], [2.0, 10.0]])?.correlate(&mut x);
/// assert_eq!(x, [2.0, 4.0]);
/// # Ok::<(), ppl_core::InvalidParameter>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Cholesky<C = f64> {
    /// Row i has i + 1 entries.
    rows: Vec<Vec<C>>,
}

impl<C: Number> Cholesky<C> {
    /// Factorises a covariance.
    ///
    /// # Errors
    /// Says that it is not square, not symmetric or not positive definite.
    pub fn of(covariance: &[impl AsRef<[C]>]) -> Result<Self, InvalidParameter> {
        let size = covariance.len();
        for length in covariance.iter().map(|row| row.as_ref().len()) {
            let parameter = "the length of a covariance's row";
            require::that(length == size, parameter, "the number of rows", length as f64)?;
        }
        let entry = |i: usize, j: usize| covariance[i].as_ref()[j];
        let mut rows: Vec<Vec<C>> = Vec::with_capacity(size);
        for i in 0..size {
            let mut row: Vec<C> = Vec::with_capacity(i + 1);
            for (j, above) in rows.iter().enumerate() {
                let gap = entry(i, j).raw() - entry(j, i).raw();
                let symmetric = gap.abs() <= 1e-9 * (entry(i, i).raw().abs() + entry(j, j).raw());
                require::that(symmetric, "a covariance's difference from its transpose", "0", gap)?;
                row.push((entry(i, j) - dot(above, &row)) / above[j]);
            }
            let pivot = entry(i, i) - dot(&row, &row);
            require::positive("each conditional variance of a covariance", pivot)?;
            row.push(pivot.sqrt());
            rows.push(row);
        }
        Ok(Self { rows })
    }

    /// The factor that has these rows. They may stop at the diagonal.
    ///
    /// # Errors
    /// Says that they are not lower triangular, or that the diagonal is not positive.
    pub fn from_rows(rows: impl IntoIterator<Item: AsRef<[C]>>) -> Result<Self, InvalidParameter> {
        let lower = |(index, row): (usize, &[C])| {
            let diagonal = row.get(index).map_or(0.0, |entry| entry.raw());
            require::positive("the diagonal of a Cholesky factor", diagonal)?;
            for (column, entry) in row.iter().map(|entry| entry.raw()).enumerate() {
                let fits = if column > index { entry == 0.0 } else { entry.is_finite() };
                let requirement = "finite, and 0 above the diagonal";
                require::that(fits, "an entry of a Cholesky factor", requirement, entry)?;
            }
            Ok(row[..=index].to_vec())
        };
        let rows = rows.into_iter().enumerate().map(|(index, row)| lower((index, row.as_ref())));
        Ok(Self { rows: rows.collect::<Result<_, _>>()? })
    }

    /// Multiplies each row by its scale, which turns correlations into a covariance.
    ///
    /// # Panics
    /// If there is not one scale for each row.
    #[must_use]
    pub fn scaled(mut self, scales: &[impl Number]) -> Self {
        assert_eq!(scales.len(), self.rows.len(), "a Cholesky factor needs a scale for each row");
        for (row, &scale) in self.rows.iter_mut().zip(scales) {
            row.iter_mut().for_each(|entry| *entry = *entry * cast::<C>(scale));
        }
        self
    }

    /// The rows, each up to the diagonal.
    pub fn rows(&self) -> &[Vec<C>] {
        &self.rows
    }

    /// Multiplies `x` by L, which gives independent standard normals the covariance.
    ///
    /// # Panics
    /// If `x` is shorter than the covariance.
    #[inline]
    pub fn correlate<N: Number>(&self, x: &mut [N]) {
        for (i, row) in self.rows.iter().enumerate().rev() {
            x[i] = dot(row, x);
        }
    }

    /// Undoes [`correlate`](Self::correlate).
    ///
    /// # Panics
    /// If `x` is shorter than the covariance.
    #[inline]
    pub fn whiten<N: Number>(&self, x: &mut [N]) {
        for (i, row) in self.rows.iter().enumerate() {
            x[i] = (x[i] - dot(&row[..i], x)) / cast::<N>(row[i]);
        }
    }

    /// ln det L, which is half that of the covariance.
    pub fn log_determinant(&self) -> C {
        self.rows.iter().enumerate().map(|(i, row)| row[i].ln()).sum()
    }
}

/// Over the length of the shorter.
#[inline]
fn dot<C: Number, N: Number>(left: &[C], right: &[N]) -> N {
    left.iter().zip(right).map(|(&left, &right)| cast::<N>(left) * right).sum()
}
