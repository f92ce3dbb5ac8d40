//! Small cases with known answers, from the paper and from reports against other implementations.

use sequitur_model::{Grammar, Sequitur, Symbol};

/// Reads rules such as `S=aAdA A=bc`, the start rule first.
fn grammar(rules: &str) -> Grammar<char> {
    let names: Vec<_> = rules.split(' ').map(|rule| rule.chars().next().unwrap()).collect();
    let symbol =
        |it| names.iter().position(|&name| name == it).map_or(Symbol::Token(it), Symbol::Rule);
    Grammar::from_rules(rules.split(' ').map(|rule| rule[2..].chars().map(symbol)))
        .unwrap()
        .canonical()
}

fn generous(input: &str) -> Grammar<char> {
    let mut sequitur = Sequitur::generous();
    sequitur.extend(input.chars());
    sequitur.grammar()
}

fn plant(depth: usize) -> String {
    (0..depth).fold("f".to_owned(), |text, _| text.replace('f', "f[+f]f[-f]f"))
}

#[test]
fn plain_parsing_gives_the_known_grammars() {
    for (input, rules) in [
        ("", "S="),
        ("aaa", "S=aaa"),
        ("aaaa", "S=AA A=aa"),
        ("abcabc", "S=AA A=abc"),
        ("abcdbc", "S=aAdA A=bc"),
        ("abcdbceabcdbc", "S=BeB B=aAdA A=bc"),
        ("bcdbcdbcefacef", "S=AABCacC A=Bd B=bc C=ef"),
        ("cdddcdadd", "S=ABAaB A=cd B=dd"),
        ("abbbabcbb", "S=ABAcB A=ab B=bb"),
    ] {
        assert_eq!(input.chars().collect::<Sequitur<_>>().grammar(), grammar(rules), "{input}");
    }
}

#[test]
fn generous_parsing_gives_figure_3c() {
    assert_eq!(generous("bcdbcdbcefacef"), grammar("S=BBbAaA A=cef B=bcd"));
}

#[test]
fn generous_parsing_gives_figure_5d() {
    let figure = grammar("S=BFAGA A=B]B B=DFCGC C=D]D D=fFEGE E=f]f F=[+ G=[-");
    assert_eq!(generous(&plant(3)), figure);
}

#[test]
fn each_further_generation_adds_the_same_two_rules() {
    assert_eq!([4, 5, 6].map(|depth| generous(&plant(depth)).size()), [36, 44, 52]);
}
