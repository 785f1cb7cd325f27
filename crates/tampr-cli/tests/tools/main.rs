//! The commands around the planner: generating scenes, viewing plans and benchmarking.

mod bench;
mod generate;
mod learn;
mod library;
mod operators;
mod packages;
mod run;
mod setup;
mod view;

use std::path::PathBuf;
use std::process::Command;

/// A scratch folder to run commands in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    /// Runs `tampr`, which must exit with `status`. Returns its standard output and then its standard error.
    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tampr"));
        let output = command.current_dir(self.0.path()).args(arguments.split(' ')).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments}: {text}");
        text
    }
}
