//! Follows a moving target through noisy readings, and learns how noisy they are.

use ppl_infer::prelude::*;

#[derive(Clone, serde::Serialize)]
struct Track {
    noise: f64,
    position: f64,
}

fn main() -> Result<(), ppl_infer::Error> {
    let mut random = Random::new(1);
    let (mut truth, mut readings) = (0.0, Vec::new());
    for _ in 0..60 {
        truth += random.normal();
        readings.push(truth + 2.0 * random.normal());
    }

    let tracker = |cx: &mut Context| {
        let noise = cx.sample(Gamma::new(2.0, 1.0))?;
        let position = cx.fold(0.0, &readings, |cx, position, &reading| {
            let position = cx.sample(Normal::new(position, 1.0))?;
            cx.observe(Normal::new(position, noise), reading)?;
            Ok(position)
        })?;
        Ok(Track { noise, position })
    };

    println!("The noise is really 2, and the last position {truth:.2}.\n");
    println!("A filter alone loses the parameter, and says so:");
    println!("{}\n", infer(&tracker, "smc particles=1000")?);
    println!("Moving the particles after each resampling keeps it:");
    println!("{}", infer(&tracker, "smc particles=1000 rejuvenate=3")?);
    Ok(())
}
