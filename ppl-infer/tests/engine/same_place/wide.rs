use ppl_infer::prelude::*;

pub fn draw(cx: &mut Context) -> Result<f64, Halt> {
    cx.sample(Normal::new(0.0, 100.0))
}
