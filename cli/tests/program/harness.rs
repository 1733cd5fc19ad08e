//! Runs the built program in a folder of its own.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Finished {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    /// A folder with the samples and these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for sample in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/samples")).unwrap() {
            let sample = sample.unwrap();
            std::fs::copy(sample.path(), folder.0.path().join(sample.file_name())).unwrap();
        }
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `line` is split at spaces. Whatever the machine has, the CPU does the work.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_onchip"));
        command.args(line.split(' ')).current_dir(&self.0).env("ONCHIP_BACKEND", "cpu");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn pipe(&self, input: &str, line: &str) -> Finished {
        let mut child = self.command(line).spawn().unwrap();
        // A command that fails early never reads its input.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Finished {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    pub fn run(&self, line: &str) -> Finished {
        self.pipe("", line)
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn output(&self, line: &str) -> String {
        let finished = self.run(line);
        assert_eq!(finished.status, 0, "{line}: {}", finished.stderr);
        finished.stdout
    }

    #[track_caller]
    pub fn numbers(&self, line: &str) -> Vec<f64> {
        self.output(line).split_whitespace().map(|number| number.parse().unwrap()).collect()
    }

    /// The command must exit with 2, no result, and one message that has `cause`.
    #[track_caller]
    pub fn refuses(&self, line: &str, cause: &str) {
        let Finished { status, stdout, stderr } = self.run(line);
        assert_eq!((status, stdout.as_str()), (2, ""), "{line}: {stderr}");
        let messages = stderr.lines().filter(|line| line.starts_with("error: ")).count();
        assert!(messages == 1 && stderr.contains(cause), "{line}: {stderr}");
    }
}
