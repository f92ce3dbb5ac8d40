//! A value at which a density is differentiated.

use crate::Datum;
use crate::real::{Number, Real, Recording};

/// A distribution's value, whose numbers may be [`Real`]s; see
/// [`log_prob_real`](crate::Distribution::log_prob_real).
pub struct Point<'a, V> {
    pub(crate) value: &'a V,
    /// The same numbers, or none if they are constants.
    reals: &'a [Real],
}

impl<V> Clone for Point<'_, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V> Copy for Point<'_, V> {}

impl<'a, V> From<&'a V> for Point<'a, V> {
    #[inline(always)]
    fn from(value: &'a V) -> Self {
        Self { value, reals: &[] }
    }
}

impl<'a, V> Point<'a, V> {
    #[inline(always)]
    pub(crate) fn new(value: &'a V, reals: &'a [Real]) -> Self {
        Self { value, reals }
    }

    /// The plain value. If it has numbers, they lose their derivatives, as with [`Real::value`].
    #[inline]
    pub fn get(self) -> &'a V {
        for real in self.reals {
            real.value();
        }
        self.value
    }

    /// The number at `index`, whose value is `plain`.
    #[inline(always)]
    pub(crate) fn part<N: Number>(self, index: usize, plain: f64) -> N {
        self.reals.get(index).map_or(plain.into(), |&real| N::of(real))
    }
}

impl Point<'_, f64> {
    /// The value, with its derivatives.
    #[inline(always)]
    pub fn real(self) -> Real {
        self.number()
    }

    #[inline(always)]
    pub(crate) fn number<N: Number>(self) -> N {
        self.part(0, *self.value)
    }
}

impl Point<'_, Vec<f64>> {
    /// The value, with its derivatives.
    pub fn reals(self) -> Vec<Real> {
        self.numbers().collect()
    }

    #[inline]
    pub(crate) fn numbers<N: Number>(self) -> impl ExactSizeIterator<Item = N> + Clone {
        self.value.iter().enumerate().map(move |(index, &plain)| self.part(index, plain))
    }
}

/// `f64` or `Vec<f64>`: a value that has a twin made of [`Real`]s.
pub trait Continuous: Datum {
    /// `Real` or `Vec<Real>`.
    type Real;
    /// The twin, of constants.
    fn to_real(self) -> Self::Real;
    /// The twin that is made of `reals`, unless they are too few.
    fn gather(reals: Vec<Real>) -> Option<Self::Real>;
    /// The numbers of a twin.
    fn reals(twin: &Self::Real) -> &[Real];
    /// A twin's plain value, as [`Recording::peek`] gives it.
    fn peek(twin: &Self::Real) -> Self;
}

impl Continuous for f64 {
    type Real = Real;

    #[inline(always)]
    fn to_real(self) -> Real {
        self.into()
    }

    fn gather(reals: Vec<Real>) -> Option<Real> {
        reals.first().copied()
    }

    #[inline(always)]
    fn reals(twin: &Real) -> &[Real] {
        std::slice::from_ref(twin)
    }

    #[inline(always)]
    fn peek(twin: &Real) -> Self {
        Recording::peek(*twin)
    }
}

impl Continuous for Vec<f64> {
    type Real = Vec<Real>;

    #[inline]
    fn to_real(self) -> Vec<Real> {
        self.into_iter().map(Real::from).collect()
    }

    fn gather(reals: Vec<Real>) -> Option<Vec<Real>> {
        (!reals.is_empty()).then_some(reals)
    }

    #[inline]
    fn reals(twin: &Vec<Real>) -> &[Real] {
        twin
    }

    #[inline]
    fn peek(twin: &Vec<Real>) -> Self {
        twin.iter().copied().map(Recording::peek).collect()
    }
}
