//! `ppl regex`, run as a user runs it.

use std::fs;
use std::io::{Seek, Write};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const ZIP_CODES: &str = "-y 02134 -y 60614 -y 90210 -n 1234 -n 123456 -n 12a45";

/// A scratch folder to run in.
struct Folder(TempDir);

struct Outcome {
    code: i32,
    out: String,
    err: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            fs::write(folder.path().join(name), content).unwrap();
        }
        Self(folder)
    }

    fn run(&self, arguments: &str, input: impl AsRef<[u8]>) -> Outcome {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_ref()).and_then(|()| file.rewind()).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_ppl"));
        command.current_dir(&self.0).arg("regex").args(arguments.split(' '));
        let output = command.stdin(file).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let code = output.status.code().unwrap();
        Outcome { code, out: text(output.stdout), err: text(output.stderr) }
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(arguments, "").out).unwrap()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

fn run(arguments: &str) -> Outcome {
    Folder::with(&[]).run(arguments, "")
}

#[test]
fn best_prints_one_regex_in_the_style_asked_for() {
    for (options, regex) in [
        ("--best", "[0-9]{5}"),
        ("--best --dialect python", r"^[0-9]{5}\Z"),
        ("--best --dialect js --groups", "/^([0-9]{5})$/u"),
        ("--best --dialect ere --bare", "[[:digit:]]{5}"),
    ] {
        assert_eq!(run(&format!("learn {ZIP_CODES} {options}")).out, format!("{regex}\n"));
    }
}

#[test]
fn wrong_calls_exit_with_2_and_bad_examples_with_1() {
    for (arguments, code, cause) in [
        ("learn", 2, "give some examples"),
        ("learn -y a --order random", 2, "need --preset paper"),
        ("learn -y a --infer smv", 2, "smc"),
        ("learn -y a --top 1 --pick 3", 2, "past --top 1"),
        ("teach -y a --save -", 2, "needs a file"),
        ("learn --yes-file - --no-file -", 2, "only one file"),
        ("learn -y -5 -n -5", 1, r#""-5" is given both"#),
        ("learn -y ab -n AB -i", 1, "differ only in case"),
        ("learn -n a --preset paper", 1, "needs a string that must match"),
    ] {
        let outcome = run(arguments);
        assert_eq!((outcome.code, outcome.out.as_str()), (code, ""), "{arguments}");
        assert!(outcome.err.contains(cause), "{}", outcome.err);
    }
}

#[test]
fn a_file_gives_what_its_lines_give_as_arguments() {
    let folder = Folder::with(&[("yes", "\u{feff}-1\r\n\r\n-25\r\n"), ("no", "1\n")]);
    let from_files = folder.json("learn --yes-file yes --no-file no --json");
    assert_eq!(from_files, folder.json("learn -y -25 -y -1 -n 1 --json"));
}

#[test]
fn a_column_reports_blanks_and_outliers_by_line() {
    let table = "town;Zip\nA;02134\nB;\nC;n/a\nD;60614\nE;90210\nF;10001\n";
    let answer =
        Folder::with(&[("t.csv", table)]).json("learn --csv t.csv --column zip -n n/a --json");
    let outliers = json!([{"line": 4, "text": "n/a"}]);
    let expected = json!({"share": 0.8, "matched": 4, "values": 5, "blanks": 1, "outliers": outliers, "groups": [{"text": "n/a", "count": 1}]});
    assert_eq!(answer["candidates"][0]["coverage"], expected);
}

#[test]
fn a_preview_marks_matches_and_disarms_control_characters() {
    let outcome = Folder::with(&[])
        .run(&format!("learn {ZIP_CODES} --preview -"), "none\n\x1b[2Jto 10001!\n");
    assert!(
        outcome.out.contains("matches in 1 of 2 lines.\n     2  \\x1b[2Jto «10001»!\n"),
        "{}",
        outcome.out
    );
}

#[test]
fn batch_goes_on_after_a_bad_line() {
    let input = b"{\"id\": 1, \"positive\": [\"a\"]}\n\nnonsense\n\xFF\n{\"id\": \"z\", \"positive\": [\"b\"]}";
    let outcome = Folder::with(&[]).run("batch --top 2", input);
    let summary = |line| {
        let answer: Value = serde_json::from_str(line).unwrap();
        json!([answer["id"], answer["line"], answer["candidates"].is_array()])
    };
    let expected = json!([[1, null, true], [null, 3, false], [null, 4, false], ["z", null, true]]);
    assert_eq!((outcome.code, outcome.out.lines().map(summary).collect()), (1, expected));
}

#[test]
fn teach_saves_what_learn_reads_and_overwrites_nothing() {
    let folder = Folder::with(&[("examples.json", "mine")]);
    let outcome = folder.run("teach", "+02134\n+60614\n-1234\n+oops\nu\nwhat\ns\nn\nq\n");
    assert_eq!(outcome.code, 0, "{}", outcome.err);
    let saved: Value = serde_json::from_str(&folder.read("examples-2.json")).unwrap();
    assert_eq!(saved["positive"], json!(["02134", "60614"]));
    assert!(saved["skipped"][0].is_string() && saved["negative"][1].is_string());
    assert_ne!(saved["skipped"][0], saved["negative"][1]);
    assert!(outcome.out.ends_with(&folder.run("learn --examples examples-2.json --best", "").out));

    assert_eq!(folder.run("teach -y a --save examples.json", "").code, 2);
    assert_eq!(folder.read("examples.json"), "mine");
}

#[test]
fn batch_echoes_an_id_to_the_digit_and_names_the_first_fault() {
    let id = r#"{"id":123456789012345678901234567890.10,"#;
    let input = format!("{id}\"positive\":[\"a\"]}}\n{id}\"positive\":1}}\n[\n");
    let outcome = Folder::with(&[]).run("batch --top 1", input);
    assert_eq!(outcome.out.lines().filter(|line| line.starts_with(id)).count(), 2);
    let summary = r#"2 lines got no answer, starting with line 2: "positive" must be"#;
    assert!(outcome.err.contains(summary), "{}", outcome.err);
}

#[cfg(unix)]
#[test]
fn teach_keeps_the_permissions_of_the_file_that_it_replaces() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::with(&[("ours.json", r#"{"version": 1, "positive": ["a"]}"#)]);
    let file = folder.0.path().join("ours.json");
    fs::set_permissions(&file, fs::Permissions::from_mode(0o664)).unwrap();
    assert_eq!(folder.run("teach --examples ours.json", "-bcd\n").code, 0);
    assert!(folder.read("ours.json").contains("bcd"));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o664);
}

#[test]
fn a_search_finds_each_example_whole() {
    let days = "-y 1 -y 9 -y 10 -y 25 -y 31 -y 19 -y 30 -y 7 -n 32 -n 0 -n 40 -n 39";
    let outcome = Folder::with(&[]).run(&format!("learn {days} --preview -"), "day 31, 19 or 7");
    assert!(outcome.out.contains("day «31», «19» or «7»"), "{}", outcome.out);
}

#[test]
#[cfg(target_os = "linux")]
fn the_grep_line_in_the_help_takes_a_regex_that_starts_with_a_hyphen() {
    let folder = Folder::with(&[("ids.txt", "-v1\n-v7\n-v4\n"), ("server.log", "a -v4\nb 4\n")]);
    let help = folder.run("learn -h", "").out;
    assert!(!help.contains("paper") && folder.run("learn --help", "").out.contains("--alphas"));
    let line = help.lines().find(|line| line.contains("grep -P -")).unwrap();
    let line = line.replace("ppl", env!("CARGO_BIN_EXE_ppl"));
    let output = Command::new("sh").args(["-c", &line]).current_dir(&folder.0).output().unwrap();
    assert_eq!(output.stdout, b"a -v4\n");
}

#[test]
fn piped_lines_and_named_files_are_positives() {
    let folder = Folder::with(&[("a", "02134\n"), ("b", "60614\n")]);
    let expected = folder.run("learn -y 02134 -y 60614 -n 1 --json", "ignored\n").out;
    assert_eq!(folder.run("learn -n 1 --json", "02134\n60614\n").out, expected);
    assert_eq!(folder.run("learn a b -n 1 --json", "").out, expected);
}

fn orders() -> String {
    let sku = |n| if n % 20 == 7 { "n/a".to_owned() } else { format!("AB-{}", 1000 + n * 149) };
    (0..60).fold("sku,note\n".to_owned(), |table, n| format!("{table}{},\n", sku(n)))
}

#[test]
fn equal_outliers_are_counted_alike_in_every_view() {
    let folder = Folder::with(&[("t.csv", &orders())]);
    let view = |options: &str| folder.run(&format!("learn --csv t.csv {options}"), "");
    let table = view("--column sku").out;
    assert!(table.contains("leaves out 3 × \"n/a\"\n") && !table.contains("<0.1%"), "{table}");
    assert!(table.contains("leaves 3 outliers.\n     3 × \"n/a\"  lines 9, 29, 49\n"), "{table}");
    assert_eq!(view("--column sku --best").err, "note: this regex leaves out 3 × \"n/a\"\n");
    let profile = view("--brief").out;
    assert!(profile.contains("3 × \"n/a\"\nnote") && profile.contains("no values"), "{profile}");
    let columns = &folder.json("learn --csv t.csv --json")["columns"];
    assert_eq!(
        columns[0]["candidates"][0]["coverage"]["groups"],
        json!([{"text": "n/a", "count": 3}])
    );
    assert_eq!(columns[1], json!({"column": "note", "error": "it has no values"}));
}

#[test]
fn check_fails_on_an_outlier_and_on_no_values() {
    let folder = Folder::with(&[("a.csv", "n,id\n1,-7\n2,\n"), ("b.csv", "id\n-8\n-8x\n")]);
    assert_eq!(folder.run("check -[0-9] --csv a.csv --column id", "").code, 0);
    let both = folder.run("check -[0-9] a.csv b.csv --column id", "");
    assert_eq!((both.code, both.out.as_str()), (1, "     1 × \"-8x\"  line b.csv:3\n"));
    for (arguments, input, code) in
        [("a -i", "A\n", 0), ("a", "A\n", 1), ("a", "\n", 1), ("(", "a", 2)]
    {
        assert_eq!(folder.run(&format!("check {arguments}"), input).code, code, "{arguments}");
    }
}

#[test]
fn a_regex_matches_cells_with_their_own_line_ends() {
    let folder = Folder::with(&[("t.csv", "id\r\n\"a\r\nb\"\r\n\"c\r\nd\"\r\n")]);
    let regex =
        folder.json("learn --csv t.csv --column id --json")["candidates"][0]["regex"].take();
    assert!(regex.as_str().unwrap().parse::<regex_model::Regex>().unwrap().matches("a\r\nb"));
}
