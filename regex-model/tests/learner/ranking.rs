use std::collections::HashSet;

use ppl_infer::prelude::Random;
use regex_model::{Candidate, Example, Examples, Label, Language, Options, learn};

use crate::{answer, assert_within, place};

#[test]
fn finds_each_construct() {
    let tasks: [(&str, &[&str], &[&str]); 12] = [
        ("-?[0-9]+", &["-31", "8", "4096", "-5"], &["--3", "3-"]),
        ("k{2,4}[0-9]", &["kk1", "kkkk7", "kkk4"], &["k1", "kkkkk7"]),
        ("(ab)+", &["ab", "ababab", "abab"], &["aba", "ba"]),
        ("(cat|dog)[0-9]+", &["cat1", "dog27", "cat305", "dog4", "dog88"], &["cow1", "cog2"]),
        ("[0-5][0-9]", &["00", "59", "17", "23", "48", "35"], &["60", "99", "71"]),
        ("[xy][0-9]{2}", &["x12", "y90", "y47", "x58"], &["z12", "a90"]),
        ("'[^']*'", &["''", "'Hi there!'", "'a+b=7'"], &["'a'b'", "'a", "'''"]),
        ("[0-9A-F]{8}", &["09AF3C7E", "DE41B802", "7F6C5A93"], &["09AF3C7G", "DE41B80"]),
        ("[A-Za-z0-9_]+", &["snake_case", "Camel9", "_x1", "A_B"], &["a-b", "a b", "a!"]),
        ("a*", &["", "a", "aaaa"], &["b", "ab"]),
        ("[a-z]+(;[a-z]+)*", &["red", "up;down", "one;two;three"], &["up;", ";up"]),
        (
            "[a-z]+[ \t\r\n]+[0-9]+",
            &["ab 1", "xyz\t42", "q \t 907", "word\r\n55"],
            &["ab1", "word55", "xyz-42"],
        ),
    ];
    for (regex, positive, negative) in tasks {
        assert_within(3, regex, &answer(positive, negative));
    }
}

#[test]
fn generalises_within_a_script() {
    let tasks: [(&[&str], &str, &str); 4] = [
        (&["кошка", "дом", "яблоко", "лес"], "щётка", "house"),
        (&["第3章", "第12章", "第7章"], "第45章", "第4节"),
        (&["山田", "林", "長谷川", "鈴木"], "高橋", "Sato"),
        (&["café", "naïve", "über", "garçon"], "señor", "дом"),
    ];
    for (positive, alike, unlike) in tasks {
        let best = &answer(positive, &[]).candidates[0].regex;
        assert!(best.matches(alike) && !best.matches(unlike), "{best}");
    }
}

#[test]
fn keeps_a_word_that_every_example_holds_in_some_case() {
    let answer = answer(&["vat:GB/12.x", "VAT 99-k (old)", "Vat=7_b/Q"], &[]);
    let is_right = |it: &Candidate| it.regex.matches("VAT:7/a") && !it.regex.matches("VET:7/a");
    assert!(answer.candidates.iter().take(3).any(is_right), "{answer:#?}");
}

#[test]
fn one_long_messy_example_gets_a_coarse_answer_and_a_short_question() {
    let mut random = Random::new(3);
    for length in [50, 300, 3000] {
        let text: String = (0..length).map(|_| char::from(b' ' + random.below(95) as u8)).collect();
        let answer = answer(&[&text], &[]);
        let best = &answer.candidates[0];
        assert!(best.regex.to_string().len() < 20 && best.probability < 0.8, "{best:?}");
        assert!(answer.question.unwrap().len() < 20);
    }
}

#[test]
fn a_space_does_not_bring_in_other_white_space() {
    for candidate in answer(&["to be or not to be", "so it is or so it was"], &[]).candidates {
        assert!(!candidate.regex.to_string().contains(r"[\t"), "{}", candidate.regex);
    }
}

#[test]
fn reads_negatives_as_lessons() {
    let answer = answer(&["{word}"], &["word}", "{word", "{}word", "word{}"]);
    assert_within(3, r"\{.*\}", &answer);
}

#[test]
fn names_the_example_that_stands_against_a_simple_rule() {
    let answer = answer(&["40213", "98765", "11208", "5531x"], &["123", "883921"]);
    assert!(answer.candidates[0].contradicts.is_empty());
    let simple = &answer.candidates[place("[0-9]{5}", &answer).unwrap()];
    assert_eq!(simple.contradicts, [Example { text: "5531x".into(), label: Label::Positive }]);
}

#[test]
fn guesses_from_negatives_alone_and_asks_for_a_positive() {
    let answer = answer(&[], &["1234", "123456", "12a45"]);
    assert_within(3, "[0-9]{5}", &answer);
    assert!(answer.candidates[0].probability < 0.5);
    assert!(answer.candidates[0].regex.matches(&answer.question.unwrap()));
}

#[test]
fn offers_a_few_words_as_they_are() {
    assert_within(3, "north|south|up", &answer(&["north", "south", "up"], &[]));
    assert_within(1, "on|off", &answer(&["on", "off", "on", "on", "off", "off", "on"], &[]));
}

#[test]
fn a_listing_adds_no_word_of_its_own() {
    let answer = answer(&["ko", "ku", "ma", "me", "mu", "ta"], &["ka", "mo", "tu"]);
    let is_padded = |it: &Candidate| it.regex.branches().iter().any(|word| word.size() == 1);
    assert_within(3, "ko|ku|ma|me|mu|ta", &answer);
    assert!(!answer.candidates.iter().take(3).any(is_padded), "{answer:#?}");
}

#[test]
fn lists_each_language_once_with_falling_probabilities() {
    let candidates = answer(&["aab1", "abb22", "ab333"], &["a1"]).candidates;
    let languages: HashSet<Language> =
        candidates.iter().map(|it| Language::of(&it.regex).unwrap()).collect();
    assert_eq!(languages.len(), 10);
    assert!(candidates.is_sorted_by(|a, b| a.probability >= b.probability));
    assert!(candidates.iter().map(|candidate| candidate.probability).sum::<f64>() <= 1.0);
}

#[test]
fn order_does_not_matter() {
    assert_eq!(
        answer(&["x-1", "yy-20", "z-3"], &["x1", "-"]),
        answer(&["z-3", "x-1", "yy-20"], &["-", "x1"])
    );
}

#[test]
fn stays_within_a_stated_alphabet() {
    let examples =
        Examples::new(["01", "001", "1101", "10101"], ["0", "10", "011", "100"]).unwrap();
    let examples = examples.with_alphabet("01".chars().collect()).unwrap();
    let answer = learn(&examples, &Options { top: 3, ..Options::default() }).unwrap();
    assert_eq!(answer.candidates.len(), 3);
    assert_within(3, "[01]*01", &answer);
    assert!(answer.question.unwrap().chars().all(|c| "01".contains(c)));
}

#[test]
fn the_first_candidate_fits_awkward_examples() {
    let long: String = (0..4096_u32).map(|at| char::from(b' ' + (at * at % 89) as u8)).collect();
    let han: String = ('一'..).step_by(7).take(60).collect();
    let tasks: [(&[&str], &[&str]); 6] = [
        (&[""], &[]),
        (&[""], &["a"]),
        (&["\0", "\u{7f}\n"], &["\u{1}"]),
        (&[&long, &long[1..]], &[]),
        (&[&han], &[&han.replace('一', "丁")]),
        (&["🙂🙃", "e\u{301}"], &["🙂"]),
    ];
    for (positive, negative) in tasks {
        assert_eq!(answer(positive, negative).candidates[0].contradicts, [], "{positive:.20?}");
    }
}

#[test]
fn finds_a_rule_that_only_an_automaton_shows() {
    let texts = (1..32_u32).map(|n| format!("{n:b}")[1..].to_owned());
    let (even, odd): (Vec<_>, Vec<_>) = texts.partition(|it| it.matches('0').count() % 2 == 0);
    let answer = learn(&Examples::new(even, odd).unwrap(), &Options::default()).unwrap();
    assert_within(3, "(1|01*0)*", &answer);
}

#[test]
fn a_search_finds_each_example_whole() {
    let positive = ["1", "7", "12", "31", "30", "9", "25"];
    for candidate in answer(&positive, &["0", "32", "40"]).candidates {
        let finder = regex::Regex::new(&candidate.regex.to_string()).unwrap();
        for text in positive.into_iter().filter(|text| candidate.regex.matches(text)) {
            assert_eq!(finder.find(text).unwrap().as_str(), text, "{}", candidate.regex);
        }
    }
}

#[test]
fn the_empty_string_as_the_only_negative_is_not_accepted() {
    assert_eq!(answer(&[], &[""]).candidates[0].contradicts, []);
}

#[test]
fn a_slip_is_offered_but_never_first() {
    let answer = answer(&["11111", "22222"], &["12345", "111"]);
    assert_eq!(answer.candidates[0].contradicts, []);
    assert_within(10, "[0-9]{5}", &answer);
}

#[test]
fn a_wrong_word_does_not_make_the_right_ones_optional() {
    let files = ["IMG_0042.jpg", "IMG_1930.png", "IMG_7781.jpg", "IMG_0007.png"];
    assert_within(1, r"IMG_[0-9]{4}\.(jpg|png)", &answer(&files, &["IMG_0042.txt"]));
}

#[test]
fn knows_what_a_field_is() {
    /// The positives, the negatives, and unseen strings that must and must not match.
    type Sides<'a> = [&'a [&'a str]; 4];
    let tasks: [Sides; 6] = [
        [
            &["ann@example.com", "bo.li@mail.org", "x9@uni.edu"],
            &["not an email"],
            &["c_d@site.co.uk"],
            &["hello", "a@@b.com"],
        ],
        [
            &["09:15", "14:30", "23:59", "00:00", "18:05"],
            &["24:00", "12:60", "9:30"],
            &["11:47", "21:08"],
            &["25:10"],
        ],
        [
            &["cat.jpg", "beach_2.png", "Logo.png", "img-7.jpg"],
            &["notes.txt", "holiday.jpg.exe"],
            &["a1.png"],
            &["a.pdf"],
        ],
        [&["3.14", "0.5", "120.75", "8.001"], &[], &["4096.2"], &["abc1", "1.2.3"]],
        [
            &["Dear Mara, it is here.", "Dear Tim, it is here.", "Dear Tina, it is here."],
            &[],
            &["Dear Bob, it is here."],
            &["Dear Bob"],
        ],
        [
            &["カタカナ", "テスト", "アイスクリーム", "バス"],
            &["ひらがな", "漢字"],
            &["パン"],
            &["すし", "日本語"],
        ],
    ];
    for [positive, negative, valid, invalid] in tasks {
        let best = &answer(positive, negative).candidates[0].regex;
        assert!(valid.iter().all(|text| best.matches(text)), "{best}");
        assert!(!invalid.iter().any(|text| best.matches(text)), "{best}");
    }
}

#[test]
fn no_option_is_made_up_to_bring_the_negatives_nearer() {
    for (positive, negative) in [
        (["<12>", "<345>", "<7>"], ["12", "345", "7"]),
        (["(red)", "(green)", "(up)"], ["red", "green", "up"]),
    ] {
        let answer = answer(&positive, &negative);
        let halves = [&positive[0][1..], &positive[0][..positive[0].len() - 1]];
        let loose =
            answer.candidates.iter().filter(|it| halves.iter().any(|s| it.regex.matches(s)));
        assert!(loose.map(|it| it.probability).sum::<f64>() < 0.05, "{answer:#?}");
    }
}
