//! Each workload as a loop written for it alone, with the engine's random numbers.

use std::f64::consts::TAU;

use ppl_infer::prelude::Random;

use crate::{ACCEPTED, Answer, Data, PROPOSALS, WARMUP};

pub fn coins() -> Answer {
    fn descend(left: u32, heads: u32, probability: f64, p: f64, sums: &mut (f64, f64)) {
        if left > 0 {
            descend(left - 1, heads, probability * (1.0 - p), p, sums);
            descend(left - 1, heads + 1, probability * p, p, sums);
        } else if heads >= 12 {
            *sums = (sums.0 + probability * f64::from(heads), sums.1 + probability);
        }
    }
    let mut sums = (0.0, 0.0);
    descend(18, 0, 1.0, std::hint::black_box(0.5), &mut sums);
    Answer::Number(sums.0 / sums.1)
}

/// With no branch on a random value: a rejected sample is written, and then written over.
pub fn sprinkler(random: &mut Random) -> Answer {
    let mut rains = vec![false; ACCEPTED as usize];
    let mut accepted = 0;
    while accepted < rains.len() {
        let cloudy = usize::from(random.flip(0.5));
        let rain = random.flip([0.2, 0.8][cloudy]);
        let causes = usize::from(rain) + usize::from(random.flip([0.5, 0.1][cloudy]));
        rains[accepted] = rain;
        accepted += usize::from(random.flip([0.0, 0.9, 0.99][causes]));
    }
    Answer::Number(rains.iter().filter(|&&rain| rain).count() as f64 / ACCEPTED as f64)
}

/// A random walk with step sizes tuned by hand. The coordinate `positive` is a logarithm.
fn walk<const N: usize>(
    sds: [f64; N],
    positive: usize,
    random: &mut Random,
    log_density: impl Fn(&[f64; N]) -> f64,
) -> Answer {
    let (mut point, mut score) = ([0.0; N], log_density(&[0.0; N]));
    let mut values = Vec::new();
    for step in 0..WARMUP + PROPOSALS {
        let proposed =
            std::array::from_fn(|k| point[k] + 2.38 / (N as f64).sqrt() * sds[k] * random.normal());
        let proposed_score = log_density(&proposed);
        if random.accept(proposed_score - score) {
            (point, score) = (proposed, proposed_score);
        }
        if step >= WARMUP {
            values.extend((0..N).map(|k| if k == positive { point[k].exp() } else { point[k] }));
        }
    }
    Answer::Draws { columns: N, values }
}

pub fn regression(data: &Data, random: &mut Random) -> Answer {
    walk([0.1, 0.1, 0.07], 2, random, |&[slope, intercept, log_noise]| {
        let squares: f64 =
            data.xs.iter().zip(&data.ys).map(|(x, y)| (y - slope * x - intercept).powi(2)).sum();
        let noise = log_noise.exp();
        let log_prior = -(slope * slope + intercept * intercept) / 200.0 + 2.0 * log_noise - noise;
        log_prior - data.xs.len() as f64 * log_noise - 0.5 * squares / (noise * noise)
    })
}

pub fn schools(data: &Data, random: &mut Random) -> Answer {
    walk(
        [3.3, 1.1, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0],
        1,
        random,
        |&[mean, log_spread, ref offsets @ ..]| {
            let spread = log_spread.exp();
            let square = |j: usize| {
                offsets[j].powi(2)
                    + ((data.effects[j] - mean - spread * offsets[j]) / data.errors[j]).powi(2)
            };
            log_spread
                - (spread * spread / 25.0).ln_1p()
                - mean * mean / 50.0
                - 0.5 * (0..8).map(square).sum::<f64>()
        },
    )
}

pub fn hmm(data: &Data, random: &mut Random) -> Answer {
    let mut states = vec![1; data.hmm.len()];
    let mut total = 0;
    for step in 0..WARMUP + PROPOSALS {
        let time = random.below(states.len());
        let proposed = random.pick(
            time.checked_sub(1).map_or(&[1.0; 3], |before| &data.transitions[states[before]]),
        );
        let score = |state: usize| {
            let onward =
                states.get(time + 1).map_or(0.0, |&next| data.transitions[state][next].ln());
            onward - 0.5 * (data.hmm[time] - data.means[state]).powi(2)
        };
        if random.accept(score(proposed) - score(states[time])) {
            states[time] = proposed;
        }
        total += if step >= WARMUP { states[states.len() - 1] } else { 0 };
    }
    Answer::Number(total as f64 / PROPOSALS as f64)
}

/// Writes the running totals of the weights for `reading`, and gives the log mean weight.
fn weigh(positions: &[f64], reading: f64, totals: &mut [f64]) -> f64 {
    let nearest = positions
        .iter()
        .map(|x| (reading - x).powi(2))
        .fold(f64::MAX, |a, b| if b < a { b } else { a });
    let mut total = 0.0;
    for (running, position) in totals.iter_mut().zip(positions) {
        total += (0.5 * (nearest - (reading - position).powi(2))).exp();
        *running = total;
    }
    (total / positions.len() as f64).ln() - 0.5 * (nearest + TAU.ln())
}

pub fn filter(readings: &[f64], count: usize, random: &mut Random) -> Answer {
    let (mut positions, mut before, mut totals) =
        (vec![0.0; count], vec![0.0; count], vec![0.0; count]);
    let mut marks = vec![0_u32; count + 1];
    let mut log_evidence = 0.0;
    for &reading in readings {
        let mut ancestor = 0;
        for (position, &mark) in positions.iter_mut().zip(&marks) {
            ancestor += mark;
            *position = 0.9 * before[ancestor as usize] + random.normal();
        }
        log_evidence += weigh(&positions, reading, &mut totals);
        let (scale, offset) = (count as f64 / totals[count - 1], random.uniform());
        marks.fill(0);
        for total in &totals[..count - 1] {
            marks[((total * scale + offset) as u32 as usize).min(count)] += 1;
        }
        std::mem::swap(&mut positions, &mut before);
    }
    Answer::Number(log_evidence)
}

pub fn particle_gibbs(
    readings: &[f64],
    count: usize,
    sweeps: usize,
    random: &mut Random,
) -> Answer {
    let mut reference = readings.to_vec();
    let mut positions = vec![vec![0.0; count]; readings.len()];
    let mut ancestors = vec![vec![0; count]; readings.len()];
    let (mut totals, mut sum) = (vec![0.0; count], 0.0);
    let pick = |totals: &[f64], random: &mut Random| {
        let point = random.uniform() * totals[count - 1];
        totals[..count - 1].partition_point(|&total| total <= point)
    };
    for _ in 0..sweeps {
        for (time, &reading) in readings.iter().enumerate() {
            positions[time][0] = reference[time];
            for particle in 1..count {
                let before = time.checked_sub(1).map_or(0.0, |before| {
                    ancestors[time][particle] = pick(&totals, random);
                    positions[before][ancestors[time][particle]]
                });
                positions[time][particle] = 0.9 * before + random.normal();
            }
            weigh(&positions[time], reading, &mut totals);
        }
        let mut particle = pick(&totals, random);
        for time in (0..readings.len()).rev() {
            (reference[time], particle) = (positions[time][particle], ancestors[time][particle]);
        }
        sum += reference[readings.len() - 1];
    }
    Answer::Number(sum / sweeps as f64)
}
