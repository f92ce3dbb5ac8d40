use super::{grammar, learn};

#[test]
fn pseudo_code_shows_counts_and_frequencies() {
    let traces = ["axxyz", "axz", "bxxxxyz", "axxxz"].repeat(3);
    let expected = "\
start:
    one of: a | b
    repeat 1 or more times (seen 1–4):
        x
    maybe (6 of 12):
        y
    z
";
    assert_eq!(learn(traces).outline(char::to_string).pseudo_code().to_string(), expected);
}

#[test]
fn tokens_cannot_be_taken_for_notation() {
    assert_eq!(learn(["(*S"]).outline(char::to_string).to_string(), "S → \"(\" \"*\" \"S\"\n");
    assert_eq!(grammar(&learn([""])), "S → ε\n");
}

#[test]
fn drawings_keep_tokens_as_text() {
    let outline =
        learn(["ab"]).outline(|&token| if token == 'a' { "</svg>&" } else { "\"\u{1b}" }.into());
    assert!(
        outline.dot().to_string().contains(r#"label="</svg>&amp; \"\\\"\\x1b\"""#),
        "{}",
        outline.dot()
    );
    #[cfg(feature = "svg")]
    assert!(outline.svg().unwrap().contains("&lt;/svg&gt;&amp;"));
}
