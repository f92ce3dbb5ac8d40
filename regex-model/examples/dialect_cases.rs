//! Prints awkward regexes in every dialect, with strings and their right verdicts, as JSON Lines.
//! `.ci/checks/regex-dialects.sh` puts them to the real engines.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use regex_model::{CharSet, Dialect, Error, Language, Regex, Style};
use serde_json::json;

const AWKWARD: &str =
    "\\.+*?()|[]{}^$-^$-[]&~/#:= \t\n\r\u{1b},'\"azAZ09_éſ٣²ж中😀\u{301}\u{a0}\u{2028}\u{e0041}";
const CLASSES: [&str; 8] =
    ["[0-9]", "[a-z]", "[A-Za-z0-9_]", "[^0-9]", ".", "[ -~]", "[а-я]", "[!-/]"];
const DIALECTS: [(&str, Dialect); 5] = [
    ("rust", Dialect::Rust),
    ("python", Dialect::Python),
    ("js", Dialect::JavaScript),
    ("ere", Dialect::Ere),
    ("pcre", Dialect::Pcre),
];

fn awkward(random: &mut Pcg32) -> char {
    let all: Vec<char> = AWKWARD.chars().collect();
    all[random.random_range(0..all.len())]
}

fn regex(depth: u32, random: &mut Pcg32) -> Regex {
    let count = random.random_range(2..5);
    match random.random_range(0..if depth == 0 { 4 } else { 8 }) {
        0 => Regex::char(awkward(random)),
        1 => Regex::Set((0..count).map(|_| awkward(random)).collect()),
        2 => Regex::Set((1..count).map(|_| awkward(random)).collect::<CharSet>().complement()),
        3 => CLASSES.choose(random).and_then(|class| class.parse().ok()).expect("a valid class"),
        4 | 5 => Regex::concat((0..count).map(|_| regex(depth - 1, random))),
        6 => Regex::alt((0..2).map(|_| regex(depth - 1, random))),
        _ => {
            let min = random.random_range(0..3);
            regex(depth - 1, random).repeat(min, (count < 4).then_some(min + count - 2))
        }
    }
}

/// Members of the language, near misses, and each awkward character alone.
fn strings(language: &Language, random: &mut Pcg32) -> Vec<String> {
    let mut strings: Vec<String> = AWKWARD.chars().map(String::from).collect();
    for length in 0..8 {
        let noise: String = (0..length).map(|_| awkward(random)).collect();
        let Some(member) = language.nearest(&noise) else { continue };
        for changed in member.chars() {
            strings.extend(
                ['٣', 'é', '\r', awkward(random)]
                    .map(|c| member.replacen(changed, &c.to_string(), 1)),
            );
        }
        strings.extend([format!("{member}\n"), format!("\n{member}"), member]);
    }
    strings
}

fn main() -> Result<(), Error> {
    let mut random = Pcg32::seed_from_u64(1);
    for case in 0..600 {
        let regex = regex(case % 3, &mut random);
        let strings = strings(&Language::of(&regex)?, &mut random);
        let verdicts: Vec<bool> = strings.iter().map(|text| regex.matches(text)).collect();
        let mut patterns = serde_json::Map::new();
        for (name, dialect) in DIALECTS {
            match (Style { dialect, anchored: true, groups: case % 2 == 1 }).pattern(&regex) {
                Err(Error::NotPosix(_)) => {}
                pattern => patterns.extend([(name.to_owned(), pattern?.into())]),
            }
        }
        // Rust's engine is at hand, so it is checked here.
        let rust = regex::Regex::new(patterns["rust"].as_str().unwrap_or_default())?;
        assert!(
            strings.iter().map(|text| rust.is_match(text)).eq(verdicts.iter().copied()),
            "{regex}"
        );
        println!(
            "{}",
            json!({"shared": regex, "patterns": patterns, "strings": strings, "verdicts": verdicts})
        );
    }
    Ok(())
}
