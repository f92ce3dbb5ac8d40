//! Runs the manual's `console` blocks. One marked `varies` shows a search's findings, and need only
//! work.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::{Command, Stdio};

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs");

/// Gives the number of blocks.
fn check(page: &str) -> usize {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(DOCS, folder.path().join("docs")).unwrap();
    let programs = Path::new(env!("CARGO_BIN_EXE_ppl")).parent().unwrap().display();
    let blocks: Vec<_> = page.split("```console").skip(1).collect();
    for block in &blocks {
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
    blocks.len()
}

#[test]
fn the_manual_is_true() {
    let paths = std::fs::read_dir(DOCS).unwrap().map(|entry| entry.unwrap().path());
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let blocks: usize = pages.map(|path| check(&std::fs::read_to_string(path).unwrap())).sum();
    assert!(blocks > 0);
}
