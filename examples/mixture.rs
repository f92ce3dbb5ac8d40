//! How many clusters are there? A Chinese restaurant process lets the data say.

use ppl_infer::prelude::*;

const POINTS: [f64; 12] = [-5.2, 0.3, 4.9, -4.6, -0.4, 5.5, -5.0, 0.1, 4.4, -5.7, 0.6, 5.1];

fn clusters(cx: &mut Context) -> Result<usize, Halt> {
    let empty = (Restaurant::new(1.0), Vec::new());
    let (_, centres) = cx.fold(empty, POINTS, |cx, (mut restaurant, mut centres), point| {
        let cluster = restaurant.seat(cx)?;
        if cluster == centres.len() {
            // A new centre must be near its first point, so draw it there.
            centres.push(cx.guided(Normal::new(0.0, 5.0), Normal::new(point, 0.5))?);
        }
        cx.observe(Normal::new(centres[cluster], 0.5), point)?;
        Ok((restaurant, centres))
    })?;
    Ok(centres.len())
}

fn main() -> Result<(), ppl_infer::Error> {
    println!("The number of clusters in {POINTS:?}:\n{}", infer(&clusters, "smc")?);
    Ok(())
}
