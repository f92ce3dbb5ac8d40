//! A distribution of your own, with gradients: Gompertz lifetimes, some of which have not ended yet.

use ppl_infer::prelude::*;

/// A lifetime whose risk starts at `risk`, and grows exponentially at the rate `wear`.
#[derive(Clone, serde::Serialize)]
struct Gompertz {
    risk: Real,
    wear: Real,
}

impl Gompertz {
    /// The log probability of lasting beyond `time`.
    fn log_survival(&self, time: Real) -> Real {
        -self.risk / self.wear * (self.wear * time).exp_m1()
    }
}

impl Distribution for Gompertz {
    type Value = f64;

    fn sample(&self, random: &mut Random) -> f64 {
        ((random.exponential() * self.wear / self.risk).ln_1p() / self.wear).value()
    }

    fn log_prob(&self, time: &f64) -> f64 {
        self.log_prob_real(time.into()).value()
    }

    fn log_prob_real(&self, at: Point<f64>) -> Real {
        let time = at.real();
        if time < 0.0 {
            return f64::NEG_INFINITY.into();
        }
        self.risk.ln() + self.wear * time + self.log_survival(time)
    }

    fn support(&self) -> Support {
        Support::POSITIVE
    }
}

fn main() -> Result<(), ppl_infer::Error> {
    let failed_at = [3.1, 4.4, 5.2, 5.9, 6.3, 7.0, 7.7, 8.6];
    let working_at = [9.0, 9.0, 9.0];
    let bearings = |cx: &mut Context| {
        let risk = cx.sample_real(LogNormal::new(-4.0, 1.0))?;
        let lifetime = Gompertz { risk, wear: cx.sample_real(LogNormal::new(-1.0, 0.5))? };
        cx.observe_all(&lifetime, &failed_at)?;
        for time in working_at {
            cx.factor(lifetime.log_survival(time.into()))?;
        }
        Ok(lifetime)
    };

    let posterior = infer(&bearings, "nuts")?;
    println!("{posterior}\n");
    let doubling = posterior.expectation(|own| 2_f64.ln() / own.wear.value());
    println!("Their risk doubles in about {doubling:.1}.");
    let next = posterior.predict(|cx, lifetime| cx.sample(lifetime))?;
    println!("The life of the next one:\n{}", ppl_report::histogram(&next, |&time| time));
    Ok(())
}
