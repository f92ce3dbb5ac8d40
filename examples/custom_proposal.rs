//! A proposal of your own. Only the square of x is measured, so the posterior has two distant
//! modes. Small steps never cross between them, and the summary says so; a mirror move does.

use ppl_infer::prelude::*;

fn signed_root(cx: &mut Context, proposal: impl Proposal<f64>) -> Result<f64, Halt> {
    let x = cx.sample(Normal::new(1.0, 5.0).with_proposal(proposal))?;
    cx.observe(Normal::new(x * x, 1.0), 25.0)?;
    Ok(x)
}

fn main() -> Result<(), ppl_infer::Error> {
    let nudge = |&x: &f64, random: &mut Random| Some(Move::symmetric(x + 0.2 * random.normal()));
    let mirror = |&x: &f64, _: &mut Random| Some(Move::symmetric(-x));
    let line = "mh chains=8 redraw=0";

    println!("{}\n", infer(&|cx| signed_root(cx, nudge), line)?);

    let posterior = infer(&|cx| signed_root(cx, nudge.or(mirror, 0.2)), line)?;
    println!("{posterior}\n{}", ppl_report::histogram(&posterior, |&x| x));
    println!("x is positive with probability {:.2}.", posterior.probability(|&x| x > 0.0));
    Ok(())
}
