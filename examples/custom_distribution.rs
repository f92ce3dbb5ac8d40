//! A distribution of your own: Weibull lifetimes, some of which have not ended yet.

use ppl_infer::prelude::*;

#[derive(Clone, serde::Serialize)]
struct Weibull {
    shape: f64,
    scale: f64,
}

impl Weibull {
    /// The log probability of lasting beyond `time`.
    fn log_survival(&self, time: f64) -> f64 {
        -(time / self.scale).powf(self.shape)
    }
}

impl Distribution for Weibull {
    type Value = f64;

    fn sample(&self, random: &mut Random) -> f64 {
        self.scale * random.exponential().powf(self.shape.recip())
    }

    fn log_prob(&self, &time: &f64) -> f64 {
        if time <= 0.0 {
            return f64::NEG_INFINITY;
        }
        (self.shape / time).ln() + self.shape * (time / self.scale).ln() + self.log_survival(time)
    }
}

fn main() -> Result<(), ppl_infer::Error> {
    let failed_at = [3.1, 4.4, 5.2, 5.9, 6.3, 7.0, 7.7, 8.6];
    let working_at = [9.0, 9.0, 9.0];
    let bearings = |cx: &mut Context| {
        let shape = cx.sample(LogNormal::new(0.0, 1.0))?;
        let lifetime = Weibull { shape, scale: cx.sample(LogNormal::new(2.0, 1.0))? };
        cx.observe_all(&lifetime, &failed_at)?;
        cx.factor(working_at.iter().map(|&time| lifetime.log_survival(time)).sum::<f64>())?;
        Ok(lifetime)
    };

    let posterior = infer(&bearings, "mh")?;
    println!("{posterior}\n");
    println!("They wear out with probability {:.3}.", posterior.probability(|own| own.shape > 1.0));
    let next = posterior.predict(|cx, lifetime| cx.sample(lifetime))?;
    println!("The life of the next one:\n{}", ppl_report::histogram(&next, |&time| time));
    Ok(())
}
