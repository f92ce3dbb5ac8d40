//! `ppl sequitur compress`, `decompress` and `encodings`, as users call them.

use std::fs::{self, File};
use std::io::Write;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

fn text() -> Vec<u8> {
    (0..400).flat_map(|line| format!("line {}\r\n\u{0}é", line % 17).into_bytes()).collect()
}

/// A folder that starts with [`text`] in `in`.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("in", &text());
        folder
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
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
    pub fn succeeds(&self, line: &str) -> Vec<u8> {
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
    fails(&mut folder.command("decompress in out"), "--force");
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

#[test]
fn two_inputs_typed_as_for_gzip_are_both_safe() {
    let folder = Folder::new();
    for name in ["a.log", "b.log", "b.txt"] {
        folder.write(name, name.as_bytes());
    }
    folder.succeeds("compress -k a.log b.log");
    for line in [
        "compress a.log b.txt",
        "compress a.log b.log",
        "compress -f a.log b.log",
        "decompress -f a.log.seq b.log.seq",
    ] {
        let message = String::from_utf8(folder.command(line).output().unwrap().stderr).unwrap();
        assert!(message.contains("add -k") && !message.contains("force"), "{message}");
    }
    assert_eq!(folder.succeeds("compress -dc a.log.seq b.log.seq"), b"a.logb.log");
    assert_eq!((folder.read("b.log"), folder.read("b.txt")), (b"b.log".into(), b"b.txt".into()));
}

#[test]
fn many_files_are_replaced_as_by_gzip() {
    let folder = Folder::new();
    let date = |name| fs::metadata(folder.0.path().join(name)).unwrap().modified().unwrap();
    let written = date("in");
    folder.write("b", b"b");
    folder.write("c", b"c");
    folder.write("c.seq", b"older");
    fails(&mut folder.command("compress missing in c b"), "could not compress 2 of the files");
    assert_eq!((folder.read("c"), folder.read("c.seq")), (b"c".into(), b"older".into()));
    folder.succeeds("compress -kf c");
    folder.succeeds("compress -df in.seq b.seq c.seq");
    assert_eq!((folder.read("in"), date("in"), folder.file_count()), (text(), written, 3));
}

#[test]
#[cfg(target_os = "linux")]
fn tar_writes_and_reads_through_it() {
    let folder = Folder::new();
    let tar = |arguments: &[&str]| {
        let filter = concat!(env!("CARGO_BIN_EXE_ppl"), " sequitur compress");
        let mut tar = Command::new("tar");
        tar.args(["-I", filter]).args(arguments).current_dir(&folder.0).output().unwrap().stdout
    };
    tar(&["-cf", "all.tar.seq", "in"]);
    assert!(folder.read("all.tar.seq").starts_with(b"\x89SEQ"));
    assert_eq!(tar(&["-xOf", "all.tar.seq"]), text());
}

#[test]
#[cfg(unix)]
fn the_output_has_the_group_and_mode_of_the_input() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    let folder = Folder::new();
    let [source, target] = ["in", "out"].map(|name| folder.0.path().join(name));
    // Only some users may do this.
    _ = chown(&source, None, Some(4321));
    fs::set_permissions(&source, PermissionsExt::from_mode(0o640)).unwrap();
    folder.succeeds("compress in out");
    let access = |path| fs::metadata(path).map(|about| (about.mode(), about.gid())).unwrap();
    assert_eq!(access(target), access(source));
}

#[test]
#[cfg(unix)]
fn a_signal_ends_it_as_that_signal_and_leaves_nothing() {
    use std::os::unix::process::ExitStatusExt;
    let folder = Folder::new();
    // A shell starts a background job with Ctrl-C ignored, as `nohup` does a hang-up.
    for (ignored, sent) in [("QUIT", "TERM"), ("INT HUP", "INT HUP TERM")] {
        let script = format!("trap '' {ignored}; exec \"$0\" sequitur compress - out");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_ppl")]).current_dir(&folder.0);
        let mut child = shell.stdin(Stdio::piped()).spawn().unwrap();
        while folder.file_count() == 1 && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        let kill = format!("for signal in {sent}; do kill -$signal {}; done", child.id());
        Command::new("sh").args(["-c", &kill]).status().unwrap();
        // This also ends the input, as Ctrl-C on a pipeline would.
        assert_eq!(child.wait().unwrap().signal(), Some(15));
        assert_eq!(folder.file_count(), 1);
    }
}
