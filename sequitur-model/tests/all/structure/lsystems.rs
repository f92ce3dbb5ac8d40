use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use sequitur_model::lsystem::{LSystem, LSystemError, Turtle};

fn system(axiom: &str, rules: &[(char, &str)], depth: usize) -> LSystem<char> {
    let rules = rules.iter().map(|&(variable, body)| (variable, body.chars().collect())).collect();
    LSystem { axiom: axiom.chars().collect(), rules, depth }
}

/// A Hilbert curve in three dimensions: four long rules.
const HILBERT_IN_SPACE: [(char, &str); 4] = [
    ('A', "B-F+CFC+F-D&F^D-F+&&CFC+F+B//"),
    ('B', "A&F^CFB^F^D^^-F-D^|F^B|FC^F^A//"),
    ('C', "|D^|F^B-F+C^F^A&&FA&F^C+F+B^F^D//"),
    ('D', "|CFB-F+B|FA&F^A&&FB-F+B|FC//"),
];

/// Rewrites a generation at a time, unlike `LSystem::expand`.
fn rewrite(system: &LSystem<char>, depth: usize) -> Vec<char> {
    let body = |symbol| {
        system
            .rules
            .iter()
            .find(|rule| rule.0 == symbol)
            .map_or(vec![symbol], |rule| rule.1.clone())
    };
    (0..depth).fold(system.axiom.clone(), |text, _| text.into_iter().flat_map(body).collect())
}

#[test]
fn known_systems_are_recovered_exactly() {
    for truth in [
        system("f", &[('f', "f[+f]f[-f]f")], 3),
        system("F--F--F", &[('F', "F+F--F+F")], 2),
        system("FX", &[('X', "X+YF+"), ('Y', "-FX-Y")], 9),
        system("-X", &[('F', "FF"), ('X', "F+[[X]-X]-F[-FX]+X")], 6),
        system("a", &[('a', "ab"), ('b', "ac"), ('c', "db"), ('d', "dc")], 10),
        system("A", &[('A', "AB"), ('B', "BC")], 25),
        system("A", &HILBERT_IN_SPACE, 4),
    ] {
        let mut found = LSystem::infer(&rewrite(&truth, truth.depth)).unwrap();
        found.rules.sort();
        assert_eq!(found, truth);
        assert_eq!(found.expand(truth.depth + 1).unwrap(), rewrite(&truth, truth.depth + 1));
    }
}

#[test]
fn random_systems_get_an_answer_no_larger() {
    let mut random = Pcg32::seed_from_u64(1);
    let mut word = |most| -> String {
        (0..random.random_range(0..=most))
            .map(|_| ['A', 'B', '+', '-'][random.random_range(0..4)])
            .collect()
    };
    for _ in 0..20 {
        let (first, second) = (word(3) + "AB" + &word(3), word(4) + "A");
        let truth = system(&(word(2) + "A"), &[('A', &first), ('B', &second)], 5);
        let text = rewrite(&truth, truth.depth);
        let found = LSystem::infer(&text).unwrap_or_else(|| panic!("{truth:?}"));
        assert_eq!(rewrite(&found, found.depth), text);
        assert!(found.size() <= truth.size(), "{found:?} for {truth:?}");
    }
}

#[test]
fn other_strings_have_none() {
    let mut damaged = rewrite(&system("f", &[('f', "f[+f]f[-f]f")], 4), 4);
    damaged[700] = 'x';
    for text in [vec![], vec!['a'], "the cat, the dog and the end".chars().collect(), damaged] {
        assert_eq!(LSystem::infer(&text), None);
    }
}

#[test]
fn growth_is_limited() {
    let doubling = system("a", &[('a', "aa")], 1);
    assert_eq!(doubling.expand(900), Err(LSystemError::TooLong(900)));
    assert_eq!(doubling.expand(usize::MAX), Err(LSystemError::TooDeep));
}

#[test]
fn the_turtle_turns_moves_and_returns() {
    let turtle = Turtle { angle: 90.0, draws: vec!['F'] };
    let svg = turtle.svg("F[+F]-fF").unwrap();
    assert!(
        svg.contains(r#"d="M276.7 276.7L276.7 10.0L10.0 10.0M543.3 10.0L810.0 10.0""#),
        "{svg}"
    );
    assert_eq!(turtle.svg("+]f"), Err(LSystemError::NothingToDraw));
}
