//! Everything that differs between operating systems.

use bincode::{Decode, Encode};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

pub use os::{OpenDirectory, create_private_directory, is_own, is_running, read_at, stamp};

/// What changes whenever a file does. Times are nanoseconds since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct Stamp {
    pub size: u64,
    pub modified: i64,
    /// No program can set this time back, so it shows an edit that restores size and `modified`.
    pub changed: i64,
    pub inode: u64,
}

impl Stamp {
    /// This stamp, unless the file could be written again within the same tick of the file system's
    /// clock and keep it. `now` was taken before the stamp was.
    pub fn if_settled(self, now: i64) -> Option<Stamp> {
        const SECOND: i64 = 1_000_000_000;
        // A time in whole seconds shows a coarse clock, and FAT's ticks every two seconds.
        let tick = if self.changed % SECOND == 0 { 2 * SECOND } else { SECOND / 40 };
        (self.changed.saturating_add(tick) < now).then_some(self)
    }
}

fn nanoseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i64)
}

pub fn now() -> i64 {
    nanoseconds(SystemTime::now())
}

pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

pub fn path_text(path: &Path) -> Option<String> {
    let text = path.to_str()?;
    Some(if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() })
}

/// The path in a `file:` URI, which on Windows has a slash before the drive.
pub fn path_from_uri(path: &str) -> &str {
    if cfg!(windows) { path.trim_start_matches('/') } else { path }
}

/// Opens a regular file. A FIFO or a device is refused, and never waited for.
pub fn open_regular(path: &Path) -> io::Result<File> {
    let file = os::open(path)?;
    match file.metadata()? {
        metadata if metadata.is_file() => Ok(file),
        metadata if metadata.is_dir() => Err(io::Error::other("it is a directory")),
        _ => Err(io::Error::other("it is not a regular file")),
    }
}

#[cfg(unix)]
mod os {
    use super::{File, Path, Stamp, io};
    use rustix::fs::{AtFlags, Mode, OFlags, Stat};
    use rustix::io::Errno;
    use rustix::process::Pid;
    use std::os::fd::OwnedFd;
    use std::os::unix::fs::DirBuilderExt;

    const READ: OFlags = OFlags::RDONLY.union(OFlags::NONBLOCK).union(OFlags::CLOEXEC);

    /// A directory whose files are reached without resolving its path again for each.
    pub struct OpenDirectory(OwnedFd);

    impl OpenDirectory {
        pub fn new(path: &str) -> io::Result<OpenDirectory> {
            Ok(OpenDirectory(rustix::fs::open(path, READ | OFlags::DIRECTORY, Mode::empty())?))
        }

        pub fn open(&self, name: &str) -> io::Result<File> {
            Ok(rustix::fs::openat(&self.0, name, READ, Mode::empty())?.into())
        }

        pub fn stamp(&self, name: &str) -> Option<Stamp> {
            rustix::fs::statat(&self.0, name, AtFlags::empty()).ok().map(of)
        }

        pub fn own_stamp(&self) -> Option<Stamp> {
            rustix::fs::fstat(&self.0).ok().map(of)
        }
    }

    #[allow(clippy::unnecessary_cast, reason = "the fields' types differ between systems")]
    fn of(stat: Stat) -> Stamp {
        let time =
            |seconds: i64, nanos: i64| seconds.wrapping_mul(1_000_000_000).wrapping_add(nanos);
        Stamp {
            size: stat.st_size as u64,
            modified: time(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
            changed: time(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
            inode: stat.st_ino as u64,
        }
    }

    pub fn stamp(path: &Path) -> Option<Stamp> {
        rustix::fs::stat(path).ok().map(of)
    }

    pub fn open(path: &Path) -> io::Result<File> {
        Ok(rustix::fs::open(path, READ, Mode::empty())?.into())
    }

    pub fn create_private_directory(path: &Path) -> io::Result<()> {
        std::fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
    }

    /// Whether the user owns the file. What others left in a shared directory is not trusted.
    pub fn is_own(file: &File) -> bool {
        rustix::fs::fstat(file).is_ok_and(|stat| stat.st_uid == rustix::process::geteuid().as_raw())
    }

    /// A process of another user refuses the probe, but runs.
    pub fn is_running(process: u32) -> bool {
        let Some(id) = i32::try_from(process).ok().and_then(Pid::from_raw) else { return true };
        rustix::process::test_kill_process(id) != Err(Errno::SRCH)
    }

    pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
    }
}

#[cfg(not(unix))]
mod os {
    use super::{File, Path, PathBuf, Stamp, io, nanoseconds};

    pub struct OpenDirectory(PathBuf);

    impl OpenDirectory {
        pub fn new(path: &str) -> io::Result<OpenDirectory> {
            Ok(OpenDirectory(path.into()))
        }

        pub fn open(&self, name: &str) -> io::Result<File> {
            File::open(self.0.join(name))
        }

        pub fn stamp(&self, name: &str) -> Option<Stamp> {
            stamp(&self.0.join(name))
        }

        pub fn own_stamp(&self) -> Option<Stamp> {
            stamp(&self.0)
        }
    }

    /// There is no change time here; the time of creation at least shows a replaced file.
    pub fn stamp(path: &Path) -> Option<Stamp> {
        let metadata = path.metadata().ok()?;
        let modified = metadata.modified().map_or(0, nanoseconds);
        let inode = metadata.created().map_or(0, nanoseconds) as u64;
        Some(Stamp { size: metadata.len(), modified, changed: modified, inode })
    }

    pub fn open(path: &Path) -> io::Result<File> {
        File::open(path)
    }

    /// The cache directory lies in the user's profile, which is private already.
    pub fn create_private_directory(path: &Path) -> io::Result<()> {
        std::fs::create_dir_all(path)
    }

    pub fn is_own(_: &File) -> bool {
        true
    }

    /// It is not looked up here. An editor that ends still closes its server's input.
    pub fn is_running(_: u32) -> bool {
        true
    }

    /// A short read leaves zeros, which the caller's checksum finds.
    pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        std::os::windows::fs::FileExt::seek_read(file, buffer, offset).map(drop)
    }
}
