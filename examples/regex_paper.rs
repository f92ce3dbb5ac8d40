//! Which regex did the writer of `ab`, `abb` and "not `a`" mean? Algorithm 1 of Ouyang's paper.
//!
//! The paper lets a rule write any character. Here one line takes that away, and leaves `[a-z]` and
//! `[0-9]`. `cargo run --release --example regex_paper -- --infer smc` picks the algorithm.

use std::process::ExitCode;

use ppl_infer::prelude::*;
use ppl_report::Workbench;
use regex_model::Examples;
use regex_model::paper::{Alphas, Keyboard, Nonterminal, Symbol, algorithm_1};

#[derive(Clone, serde::Serialize)]
struct Guess {
    nonterminals: usize,
    /// Whether it goes beyond the examples to `abbb`, as `ab+` does.
    has_loop: bool,
}

fn main() -> Result<ExitCode, regex_model::Error> {
    let examples = Examples::new(["ab", "abb"], ["a"])?;
    let keyboard = Keyboard::new(&examples);
    let model = |cx: &mut Context| {
        let grammar = algorithm_1(cx, &examples, &keyboard, Alphas::default())?;
        let nonterminals = grammar.nonterminals();
        let mut rules = (0..nonterminals as Nonterminal).flat_map(|from| grammar.rules_of(from));
        // The changed assumption: there is no `.`.
        cx.condition(rules.all(|rule| rule.symbol != Symbol::Any))?;
        Ok(Guess { nonterminals, has_loop: grammar.derives("abbb") })
    };
    // `importance` runs too, but so few forward draws write the examples that it warns.
    let lines = [
        "mh chains=4 warmup=5000 samples=100000",
        "smc particles=100000",
        "pg chains=4 particles=200 sweeps=500",
    ];
    Ok(Workbench::new("The regex behind ab and abb").lines(lines).main(&model))
}
