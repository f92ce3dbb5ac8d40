use proptest::prelude::*;
use regex_model::paper::{Grammar, Keyboard, Rule, Symbol, log_prior};
use regex_model::{CharSet, Examples, Language};

use crate::generate::{config, parse, short_strings, small_regex};

fn grammar() -> impl Strategy<Value = Grammar> {
    let symbols =
        vec![Symbol::Char('a'), Symbol::Char('b'), Symbol::Char('c'), Symbol::Letter, Symbol::Any];
    let rule = (0..4_u16, prop::sample::select(symbols), prop::option::weighted(0.7, 0..4_u16));
    let rules =
        prop::collection::vec(rule.prop_map(|(from, symbol, to)| Rule { from, symbol, to }), 1..10);
    (rules.prop_map(Grammar::from_iter), prop::bool::weighted(0.2))
        .prop_map(|(grammar, empty)| if empty { grammar.or_empty() } else { grammar })
}

/// The sum over derivations, one by one. `[a-z]` has 26 members and `.` has 95.
fn derivations(grammar: &Grammar, from: u16, text: &str) -> f64 {
    let Some(c) = text.chars().next() else { return 0.0 };
    let rules = grammar.rules_of(from);
    let through = |rule: &Rule| {
        let size = match rule.symbol {
            Symbol::Letter => 26.0,
            Symbol::Any => 95.0,
            _ => 1.0,
        };
        let rest =
            rule.to.map_or(f64::from(text.len() == 1), |to| derivations(grammar, to, &text[1..]));
        rest / size / rules.len() as f64
    };
    rules.iter().filter(|rule| rule.symbol.contains(c)).map(through).sum()
}

#[test]
fn a_grammar_may_be_long_but_not_full_of_branches() {
    let rule = |from, code, to| Rule { from, symbol: Symbol::Char(char::from(code)), to };
    let long: Grammar = (0..300).map(|at| rule(at, b'a', (at < 299).then_some(at + 1))).collect();
    assert_eq!(long.to_regex().unwrap().to_string(), "a{300}");
    let branching = |rules: u8| (0..rules).map(|code| rule(0, code, None)).collect::<Grammar>();
    assert!(branching(101).to_regex().is_ok() && branching(102).to_regex().is_err());
}

#[test]
fn the_prior_counts_the_papers_tokens() {
    for (pattern, tokens, classes) in [
        ("a{2,}", 4, 0),
        ("a{3,}", 3, 0),
        ("[0-9]{5}", 3, 1),
        ("x[ab](cd)*", 11, 0),
        (r"\[.*\]", 4, 1),
        ("[a-z0-9_]", 5, 2),
        ("(ab|c)?", 7, 0),
    ] {
        let expected = f64::from(tokens) * 0.0002_f64.ln() + f64::from(classes) * 10.0_f64.ln();
        assert!((log_prior(&parse(pattern)) - expected).abs() < 1e-9, "{pattern}");
    }
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn the_likelihood_sums_over_derivations(grammar in grammar()) {
        let keyboard = Keyboard::new(&Examples::new(["a"], ["b"]).unwrap());
        let share = if grammar.derives("") { 0.5 } else { 1.0 };
        for text in &short_strings()[1..] {
            let exact = share * derivations(&grammar, 0, text);
            prop_assert!((grammar.log_likelihood(text, &keyboard).exp() - exact).abs() <= 1e-9 * exact);
            prop_assert_eq!(grammar.derives(text), exact > 0.0);
        }
    }

    #[test]
    fn a_grammars_regex_has_its_language(grammar in grammar()) {
        prop_assume!(grammar.to_regex().is_ok());
        let regex = grammar.to_regex().unwrap();
        for text in short_strings() {
            prop_assert_eq!(regex.matches(&text), grammar.derives(&text), "{} on {:?}", regex, text);
        }
        prop_assert_eq!(Language::of(&regex).unwrap(), grammar.language(&CharSet::all()).unwrap());
    }

    #[test]
    fn an_automatons_regex_has_its_language(regex in small_regex()) {
        let Ok(language) = Language::of(&regex) else { return Ok(()) };
        if let Ok(again) = language.to_regex().and_then(|regex| Language::of(&regex)) {
            prop_assert_eq!(again, language);
        }
    }
}
