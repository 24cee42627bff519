//! Files that appear whole or not at all.
//!
//! The content is written in the target's folder and then renamed over it. On Linux it has no name
//! until then, so not even a killed process leaves anything behind.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Error, Notice, Result};

/// A file that is written but not yet in its place. Dropping it discards it and leaves the target
/// as it was.
///
/// A job with several outputs stages them all and then commits each.
#[derive(Debug)]
#[must_use = "the file is discarded unless it is committed"]
pub struct Staged {
    path: PathBuf,
    pub(crate) file: File,
    ending: Ending,
    pub(crate) notices: Vec<Notice>,
}

/// How the content gets to its place.
#[derive(Debug)]
enum Ending {
    Rename {
        temporary: TempPath,
        target: PathBuf,
    },
    #[cfg(target_os = "linux")]
    Link {
        target: PathBuf,
    },
    /// The target is a pipe or a device. It must not be replaced, so it has been written directly.
    Stream,
}

impl Staged {
    /// Stages a model file, a picture or a page.
    pub fn bytes(path: impl AsRef<Path>, bytes: &[u8]) -> Result<Staged> {
        let mut staged = Staged::create(path.as_ref())?;
        unless_closed(staged.file.write_all(bytes).map_err(Error::writing(path.as_ref())))?;
        Ok(staged)
    }

    pub(crate) fn create(path: &Path) -> Result<Staged> {
        let (file, ending) = begin(path).map_err(Error::writing(path))?;
        Ok(Staged { path: path.to_owned(), file, ending, notices: Vec::new() })
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What the user should know about how the file was written.
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    /// Puts the file in its place.
    pub fn commit(self) -> Result<()> {
        let Staged { path, file, ending, .. } = self;
        let result = match ending {
            Ending::Rename { temporary, target } => {
                drop(file);
                temporary.persist(target).map_err(io::Error::from)
            }
            #[cfg(target_os = "linux")]
            Ending::Link { target } => link(&file, &target),
            Ending::Stream => Ok(()),
        };
        result.map_err(Error::writing(&path))
    }
}

/// A reader that has seen enough, like `head`, is no error.
pub(crate) fn unless_closed(result: Result<()>) -> Result<()> {
    match result {
        Err(Error::Write { cause, .. }) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

pub(crate) fn is_stream(path: &Path) -> bool {
    is_standard_output(path)
        || fs::metadata(path).is_ok_and(|about| !about.is_file() && !about.is_dir())
}

/// Whether a file of this name is written to standard output.
pub fn is_standard_output(path: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].map(Path::new).contains(&path)
}

fn begin(path: &Path) -> io::Result<(File, Ending)> {
    if is_standard_output(path) {
        #[cfg(unix)]
        let output = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
        #[cfg(windows)]
        let output =
            std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
        return Ok((output.into(), Ending::Stream));
    }
    let old = fs::metadata(path).ok();
    match &old {
        Some(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Some(old) if !old.is_file() => {
            return Ok((File::options().write(true).open(path)?, Ending::Stream));
        }
        Some(old) if old.permissions().readonly() => {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        _ => {}
    }
    // A link stays a link: the file behind it is replaced.
    let target = if old.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let (file, ending) = beside(target)?;
    if let Some(old) = old {
        file.set_permissions(old.permissions())?;
    }
    Ok((file, ending))
}

fn beside(target: PathBuf) -> io::Result<(File, Ending)> {
    fs::metadata(folder(&target))?;
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{Mode, OFlags};
        // Some file systems, NFS for one, have no nameless files.
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        if Path::new(DESCRIPTORS).is_dir()
            && let Ok(file) = rustix::fs::open(folder(&target), flags, Mode::from_raw_mode(0o666))
        {
            return Ok((file.into(), Ending::Link { target }));
        }
    }
    let (file, temporary) =
        hidden().make_in(folder(&target), |path| File::create_new(path))?.into_parts();
    Ok((file, Ending::Rename { temporary, target }))
}

#[cfg(target_os = "linux")]
const DESCRIPTORS: &str = "/proc/self/fd";

/// A link cannot replace a file, so the file gets a hidden name first.
#[cfg(target_os = "linux")]
fn link(file: &File, target: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, linkat};
    let nameless = format!("{DESCRIPTORS}/{}", std::os::fd::AsRawFd::as_raw_fd(file));
    let named = hidden().make_in(folder(target), |path| {
        Ok(linkat(CWD, &nameless, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    })?;
    Ok(named.into_temp_path().persist(target)?)
}

fn folder(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
}

fn hidden() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".dendrobin-");
    builder
}
