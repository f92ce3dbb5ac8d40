//! More models whose set of choices changes, with their answers by listing structures.

use std::collections::BTreeMap;

use ppl_infer::prelude::*;

use crate::known::Known;

pub fn all() -> Vec<Known> {
    vec![polynomial(), predictors(), outliers(), components(), rates(), expression()]
}

/// The density of `seen`, where each is the sum of its row times coefficients from N(0, `prior`), and
/// of its own `noise`.
fn marginal(rows: &[Vec<f64>], prior: f64, noise: &dyn Fn(usize) -> f64, seen: &[f64]) -> f64 {
    let entry = |i: usize, j: usize| {
        prior * prior * dot(&rows[i], &rows[j]) + if i == j { noise(i).powi(2) } else { 0.0 }
    };
    let all = 0..seen.len();
    let covariance: Vec<Vec<f64>> =
        all.clone().map(|i| all.clone().map(|j| entry(i, j)).collect()).collect();
    MultivariateNormal::new(&vec![0.0; seen.len()], &covariance).log_prob(&seen.to_vec()).exp()
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

fn has(set: usize, member: usize) -> bool {
    set >> member & 1 == 1
}

/// The chance of one `set` among `size` things, each of which is in it with `chance`.
fn chance_of(set: usize, size: i32, chance: f64) -> f64 {
    let count = set.count_ones() as i32;
    chance.powi(count) * (1.0 - chance).powi(size - count)
}

/// The number of a polynomial's terms.
fn polynomial() -> Known {
    let mut random = Random::new(2);
    let xs: Vec<f64> = (0..20).map(|at| f64::from(at) / 5.0 - 2.0).collect();
    let seen: Vec<f64> = xs
        .iter()
        .map(|x| 1.0 - x + 0.5 * x * x + 0.11 * x.powi(3) + 0.3 * random.normal())
        .collect();
    let mass = |terms: i32| {
        let rows: Vec<_> = xs.iter().map(|x| (0..terms).map(|k| x.powi(k)).collect()).collect();
        (f64::from(terms), marginal(&rows, 2.0, &|_| 0.3, &seen) / 6.0)
    };
    Known::by_masses("a polynomial's degree", (1..=6).map(mass).collect::<Vec<_>>(), move |cx| {
        let terms = cx.sample(DiscreteUniform::new(1, 6))?;
        let weights = cx.repeat(terms, |cx| cx.sample(Normal::new(0.0, 2.0)))?;
        for (x, &y) in xs.iter().zip(&seen) {
            let mean = weights.iter().rev().fold(0.0, |sum, weight| sum * x + weight);
            cx.observe(Normal::new(mean, 0.3), y)?;
        }
        Ok(terms as f64)
    })
}

/// How many of eight predictors matter.
fn predictors() -> Known {
    let mut random = Random::new(3);
    let rows: Vec<Vec<f64>> = (0..30).map(|_| (0..8).map(|_| random.normal()).collect()).collect();
    let truth = [1.5, 0.0, -0.8, 0.0, 0.0, 0.25, 0.0, 0.0];
    let seen: Vec<f64> = rows.iter().map(|row| dot(row, &truth) + 0.5 * random.normal()).collect();
    let mass = |set: usize| {
        let kept = |row: &Vec<f64>| (0..8).filter(|&at| has(set, at)).map(|at| row[at]).collect();
        let fit = marginal(&rows.iter().map(kept).collect::<Vec<_>>(), 2.0, &|_| 0.5, &seen);
        (f64::from(set.count_ones()), chance_of(set, 8, 0.3) * fit)
    };
    Known::by_masses("which predictors", (0..256).map(mass).collect::<Vec<_>>(), move |cx| {
        let weights = cx.repeat(8, |cx| match cx.sample(Bernoulli::new(0.3))? {
            true => cx.sample(Normal::new(0.0, 2.0)),
            false => Ok(0.0),
        })?;
        for (row, &y) in rows.iter().zip(&seen) {
            cx.observe(Normal::new(dot(row, &weights), 0.5), y)?;
        }
        Ok(weights.iter().filter(|&&weight| weight != 0.0).count() as f64)
    })
}

/// How many of a line's points are wild.
fn outliers() -> Known {
    const SEEN: [f64; 12] = [0.1, 0.9, 2.2, 9.0, 3.8, 5.1, 6.9, 7.1, 7.8, 1.0, 10.2, 10.9];
    let noise = |is_wild| if is_wild { 5.0 } else { 0.25 };
    let rows: Vec<_> = (0..12).map(|x| vec![1.0, f64::from(x)]).collect();
    let mass = |set: usize| {
        let fit = marginal(&rows, 3.0, &|at| noise(has(set, at)), &SEEN);
        (f64::from(set.count_ones()), chance_of(set, 12, 0.1) * fit)
    };
    Known::by_masses("which outliers", (0..1 << 12).map(mass), move |cx| {
        let line = cx.repeat(2, |cx| cx.sample(Normal::new(0.0, 3.0)))?;
        let mut count = 0.0;
        for (x, y) in (0..).zip(SEEN) {
            let is_wild = cx.sample(Bernoulli::new(0.1))?;
            cx.observe(Normal::new(line[0] + line[1] * f64::from(x), noise(is_wild)), y)?;
            count += f64::from(is_wild);
        }
        Ok(count)
    })
}

/// The number of a finite mixture's parts, some of which may be empty.
fn components() -> Known {
    const POINTS: [f64; 8] = [-4.1, -3.6, -3.9, 0.2, 1.3, 0.8, 5.0, 5.4];
    let mass = |(parts, code): (usize, usize)| {
        let labels: Vec<usize> = (0..8).map(|at| code / parts.pow(at) % parts).collect();
        let urn = |(at, label): (usize, &usize)| {
            (labels[..at].iter().filter(|&own| own == label).count() + 1) as f64
                / (at + parts) as f64
        };
        let row = |&label: &usize| (0..parts).map(|part| f64::from(part == label)).collect();
        let fit = marginal(&labels.iter().map(row).collect::<Vec<_>>(), 5.0, &|_| 0.4, &POINTS);
        (parts as f64, labels.iter().enumerate().map(urn).product::<f64>() * fit / 5.0)
    };
    let all = (1..=5_usize).flat_map(|parts| (0..parts.pow(8)).map(move |code| (parts, code)));
    Known::by_masses("a mixture's parts", all.map(mass), |cx| {
        let parts = cx.sample(DiscreteUniform::new(1, 5))?;
        let weights = cx.sample(Dirichlet::new(&vec![1.0; parts]))?;
        let means = cx.repeat(parts, |cx| cx.sample(Normal::new(0.0, 5.0)))?;
        for point in POINTS {
            let label = cx.sample(Categorical::new(&weights))?;
            cx.observe(Normal::new(means[label], 0.4), point)?;
        }
        Ok(parts as f64)
    })
}

/// How often a rate of counts changes, where a coin decides that at each step.
fn rates() -> Known {
    const COUNTS: [usize; 30] = [
        4, 5, 3, 6, 4, 2, 5, 4, 1, 0, 1, 0, 0, 2, 1, 0, 1, 9, 12, 8, 11, 7, 10, 6, 5, 7, 4, 6, 5, 3,
    ];
    // By where a segment starts, and the number of changes up to there.
    let mut masses = [[0.0; 31]; 31];
    masses[0][0] = 1.0;
    for start in 0..30 {
        let (mut shape, mut rate, mut fit) = (2.0, 0.5, 1.0);
        for end in start + 1..=30 {
            fit *=
                NegativeBinomial::from_mean(shape / rate, shape).log_prob(&COUNTS[end - 1]).exp();
            (shape, rate) = (shape + COUNTS[end - 1] as f64, rate + 1.0);
            let (more, ending) = if end == 30 { (0, 1.0) } else { (1, 0.05) };
            for changes in 0..30 {
                masses[end][changes + more] += masses[start][changes] * fit * ending;
            }
            fit *= 0.95;
        }
    }
    Known::by_masses("changes of a rate", (0..).map(f64::from).zip(masses[30]), |cx| {
        let (_, changes) = cx.fold((None, -1.0), COUNTS, |cx, (rate, changes), count| {
            let (rate, changes) = match rate {
                Some(rate) if !cx.sample(Bernoulli::new(0.05))? => (rate, changes),
                _ => (cx.sample(Gamma::new(2.0, 0.5))?, changes + 1.0),
            };
            cx.observe(Poisson::new(rate), count).map(|()| (Some(rate), changes))
        })?;
        Ok(changes)
    })
}

/// The value at -2 of a sum or product of x, 1 and 2, from noisy values at 0, 1, 2 and 3.
fn expression() -> Known {
    type Values = [i64; 5];
    const LEAVES: [Values; 3] = [[0, 1, 2, 3, -2], [1; 5], [2; 5]];
    fn join(adds: bool, left: Values, right: Values) -> Values {
        std::array::from_fn(|at| if adds { left[at] + right[at] } else { left[at] * right[at] })
    }
    fn tree(cx: &mut Context, depth: u32) -> Result<Values, Halt> {
        if depth == 0 || cx.sample(Bernoulli::new(0.5))? {
            return cx.choose(&LEAVES).copied();
        }
        Ok(join(cx.sample(Bernoulli::new(0.5))?, tree(cx, depth - 1)?, tree(cx, depth - 1)?))
    }
    let mut chances = BTreeMap::from(LEAVES.map(|own| (own, 1.0 / 3.0)));
    for _ in 0..3 {
        let parts = std::mem::replace(&mut chances, LEAVES.map(|own| (own, 0.5 / 3.0)).into());
        for (left, right) in
            parts.iter().flat_map(|left| parts.iter().map(move |right| (left, right)))
        {
            for adds in [false, true] {
                *chances.entry(join(adds, *left.0, *right.0)).or_default() +=
                    left.1 * right.1 / 4.0;
            }
        }
    }
    let readings = |values: Values| {
        values
            .into_iter()
            .zip([1.5, 5.4, 11.2, 20.3])
            .map(|(own, seen)| (Normal::new(own as f64, 0.7), seen))
    };
    let mass = |(values, chance): (Values, f64)| {
        let fit: f64 = readings(values).map(|(law, seen)| law.log_prob(&seen)).sum();
        (values[4] as f64, chance * fit.exp())
    };
    Known::by_masses("an expression", chances.into_iter().map(mass), move |cx| {
        let values = tree(cx, 3)?;
        cx.observe_each(readings(values), |own| own).map(|()| values[4] as f64)
    })
}
