//! Keeps the best result on disk.

use anyhow::{Context, Result, ensure};
use nix::unistd::{AccessFlags, access};
use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

pub struct Output {
    path: PathBuf,
    pub bitcode: bool,
    /// Standard output, a pipe or a device cannot be replaced, so it gets only the final result.
    is_stream: bool,
}

impl Output {
    /// Checks that the path can be written, and writes nothing yet. `-` is standard output.
    pub fn new(path: &Path, bitcode: bool) -> Result<Self> {
        let check = || {
            let is_stream = path == Path::new("-") || path.metadata().is_ok_and(|found| !found.is_file());
            ensure!(!path.is_dir() && !path.as_os_str().as_encoded_bytes().ends_with(b"/"), "it is a folder");
            if path.exists() {
                access(path, AccessFlags::W_OK).map_err(std::io::Error::from)?;
            }
            // A symbolic link stays one.
            let path = if path.is_symlink() && !is_stream { path.canonicalize()? } else { path.to_owned() };
            let output = Self { path, bitcode, is_stream };
            if !is_stream {
                output.draft()?;
            }
            Ok(output)
        };
        check().with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn draft(&self) -> Result<NamedTempFile> {
        let folder = self.path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let permissions = self.path.metadata().map_or(Permissions::from_mode(0o666), |old| old.permissions());
        let draft = tempfile::Builder::new().prefix(".whittle-").permissions(permissions).tempfile_in(folder);
        draft
            .map_err(|error| std::io::Error::from(error.kind()))
            .with_context(|| format!("folder {}", folder.display()))
    }

    /// Replaces the file in one step.
    pub fn update(&self, bytes: &[u8]) -> Result<()> {
        let replace = || {
            let mut draft = self.draft()?;
            draft.write_all(bytes)?;
            draft.persist(&self.path)?;
            anyhow::Ok(())
        };
        if self.is_stream { Ok(()) } else { replace().with_context(|| format!("cannot write {}", self.path.display())) }
    }

    /// Writes the result to a stream. A file has it already.
    pub fn finish(&self, bytes: &[u8]) -> Result<()> {
        if self.path == Path::new("-") {
            let mut out = std::io::stdout();
            out.write_all(bytes).and_then(|()| out.flush())?;
        } else if self.is_stream {
            fs::write(&self.path, bytes).with_context(|| format!("cannot write {}", self.path.display()))?;
        }
        Ok(())
    }
}
