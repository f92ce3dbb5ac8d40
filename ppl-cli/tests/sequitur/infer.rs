//! `ppl sequitur infer`, run as a user runs it.

use std::io::{Seek, Write};
use std::process::{Command, Output};

use serde_json::{Value, json};

fn run(arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).and_then(|()| file.rewind()).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_ppl"));
    command.args(["sequitur", "infer"]).args(arguments).stdin(file).output().unwrap()
}

#[track_caller]
fn printed(arguments: &[&str], input: impl AsRef<[u8]>) -> Vec<u8> {
    let output = run(arguments, input);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
fn every_algorithm_gives_the_fixed_json_form() {
    let lines = [
        "enumerate",
        "rejection samples=300",
        "importance samples=300",
        "mh samples=300",
        "smc particles=300",
        "pg sweeps=300",
    ];
    for line in lines {
        let answer: Value =
            serde_json::from_slice(&printed(&["--json", "--infer", line], "abab")).unwrap();
        let grammars = answer["grammars"].as_array().unwrap();
        assert!(grammars.iter().any(|it| it["rules"] == json!([[1, 1], ["a", "b"]])), "{line}");
        let column = |key: &'static str| grammars.iter().map(move |it| it[key].as_f64().unwrap());
        assert!(column("bits").is_sorted() && column("probability").rev().is_sorted(), "{line}");
        assert!((0.5..=1.0).contains(&column("probability").sum::<f64>()), "{line}");
        assert_eq!(answer["log_evidence"].is_null(), line.starts_with(['m', 'p']), "{line}");
    }
}

fn answer(line: &str, top: &str, input: &str) -> Value {
    serde_json::from_slice(&printed(&["--json", "--top", top, "--infer", line], input)).unwrap()
}

const RHYME: &str =
    "pease porridge hot, pease porridge cold, pease porridge in the pot, nine days old";

#[test]
fn a_probability_is_what_the_evidence_implies_however_many_are_listed() {
    for line in ["importance samples=3000", "smc particles=3000"] {
        let [one, many] = ["1", "30"].map(|top| answer(line, top, &RHYME[..34]));
        assert_eq!(one["grammars"][0], many["grammars"][0], "{line}");
        let number = |value: &Value| value.as_f64().unwrap();
        let best = &one["grammars"][0];
        let implied = (-number(&best["bits"])).exp2() / number(&one["log_evidence"]).exp();
        assert!((number(&best["probability"]) / implied - 1.0).abs() < 1e-9, "{line}");
    }
    let [one, many] = ["1", "30"].map(|top| answer("mh samples=2000", top, "abcabcab"));
    assert!(one["grammars"][0]["probability"].is_f64());
    assert_eq!(one["grammars"][0], many["grammars"][0]);
}

#[test]
fn a_probability_that_was_not_estimated_is_left_out() {
    let lines =
        ["mh samples=20", "pg sweeps=10", "importance samples=3", "enumerate executions=50"];
    for line in lines {
        let answer = answer(line, "1", RHYME);
        assert!(answer["grammars"][0]["probability"].is_null(), "{line}");
        assert!(answer["log_evidence"].is_null(), "{line}");
    }
}

#[test]
fn auto_runs_a_line_that_suits_the_length() {
    assert_eq!(answer("auto", "1", "abab"), answer("enumerate", "1", "abab"));
    let line = answer("auto effective=4 seed=2", "1", RHYME)["infer"].to_string();
    assert!(line.starts_with("\"mh samples=62 ") && line.contains("seed=2"), "{line}");
    assert_eq!(printed(&["--segment", "--infer", "auto"], "a b\n"), b"a b\n");
}

#[test]
fn the_engines_warnings_are_shown() {
    let stderr = |line, input| String::from_utf8(run(&["--infer", line], input).stderr).unwrap();
    assert!(stderr("importance samples=500", RHYME).starts_with("warning: "));
    assert!(stderr("smc particles=2000", RHYME).contains("only some of the probable grammars"));
    assert!(stderr("mh samples=20", RHYME).starts_with("warning: "));
    assert_eq!([stderr("mh", "abab"), stderr("mh", "a"), stderr("enumerate", "abab")], [""; 3]);
}

#[test]
fn segmenting_adds_only_spaces() {
    let input = b"thedog\n\nthe\xFFcat\nadog\n";
    let mut output = printed(&["--segment", "--tokens", "bytes", "--infer", "mh samples=5"], input);
    output.retain(|&byte| byte != b' ');
    assert_eq!(output, input);
    assert_eq!(printed(&["--segment"], ""), b"");
}

#[test]
fn segmenting_takes_white_space_for_a_boundary() {
    assert_eq!(printed(&["--segment"], " a\tb \r\n \r\nc"), b"a b\n\nc\n");
    let clean = printed(&["--segment"], "thedog\nthecat\nadog\nacat\n");
    assert_eq!(printed(&["--segment"], "thedog \nthecat\n adog\nacat  \n"), clean);
}

#[test]
fn punctuation_ends_a_word() {
    let words = |line: &str| {
        let output =
            String::from_utf8(printed(&["--segment"], format!("{line}\n").repeat(20))).unwrap();
        output.lines().next().unwrap().to_owned()
    };
    assert_eq!(words("好，（的）。"), "好 ， （ 的 ） 。");
    assert_eq!(words("a,b!"), "a , b !");
}

#[test]
fn a_line_ends_at_a_certain_boundary() {
    let output = printed(&["--boundaries", "--each-line", "--infer", "enumerate"], "a\nb\n");
    assert_eq!(output, b"a\t1.000\n\nb\t1.000\n");
}

#[test]
fn refusals_name_their_cause() {
    let cases: [(&[&str], _, _); 9] = [
        (&["--infer", "mcmc"], 2, "algorithm"),
        (&["--discount", "1"], 2, "discount"),
        (&["--discount", "-1"], 2, "'--discount <X>': the prior needs a discount of at least 0"),
        (&["--concentration", "0,5"], 2, "a number such as 0.5"),
        (&["--infer", "mh limit=1"], 1, "error: the model did not end"),
        (&["--segment", "--infer", "smc"], 2, "only `mh`"),
        (&["--segment", "--json"], 2, "--json"),
        (&["--segment", "--vowels", "xyz"], 1, "--vowels"),
        (&["--infer", "enumerate"], 1, "12 tokens"),
    ];
    for (arguments, code, cause) in cases {
        let output = run(arguments, "abcabcabcabcabc");
        assert_eq!(output.status.code(), Some(code), "{arguments:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{arguments:?}");
    }
}

#[test]
fn a_long_input_is_refused_before_the_rest_is_read() {
    // Reading on would meet the invalid byte.
    let input = [&vec![b'a'; 5_000_000][..], b"\xFF"].concat();
    let error = String::from_utf8(run(&[], input).stderr).unwrap();
    assert!(error.contains("limit of 4194304 tokens"), "{error}");
}
