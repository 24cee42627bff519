//! What a command has to say and to write. No file is replaced until the whole job has succeeded.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use dendrobin::render::{Document, Picture, harmless};
use dendrobin::{Error, Noted, Result, Staged, stage_document, stage_picture, table};

#[derive(Default)]
pub(crate) struct Answer {
    pub text: String,
    /// Printed in place of the text, with all the notices in it.
    pub json: Option<serde_json::Value>,
    pub notices: Vec<String>,
    pub files: Vec<Staged>,
}

impl Answer {
    pub(crate) fn new(notices: Vec<String>) -> Self {
        Answer { notices, ..Answer::default() }
    }

    /// Takes the value, and those of its notices that are new.
    pub(crate) fn noting<T>(&mut self, Noted { value, mut notices }: Noted<T>) -> T {
        notices.retain(|notice| !self.notices.contains(notice));
        self.notices.extend(notices);
        value
    }

    pub(crate) fn file(&mut self, file: Noted<Staged>) {
        let staged = self.noting(file);
        self.files.push(staged);
    }

    pub(crate) fn picture(&mut self, picture: &Picture, path: &Path) -> Result<()> {
        self.file(stage_picture(picture, path)?);
        Ok(())
    }

    pub(crate) fn report(&mut self, report: &Document, path: &Path) -> Result<()> {
        self.files.push(stage_document(report, path)?);
        Ok(())
    }

    pub(crate) fn deliver(self, quiet: bool) -> Result<()> {
        self.files.into_iter().try_for_each(Staged::commit)?;
        let mut output = io::BufWriter::new(io::stdout().lock());
        let written = match self.json {
            Some(mut json) => {
                json["notices"] = self.notices.clone().into();
                serde_json::to_writer(&mut output, &json)
                    .map_err(io::Error::from)
                    .and_then(|()| writeln!(output))
            }
            None => output.write_all(self.text.as_bytes()),
        };
        let written = written.and_then(|()| output.flush());
        if !quiet {
            self.notices.iter().for_each(|notice| say("note", notice));
        }
        match written {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(table::Error::Write { path: "standard output".into(), cause }.into())
            }
            _ => Ok(()),
        }
    }
}

/// Writes a line to standard error. If that is closed, there is no one left to tell.
pub(crate) fn say(kind: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{kind}: {}", harmless(message));
}

/// Refuses, before any work is done, outputs that have no folder or would replace an input or each
/// other.
pub(crate) fn check_outputs(inputs: &[&Path], outputs: &[&Option<PathBuf>]) -> Result<()> {
    let same = |a: &Path, b: &Path| {
        same_file::is_same_file(a, b)
            .unwrap_or_else(|_| std::path::absolute(a).ok() == std::path::absolute(b).ok())
    };
    let outputs: Vec<&Path> =
        outputs.iter().filter_map(|path| path.as_deref()).filter(|path| *path != "-").collect();
    for (i, output) in outputs.iter().enumerate() {
        if let Some(folder) = output.parent().filter(|folder| *folder != "") {
            folder
                .metadata()
                .map_err(|cause| table::Error::Write { path: output.into(), cause })?;
        }
        // Each file in a folder of parts is an input too.
        let folder = output.canonicalize().ok().and_then(|file| Some(file.parent()?.to_owned()));
        let is_read =
            |input: &&Path| same(input, output) || folder.iter().any(|folder| same(input, folder));
        let role = if inputs.iter().any(is_read) {
            "an input"
        } else if outputs[..i].iter().any(|other| same(other, output)) {
            "another output"
        } else {
            continue;
        };
        return Err(Error::Usage(format!(
            "{} is also {role}: write to another name",
            output.display()
        )));
    }
    Ok(())
}
