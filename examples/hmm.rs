//! A hidden Markov model: when did the casino use its loaded die?

use ppl_infer::prelude::*;
use ppl_infer::summary::text::bar;

const ROLLS: [usize; 14] = [2, 4, 1, 3, 6, 6, 6, 5, 6, 6, 1, 3, 2, 4];

fn casino(cx: &mut Context) -> Result<Vec<bool>, Halt> {
    cx.scan(false, ROLLS, |cx, was_loaded, roll| {
        let is_loaded = cx.sample(Bernoulli::new(if was_loaded { 0.85 } else { 0.1 }))?;
        let six = if is_loaded { 7.0 } else { 1.0 };
        cx.observe(Categorical::new(&[1.0, 1.0, 1.0, 1.0, 1.0, six]), roll - 1)?;
        Ok((is_loaded, is_loaded))
    })
}

fn main() -> Result<(), ppl_infer::Error> {
    let exact = infer(&casino, "enumerate")?;
    let sampled = infer(&casino, "pg particles=20 ancestors=true")?;
    println!("roll  exact  particle Gibbs");
    for (step, roll) in ROLLS.iter().enumerate() {
        let [exact, sampled] = [&exact, &sampled].map(|own| own.probability(|path| path[step]));
        println!("{roll:4}  {exact:.3}  {sampled:.3}  {}", bar(exact, 30));
    }
    Ok(())
}
