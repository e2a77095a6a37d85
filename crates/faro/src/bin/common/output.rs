//! Writes the output so that nobody finds a part of it.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// As in Linux. Past it, opening the path gives the error.
const MAX_LINKS: usize = 40;

/// Writes to `path`, where `-` is standard output. A regular file is replaced in one step, so that
/// a run that fails or is killed leaves the earlier one.
pub fn write_output(path: &Path, output: &faro::Output) -> Result<(), String> {
    let written = if path == Path::new("-") {
        output.write_to(io::stdout().lock())
    } else {
        replace(path, output)
    };
    written.map_err(|cause| format!("cannot write `{}`: {cause}", path.display()))
}

fn replace(path: &Path, output: &faro::Output) -> io::Result<()> {
    let Some(path) = replaceable(path) else { return output.write_to(File::create(path)?) };
    let folder = folder_of(&path);
    // A file that only its owner could read stays so.
    let write = |file: &File| {
        if let Ok(earlier) = fs::metadata(&path) {
            _ = file.set_permissions(Permissions::from_mode(earlier.mode() & 0o777));
        }
        output.write_to(file)
    };
    #[cfg(target_os = "linux")]
    if let Some(whole) = write_nameless(folder, write)? {
        return Ok(whole.persist(&path)?);
    }
    let file = temporary(folder, |path| File::create_new(path))?;
    write(file.as_file())?;
    file.persist(&path)?;
    Ok(())
}

/// The name of the regular file, old or new, that `path` leads to through any links. `None` for a
/// pipe or a device, which must stay what it is.
fn replaceable(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else {
            let is_special = fs::metadata(&path).is_ok_and(|metadata| !metadata.is_file());
            return (!is_special).then_some(path);
        };
        // A link in /proc, as behind /dev/stdout, means a file that is open, whatever its name.
        let folder = folder_of(&path).canonicalize().ok()?;
        if folder.starts_with("/proc") {
            return None;
        }
        path = folder.join(target);
    }
    None
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

fn temporary<T>(
    folder: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".faro").make_in(folder, make)
}

/// Writes a file that gets a name only once it is whole, so that a signal leaves nothing behind.
/// `None` if the system or the folder does not allow that.
#[cfg(target_os = "linux")]
fn write_nameless(
    folder: &Path,
    write: impl Fn(&File) -> io::Result<()>,
) -> io::Result<Option<NamedTempFile<()>>> {
    use rustix::fs::{AtFlags, CWD, OFlags, linkat, open};
    use std::os::fd::AsRawFd;

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let Ok(file) = open(folder, flags, 0o666.into()).map(File::from) else { return Ok(None) };
    write(&file)?;
    let handle = format!("/proc/self/fd/{}", file.as_raw_fd());
    let link = |name: &Path| Ok(linkat(CWD, &handle, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
    Ok(temporary(folder, link).ok())
}
