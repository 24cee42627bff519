//! Pictures and documents as files, in the format that the ending names.

use std::path::Path;

use render::{Document, Picture};

use crate::{Error, Noted, Result, Staged};

/// Writes a picture beside `path`, as SVG or PNG by the ending, ready to be committed.
pub fn stage_picture(picture: &Picture, path: &Path) -> Result<Noted<Staged>> {
    let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
    let (bytes, notice) = match ending.to_str() {
        Some("svg") => (picture.svg().into_bytes(), None),
        #[cfg(feature = "png")]
        Some("png") => {
            let png = picture.png().map_err(|cause| Error::Data(cause.to_string()))?;
            let notice = png.notice();
            (png.bytes, notice)
        }
        _ => {
            let endings = if cfg!(feature = "png") { ".svg or .png" } else { ".svg" };
            return Err(Error::Usage(format!(
                "the name of the picture {} must end in {endings}",
                path.display()
            )));
        }
    };
    Ok(Noted { value: Staged::bytes(path, &bytes)?, notices: Vec::from_iter(notice) })
}

/// Writes a document beside `path`, as HTML, Markdown or text by the ending, ready to be committed.
pub fn stage_document(document: &Document, path: &Path) -> Result<Staged> {
    let text = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("html" | "htm") => document.html(),
        Some("md") => document.markdown(),
        Some("txt") => document.text(),
        _ => {
            return Err(Error::Usage(format!(
                "the name of the report {} must end in .html, .md or .txt",
                path.display()
            )));
        }
    };
    Ok(Staged::bytes(path, text.as_bytes())?)
}
