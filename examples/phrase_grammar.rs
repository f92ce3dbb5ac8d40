//! The grammars of the SEQUITUR paper's figure 3, where the greedy algorithm misses the smallest.
//!
//! The library's model lets a rule be used just once. Here one line brings back the paper's rule
//! utility. `cargo run --release --example phrase_grammar -- --infer smc` picks the algorithm.

use std::process::ExitCode;

use ppl_infer::prelude::*;
use ppl_report::Workbench;
use sequitur_model::bayes::PhraseModel;

const TEXT: &str = "bcdbcdbcefacef";

#[derive(Clone, serde::Serialize)]
struct Parse {
    rules: usize,
    /// Whether `cef` is a phrase, as in figure 3(c).
    has_cef: bool,
}

fn main() -> Result<ExitCode, sequitur_model::bayes::Error> {
    let number = |text: &str| Vec::from_iter(text.bytes().map(|it| u32::from(it - b'a')));
    let (phrases, cef) = (PhraseModel::new([&number(TEXT)[..]])?.with_search(0), number("cef"));
    let model = |cx: &mut Context| {
        let grammar = phrases.recognise(cx)?;
        let mut rules = 1..grammar.rule_count();
        // The changed assumption: every rule is used at least twice.
        cx.condition(rules.clone().all(|rule| grammar.uses(rule) >= 2))?;
        Ok(Parse { rules: rules.len(), has_cef: rules.any(|it| grammar.expand(it).eq(&cef)) })
    };
    let lines = [
        "importance samples=100000",
        "mh warmup=200 samples=15000",
        "smc particles=100000",
        "pg particles=2 warmup=50 sweeps=3000 rejuvenate=5",
    ];
    let bench = Workbench::new("The phrases of bcdbcdbcefacef").lines(lines);
    Ok(bench.prepare(|inference| inference.transition(phrases.hindsight())).main(&model))
}
