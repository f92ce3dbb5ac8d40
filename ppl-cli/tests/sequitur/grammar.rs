//! `ppl sequitur grammar`, run as a user runs it.

use std::io::{Seek, Write};
use std::process::Command;

/// The exit code, standard output and standard error.
fn run(arguments: &str, input: impl AsRef<[u8]>) -> (i32, String, String) {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).and_then(|()| file.rewind()).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_ppl"));
    command.args(["sequitur", "grammar"]).args(arguments.split_whitespace());
    let output = command.stdin(file).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[track_caller]
fn assert_prints(arguments: &str, input: impl AsRef<[u8]>, expected: &str) {
    assert_eq!(run(arguments, input), (0, format!("{expected}\n"), String::new()));
}

#[test]
fn json_and_stats_have_their_fixed_forms() {
    assert_prints("--json", "abcdbc", r#"{"rules":[["a",1,"d",1],["b","c"]]}"#);
    assert_prints("- --json", "", r#"{"rules":[[]]}"#);
    assert_prints("--json --tokens bytes", b"\xFF\r\n", r#"{"rules":[["ÿ","\r","\n"]]}"#);
    assert_prints("--stats", "bcdbcdbcefacef", r#"{"symbols":14,"rules":4,"size":13}"#);
    assert_prints("--stats --generous", "bcdbcdbcefacef", r#"{"symbols":14,"rules":3,"size":12}"#);
    assert_prints("--stats --smallest", "bcdbcdbcefacef", r#"{"symbols":14,"rules":3,"size":12}"#);
}

#[test]
fn no_rule_crosses_a_line_end() {
    let rules = r#"{"rules":[[1,1,2,"d"],[2,"c"],["a","b"]],"sequence_ends":[1,2,4]}"#;
    assert_prints("--json --each-line", "abc\nabc\nabd\n", rules);
    assert_prints("--json --each-line", "\nabc\n  \nabc\nabd\n\n", rules);
}

#[test]
fn a_column_is_grouped() {
    let log = "user;Action\nann;open\nbob;open\nann;save as\nbob;save as\n";
    let rules = "groups: ann | bob\nS → R1 | R1\nR1 → open \"save as\"";
    assert_prints("--column action --group-by user", log, rules);
}

#[test]
fn phrases_have_offsets_and_lines() {
    let phrases = r#"{"phrases":[{"rule":1,"tokens":["11","12","14"],"saving":1,"uses":2,"times":2,"length":3,"depth":1,"offsets":[1,6],"lines":[1,2]}]}"#;
    assert_prints("--tokens words --phrases --json", "10 11 12 14 15\n20 11 12 14 25", phrases);
}

#[test]
fn too_long_a_file_for_the_search_is_refused_before_it_is_parsed() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(1 << 27).unwrap();
    let (code, _, error) = run(&format!("--smallest --tokens bytes {}", file.path().display()), "");
    assert!(code == 1 && error.contains("limit of 67108864 tokens"), "{error}");
}

#[test]
fn every_help_has_an_example() {
    let help = |path: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ppl"));
        String::from_utf8(command.args(path.split_whitespace()).arg("-h").output().unwrap().stdout)
    };
    let mut paths = vec![String::new()];
    while let Some(path) = paths.pop() {
        let help = help(&path).unwrap();
        assert!(help.contains("\nExample"), "{path}");
        let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
        let rows = listed.take_while(|line| !line.is_empty()).filter(|it| !it.starts_with("   "));
        let names = rows.filter_map(|row| row.split_whitespace().next());
        paths.extend(names.filter(|&name| name != "help").map(|name| format!("{path} {name}")));
    }
}

#[test]
fn a_wrong_call_exits_with_2_and_bad_input_with_1() {
    for (arguments, code, message) in [
        ("--capture (", 2, "unclosed group"),
        ("--tokens bytes --mask-numbers", 2, "bytes are read exactly"),
        ("--group-by user", 2, "cannot group by"),
        ("--generous --smallest", 2, "--smallest"),
        ("--stats --line 2", 2, "--line"),
        ("--draw --line 0", 2, "--line"),
        ("--draw --offset -1", 2, "invalid value '-1' for '--offset"),
        ("--phrases --top 0", 2, "--top"),
        ("--top 3", 2, "--phrases"),
        ("--stats --top 3", 2, "--top"),
        ("--draw --length 10001", 2, "10000"),
        ("", 1, "standard input, line 2: not valid UTF-8 text"),
        ("no-such-file", 1, "no-such-file"),
        ("--tokens bytes --draw --line 9", 1, "no token from line 9"),
    ] {
        let (found, output, error) = run(arguments, b"a\n\xE9\n");
        assert_eq!((found, output.as_str()), (code, ""), "{arguments}");
        assert!(error.contains(message), "{arguments}: {error}");
    }
}

#[test]
fn long_phrases_show_where_they_differ() {
    let line = |end| format!("GET /{} status={end} {}\nend\n", "a/".repeat(40), "z".repeat(30));
    let log = format!("{0}1\n{0}2\n{1}3\n{1}", line(200), line(404));
    let (_, table, _) = run("--tokens lines --phrases", log);
    for end in ["200", "404"] {
        assert!(table.contains(&format!(r#"a"…"a/a/a/a/a/a/ status={end} zzz"#)), "{table}");
    }
}

#[test]
fn json_is_safe_on_a_terminal() {
    let rules = r#"{"rules":[["\u009b","\u202e","\u007f","\udb40\udc01","é"]]}"#;
    assert_prints("--json", "\u{9b}\u{202e}\u{7f}\u{e0001}é", rules);
}

#[test]
fn a_log_may_be_joined_and_hold_pythons_numbers() {
    let log =
        "\u{feff}{\"t\":NaN,\"a\":\"NaN \\\" x\"}\n\u{feff}{\"t\":[-Infinity],\"a\":Infinity}";
    assert_prints("--field a --json", log, r#"{"rules":[["NaN \" x","Infinity"]]}"#);
}

#[test]
fn several_files_are_read_in_turn_each_with_its_header() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["1.csv", "2.csv"].map(|name| folder.path().join(name));
    std::fs::write(&first, "user,act\nann,open\nann,save\nbob,open").unwrap();
    std::fs::write(&second, "act;user\nsave;bob\n").unwrap();
    let files = format!("{} {}", first.display(), second.display());
    let rules = "groups: ann | bob\nS → R1 | R1\nR1 → open save";
    assert_prints(&format!("{files} --column act --group-by user"), "", rules);
    std::fs::write(&first, "ab cd").unwrap();
    std::fs::write(&second, "\nab cd").unwrap();
    let (_, table, _) = run(&format!("{files} --tokens words --phrases"), "");
    assert!(
        table.contains(&format!("lines {}:1 {}:2", first.display(), second.display())),
        "{table}"
    );
}
