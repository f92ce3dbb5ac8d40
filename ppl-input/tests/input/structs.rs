use serde::Deserialize;

use crate::trickled;

#[derive(Debug, PartialEq, Deserialize)]
enum Arm {
    Drug,
    Placebo,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Patient {
    land: Option<String>,
    arm: Arm,
    #[serde(rename = "age in years")]
    age: u8,
    dose: Option<f64>,
    cured: bool,
}

fn patients(rows: &str) -> Result<Vec<Patient>, String> {
    let saved = format!("Trial 7\n\nID;Cured;Arm;Age in years;Dose;Land\n{rows}");
    trickled(saved, 9).rows().map_err(|error| error.to_string())
}

#[test]
fn cells_become_fields() {
    let read = patients("1;TRUE;Drug; 40 ;1e-2;NA\n2;0;Placebo;7.0;NA;\n").unwrap();
    let first =
        Patient { land: Some("NA".into()), arm: Arm::Drug, age: 40, dose: Some(0.01), cured: true };
    let second = Patient { land: None, arm: Arm::Placebo, age: 7, dose: None, cured: false };
    assert_eq!(read, [first, second]);
    assert_eq!(patients("1;no;Drug;1;NaN;x").unwrap()[0].dose, None);
}

#[test]
fn a_misfit_is_named_by_line_column_and_value() {
    for (row, message) in [
        ("1;1;Drug;40;1,5;x", r#"test, line 4: column "dose" has "1,5": expected a number"#),
        ("1;1;Drug;NA;1;x", r#"column "age in years" has "NA": expected a whole number"#),
        ("1;1;Drug;300;1;x", r#"column "age in years" has "300": invalid value"#),
        ("1;1;Pill;40;1;x", r#"column "arm" has "Pill": unknown variant"#),
        ("1;maybe;Drug;40;NA;x", r#"column "cured" has "maybe""#),
    ] {
        let error = patients(row).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
    let lacking = trickled("arm,cured\n", 9).rows::<Patient>().unwrap_err();
    assert!(lacking.to_string().contains(r#"no column is named "land""#));
    assert!(trickled("a\n1\n", 9).rows::<(u8,)>().unwrap_err().to_string().contains("a struct"));
}
