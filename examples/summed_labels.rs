//! A mixture under `nuts`. It is written with each point's label, and the labels are summed out.

use ppl_infer::prelude::*;

const POINTS: [f64; 12] = [-2.2, 3.3, 2.9, -1.6, 2.4, 3.5, -2.0, 3.1, 2.6, -2.7, 3.6, 2.8];

fn two_groups(cx: &mut Context) -> Result<[Real; 3], Halt> {
    let centres = cx.sample_real(Sorted::new(Normal::new(0.0, 5.0), 2))?;
    let share = cx.sample_real(Beta::new(2.0, 2.0))?;
    cx.marginalize("enumerate", &|cx: &mut Context| {
        cx.fold((), POINTS, |cx, (), point| {
            let is_high = cx.sample(Bernoulli::new(share))?;
            cx.observe(Normal::new(centres[usize::from(is_high)], 0.5), point)
        })
    })?;
    Ok([centres[0], centres[1], share])
}

fn main() -> Result<(), ppl_infer::Error> {
    println!("The two centres, and the share of the higher:\n{}", infer(&two_groups, "nuts")?);
    Ok(())
}
