//! The real binary, run in a scratch folder.

mod bins;
mod cluster;
mod refusals;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A folder that starts with a copy of the example tables.
struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
        for name in ["asean.csv", "iris.csv", "loans.csv"] {
            fs::copy(examples.join(name), folder.path().join(name)).unwrap();
        }
        Scratch(folder)
    }

    fn with(name: &str, content: &str) -> Self {
        let scratch = Scratch::new();
        scratch.write(name, content);
        scratch
    }

    fn write(&self, name: &str, content: &str) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dendrobin"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    /// The exit status, standard output and standard error.
    fn attempt(&self, arguments: &str) -> (i32, String, String) {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        let (status, output, errors) = self.attempt(arguments);
        assert_eq!(status, 0, "`{arguments}` failed: {errors}");
        output
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json"))).unwrap()
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, status: i32, words: &str) {
        let (found, output, errors) = self.attempt(arguments);
        assert!(errors.contains(words), "`{arguments}` said: {errors}");
        assert_eq!((found, output.as_str()), (status, ""), "`{arguments}` said: {errors}");
    }
}

/// One key of each object in a list.
fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[track_caller]
fn assert_near(found: &Value, expected: &[f64], tolerance: f64) {
    let numbers: Vec<f64> = found.as_array().unwrap().iter().filter_map(Value::as_f64).collect();
    let near = numbers.len() == expected.len()
        && numbers.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near, "{found} is not near {expected:?}");
}
