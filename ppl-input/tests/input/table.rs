use ppl_input::Table;
use proptest::prelude::*;

use crate::{live, seeded, trickled};

fn column(saved: impl AsRef<[u8]>, name: &str) -> Result<Vec<(u64, String)>, String> {
    let read = || {
        let (mut table, mut cells) =
            (Table::open(trickled(saved.as_ref(), 5), &[name])?, Vec::new());
        while let Some(row) = table.next_row()? {
            cells.push((row.line, row.cells[0].to_owned()));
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
            let (breaks, tabs) = (value.matches('\n').count(), value.matches('\t').count());
            if delimiter == "\t" && breaks > 0 && tabs == breaks {
                continue; // These would be whole rows, and are refused below.
            }
            expected.push((1 + saved.matches('\n').count() as u64, value.replace('\n', line_end)));
            saved.extend(["7", delimiter, "\"", &value.replace('"', "\"\""), "\"\n"]);
        }
        prop_assert_eq!(column(saved.replace('\n', line_end), "code"), Ok(expected));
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
        ("a,b,c\n1,id,3\n4,5,6\n", "test, line 2: this row could be the header or data"),
        ("a,b\n1,id\n4,5\n", "test, line 2: this row could be the header or data"),
        ("Report,id,May\nx,id,y\n1,2,3\n", "test, line 2: this row could be the header or data"),
        ("Report,id\nby Al\n\nx,id\n1,2\n", "test, line 4: a second header, unlike that in line 1"),
        ("id\nby Al\nx,id\n1,2\n", "line 3: several cells under a header of one, in line 1"),
        ("id,x\n1,2\nx,id\n3,4\n", "test, line 3: a second header"),
        ("id,x\n1,2\n\u{feff}id;x\n3;4\n", "test, line 3: a second header"),
        ("id\n1\u{feff}id\n2\n", "test, line 2: a byte-order mark"),
        (
            "id,x\n1,\"2 in\n3,4\n5,6\" nail\n",
            "line 2: a stray quote in this row, running to line 4",
        ),
        ("id\tx\n1\t\"so\n3\t4\n5\tit \"is\n", "line 2: a stray quote"),
        ("id\tx\n1\t\"so\n3\t4\n5\t6\"\n", "line 2: a stray quote"),
        ("id,x\n1,\"a\"b\n", "line 2: a stray quote"),
        ("x,\"id\n1,2\n", "line 1: a quote opens"),
        ("i\0d\0,\0x\0\n\0", "line 1: holds NULs, as UTF-16 without"),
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
    assert_eq!((row.line, row.cells[0], row.cells[1]), (2, "open", "ann"));
}

#[test]
fn padding_may_surround_quotes() {
    assert_column("n, who, id\n1, \"Roe, Jo\" , \"K-1\"\n", "id", &[(2, "K-1")]);
    assert_column("n  ,who       ,id\n1  ,\"Roe, Jo\" ,K-1\n", "who", &[(2, "Roe, Jo")]);
}

#[test]
fn a_quote_that_cannot_hide_a_delimiter_is_a_character() {
    assert_column("n,size\n1,5\" nail\n2,3\"\n", "size", &[(2, "5\" nail"), (3, "3\"")]);
    assert_column("n\tsaid\n1\t\"no\" and \"yes\"\n", "said", &[(2, "\"no\" and \"yes\"")]);
}

#[test]
fn a_title_may_hold_the_name() {
    assert_column("Stock,id,May\n\nn,id,who\n1,K-1,Jo\n", "id", &[(4, "K-1")]);
}

#[test]
fn joined_files_are_one_table() {
    assert_column("\u{feff}id,n\na,1\n\u{feff}ID,N\nb,2\n", "id", &[(2, "a"), (4, "b")]);
    assert_column("\u{feff}id\na\n\u{feff}id\nb\n", "id", &[(2, "a"), (4, "b")]);
}

#[test]
fn only_the_wanted_cells_must_be_text() {
    let saved = b"id,caf\xE9,who\nK-1,x,Ren\xE9\n";
    assert_eq!(column(saved, "id"), Ok(vec![(2, "K-1".into())]));
    assert!(column(saved, "who").unwrap_err().contains("line 2: not valid UTF-8"));
    assert!(column(saved, "café").unwrap_err().contains("line 1: not valid UTF-8"));
}

#[test]
fn with_no_names_every_column_is_read() {
    let first_row = |saved: &str| {
        let mut table = Table::open(trickled(saved, 5), &[]).map_err(|error| error.line)?;
        let names = table.names().join("/");
        Ok(format!(
            "{names}={}",
            table.next_row().map_err(|error| error.line)?.unwrap().cells.join("/")
        ))
    };
    assert_eq!(first_row("Stock\n\na;b, c\n1;2,5\n"), Ok("a/b, c=1/2,5".into()));
    assert_eq!(first_row(",\"a\nb\"\n0,x\n"), Ok("/a\nb=0/x".into()));
    assert_eq!(first_row("Stock\na,b\n1,2\n"), Err(Some(2)));
    let mut table = Table::open(trickled("Stock\n\"May, 1\"\na,b\n", 5), &[]).unwrap();
    assert!(table.next_row().is_ok() && table.next_row().is_err());
}
