use ppl_input::{Input, Text};
use proptest::prelude::*;
use regex_model::{Column, Error, Examples, Label, Lesson, Task, read_examples};

use crate::generate::config;

fn text(content: &str) -> Text {
    Input::from_bytes("file", content).text()
}

#[test]
fn limits_are_named_with_the_line() {
    let content = format!("ok\n{}\n", "é".repeat(Examples::MAX_LENGTH + 1));
    let message = read_examples(text(&content)).unwrap_err().to_string();
    assert!(message.starts_with("file, line 2:") && message.contains("limit is 4096"), "{message}");
    let too_many = Examples::new(std::iter::repeat_n("", Examples::MAX_COUNT + 1), ["a"]);
    assert!(matches!(too_many, Err(Error::TooManyExamples)));
}

#[test]
fn files_joined_within_a_line_are_refused() {
    let joined = text("\u{feff}AB-1\nCD-2\u{feff}EF-3\n");
    let message = read_examples(joined).unwrap_err().to_string();
    assert!(message.starts_with("file, line 2: a byte-order mark"), "{message}");
}

#[test]
fn a_column_of_blanks_is_refused_by_name() {
    let message = Column::read(text("town,zip\nA,\n"), "zip").unwrap_err().to_string();
    assert_eq!(message, r#"file: the column "zip" has no values"#);
}

#[test]
fn a_faulty_task_names_its_fault() {
    for (line, fault) in [
        (r#"{"positive": ["a"], "negative": ["a"]}"#, r#""a" is given both"#),
        (r#"{"positive": [1]}"#, r#""positive" must be a list of strings"#),
        (r#"{"positive": ["2"], "alphabet": "01"}"#, "not in the alphabet"),
        (r#"{"id": 1}"#, "no examples"),
        (r#"{"positive": ["a"], "negatives": ["b"]}"#, r#"did you mean "negative"?"#),
        (r#"{"Positive": ["a"], "negative": ["b"]}"#, r#"did you mean "positive"?"#),
        (r#"{"positive": ["a"], "neg": ["b"]}"#, r#"did you mean "negative"?"#),
        (r#"{"positive": ["a"], "positive": ["b"]}"#, r#""positive" is given twice"#),
        ("[]", "a task is an object"),
        ("{", "not valid JSON"),
    ] {
        let message = Task::parse(line).examples.unwrap_err().to_string();
        assert!(message.contains(fault), "{message}");
    }
}

#[test]
fn a_task_may_have_other_fields() {
    let line = r#"{"positive": ["a"], "positives": 1, "test_negative": ["a"], "alphabet": null}"#;
    assert_eq!(Task::parse(line).examples.unwrap(), Examples::new(["a"], None::<&str>).unwrap());
}

#[test]
fn a_lesson_of_another_version_is_refused() {
    for content in [r#"{"version": 2}"#, r#"{"positive": ["a"]}"#] {
        assert!(Lesson::read(text(content)).unwrap_err().to_string().contains("version"));
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn a_saved_lesson_reads_back(steps in prop::collection::vec(("(?s).{0,3}", any::<Option<bool>>()), 0..8), given in 0..200) {
        let mut lesson = Lesson::new((0..given).map(|n: i32| n.to_string()).collect(), vec![]);
        for (text, label) in steps {
            lesson.record(&text, label.map(|yes| if yes { Label::Positive } else { Label::Negative })).unwrap();
        }
        let read = Lesson::read(text(&lesson.to_json())).unwrap();
        prop_assert_eq!(read.examples().ok(), lesson.examples().ok());
    }
}

#[test]
fn long_lines_without_end_are_refused() {
    let line = format!("{}\n", "x".repeat(4000));
    let endless = Input::from_bytes("file", line.repeat(70_000)).text();
    assert!(read_examples(endless).unwrap_err().to_string().contains("limit of 256 MiB"));
}

#[test]
fn a_check_reads_what_each_style_prints() {
    for pattern in ["a|b/", r"^(a|b/)\Z", r"/^(a|b\/)$/u", r"^(a|b/)\z"] {
        let mut check = regex_model::Check::new(pattern, false).unwrap();
        check.read(text("a\nb/\n\nab/\nA\n"), None).unwrap();
        let lines: Vec<_> = check.coverage().outliers.iter().map(|cell| cell.line).collect();
        assert_eq!(lines, [4, 5], "{pattern}");
    }
    assert!(regex_model::Check::new("a)|(b", false).is_err());
}
