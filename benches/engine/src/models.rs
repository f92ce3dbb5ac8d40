//! The workloads' models, written as a user would write them.

use ppl_infer::prelude::*;

use crate::Data;

pub fn coins(cx: &mut Context) -> Result<u32, Halt> {
    let mut heads = 0;
    for _ in 0..18 {
        heads += u32::from(cx.sample(Bernoulli::new(0.5))?);
    }
    cx.condition(heads >= 12)?;
    Ok(heads)
}

pub fn sprinkler(cx: &mut Context) -> Result<bool, Halt> {
    let cloudy = cx.sample(Bernoulli::new(0.5))?;
    let rain = cx.sample(Bernoulli::new(if cloudy { 0.8 } else { 0.2 }))?;
    let sprinkler = cx.sample(Bernoulli::new(if cloudy { 0.1 } else { 0.5 }))?;
    let p_wet = if rain && sprinkler {
        0.99
    } else if rain || sprinkler {
        0.9
    } else {
        0.0
    };
    let wet = cx.sample(Bernoulli::new(p_wet))?;
    cx.condition(wet)?;
    Ok(rain)
}

pub fn regression(cx: &mut Context, data: &Data) -> Result<[f64; 3], Halt> {
    let slope = cx.sample(Normal::new(0.0, 10.0))?;
    let intercept = cx.sample(Normal::new(0.0, 10.0))?;
    let noise = cx.sample(Gamma::new(2.0, 1.0))?;
    for (x, &y) in data.xs.iter().zip(&data.ys) {
        cx.observe(Normal::new(slope * x + intercept, noise), y)?;
    }
    Ok([slope, intercept, noise])
}

pub fn schools(cx: &mut Context, data: &Data) -> Result<[f64; 10], Halt> {
    let mut parameters = [0.0; 10];
    let mean = cx.sample(Normal::new(0.0, 5.0))?;
    let spread = cx.sample(HalfCauchy::new(5.0))?;
    (parameters[0], parameters[1]) = (mean, spread);
    for school in 0..8 {
        let offset = cx.sample(Normal::new(0.0, 1.0))?;
        cx.observe(Normal::new(mean + spread * offset, data.errors[school]), data.effects[school])?;
        parameters[2 + school] = offset;
    }
    Ok(parameters)
}

pub fn hmm(cx: &mut Context, data: &Data, readings: &[f64]) -> Result<usize, Halt> {
    let last = cx.fold(None, readings, |cx, before: Option<usize>, &reading| {
        let chances = before.map_or(&[1.0; 3], |before| &data.transitions[before]);
        let state = cx.sample(Categorical::new(chances))?;
        cx.observe(Normal::new(data.means[state], 1.0), reading)?;
        Ok(Some(state))
    })?;
    Ok(last.unwrap_or(0))
}

pub fn tracker(cx: &mut Context, readings: &[f64]) -> Result<f64, Halt> {
    cx.fold(0.0, readings, |cx, position, &reading| {
        let position = cx.sample(Normal::new(0.9 * position, 1.0))?;
        cx.observe(Normal::new(position, 1.0), reading)?;
        Ok(position)
    })
}

pub fn tracker_in_a_loop(cx: &mut Context, readings: &[f64]) -> Result<f64, Halt> {
    let mut position = 0.0;
    for &reading in readings {
        position = cx.sample(Normal::new(0.9 * position, 1.0))?;
        cx.observe(Normal::new(position, 1.0), reading)?;
    }
    Ok(position)
}
