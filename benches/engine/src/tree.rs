//! A birth-death model of a phylogeny, where each particle has its own rates.

use std::f64::consts::LN_2;

use ppl_infer::prelude::*;

use crate::{fastest, run};

/// Its start and end as ages, and whether it ends in a leaf.
type Branch = (f64, f64, bool);

const PARTICLES: usize = 100_000;

/// The model, once for the engine and once for a filter that calls the same samplers itself.
macro_rules! lineages {
    ($module:ident, $source:ty, |$cx:ident, $law:ident| $draw:expr) => {
        mod $module {
            use super::*;

            #[inline(always)]
            #[track_caller]
            fn draw<D: Distribution>($cx: &mut $source, $law: D) -> Result<D::Value, Halt> {
                $draw
            }

            pub fn rates(cx: &mut $source) -> Result<[f64; 2], Halt> {
                Ok([draw(cx, Gamma::new(1.0, 1.0))?, draw(cx, Gamma::new(1.0, 2.0))?])
            }

            /// The number of births between two ages, if they all die out.
            pub fn hidden(
                cx: &mut $source,
                rates: [f64; 2],
                start: f64,
                end: f64,
            ) -> Result<Option<usize>, Halt> {
                let births = draw(cx, Poisson::new(rates[0] * (start - end)))?;
                for _ in 0..births {
                    let age = end + (start - end) * draw(cx, Uniform::new(0.0, 1.0))?;
                    if !dies_out(cx, rates, age)? {
                        return Ok(None);
                    }
                }
                Ok(Some(births))
            }

            fn dies_out(cx: &mut $source, rates: [f64; 2], age: f64) -> Result<bool, Halt> {
                let life = draw(cx, Exponential::new(rates[1]))?;
                Ok(life < age && hidden(cx, rates, age, age - life)?.is_some())
            }

            /// The log of the tries until two lineages survive.
            pub fn survival(cx: &mut $source, rates: [f64; 2], age: f64) -> Result<f64, Halt> {
                let mut tries = 1.0_f64;
                while dies_out(cx, rates, age)? || dies_out(cx, rates, age)? {
                    tries += 1.0;
                }
                Ok(tries.ln())
            }
        }
    };
}

lineages!(engine, Context, |cx, law| cx.sample(law));
lineages!(plain, Random, |random, law| Ok(law.sample(random)));

fn log_weight(
    [birth, death]: [f64; 2],
    (start, end, is_leaf): Branch,
    hidden: Option<usize>,
) -> f64 {
    let Some(hidden) = hidden else { return f64::NEG_INFINITY };
    hidden as f64 * LN_2 - death * (start - end) + if is_leaf { 0.0 } else { birth.ln() }
}

fn model(cx: &mut Context, tree: &[Branch]) -> Result<f64, Halt> {
    let rates = engine::rates(cx)?;
    cx.fold((), tree, |cx, (), &branch| {
        let hidden = engine::hidden(cx, rates, branch.0, branch.1)?;
        cx.factor(log_weight(rates, branch, hidden))
    })?;
    let log_tries = engine::survival(cx, rates, tree[0].0)?;
    cx.factor(log_tries).map(|()| rates[0])
}

fn by_hand(tree: &[Branch], random: &mut Random) -> Result<f64, Halt> {
    let mut particles =
        (0..PARTICLES).map(|_| plain::rates(random)).collect::<Result<Vec<_>, _>>()?;
    let (mut weights, mut next, mut log_evidence) = (vec![0.0; PARTICLES], Vec::new(), 0.0);
    for branch in tree.iter().map(Some).chain([None]) {
        for (weight, &rates) in weights.iter_mut().zip(&particles) {
            *weight = match branch {
                Some(&own) => log_weight(rates, own, plain::hidden(random, rates, own.0, own.1)?),
                None => plain::survival(random, rates, tree[0].0)?,
            };
        }
        let largest = weights.iter().fold(f64::MIN, |most, &own| own.max(most));
        weights.iter_mut().for_each(|own| *own = (*own - largest).exp());
        let mean = weights.iter().sum::<f64>() / PARTICLES as f64;
        log_evidence += largest + mean.ln();
        let mut owed = random.uniform();
        for (weight, &rates) in weights.iter().zip(&particles) {
            owed += weight / mean;
            next.resize((owed as usize).min(PARTICLES), rates);
        }
        std::mem::swap(&mut particles, &mut next);
        next.clear();
    }
    Ok(log_evidence)
}

/// `json` has the tree's branches in preorder.
pub fn print(json: &str) -> serde_json::Result<()> {
    let mut file: serde_json::Value = serde_json::from_str(json)?;
    let tree: Vec<Branch> = serde_json::from_value(file["branches"].take())?;
    let leaves = tree.iter().filter(|branch| branch.2).count();
    let log_orders: f64 = (2..=leaves).map(|count| (2.0 / count as f64).ln()).sum();
    let line = format!("smc particles={PARTICLES} ess=1");
    let engine = || run(&|cx| model(cx, &tree), &line, 1).log_evidence();
    let by_hand = || by_hand(&tree, &mut Random::new(1)).ok();
    println!("| filter | log evidence | ms |\n|---|---|---|");
    for (name, filter) in [("ppl", &engine as &dyn Fn() -> _), ("by hand", &by_hand)] {
        let log_evidence = filter().unwrap_or(f64::NAN) + log_orders;
        println!("| {name} | {log_evidence:.2} | {:.0} |", fastest(1_000_000, filter));
    }
    Ok(())
}
