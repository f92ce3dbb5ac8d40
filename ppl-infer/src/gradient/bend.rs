//! Straightens a coordinate that has one long tail and one steep side, as the logarithm of a weakly
//! known scale does. No linear map can: a step that suits the tail diverges on the other side.

/// With fewer draws, a skewness is mostly noise.
const ENOUGH_DRAWS: usize = 40;
const NOTABLE_SKEW: f64 = 0.5;
/// A coordinate that the others pin to a share of its spread this small lies on a ridge, which a bend
/// would curve.
const TIGHT: f64 = 1.0 / 6.0;
/// It stretches one side to 3.4 times the other.
const MOST_BEND: f64 = 0.55;

/// The coordinate at `index` is centre + width · (t + bend · (√(t² + 1) − 1)), where the straightened
/// one is centre + width · t.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bend {
    pub index: usize,
    centre: f64,
    width: f64,
    bend: f64,
}

/// A bend at one straightened value.
#[derive(Clone, Copy)]
pub(super) struct Bent {
    pub coordinate: f64,
    pub slope: f64,
    /// The derivative of the logarithm of the slope.
    pub pull: f64,
}

impl Bend {
    /// The bends that `draws` call for.
    pub fn fit(draws: &[Vec<f64>], gradients: &[Vec<f64>], dimension: usize) -> Vec<Self> {
        if draws.len() < ENOUGH_DRAWS {
            return Vec::new();
        }
        let both = moments(draws).into_iter().zip(moments(gradients)).take(dimension).enumerate();
        let bend =
            |(index, ([mean, sd, skew], [_, steepness, steep_skew])): (_, ([f64; 3], [f64; 3]))| {
                // A skew that is only chance is mirrored in the gradients, where a true one is repeated.
                let is_skewed = skew.abs().min((skew + steep_skew) * skew.signum()) > NOTABLE_SKEW;
                let bend = (skew / 3.0).clamp(-MOST_BEND, MOST_BEND);
                (is_skewed && skew.is_finite() && sd * TIGHT * steepness < 1.0).then_some(Self {
                    index,
                    centre: mean - 0.4 * bend * sd,
                    width: sd,
                    bend,
                })
            };
        both.filter_map(bend).collect()
    }

    #[inline(always)]
    pub fn at(&self, straightened: f64) -> Bent {
        let t = (straightened - self.centre) * self.width.recip();
        let root = (t * t + 1.0).sqrt();
        let slope = 1.0 + self.bend * t / root;
        let coordinate = straightened + self.width * self.bend * (root - 1.0);
        Bent { coordinate, slope, pull: self.bend / (self.width * slope * root * (t * t + 1.0)) }
    }

    /// Straightens its coordinate of a position and a gradient, and gives the slope there.
    #[inline]
    pub fn straighten(&self, position: &mut [f64], gradient: &mut [f64]) -> f64 {
        let shifted = (position[self.index] - self.centre) / self.width + self.bend;
        let rest = 1.0 - self.bend * self.bend;
        let t = (shifted - self.bend * (shifted * shifted + rest).sqrt()) / rest;
        position[self.index] = self.centre + self.width * t;
        let Bent { slope, pull, .. } = self.at(position[self.index]);
        gradient[self.index] = gradient[self.index] * slope + pull;
        slope
    }

    /// Undoes that.
    #[inline]
    pub fn restore(&self, position: &mut [f64], gradient: &mut [f64]) -> f64 {
        let Bent { coordinate, slope, pull } = self.at(position[self.index]);
        (position[self.index], gradient[self.index]) =
            (coordinate, (gradient[self.index] - pull) / slope);
        slope
    }
}

/// The logarithm of the product of `slopes`, with few logarithms and no overflow.
#[inline(always)]
pub(super) fn log_product(slopes: impl Iterator<Item = f64>) -> f64 {
    let (mut sum, mut product) = (0.0, 1.0_f64);
    for slope in slopes {
        product *= slope;
        if !(1e-100..1e100).contains(&product) {
            sum += std::mem::replace(&mut product, 1.0).ln();
        }
    }
    if product == 1.0 { sum } else { sum + product.ln() }
}

/// The mean, sd and skewness of each column.
fn moments(rows: &[Vec<f64>]) -> Vec<[f64; 3]> {
    let [mut firsts, mut seconds, mut thirds] = [(); 3].map(|()| vec![0.0; rows[0].len()]);
    for row in rows {
        let sums = firsts.iter_mut().zip(&mut seconds).zip(&mut thirds);
        for (((first, second), third), (own, origin)) in sums.zip(row.iter().zip(&rows[0])) {
            let x = own - origin;
            (*first, *second, *third) = (*first + x, *second + x * x, *third + x * x * x);
        }
    }
    let column = |index: usize| {
        let [mean, square, cube] =
            [&firsts, &seconds, &thirds].map(|sums| sums[index] / rows.len() as f64);
        let sd = (square - mean * mean).sqrt();
        [rows[0][index] + mean, sd, (cube - 3.0 * mean * square + 2.0 * mean.powi(3)) / sd.powi(3)]
    };
    (0..firsts.len()).map(column).collect()
}
