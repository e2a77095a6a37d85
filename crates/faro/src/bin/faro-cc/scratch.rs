//! A folder for a build's intermediate files, which goes however the build ends.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

pub struct Scratch {
    folder: TempDir,
    /// Removes the folder when its input closes, as it does if any signal kills this program.
    sweeper: Option<Child>,
}

impl Scratch {
    pub fn new() -> io::Result<Scratch> {
        let folder = tempfile::tempdir()?;
        let sweeper = Command::new("/bin/sh")
            .args(["-c", r#"read -r line; command -p rm -rf -- "$0""#])
            .arg(folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Ctrl-C goes to the whole of the terminal's group.
            .process_group(0)
            .spawn()
            .ok();
        Ok(Scratch { folder, sweeper })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Some(sweeper) = &mut self.sweeper {
            _ = sweeper.kill();
            _ = sweeper.wait();
        }
    }
}
