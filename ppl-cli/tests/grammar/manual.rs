//! Runs the manual's `console` blocks. One marked `varies` shows a search's findings, and need only
//! work.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::{Command, Stdio};

fn check(page: &str) {
    let folder = tempfile::tempdir().unwrap();
    let programs = Path::new(env!("CARGO_BIN_EXE_ppl")).parent().unwrap().display();
    let blocks: Vec<_> = page.split("```console").skip(1).collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        let mut steps = block.split_once("\n```").unwrap().0.split("\n$ ");
        let varies = steps.next() == Some(" varies");
        for step in steps {
            let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
            // A file that the page shows before anything has made it is an input.
            let shown = command.strip_prefix("cat ").map(|name| folder.path().join(name));
            if let Some(file) = shown.filter(|file| !file.exists()) {
                std::fs::write(file, format!("{expected}\n")).unwrap();
            }
            let mut shell = Command::new("bash");
            shell.arg("-c").arg(format!("PATH='{programs}':$PATH; exec 2>&1; {command}"));
            let output = shell.current_dir(&folder).stdin(Stdio::null()).output().unwrap();
            let printed = String::from_utf8(output.stdout).unwrap();
            assert!(varies || printed.trim_end() == expected, "$ {command}\n{printed}");
            assert_eq!(output.status.success(), !expected.contains("error: "), "{command}");
        }
    }
}

#[test]
fn the_manual_is_true() {
    check(include_str!("../../../docs/regexes.md"));
    check(include_str!("../../../docs/sequences.md"));
    check(include_str!("../../../docs/compression.md"));
    check(include_str!("../../../docs/files.md"));
}
