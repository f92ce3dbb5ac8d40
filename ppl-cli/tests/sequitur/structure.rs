//! `ppl sequitur structure`, `lsystem` and `predict`, run as a user runs them.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// A command that runs in a folder whose files `1`, `2`… have these contents.
fn command(arguments: &str, files: &[&str]) -> (Command, TempDir) {
    let folder = TempDir::new().unwrap();
    for (name, text) in (1..).zip(files) {
        std::fs::write(folder.path().join(format!("{name}")), text).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_ppl"));
    command.arg("sequitur").args(arguments.split(' ')).current_dir(folder.path());
    (command, folder)
}

fn run(arguments: &str, files: &[&str]) -> Output {
    command(arguments, files).0.output().unwrap()
}

#[track_caller]
fn text(arguments: &str, files: &[&str]) -> String {
    let output = run(arguments, files);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn json(arguments: &str, files: &[&str]) -> Value {
    serde_json::from_str(&text(arguments, files)).unwrap()
}

#[test]
fn structure_accepts_each_line_and_samples() {
    let files = ["go on on on\ngo on on on\n", "go on on on\r\n\r\ngo up\r\n"];
    let report =
        json("structure 1 --tokens words --each-line --accept 2 --sample 1 --json", &files);
    assert_eq!(report["accepted"], json!([true, false, false]));
    assert_eq!(report["samples"], json!([["go", "on", "on", "on"]]));
    let verdicts = text("structure 1 --tokens words --each-line --accept 2", &files);
    assert!(verdicts.ends_with("3: rejected at token 2 (line 3): found up, expected on\n"));
}

#[test]
fn structure_takes_a_veto_by_number() {
    let files = ["aaabaaabaaab\n"];
    assert_eq!(text("structure 1 --show transformations", &files), "1. loop: a b\n2. loop: a\n");
    assert_eq!(json("structure 1 --veto 2 --json", &files)["grammar"], "S → \"aaab\"{3}\n");
    assert_eq!(run("structure 1 --veto 3", &files).status.code(), Some(2));
    assert!(text("structure 1 --show svg", &files).contains("× 3"));
}

#[test]
fn a_loaded_structure_answers_as_the_learned_one_and_saving_loses_nothing() {
    let table = "case,step\n1,a\n2,b\n1,b\n2,a\n";
    let (mut learn, folder) = command(
        "structure 1 --column step --group-by case --accept 1 --sample 3 --json --save s",
        &[table],
    );
    let again = |arguments| command(arguments, &[]).0.current_dir(&folder).output().unwrap();
    let learned = learn.output().unwrap();
    assert!(learned.status.success());
    assert_eq!(again("structure --load s --accept 1 --sample 3 --json").stdout, learned.stdout);
    assert_eq!(again("structure --load s --tokens words").status.code(), Some(2));
    assert!(again("structure 1 --save s").status.success());
    assert_eq!(again("structure 1 --save 1").status.code(), Some(1));
    assert_eq!(std::fs::read_to_string(folder.path().join("1")).unwrap(), table);
}

#[test]
fn lsystem_has_its_fixed_form_or_fails() {
    let system = json!({"axiom": "a", "rules": {"a": "ab", "b": "a"}, "depth": 5});
    assert_eq!(json("lsystem 1 --json", &["abaababaabaab\r\n"]), system);
    assert_eq!(text("lsystem 1 --grow 1", &["abaababaabaab"]), "abaababaabaababaababa\n");
    let failure = run("lsystem 1 --json", &["hello"]);
    assert_eq!(
        (failure.status.code(), &failure.stderr[..]),
        (Some(1), &b"error: none found\n"[..])
    );
}

#[test]
fn predict_continues_a_line_or_a_text() {
    let next = |history| json("predict 1 --next 3 --json", &[history])["continuation"].clone();
    assert_eq!(next("aabaab\n"), json!(["a", "a", "b"]));
    assert_eq!(next("ab\nab\n"), json!(["a", "b", "\n"]));
}

#[test]
fn predict_uses_weights_that_it_fitted() {
    let history = "abc".repeat(20);
    let weights = text("predict --fit 1", &[&history]);
    assert_eq!(json("predict 1 --weights 2 --json", &[&history, &weights])["top_5"], 57);
    assert_eq!(run("predict 1 --weights 1", &[&history]).status.code(), Some(1));
}

#[test]
fn follow_answers_each_token_before_the_next_arrives() {
    let history = "edit\nmake\ntest\n".repeat(5);
    let (mut command, _folder) = command("predict 1 --follow --tokens lines", &[&history]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (token, next) in [("edit", "make"), ("make", "test")] {
        writeln!(child.stdin.as_mut().unwrap(), "{token}").unwrap();
        let answer: Value = serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap();
        assert_eq!(answer[0]["token"], next);
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_new_group_starts_from_the_history_of_the_others() {
    let session =
        |user| ["login", "view", "logout"].map(|step| format!("{user} {step}\n")).concat();
    let history: String = (0..30).map(session).collect();
    let arguments = r"predict 1 --follow --capture [a-z]+ --group-by \d+";
    let (mut command, folder) = command(arguments, &[&history, "99 login\n"]);
    let live = std::fs::File::open(folder.path().join("2")).unwrap();
    let answer: Value =
        serde_json::from_slice(&command.stdin(live).output().unwrap().stdout).unwrap();
    assert_eq!(answer[0]["token"], "view");
}
