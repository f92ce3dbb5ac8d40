//! How biased is a coin? One model, under five algorithms.

use ppl_infer::prelude::*;

fn main() -> Result<(), ppl_infer::Error> {
    let flips = [true, true, false, true, true, true, false, true];
    let coin = |cx: &mut Context| {
        let bias = cx.sample(Beta::new(2.0, 2.0))?;
        for &flip in &flips {
            cx.observe(Bernoulli::new(bias), flip)?;
        }
        Ok(bias)
    };

    println!("The exact posterior is Beta(8, 4), with mean 0.667.\n");
    for line in ["rejection", "importance", "mh", "smc", "pg particles=20"] {
        println!("{}\n", infer(&coin, line)?);
    }
    println!("{}", ppl_report::histogram(&infer(&coin, "importance")?, |&bias| bias));
    Ok(())
}
