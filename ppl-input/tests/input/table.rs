use ppl_input::Table;
use proptest::prelude::*;

use crate::{live, seeded, trickled};

fn column(saved: &str, name: &str) -> Result<Vec<(u64, String)>, String> {
    let read = || {
        let (mut table, mut cells) = (Table::open(trickled(saved, 5), &[name])?, Vec::new());
        while let Some(row) = table.next_row()? {
            cells.push((row.line, row.cell(0).to_owned()));
        }
        Ok(cells)
    };
    read().map_err(|error: ppl_input::Error| error.to_string())
}

#[track_caller]
fn assert_column(saved: &str, name: &str, expected: &[(u64, &str)]) {
    let expected = expected.iter().map(|&(line, text)| (line, text.to_owned())).collect();
    assert_eq!(column(saved, name), Ok(expected));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn values_and_their_lines_survive_any_layout(
        rows in prop::collection::vec(("[a,;\t|\"\n -]{0,6}", 0..3_usize), 0..8),
        delimiter in prop::sample::select(&[",", ";", "\t", "|"][..]),
        title in prop::sample::select(&["", "Codes, by id\n\n", "Code\n", "5\" disks\n"][..]),
        line_end in prop::sample::select(&["\n", "\r\n"][..]),
    ) {
        let (mut saved, mut expected) = (format!("{title}id{delimiter}CODE\n"), Vec::new());
        for (value, blank_rows) in rows {
            saved += ["", "\n", &format!("{delimiter}\n\n")][blank_rows];
            expected.push((1 + saved.matches('\n').count() as u64, value.clone()));
            saved.extend(["7", delimiter, "\"", &value.replace('"', "\"\""), "\"\n"]);
        }
        prop_assert_eq!(column(&saved.replace('\n', line_end), "code"), Ok(expected));
    }

    #[test]
    fn any_text_gives_rows_in_order_or_an_error(saved in "[aA,;\"\n\r ]{0,40}") {
        match column(&saved, "a") {
            Ok(cells) => prop_assert!(cells.is_sorted_by(|one, next| one.0 < next.0 && one.0 > 1)),
            Err(message) => prop_assert!(message.starts_with("test")),
        }
    }
}

#[test]
fn a_single_column_may_hold_any_delimiter() {
    let saved = "price\n1,50\n\"a;b\"\nprice";
    assert_column(saved, "price", &[(2, "1,50"), (3, "a;b"), (4, "price")]);
}

#[test]
fn spaces_are_padding_only_if_the_header_has_them() {
    assert_column("id, name\n1, Ada\n", "name", &[(2, "Ada")]);
    assert_column("id,name\n1, Ada\n", "name", &[(2, " Ada")]);
}

#[test]
fn short_rows_and_repeated_headers_are_understood() {
    assert_column("id,name\n1\nid,name\n2,Bo,,\n", "name", &[(2, ""), (4, "Bo")]);
}

#[test]
fn a_header_may_span_lines() {
    assert_column("id,\"unit\nprice\"\n1,2\n", "Unit price", &[(3, "2")]);
    assert_column("id,\"unit\nprice\"\n1,2\n", "id", &[(3, "1")]);
}

#[test]
fn a_wide_title_may_stand_above_a_blank_row() {
    assert_column("Sales, north, May\n\na,b,c\n1,2,3\n", "b", &[(4, "2")]);
    assert_column("Sales, north, May\n,,\na,b,c\n1,2,3\n", "b", &[(4, "2")]);
}

#[test]
fn the_exact_spelling_wins() {
    assert_column("id,ID\n1,2\n", "ID", &[(2, "2")]);
}

#[test]
fn what_is_ambiguous_is_refused_with_its_cause() {
    for (saved, message) in [
        ("id,ID\n1,2\n", "test, line 1: columns 1 and 2 are both named \"Id\""),
        ("Title\na;b\n1;2\n", "no column is named \"Id\"; the likeliest header has [\"a\", \"b\"]"),
        ("", "test: there is no table"),
        ("\n,,\n", "test: there is no table"),
        ("a,b,c\n1,id,3\n4,5,6\n", "test, line 2: the name is in this row"),
        ("x,id\n\n1,5,2\n", "test, line 3: 3 cells under a header of 2"),
        ("x,id\n1,2\n3,\"4\n5,6\n", "test, line 3: a quote opens"),
    ] {
        let error = column(saved, "Id").unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_live_row_is_given_at_once() {
    let mut table = Table::open(live("user,action\nann,open\n"), &["action", "user"]).unwrap();
    let row = table.next_row().unwrap().unwrap();
    assert_eq!((row.line, row.cell(0), row.cell(1)), (2, "open", "ann"));
}
