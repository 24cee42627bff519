//! Bytes that can be read from any offset, on any thread.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use crate::parallel::{Meter, lock};
use crate::{Error, Result};

/// The size of the pieces in which bytes are copied and checked.
pub(crate) const CHUNK: usize = 1 << 18;

pub(crate) struct Store {
    /// The name for messages.
    pub path: PathBuf,
    pub len: u64,
    place: Backing,
}

enum Backing {
    /// The file at `path`, opened for each read because a folder can have more parts than a process
    /// has handles.
    Path {
        modified: Option<SystemTime>,
    },
    Memory(Vec<u8>),
    Temporary(Mutex<File>),
}

impl Store {
    /// A file stays where it is. What can be read only once (`-`, a pipe) is copied.
    pub(crate) fn open(path: &Path, room: usize, meter: &Meter) -> Result<Store> {
        if path == Path::new("-") {
            return Store::copy(Path::new("standard input"), io::stdin().lock(), room, meter);
        }
        let file = File::open(path).map_err(Error::reading(path))?;
        let about = file.metadata().map_err(Error::reading(path))?;
        if !about.is_file() {
            return Store::copy(path, file, room, meter);
        }
        Ok(Store {
            path: path.to_owned(),
            len: about.len(),
            place: Backing::Path { modified: about.modified().ok() },
        })
    }

    pub(crate) fn memory(path: &Path, bytes: Vec<u8>) -> Store {
        Store { path: path.to_owned(), len: bytes.len() as u64, place: Backing::Memory(bytes) }
    }

    /// Copies a stream into memory or, past `room` bytes, into a nameless temporary file.
    pub(crate) fn copy(
        path: &Path,
        mut stream: impl Read,
        room: usize,
        meter: &Meter,
    ) -> Result<Store> {
        let mut store = Store::memory(path, Vec::new());
        let mut chunk = Vec::new();
        while stream
            .by_ref()
            .take(CHUNK as u64)
            .read_to_end(&mut chunk)
            .map_err(Error::reading(path))?
            > 0
        {
            store.append(&chunk, room)?;
            chunk.clear();
            meter.advance(0)?;
        }
        Ok(store)
    }

    /// Adds to a store that began as [`Store::memory`].
    pub(crate) fn append(&mut self, bytes: &[u8], room: usize) -> Result<()> {
        let failed = |cause| Error::Write { path: std::env::temp_dir(), cause };
        self.len += bytes.len() as u64;
        match &mut self.place {
            Backing::Memory(held) if self.len <= room as u64 => held.extend_from_slice(bytes),
            Backing::Memory(held) => {
                let mut file = tempfile::tempfile().map_err(failed)?;
                file.write_all(held).and_then(|()| file.write_all(bytes)).map_err(failed)?;
                self.place = Backing::Temporary(Mutex::new(file));
            }
            Backing::Temporary(file) => lock(file).write_all(bytes).map_err(failed)?,
            Backing::Path { .. } => unreachable!("a user's file is never appended to"),
        }
        Ok(())
    }

    /// Replaces `bytes` by as much of `range` as there is.
    pub(crate) fn read(&self, range: Range<u64>, bytes: &mut Vec<u8>) -> Result<()> {
        let start = range.start.min(self.len);
        bytes.resize((range.end.clamp(start, self.len) - start) as usize, 0);
        self.fill(start, bytes)
    }

    /// Up to `len` bytes from `start`.
    pub(crate) fn bytes(&self, start: u64, len: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.read(start..start.saturating_add(len as u64), &mut bytes)?;
        Ok(bytes)
    }

    fn fill(&self, start: u64, bytes: &mut [u8]) -> Result<()> {
        let mut from = |mut file: &File| {
            file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(bytes))
        };
        match &self.place {
            Backing::Memory(held) => {
                bytes.copy_from_slice(&held[start as usize..][..bytes.len()]);
                Ok(())
            }
            Backing::Temporary(file) => from(&lock(file)),
            Backing::Path { modified } => {
                let file = File::open(&self.path).map_err(Error::reading(&self.path))?;
                if !file
                    .metadata()
                    .is_ok_and(|now| now.len() == self.len && now.modified().ok() == *modified)
                {
                    return Err(Error::Changed { path: self.path.clone() });
                }
                from(&file)
            }
        }
        .map_err(Error::reading(&self.path))
    }
}

/// Reads a store as a stream. Each read opens the file, so wrap it in a large buffer.
pub(crate) struct Cursor<S> {
    pub store: S,
    pub at: u64,
}

impl<S: std::ops::Deref<Target = Store>> Read for Cursor<S> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let start = self.at.min(self.store.len);
        let len = (self.store.len - start).min(bytes.len() as u64) as usize;
        self.store.fill(start, &mut bytes[..len]).map_err(io::Error::other)?;
        self.at += len as u64;
        Ok(len)
    }
}

impl<S: std::ops::Deref<Target = Store>> Seek for Cursor<S> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let at = match to {
            SeekFrom::Start(at) => Some(at),
            SeekFrom::End(by) => self.store.len.checked_add_signed(by),
            SeekFrom::Current(by) => self.at.checked_add_signed(by),
        };
        self.at = at.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.at)
    }
}
