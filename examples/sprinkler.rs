//! The grass is wet: was it rain? Seeing the sprinkler on is not the same as turning it on.

use ppl_infer::prelude::*;

fn rained(cx: &mut Context) -> Result<bool, Halt> {
    let cloudy = cx.sample(Bernoulli::new(0.5))?;
    let rain = cx.sample(Bernoulli::new(if cloudy { 0.8 } else { 0.2 }))?;
    let sprinkler = cx.sample(Bernoulli::new(if cloudy { 0.1 } else { 0.5 }).named("sprinkler"))?;
    let chance_of_wet = match (rain, sprinkler) {
        (true, true) => 0.99,
        (false, false) => 0.0,
        _ => 0.9,
    };
    cx.observe(Bernoulli::new(chance_of_wet), true)?;
    Ok(rain)
}

fn main() -> Result<(), ppl_infer::Error> {
    println!("Did it rain, given wet grass?\n{}\n", infer(&rained, "enumerate")?);

    let seen = Inference::new("enumerate")?.given("sprinkler", true).run(&rained)?;
    let done = Inference::new("enumerate")?.fix("sprinkler", true).run(&rained)?;
    println!("if you see the sprinkler on: {:.4}", seen.probability(|&rain| rain));
    println!("if you turned it on:         {:.4}", done.probability(|&rain| rain));
    Ok(())
}
