//! `ppl sequitur compress`, `decompress` and `encodings`, as users call them.

use std::fs::{self, File};
use std::io::Write;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

fn text() -> Vec<u8> {
    (0..400).flat_map(|line| format!("line {}\r\n\u{0}é", line % 17).into_bytes()).collect()
}

/// A folder that starts with [`text`] in `in`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("in", &text());
        folder
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn file_count(&self) -> usize {
        fs::read_dir(&self.0).unwrap().count()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ppl"));
        command.arg("sequitur").args(line.split(' ')).current_dir(&self.0);
        command
    }

    #[track_caller]
    fn succeeds(&self, line: &str) -> Vec<u8> {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success() && stderr.is_empty(), "{}", stderr.escape_ascii());
        stdout
    }
}

#[track_caller]
fn fails(command: &mut Command, cause: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && message.contains(cause), "{message}");
}

#[test]
fn files_come_back_exactly() {
    let folder = Folder::new();
    folder.succeeds("compress in packed");
    folder.succeeds("decompress packed out");
    assert_eq!((folder.read("in"), folder.read("out"), folder.file_count()), (text(), text(), 3));
    assert!(folder.read("packed").len() < text().len() / 10);
}

#[test]
fn pipes_work() {
    let folder = Folder::new();
    let mut first = folder
        .command("compress - -")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    first.stdin.take().unwrap().write_all(&text()).unwrap();
    let second = folder.command("decompress").stdin(first.stdout.take().unwrap()).output().unwrap();
    assert!(first.wait().unwrap().success() && second.status.success());
    assert_eq!(second.stdout, text());
}

#[test]
fn an_existing_output_is_replaced_only_on_request() {
    let folder = Folder::new();
    folder.write("out", b"precious");
    fails(&mut folder.command("compress in out"), "--force");
    fails(&mut folder.command("decompress in out --force"), "not made by");
    assert_eq!(folder.read("out"), b"precious");
    folder.succeeds("compress in out --force");
    assert_eq!(folder.succeeds("decompress out"), text());
}

#[test]
fn the_input_is_never_the_output() {
    let folder = Folder::new();
    let path = folder.0.path().join("in");
    fs::hard_link(&path, folder.0.path().join("link")).unwrap();
    fails(&mut folder.command("compress in ./in --force"), "same file");
    fails(&mut folder.command("compress in link --force"), "same file");
    fails(folder.command("compress - in --force").stdin(File::open(&path).unwrap()), "same file");
    let appending = File::options().append(true).open(&path).unwrap();
    fails(folder.command("compress in").stdout(appending), "same file");
    assert_eq!(folder.read("in"), text());
}

#[test]
fn a_bad_file_leaves_nothing_behind() {
    let folder = Folder::new();
    let mut packed = folder.succeeds("compress in");
    folder.write("in", &packed[..packed.len() - 1]);
    fails(&mut folder.command("decompress in out"), "cannot decompress in: it is cut off");
    packed[40] ^= 1;
    folder.write("in", &packed);
    fails(&mut folder.command("decompress in out"), "damaged in the block at byte 5");
    fails(&mut folder.command("compress missing out"), "missing");
    assert_eq!(folder.file_count(), 1);
}

#[test]
#[cfg(unix)]
fn a_private_file_stays_private() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::new();
    fs::set_permissions(folder.0.path().join("in"), fs::Permissions::from_mode(0o600)).unwrap();
    let mode = || fs::metadata(folder.0.path().join("out")).unwrap().permissions().mode() & 0o777;
    folder.succeeds("compress in out");
    assert_eq!(mode(), 0o600);
    folder.write("public", b"text");
    folder.succeeds("compress public out --force");
    assert_eq!(mode(), 0o600);
}

#[test]
fn encodings_reports_the_real_compressed_size() {
    let folder = Folder::new();
    folder.write("in", b"abcdbc");
    let report: serde_json::Value =
        serde_json::from_slice(&folder.succeeds("encodings in --json")).unwrap();
    let bits = |name: &str| {
        let costs = report["encodings"].as_array().unwrap();
        costs.iter().find(|cost| cost["name"] == name).unwrap()["bits"].as_u64().unwrap() as usize
    };
    assert_eq!((bits("original"), bits("text")), (48, 8 * "a#1d#1\nbc\n".len()));
    assert_eq!(bits("compress"), 8 * folder.succeeds("compress in").len());
}
