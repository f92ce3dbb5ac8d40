//! A line through noisy points, a prediction from it, and whether a curve fits better.

use ppl_infer::prelude::*;

const HEIGHTS: [f64; 12] = [1.3, 1.2, 2.4, 2.3, 3.4, 3.2, 3.7, 4.9, 4.8, 5.7, 5.6, 6.8];

#[derive(Clone, serde::Serialize)]
struct Fit {
    intercept: f64,
    slope: f64,
    bend: Option<f64>,
    noise: f64,
}

impl Fit {
    fn height(&self, x: f64) -> Normal {
        Normal::new(self.intercept + self.slope * x + self.bend.unwrap_or(0.0) * x * x, self.noise)
    }
}

fn regression(cx: &mut Context, is_curved: bool) -> Result<Fit, Halt> {
    let fit = Fit {
        intercept: cx.sample(Normal::new(0.0, 5.0))?,
        slope: cx.sample(Normal::new(0.0, 2.0))?,
        bend: is_curved.then(|| cx.sample(Normal::new(0.0, 0.2))).transpose()?,
        noise: cx.sample(HalfNormal::new(1.0))?,
    };
    cx.observe_each((0..).zip(HEIGHTS), |(x, height)| (fit.height(f64::from(x)), height))?;
    Ok(fit)
}

fn main() -> Result<(), ppl_infer::Error> {
    let line = infer(&|cx| regression(cx, false), "mh")?;
    println!("{line}\n");

    let forecast = line.predict(|cx, fit| cx.sample(fit.height(15.0)))?;
    println!("The height at x = 15:\n{}\n", ppl_report::histogram(&forecast, |&height| height));

    for (name, is_curved) in [("line", false), ("curve", true)] {
        let fits = infer(&|cx| regression(cx, is_curved), "smc particles=2000 temper=true")?;
        println!("log evidence of a {name}: {:.1}", fits.log_evidence().unwrap_or(f64::NAN));
    }
    Ok(())
}
