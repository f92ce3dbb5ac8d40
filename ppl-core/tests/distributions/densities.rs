//! Log densities and tails, boundaries and far tails included.

use ppl_core::distributions::*;
use ppl_core::{Distribution, Support};

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64, what: &str) {
    let is_near = found == expected
        || (found - expected).abs() <= tolerance * (1.0 + expected.abs()) && expected.is_finite();
    assert!(is_near, "{what}: {found}, not {expected}");
}

/// A row of the table: a value, its log density and its two log tails.
struct Row<'a>([f64; 4], &'a str);

impl Row<'_> {
    fn check_density<D: Distribution>(&self, law: &D, value: &D::Value) {
        law.check().unwrap();
        assert_near(law.log_prob(value), self.0[1], 1e-9, self.1);
    }

    fn check<D: Truncatable>(&self, law: D, value: D::Value) {
        self.check_density(&law, &value);
        if !self.0[1].is_finite() || value.real() == 0.0 && law.support().dimension() > 0 {
            return;
        }
        // SciPy's own tails underflow, or come from a subtraction, where ours do not.
        let Tails { log_below, log_above } = law.tails(value);
        for (found, expected) in [(log_below, self.0[2]), (log_above, self.0[3])] {
            if expected > -700.0 && found > -700.0 {
                assert_near(found, expected, 1e-7, self.1);
            } else {
                assert!(found < -30.0 && expected < -30.0, "{}: {found}", self.1);
            }
        }
    }
}

#[test]
fn scalars_match_scipy() {
    for line in include_str!("scipy_values.txt").lines().skip(1) {
        let fields: Vec<&str> = line.split(';').collect();
        let parameters: Vec<f64> = fields[1].split(' ').map(|text| text.parse().unwrap()).collect();
        let row = Row(std::array::from_fn(|index| fields[2 + index].parse().unwrap()), line);
        let (x, k) = (row.0[0], row.0[0] as usize);
        match (fields[0], &parameters[..]) {
            ("normal", &[mean, sd]) => row.check(Normal::new(mean, sd), x),
            ("log_normal", &[mean, sd]) => row.check(LogNormal::new(mean, sd), x),
            ("half_normal", &[scale]) => row.check(HalfNormal::new(scale), x),
            ("student_t", &[df, location, scale]) => {
                row.check(StudentT::new(df, location, scale), x)
            }
            ("cauchy", &[location, scale]) => row.check(Cauchy::new(location, scale), x),
            ("half_cauchy", &[scale]) => row.check(HalfCauchy::new(scale), x),
            ("laplace", &[location, scale]) => row.check(Laplace::new(location, scale), x),
            ("exponential", &[rate]) => row.check(Exponential::new(rate), x),
            ("gamma", &[shape, rate]) => row.check(Gamma::new(shape, rate), x),
            ("inverse_gamma", &[shape, scale]) => row.check(InverseGamma::new(shape, scale), x),
            ("beta", &[a, b]) => row.check(Beta::new(a, b), x),
            ("uniform", &[low, high]) => row.check(Uniform::new(low, high), x),
            ("truncated_normal", &[low, high]) => {
                row.check_density(&Truncated::new(Normal::new(0.0, 1.0), low, high), &x)
            }
            ("poisson", &[rate]) => row.check(Poisson::new(rate), k),
            ("binomial", &[trials, p]) => row.check(Binomial::new(trials as usize, p), k),
            ("geometric", &[p]) => row.check(Geometric::new(p), k),
            ("negative_binomial", &[successes, p]) => {
                row.check(NegativeBinomial::new(successes, p), k)
            }
            _ => panic!("an unknown row: {line}"),
        }
    }
}

#[test]
fn vectors_and_mixtures_match_scipy() {
    let normal = MultivariateNormal::new(
        &[-1.0, 1.0, 2.0],
        &[[0.8, 0.4, 0.0], [0.4, 1.0, 0.0], [0.0, 0.0, 1.2]],
    );
    assert_near(normal.log_prob(&vec![30.0, -2.0, 0.5]), -818.093_582_826_697, 1e-12, "normal");
    assert_near(
        Dirichlet::new(&[0.1, 2.0, 30.0]).log_prob(&vec![1e-12, 0.25, 0.75 - 1e-12]),
        20.066_477_978_715,
        1e-12,
        "Dirichlet",
    );
    assert_near(
        Multinomial::new(9, &[4.0, 5.0, 1.0]).log_prob(&vec![2, 0, 7]),
        -14.367_158_176_251,
        1e-12,
        "multinomial",
    );
    let parts = [Normal::new(0.0, 1.0), Normal::new(1.0, 1.0)];
    assert_near(
        Mixture::new(&[3.0, 1.0], &parts).log_prob(&-50.0),
        -1_251.206_620_605_657,
        1e-12,
        "mixture",
    );
}

#[test]
fn edges_at_which_other_libraries_have_failed() {
    assert_eq!(Multinomial::new(2, &[1.0, 0.0]).log_prob(&vec![2, 0]), 0.0);
    assert_eq!(Multinomial::new(2, &[1.0, 0.0]).log_prob(&vec![1, 1]), f64::NEG_INFINITY);
    assert_eq!(NegativeBinomial::new(3.0, 1.0).log_prob(&0), 0.0);
    assert_near(Laplace::new(0.0, 1.0).log_prob(&800.0), -800.693_147_180_56, 1e-12, "Laplace");
    assert_near(Bernoulli::new(1e-20).log_prob(&false) / -1e-20, 1.0, 1e-12, "Bernoulli");
    assert_near(
        StudentT::new(1e18, 0.0, 1.0).log_prob(&2.0),
        Normal::new(0.0, 1.0).log_prob(&2.0),
        1e-12,
        "t",
    );
    assert_eq!(DiscreteUniform::new(i64::MIN, i64::MAX).log_prob(&0), -(2.0_f64.powi(64).ln()));
    assert_near(Beta::new(5e7, 5e7).tails(0.5).log_below, 0.5_f64.ln(), 1e-6, "a narrow beta");
    assert!(Uniform::new(0.0, 1.0).log_prob(&f64::NAN).is_nan());
}

#[test]
fn bad_parameters_are_refused() {
    for bad in [f64::NAN, -1.0, f64::INFINITY] {
        let checks = [
            Bernoulli::new(bad).check(),
            Beta::new(1.0, bad).check(),
            Binomial::new(3, bad).check(),
            Categorical::new(&[5.0, bad]).check(),
            Cauchy::new(0.0, bad).check(),
            Dirichlet::new(&[1.0, bad]).check(),
            Exponential::new(bad).check(),
            Gamma::new(bad, 1.0).check(),
            Geometric::new(bad).check(),
            HalfNormal::new(bad).check(),
            InverseGamma::new(1.0, bad).check(),
            Laplace::new(0.0, bad).check(),
            LogNormal::new(0.0, bad).check(),
            Multinomial::new(1, &[5.0, bad]).check(),
            MultivariateNormal::new(&[0.0], &[[bad]]).check(),
            NegativeBinomial::new(bad, 0.5).check(),
            Poisson::new(bad).check(),
            Restaurant::new(bad).check(),
            StudentT::new(bad, 0.0, 1.0).check(),
            Truncated::new(Gamma::new(bad, 1.0), 1.0, 2.0).check(),
            Truncated::new(Binomial::new(3, bad), 1, 2).check(),
            Uniform::new(0.0, bad).check(),
        ];
        assert_eq!(checks.iter().position(Result::is_ok), None, "{bad}");
    }
    assert!(Categorical::<f64>::new(&[]).check().is_err());
    assert!(Categorical::new(&[1.0]).over::<u8>(&[]).check().is_err());
    assert!(MultivariateNormal::new(&[0.0, 0.0], &[[1.0, 2.0], [2.0, 1.0]]).check().is_err());
    assert!(MultivariateNormal::new(&[0.0, 0.0], &[[1.0, 0.5], [0.0, 1.0]]).check().is_err());
    assert!(Truncated::new(Exponential::new(1.0), -2.0, -1.0).check().is_err());
    let unequal = (Dirichlet::new(&[1.0; 3]), MultivariateNormal::new(&[0.0], &[[1.0]]));
    assert!(Mixture::new(&[1.0, 1.0], &unequal).check().is_err());
}

#[test]
fn a_point_mass_beside_a_density_counts_alone() {
    let parts = |spike: f64| (Delta::new(spike), Normal::new(0.0, 0.1));
    let (at_zero, at_one) = (parts(0.0), parts(1.0));
    let law = Mixture::new(&[1.0, 3.0], &at_zero).named("wrapped");
    law.check().unwrap();
    assert!(law.is_atom(&0.0) && !law.is_atom(&0.1) && !Delta::new(0).is_atom(&0));
    assert_eq!(law.log_prob(&0.0), 0.25_f64.ln());
    assert_eq!(law.log_prob(&0.1), 0.75_f64.ln() + at_zero.1.log_prob(&0.1));
    // A chain may keep a value while the weights change, but not while the point moves.
    assert!(matches!(law.support(), Support::Mixed { .. }));
    assert_eq!(law.support(), Mixture::new(&[2.0, 1.0], &at_zero).support());
    assert_ne!(law.support(), Mixture::new(&[1.0, 3.0], &at_one).support());
}
