use regex_model::{Dialect, Error, Marked, Options, Style};

fn read(lines: &str) -> Result<Marked, Error> {
    Marked::read(ppl_input::Input::from_bytes("marked", lines.to_owned()).text())
}

/// What the first extractor for `lines` captures in `unseen`.
fn extract(lines: &str, unseen: &str) -> Vec<String> {
    let best = &read(lines).unwrap().learn(&Options::default()).unwrap()[0];
    assert!(best.wrong_lines.is_empty());
    let finder = regex::Regex::new(&best.pattern(Style::default(), None).unwrap()).unwrap();
    assert_eq!(finder.captures_len(), 2);
    finder.captures_iter(unseen).map(|found| found[1].to_owned()).collect()
}

#[test]
fn what_is_not_marked_counts_against_a_regex() {
    let pids = "sshd[{{24200}}]: from 10.0.0.7 port 38926\nsshd[{{24363}}]: closed [preauth]\n";
    assert_eq!(extract(pids, "sshd[871]: from 10.1.1.2 port 50112"), ["871"]);
    let users =
        "login user={{ann}} role=admin\nlogout user={{bob_2}} role=guest\nuser={{c.d}} ok\n";
    assert_eq!(extract(users, "login role=staff user=Eve9 at noon"), ["Eve9"]);
}

#[test]
fn the_context_may_be_an_edge_or_one_of_several() {
    assert_eq!(
        extract("4 of 9 took {{12}}\n5 of 70 in {{3}}\n1 2 {{450}}\n", "8 of 11 cost 76"),
        ["76"]
    );
    let two = "uid={{7}} gid=3 euid={{0}};\nport {{22}} gid=4 size 9\nuid={{501}} size 80 x\n";
    assert_eq!(extract(two, "gid=1 uid=33 size 5 port 8080 ."), ["33", "8080"]);
}

#[test]
fn a_lines_own_braces_are_no_marks() {
    assert_eq!(
        extract("{\"n\":1,\"id\":{{17}}}\n{\"id\":{{204}},\"n\":5}\n", "{\"n\":2,\"id\":9}"),
        ["9"]
    );
}

#[test]
fn a_fault_names_its_line() {
    for (lines, cause) in
        [("a {{1}}\nb {{2\n", "line 2"), ("a {{}}\n", "line 1"), ("a\n", "nothing is marked")]
    {
        let message = read(lines).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn groups_take_names_that_every_engine_allows() {
    let style = |dialect| Style { dialect, anchored: false, groups: true };
    let regex = "[0-9]+-[a-z]+".parse().unwrap();
    let named = |dialect, names: &[&str]| style(dialect).named(&regex, names);
    assert_eq!(named(Dialect::JavaScript, &["n"]).unwrap(), "(?<n>[0-9]+)-([a-z]+)");
    for names in [&["1a"][..], &["a>x"], &["a", "a"], &[""]] {
        assert!(matches!(named(Dialect::Python, names), Err(Error::GroupName(_))));
    }
    assert!(matches!(named(Dialect::Ere, &["a"]), Err(Error::PosixGroups)));
}
