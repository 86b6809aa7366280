//! Writing a file so that a crash or a full disk leaves the old one whole.

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;
use std::{fs, io, io::Write, path::Path};

/// Replaces `path` in one step, and makes its folders first.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(bytes)?;
        file.commit()
    };
    write().with_context(|| cannot_write(path))
}

pub fn cannot_write(path: &Path) -> String {
    format!(
        "cannot write {} (check that its folder is writable and that the disk has room)",
        path.display()
    )
}
