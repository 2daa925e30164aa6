//! The system calls beneath `js/fs.js`, which has turned each path into a string and each option into a number.

use std::ffi::CString;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Read};
use std::mem::ManuallyDrop;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::{DirBuilderExt, FileExt, FileTypeExt, MetadataExt, PermissionsExt};
use std::path::Path;
use std::time::UNIX_EPOCH;

use super::encoding::{self, Encoding};
use super::output::{self, Stream, blocking};
use super::system::{self, check};
use crate::runtime::{Args, JsResult, Member, Termination, Value, Vm};
use crate::sort::Order;

/// The least that a read to the end asks for at a time.
const CHUNK: usize = 1 << 16;

pub static NATIVES: &[Member] = &[
    Member::method("open", 3, |vm, args| {
        let (flags, mode) = (args.get(1).to_int32(vm)? | libc::O_CLOEXEC, args.get(2).to_uint32(vm)?);
        // SAFETY: the path ends in a null byte.
        on_path(vm, args, "open", |path| check(unsafe { libc::open(CString::new(path)?.as_ptr(), flags, mode) }))
            .map(Value::from)
    }),
    Member::method("close", 1, |vm, args| {
        output::flush();
        // SAFETY: no Rust value owns a descriptor that a script has been given.
        on_file(vm, args, "close", |file| check(unsafe { libc::close(file.as_raw_fd()) })).map(nothing)
    }),
    Member::method("read", 3, read),
    Member::method("write", 4, write),
    Member::method("readFile", 3, read_whole),
    // (path, follows links), or a descriptor. A missing file gives `undefined` if there is a third argument.
    Member::method("stat", 3, |vm, args| {
        let (follows, may_be_missing) = (args.get(1).to_boolean(), args.get(2).to_boolean());
        let stat = |path: &str| match if follows { fs::metadata(path) } else { fs::symlink_metadata(path) } {
            Err(error) if may_be_missing && matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ENOTDIR)) => {
                Ok(None)
            }
            result => result.map(Some),
        };
        let metadata = match args.get(0).is_number() {
            true => Some(on_file(vm, args, "fstat", File::metadata)?),
            false => on_path(vm, args, if follows { "stat" } else { "lstat" }, stat)?,
        };
        Ok(metadata.map(|metadata| vm.new_array(&statistics(&metadata).map(Value::from)).into()).unwrap_or_default())
    }),
    Member::method("readdir", 1, read_directory),
    // Gives whether access is allowed, unless a third argument asks for an error.
    Member::method("access", 3, |vm, args| {
        let (mode, throws) = (args.get(1).to_int32(vm)?, args.get(2).to_boolean());
        // SAFETY: the path ends in a null byte.
        let access = |path: &str| check(unsafe { libc::access(CString::new(path)?.as_ptr(), mode) });
        on_path(vm, args, "access", |path| if throws { access(path).map(|_| true) } else { Ok(access(path).is_ok()) })
            .map(Value::from)
    }),
    Member::method("mkdir", 2, |vm, args| {
        let mode = args.get(1).to_uint32(vm)?;
        on_path(vm, args, "mkdir", |path| fs::DirBuilder::new().mode(mode).create(path)).map(nothing)
    }),
    Member::method("mkdtemp", 1, |vm, args| {
        let made = on_path(vm, args, "mkdtemp", |template| {
            let mut name = CString::new(template)?.into_bytes_with_nul();
            // SAFETY: the template ends in a null byte, and is changed in place.
            let is_made = !unsafe { libc::mkdtemp(name.as_mut_ptr().cast()) }.is_null();
            check(if is_made { 0 } else { -1 }).map(|_| String::from_utf8_lossy(&name[..template.len()]).into_owned())
        })?;
        Ok(vm.string(&made).into())
    }),
    Member::method("rmdir", 1, |vm, args| on_path(vm, args, "rmdir", |path| fs::remove_dir(path)).map(nothing)),
    Member::method("unlink", 1, |vm, args| on_path(vm, args, "unlink", |path| fs::remove_file(path)).map(nothing)),
    Member::method("rename", 2, |vm, args| on_paths(vm, args, "rename", |from, to| fs::rename(from, to))),
    Member::method("link", 2, |vm, args| on_paths(vm, args, "link", |from, to| fs::hard_link(from, to))),
    Member::method("symlink", 2, |vm, args| {
        on_paths(vm, args, "symlink", |from, to| std::os::unix::fs::symlink(from, to))
    }),
    Member::method("copyFile", 3, |vm, args| match args.get(2).to_boolean() {
        true => on_paths(vm, args, "copyfile", |from, to| {
            fs::metadata(from).and_then(|_| File::create_new(to)).and_then(|_| copy(from, to))
        }),
        false => on_paths(vm, args, "copyfile", copy),
    }),
    Member::method("readlink", 1, |vm, args| {
        on_path(vm, args, "readlink", |path| fs::read_link(path)).map(|path| vm.string(&*path.to_string_lossy()).into())
    }),
    Member::method("realpath", 1, |vm, args| {
        on_path(vm, args, "realpath", |path| fs::canonicalize(path))
            .map(|path| vm.string(&*path.to_string_lossy()).into())
    }),
    Member::method("chmod", 2, |vm, args| {
        let mode = Permissions::from_mode(args.get(1).to_uint32(vm)?);
        match args.get(0).is_number() {
            true => on_file(vm, args, "fchmod", |file| file.set_permissions(mode)).map(nothing),
            false => on_path(vm, args, "chmod", |path| fs::set_permissions(path, mode)).map(nothing),
        }
    }),
    Member::method("ftruncate", 2, |vm, args| {
        let len = args.get(1).to_length(vm)?;
        on_file(vm, args, "ftruncate", |file| file.set_len(len)).map(nothing)
    }),
    Member::method("fsync", 1, |vm, args| on_file(vm, args, "fsync", File::sync_all).map(nothing)),
    // (path or descriptor, follows links, seconds of access, seconds of change)
    Member::method("utimes", 4, |vm, args| {
        let mut time = |index| {
            let micros = (args.get(index).to_number(vm)? * 1e6).round() as i64;
            Ok(libc::timespec { tv_sec: micros.div_euclid(1_000_000), tv_nsec: micros.rem_euclid(1_000_000) * 1000 })
        };
        let (times, flags) =
            ([time(2)?, time(3)?], if args.get(1).to_boolean() { 0 } else { libc::AT_SYMLINK_NOFOLLOW });
        // SAFETY: the path ends in a null byte, and there are two times.
        let outcome = match args.get(0).is_number() {
            true => {
                on_file(vm, args, "futime", |file| check(unsafe { libc::futimens(file.as_raw_fd(), times.as_ptr()) }))
            }
            false => on_path(vm, args, "utime", |path| {
                check(unsafe { libc::utimensat(libc::AT_FDCWD, CString::new(path)?.as_ptr(), times.as_ptr(), flags) })
            }),
        };
        outcome.map(nothing)
    }),
    // (path or descriptor, follows links, user, group). -1 leaves either as it is.
    Member::method("chown", 4, |vm, args| {
        let (user, group) = (Some(args.get(2).to_uint32(vm)?), Some(args.get(3).to_uint32(vm)?));
        let outcome = match (args.get(0).is_number(), args.get(1).to_boolean()) {
            (true, _) => on_file(vm, args, "fchown", |file| std::os::unix::fs::fchown(file, user, group)),
            (_, true) => on_path(vm, args, "chown", |path| std::os::unix::fs::chown(path, user, group)),
            _ => on_path(vm, args, "lchown", |path| std::os::unix::fs::lchown(path, user, group)),
        };
        outcome.map(nothing)
    }),
];

fn nothing<T>(_: T) -> Value {
    Value::UNDEFINED
}

fn on_path<T>(vm: &mut Vm, args: Args, call: &str, act: impl FnOnce(&str) -> io::Result<T>) -> JsResult<T> {
    let path = system::text(vm, "path", args.get(0))?;
    act(&path).map_err(|error| system::failed(vm, &error, call, &[&path]))
}

fn on_paths(vm: &mut Vm, args: Args, call: &str, act: fn(&str, &str) -> io::Result<()>) -> JsResult<Value> {
    let (from, to) = (system::text(vm, "src", args.get(0))?, system::text(vm, "dest", args.get(1))?);
    act(&from, &to).map(nothing).map_err(|error| system::failed(vm, &error, call, &[&from, &to]))
}

fn descriptor(vm: &mut Vm, value: Value) -> JsResult<i32> {
    value.as_exact_int().filter(|&fd| fd >= 0).ok_or_else(|| system::wrong_type(vm, "fd", "of type number", value))
}

/// A script's descriptor, which is not ours to close.
fn borrowed(fd: i32) -> ManuallyDrop<File> {
    // SAFETY: the file is never dropped, and calls on a descriptor that is not open fail with EBADF.
    ManuallyDrop::new(unsafe { File::from_raw_fd(fd) })
}

fn on_file<T>(vm: &mut Vm, args: Args, call: &str, act: impl FnOnce(&File) -> io::Result<T>) -> JsResult<T> {
    act(&borrowed(descriptor(vm, args.get(0))?)).map_err(|error| system::failed(vm, &error, call, &[]))
}

/// A copy onto the file itself must leave it whole.
fn copy(from: &str, to: &str) -> io::Result<()> {
    let source = fs::metadata(from)?;
    match fs::metadata(to) {
        _ if source.is_dir() => Err(io::Error::from_raw_os_error(libc::EISDIR)),
        Ok(target) if (target.dev(), target.ino()) == (source.dev(), source.ino()) => Ok(()),
        _ => fs::copy(from, to).map(drop),
    }
}

/// In the order of the fields of `fs.Stats`.
fn statistics(of: &Metadata) -> [f64; 14] {
    let time = |seconds: i64, nanoseconds: i64| seconds as f64 * 1e3 + nanoseconds as f64 / 1e6;
    let changed = time(of.ctime(), of.ctime_nsec());
    let born = of
        .created()
        .ok()
        .and_then(|born| born.duration_since(UNIX_EPOCH).ok())
        .map_or(changed, |age| age.as_secs_f64() * 1e3);
    let [dev, nlink, rdev, blksize, ino, size, blocks] =
        [of.dev(), of.nlink(), of.rdev(), of.blksize(), of.ino(), of.size(), of.blocks()].map(|count| count as f64);
    let (accessed, modified) = (time(of.atime(), of.atime_nsec()), time(of.mtime(), of.mtime_nsec()));
    [
        dev,
        of.mode().into(),
        nlink,
        of.uid().into(),
        of.gid().into(),
        rdev,
        blksize,
        ino,
        size,
        blocks,
        accessed,
        modified,
        changed,
        born,
    ]
}

/// Gives each name, in order, followed by the bits of a mode that tell its type.
fn read_directory(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let entry = |entry: io::Result<fs::DirEntry>| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?)));
    let mut entries: Vec<_> = on_path(vm, args, "scandir", |path| fs::read_dir(path)?.map(entry).collect())?;
    entries.order_by(|a, b| a.0.cmp(&b.0));
    let array = vm.new_array_with_capacity(2 * entries.len());
    for (name, kind) in entries {
        let kinds = [
            (kind.is_dir(), libc::S_IFDIR),
            (kind.is_symlink(), libc::S_IFLNK),
            (kind.is_fifo(), libc::S_IFIFO),
            (kind.is_socket(), libc::S_IFSOCK),
            (kind.is_char_device(), libc::S_IFCHR),
            (kind.is_block_device(), libc::S_IFBLK),
        ];
        let (name, mode) = (
            vm.string(&*name.to_string_lossy()),
            kinds.iter().find(|kind| kind.0).map_or(libc::S_IFREG, |kind| kind.1),
        );
        array.extend_dense(vm, &[name.into(), mode.into()]);
    }
    Ok(array.into())
}

fn read_some(fd: i32, buffer: &mut [u8]) -> io::Result<usize> {
    // SAFETY: the pointer and the length are those of a slice.
    blocking(fd, libc::POLLIN, || unsafe { libc::read(fd, buffer.as_mut_ptr().cast(), buffer.len()) })
}

/// A position in a file, or `None` for the current one.
fn position(value: Value) -> Option<u64> {
    value.as_number().filter(|&position| position >= 0.0).map(|position| position as u64)
}

/// (descriptor, bytes, position)
fn read(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let fd = descriptor(vm, args.get(0))?;
    let buffer = system::bytes(vm, "buffer", args.get(1))?.get_mut(vm);
    let result = match position(args.get(2)) {
        Some(position) => borrowed(fd).read_at(buffer, position),
        None => read_some(fd, buffer),
    };
    result.map(Value::from).map_err(|error| system::failed(vm, &error, "read", &[]))
}

/// (descriptor, bytes or text, position, encoding). It writes them all.
fn write(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let fd = descriptor(vm, args.get(0))?;
    let bytes = match args.get(1) {
        text if text.is_string() => encoding::encode(vm, text, args.get(3))?,
        bytes => system::bytes(vm, "buffer", bytes)?.get(vm).into(),
    };
    let result =
        match (position(args.get(2)), [Stream::Out, Stream::Err].into_iter().find(|&stream| stream as i32 == fd)) {
            (Some(position), _) => borrowed(fd).write_all_at(&bytes, position),
            (None, Some(stream)) => {
                stream.write(&bytes);
                Ok(())
            }
            (None, None) => {
                // The descriptor may lead to the same place as standard output.
                output::flush();
                output::write_all(fd, &bytes)
            }
        };
    let len = bytes.len();
    result.map(|()| len.into()).map_err(|error| system::failed(vm, &error, "write", &[]))
}

/// Reads what is left. More than the heap could hold stops the script.
pub fn read_to_end(vm: &mut Vm, fd: i32) -> io::Result<Vec<u8>> {
    let (file, limit) = (borrowed(fd), vm.heap.limit());
    let size = file.metadata()?.len() as usize;
    let mut bytes = Vec::with_capacity(if size == 0 { CHUNK } else { size.min(limit) + 1 });
    loop {
        match (&*file).take((limit + 1 - bytes.len()) as u64).read_to_end(&mut bytes) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => output::wait_until_ready(fd, libc::POLLIN),
            Ok(_) if bytes.len() > limit => {
                vm.terminate(Termination::OutOfMemory);
                return Err(io::Error::from_raw_os_error(libc::ENOMEM));
            }
            result => return result.map(|_| bytes),
        }
    }
}

pub fn read_file(vm: &mut Vm, path: &Path) -> io::Result<Vec<u8>> {
    match File::open(path) {
        Ok(file) => read_to_end(vm, file.as_raw_fd()),
        // It cannot be opened again if it is a socket, or another user's pipe.
        Err(_) if path == "/dev/stdin" => read_to_end(vm, libc::STDIN_FILENO),
        Err(error) => Err(error),
    }
}

/// (path or descriptor, encoding, prototype). Without an encoding it gives bytes.
fn read_whole(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let encoding = args.get(1).to_boolean().then(|| Encoding::of(vm, args.get(1))).transpose()?;
    let path = args.get(0).as_string().map(|path| path.to_rust(vm));
    let result = match &path {
        Some(path) => read_file(vm, path.as_ref()),
        None => descriptor(vm, args.get(0)).map(|fd| read_to_end(vm, fd))?,
    };
    let bytes = result.map_err(|error| match &path {
        Some(path) if error.kind() != io::ErrorKind::IsADirectory => system::failed(vm, &error, "open", &[path]),
        _ => system::failed(vm, &error, "read", &[]),
    })?;
    match encoding {
        Some(encoding) => encoding.decode(vm, &bytes).map(Value::from),
        None => encoding::new_bytes(vm, &bytes, args.get(2).as_object()),
    }
}
