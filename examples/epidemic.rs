//! How catching is it? Particle marginal Metropolis-Hastings on an outbreak whose course is hidden.

use ppl_infer::prelude::*;

const PEOPLE: usize = 200;
/// Each day's reports, of about half of the new cases. They are made up.
const REPORTS: [usize; 12] = [2, 3, 4, 6, 8, 11, 12, 12, 10, 7, 4, 3];

/// Gives how many were never infected.
fn outbreak(cx: &mut Context, rate: f64) -> Result<usize, Halt> {
    let (spared, _) = cx.fold((PEOPLE - 5, 5), REPORTS, |cx, (spared, ill), reports| {
        let risk = 1.0 - (-rate * ill as f64 / PEOPLE as f64).exp();
        let cases = cx.sample(Binomial::new(spared, risk))?;
        let recovered = cx.sample(Binomial::new(ill, 0.3))?;
        cx.observe(Binomial::new(cases, 0.5), reports)?;
        Ok((spared - cases, ill + cases - recovered))
    })?;
    Ok(spared)
}

fn infection_rate(cx: &mut Context) -> Result<f64, Halt> {
    let rate = cx.sample(Gamma::new(2.0, 2.0))?;
    // If every particle dies, the estimate is zero and the rate is rejected.
    cx.marginalize("smc particles=30", &|cx: &mut Context| outbreak(cx, rate))?;
    Ok(rate)
}

fn main() -> Result<(), ppl_infer::Error> {
    println!(
        "Infections a day for each case:\n{}",
        infer(&infection_rate, "mh samples=3000 warmup=1000")?
    );
    Ok(())
}
