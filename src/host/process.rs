//! The system calls beneath `process`, `os` and `tty`.

use std::ffi::CStr;

use super::system::{self, check};
use super::{Settings, child, event_loop, library, output, signals};
use crate::runtime::{Args, Attrs, JsResult, Member, Value, Vm};

pub static NATIVES: &[Member] = &[
    Member::Text("version", env!("CARGO_PKG_VERSION"), Attrs::ALL),
    Member::method("arguments", 0, |vm, _| {
        let arguments = vm.state::<Settings>().arguments.clone();
        Ok(system::strings(vm, arguments))
    }),
    Member::method("execPath", 0, |vm, _| {
        Ok(vm.string(&*std::env::current_exe().unwrap_or_default().to_string_lossy()).into())
    }),
    Member::method("environment", 0, |vm, _| {
        let object = vm.new_object();
        for (name, value) in std::env::vars_os() {
            let [name, value] = [name, value].map(|text| vm.string(&*text.to_string_lossy()));
            object.create_data_property(vm, name, value)?;
        }
        Ok(object.into())
    }),
    Member::method("cwd", 0, |vm, _| {
        let directory = std::env::current_dir().map_err(|error| system::failed(vm, &error, "uv_cwd", &[]))?;
        Ok(vm.string(&*directory.to_string_lossy()).into())
    }),
    Member::method("chdir", 1, |vm, args| {
        let path = system::text(vm, "directory", args.get(0))?;
        std::env::set_current_dir(&path)
            .map(|()| Value::UNDEFINED)
            .map_err(|error| system::failed(vm, &error, "chdir", &[&path]))
    }),
    Member::method("exit", 0, |vm, _| Err(event_loop::exit(vm, 0))),
    Member::method("kill", 2, |vm, args| {
        let (process, signal) = (args.get(0).to_int32(vm)?, args.get(1).to_int32(vm)?);
        output::flush();
        // SAFETY: the call takes no pointers.
        check(unsafe { libc::kill(process, signal) })
            .map(|_| Value::TRUE)
            .map_err(|error| system::failed(vm, &error, "kill", &[]))
    }),
    Member::method("ids", 0, |vm, _| {
        // SAFETY: these calls take no arguments and cannot fail.
        let owners = unsafe { [libc::getuid(), libc::getgid(), libc::geteuid(), libc::getegid()] };
        let [user, group, acting_user, acting_group] = owners;
        let ids = [std::process::id(), std::os::unix::process::parent_id(), user, group, acting_user, acting_group];
        Ok(vm.new_array(&ids.map(Value::from)).into())
    }),
    Member::method("umask", 1, |vm, args| {
        let mask = args.get(0).to_uint32(vm)?;
        // SAFETY: the call takes no pointers.
        Ok(unsafe { libc::umask(mask) }.into())
    }),
    Member::method("usage", 0, usage),
    Member::method("uname", 0, uname),
    Member::method("parallelism", 0, |_, _| Ok(std::thread::available_parallelism().map_or(1, usize::from).into())),
    Member::method("windowSize", 1, window_size),
    Member::method("setRawMode", 1, set_raw_mode),
    Member::method("run", 1, child::run),
    Member::method("start", 1, child::start),
    Member::method("reap", 1, child::reap),
    // Gives the ends of a pipe that never blocks.
    Member::method("pipe", 0, |vm, _| {
        let mut ends = [0; 2];
        // SAFETY: the pointer is to two descriptors.
        let made = check(unsafe { libc::pipe2(ends.as_mut_ptr(), libc::O_CLOEXEC | libc::O_NONBLOCK) });
        made.map_err(|error| system::failed(vm, &error, "pipe", &[]))?;
        Ok(vm.new_array(&ends.map(Value::from)).into())
    }),
    Member::method("forwardSignal", 2, |vm, args| {
        signals::forward(args.get(0).to_int32(vm)?, args.get(1).as_exact_int());
        Ok(Value::UNDEFINED)
    }),
    Member::method("errors", 0, |vm, _| Ok(system::error_table(vm))),
];

fn usage(vm: &mut Vm, _: Args) -> JsResult<Value> {
    // SAFETY: zeros are a valid `rusage`, which the call fills in.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    let [user, system] =
        [usage.ru_utime, usage.ru_stime].map(|time| Value::from(time.tv_sec * 1_000_000 + time.tv_usec));
    let (peak, heap) = ((usage.ru_maxrss * 1024).into(), vm.heap.size().into());
    Ok(library::record(vm, &[("user", user), ("system", system), ("peak", peak), ("heap", heap)]).into())
}

fn uname(vm: &mut Vm, _: Args) -> JsResult<Value> {
    // SAFETY: zeros are a valid `utsname`, which the call fills in.
    let names = unsafe {
        let mut names = std::mem::zeroed::<libc::utsname>();
        libc::uname(&mut names);
        names
    };
    let text = |field: [libc::c_char; 65]| {
        CStr::from_bytes_until_nul(&field.map(|byte| byte as u8)).unwrap_or_default().to_string_lossy().into_owned()
    };
    Ok(system::strings(vm, [names.sysname, names.nodename, names.release, names.version, names.machine].map(text)))
}

/// The columns and rows of a terminal, or `undefined` if the descriptor is none.
fn window_size(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let size = super::terminal::size(args.get(0).to_int32(vm)?);
    Ok(size.map_or(Value::UNDEFINED, |(columns, rows)| vm.new_array(&[columns.into(), rows.into()]).into()))
}

fn set_raw_mode(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let result = super::terminal::set_raw(args.get(0).to_boolean());
    result.map(|()| Value::UNDEFINED).map_err(|error| system::failed(vm, &error, "setRawMode", &[]))
}
