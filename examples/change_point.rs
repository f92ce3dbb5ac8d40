//! On which day did a rate of events change, and from what to what?

use ppl_infer::prelude::*;

const COUNTS: [usize; 24] =
    [5, 3, 6, 4, 7, 4, 5, 2, 6, 5, 4, 3, 3, 1, 2, 0, 1, 2, 1, 0, 3, 1, 0, 1];

#[derive(Clone, serde::Serialize)]
struct Shift {
    day: usize,
    before: f64,
    after: f64,
}

fn change_point(cx: &mut Context) -> Result<Shift, Halt> {
    let day = cx.sample(DiscreteUniform::new(1, COUNTS.len() - 1))?;
    let before = cx.sample(Gamma::new(2.0, 0.5))?;
    let after = cx.sample(Gamma::new(2.0, 0.5))?;
    cx.observe_all(Poisson::new(before), &COUNTS[..day])?;
    cx.observe_all(Poisson::new(after), &COUNTS[day..])?;
    Ok(Shift { day, before, after })
}

fn main() -> Result<(), ppl_infer::Error> {
    println!("{}", infer(&change_point, "mh samples=50000")?);
    Ok(())
}
