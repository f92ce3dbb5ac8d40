//! Models whose set of choices changes, with their exact answers. `benches/calibration` runs them too.

use ppl_infer::prelude::*;

/// A model of one number, and the truth about it.
pub struct Known {
    pub name: &'static str,
    pub model: Box<ppl_infer::Model<'static, f64>>,
    pub mean: f64,
    pub sd: f64,
    pub log_evidence: f64,
}

impl Known {
    /// From the prior times the likelihood of each value that the model can return.
    pub fn by_masses(
        name: &'static str,
        masses: impl IntoIterator<Item = (f64, f64)>,
        model: impl Fn(&mut Context) -> Result<f64, Halt> + Sync + 'static,
    ) -> Self {
        let masses: Vec<_> = masses.into_iter().collect();
        let sum =
            |of: &dyn Fn(f64) -> f64| masses.iter().map(|&(x, mass)| of(x) * mass).sum::<f64>();
        let total = sum(&|_| 1.0);
        let mean = sum(&|x| x) / total;
        let sd = (sum(&|x| (x - mean).powi(2)) / total).sqrt();
        Self { name, model: Box::new(model), mean, sd, log_evidence: total.ln() }
    }
}

/// The density of `points` around one unknown mean, which is drawn from N(0, `prior`).
fn marginal(points: &[f64], prior: f64, noise: f64) -> f64 {
    let (mut mean, mut variance, mut log_density) = (0.0, prior * prior, 0.0);
    for point in points {
        let spread = variance + noise * noise;
        log_density += Normal::new(mean, spread.sqrt()).log_prob(point);
        (mean, variance) =
            (mean + variance / spread * (point - mean), variance * noise * noise / spread);
    }
    log_density.exp()
}

/// Has each group its own mean, or do all share one, from N(0, `shared`)?
fn own_means(name: &'static str, groups: Vec<Vec<f64>>, noise: f64, shared: f64) -> Known {
    let apart: f64 = groups.iter().map(|own| marginal(own, 10.0, noise)).product();
    let masses = [(1.0, apart / 2.0), (0.0, marginal(&groups.concat(), shared, noise) / 2.0)];
    Known::by_masses(name, masses, move |cx| {
        let differ = cx.sample(Bernoulli::new(0.5))?;
        let means = if differ {
            cx.repeat(groups.len(), |cx| cx.sample(Normal::new(0.0, 10.0)))?
        } else {
            vec![
                if shared > 0.0 { cx.sample(Normal::new(0.0, shared))? } else { 0.0 };
                groups.len()
            ]
        };
        for (group, mean) in groups.iter().zip(means) {
            group.iter().try_for_each(|&point| cx.observe(Normal::new(mean, noise), point))?;
        }
        Ok(f64::from(differ))
    })
}

/// Six groups, with one mean or six.
pub fn groups() -> [Known; 4] {
    let alternating = |size: f64| (0..6).map(|at| vec![size * f64::powi(-1.0, at)]).collect();
    let mut random = Random::new(1);
    let mut group = |_| {
        let mean = 1.0 + 1.5 * random.normal();
        (0..25).map(|_| mean + random.normal()).collect()
    };
    [
        own_means("one mean or six", alternating(0.3), 0.1, 10.0),
        own_means("the same, far apart", alternating(0.5), 0.1, 10.0),
        own_means("spike and slab", alternating(0.35), 0.1, 0.0),
        own_means("25 points a mean", (0..6).map(&mut group).collect(), 1.0, 10.0),
    ]
}

const LEVELS: [f64; 40] = [
    -0.85, -0.84, -0.30, -1.19, -0.54, -1.18, -0.17, -0.44, -0.09, -0.65, 1.12, 0.91, 0.78, 1.04,
    0.62, 0.89, 1.21, 1.02, 0.88, 1.66, 0.22, 0.02, 0.25, 0.04, 0.08, 0.09, 0.81, 0.21, 0.25, 0.40,
    -0.39, -1.07, -1.19, -0.26, -1.44, -1.11, -0.80, -0.31, -1.28, -1.73,
];

/// The number of segments. The cuts are a Poisson process, so each gap has its own number of them.
pub fn change_points() -> Known {
    const MOST: usize = 16;
    let in_gap = |cuts: usize| Poisson::new(1.0 / 39.0).log_prob(&cuts).exp();
    // By where a segment starts, and the number of cuts before it.
    let mut masses = [[0.0; MOST]; 41];
    masses[0][0] = 1.0;
    for (start, end) in (0..40).flat_map(|start| (start + 1..=40).map(move |end| (start, end))) {
        let uncut =
            marginal(&LEVELS[start..end], 1.0, 0.3) * in_gap(0).powi((end - start - 1) as i32);
        for (before, after) in (0..MOST).flat_map(|low| (low..MOST).map(move |high| (low, high))) {
            if (end == 40) == (after == before) {
                let gap = if end == 40 { 1.0 } else { in_gap(after - before) };
                masses[end][after] += masses[start][before] * uncut * gap;
            }
        }
    }
    Known::by_masses("change points", (1..).map(f64::from).zip(masses[40]), |cx| {
        let segments = 1 + cx.sample(Poisson::new(1.0))?;
        let shares = cx.sample(Dirichlet::new(&vec![1.0; segments]))?;
        let levels = cx.repeat(segments, |cx| cx.sample(Normal::new(0.0, 1.0)))?;
        let (mut segment, mut end) = (0, shares[0]);
        for (at, point) in LEVELS.into_iter().enumerate() {
            while at as f64 / 39.0 > end && segment + 1 < segments {
                segment += 1;
                end += shares[segment];
            }
            cx.observe(Normal::new(levels[segment], 0.3), point)?;
        }
        Ok(segments as f64)
    })
}

/// The number of clusters in a Dirichlet-process mixture (Neal, 2000).
pub fn clusters() -> Known {
    const POINTS: [f64; 9] = [-1.48, -1.40, -1.16, -1.08, -1.02, 0.14, 0.51, 0.53, 0.78];
    let mut partitions: Vec<(Vec<Vec<f64>>, f64)> = vec![(Vec::new(), 1.0)];
    for (seated, point) in POINTS.into_iter().enumerate() {
        let seat = |(tables, prior): &(Vec<Vec<f64>>, f64), table: usize| {
            let mut tables = tables.clone();
            tables.resize(tables.len().max(table + 1), Vec::new());
            let chance = tables[table].len().max(1) as f64 / (seated + 1) as f64;
            tables[table].push(point);
            (tables, prior * chance)
        };
        partitions = partitions
            .iter()
            .flat_map(|own| (0..=own.0.len()).map(move |table| seat(own, table)))
            .collect();
    }
    let masses = partitions.iter().map(|(tables, prior)| {
        (
            tables.len() as f64,
            prior * tables.iter().map(|own| marginal(own, 1.0, 0.1)).product::<f64>(),
        )
    });
    Known::by_masses("Dirichlet process", masses, |cx| {
        let (mut weights, mut means) = (vec![1.0], Vec::new());
        for point in POINTS {
            let table = cx.sample(Categorical::new(&weights))?;
            if table == means.len() {
                means.push(cx.sample(Normal::new(0.0, 1.0))?);
                weights.push(1.0);
            } else {
                weights[table] += 1.0;
            }
            cx.observe(Normal::new(means[table], 0.1), point)?;
        }
        Ok(means.len() as f64)
    })
}

/// The truth tables of four features and of their negations.
const LITERALS: [u16; 8] = [0xAAAA, 0xCCCC, 0xF0F0, 0xFF00, 0x5555, 0x3333, 0x0F0F, 0x00FF];

/// Whether an unlabelled object falls under a disjunction of conjunctions (Goodman et al., 2008).
pub fn concept() -> Known {
    fn conjunction(cx: &mut Context) -> Result<u16, Halt> {
        let literal = *cx.choose(&LITERALS)?;
        Ok(if cx.sample(Bernoulli::new(0.5))? { literal & conjunction(cx)? } else { literal })
    }
    fn disjunction(cx: &mut Context) -> Result<u16, Halt> {
        let first = conjunction(cx)?;
        Ok(if cx.sample(Bernoulli::new(0.5))? { first | disjunction(cx)? } else { first })
    }
    /// The chance of each truth table, for one of `parts` joined with more while a coin shows heads.
    fn repeated(parts: &[(u16, f64)], join: fn(u16, u16) -> u16) -> Vec<(u16, f64)> {
        let (mut total, mut last) = (vec![0.0; 1 << 16], parts.to_vec());
        let listed =
            |chances: Vec<f64>| (0..=u16::MAX).zip(chances).filter(|own| own.1 > 1e-15).collect();
        while !last.is_empty() {
            let mut next = vec![0.0; 1 << 16];
            for (table, chance) in last {
                total[usize::from(table)] += chance / 2.0;
                parts.iter().for_each(|part| {
                    next[usize::from(join(table, part.0))] += chance / 2.0 * part.1
                });
            }
            last = listed(next);
        }
        listed(total)
    }
    let holds = |table: u16, object: usize| table >> object & 1 == 1;
    let label = move |table, object| Bernoulli::new(if holds(table, object) { 0.85 } else { 0.15 });
    let (truth, mut random) =
        (LITERALS[0] & LITERALS[5] | LITERALS[2] & LITERALS[3], Random::new(1));
    let labels: Vec<_> =
        (0..90).map(|at| (at % 15, label(truth, at % 15).sample(&mut random))).collect();
    let conjunctions = repeated(&LITERALS.map(|own| (own, 0.125)), |left, right| left & right);
    let masses =
        repeated(&conjunctions, |left, right| left | right).into_iter().map(|(table, prior)| {
            let fit: f64 =
                labels.iter().map(|(object, seen)| label(table, *object).log_prob(seen)).sum();
            (f64::from(holds(table, 15)), prior * fit.exp())
        });
    Known::by_masses("concept learning", masses.collect::<Vec<_>>(), move |cx| {
        let table = disjunction(cx)?;
        cx.fold((), &labels, |cx, (), &(object, seen)| cx.observe(label(table, object), seen))?;
        Ok(f64::from(holds(table, 15)))
    })
}
