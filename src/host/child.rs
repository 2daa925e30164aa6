//! Child processes, for `js/child_process.js`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, BorrowedFd, IntoRawFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::{encoding, library, output, system};
use crate::runtime::{Args, JsResult, Value, Vm};

/// How often the clock, the VM's interrupt and a child without pipes are looked at, at the least.
const LONGEST_WAIT: Duration = Duration::from_millis(10);

struct Limits {
    deadline: Option<Instant>,
    max_buffer: usize,
    signal: i32,
}

/// Our ends of the child's standard streams, until each is closed.
struct Pipes<'a> {
    ends: [Option<File>; 3],
    input: &'a [u8],
    outputs: [Vec<u8>; 2],
}

impl Pipes<'_> {
    /// Waits for any pipe to be ready, and moves some bytes through each that is.
    fn transfer(&mut self) {
        let mut entries =
            [libc::POLLOUT, libc::POLLIN, libc::POLLIN].map(|events| libc::pollfd { fd: -1, events, revents: 0 });
        entries.iter_mut().zip(&self.ends).for_each(|(entry, end)| entry.fd = end.as_ref().map_or(-1, File::as_raw_fd));
        // SAFETY: the pointer is to an array of that length.
        unsafe { libc::poll(entries.as_mut_ptr(), 3, LONGEST_WAIT.as_millis() as i32) };
        for (index, end) in self.ends.iter_mut().enumerate().filter(|(index, _)| entries[*index].revents != 0) {
            let Some(file) = end else { continue };
            let mut chunk = [0; 1 << 14];
            let moved = match index {
                // A pipe that is ready takes this much without blocking.
                0 => file
                    .write(&self.input[..self.input.len().min(libc::PIPE_BUF)])
                    .inspect(|&len| self.input = &self.input[len..]),
                _ => file.read(&mut chunk).inspect(|&len| self.outputs[index - 1].extend_from_slice(&chunk[..len])),
            };
            if moved.unwrap_or(0) == 0 {
                *end = None;
            }
        }
    }
}

/// Feeds and drains the child until it ends. An error number tells why it had to be stopped.
fn attend(vm: &Vm, child: &mut Child, pipes: &mut Pipes, limits: &Limits) -> io::Result<Option<i32>> {
    let mut wait = Duration::from_micros(50);
    while pipes.ends.iter().any(Option::is_some) || child.try_wait()?.is_none() {
        if pipes.input.is_empty() {
            pipes.ends[0] = None;
        }
        if pipes.ends.iter().any(Option::is_some) {
            pipes.transfer();
        } else {
            std::thread::sleep(wait);
            wait = LONGEST_WAIT.min(wait * 2);
        }
        let (problem, signal) = match () {
            () if vm.is_interrupted() => (libc::EINTR, libc::SIGKILL),
            () if limits.deadline.is_some_and(|deadline| Instant::now() >= deadline) => {
                (libc::ETIMEDOUT, limits.signal)
            }
            () if pipes.outputs.iter().any(|output| output.len() > limits.max_buffer) => (libc::ENOBUFS, limits.signal),
            () => continue,
        };
        if child.try_wait()?.is_none() {
            // SAFETY: the call takes no pointers, and the child has not been reaped, so the id is still its own.
            unsafe { libc::kill(child.id() as i32, signal) };
        }
        pipes.ends = [None, None, None];
        return Ok(Some(problem));
    }
    Ok(None)
}

fn texts(vm: &mut Vm, options: Value, name: &'static str) -> JsResult<Vec<String>> {
    options.get(vm, name)?.to_argument_list(vm)?.iter().map(|text| system::text(vm, name, text)).collect()
}

/// A descriptor, `"pipe"`, or anything else for none.
fn stdio(vm: &mut Vm, choice: Value) -> JsResult<Stdio> {
    match choice.as_exact_int().filter(|&fd| fd >= 0) {
        Some(fd) => {
            // SAFETY: the descriptor is only duplicated, which fails if it is not open.
            let copy = unsafe { BorrowedFd::borrow_raw(fd) }.try_clone_to_owned();
            copy.map(Stdio::from).map_err(|error| system::failed(vm, &error, "spawnSync", &[]))
        }
        None if choice.as_string().is_some_and(|name| name.units(vm) == "pipe") => Ok(Stdio::piped()),
        None => Ok(Stdio::null()),
    }
}

/// Takes `{file, args, env, cwd, stdio}`, all checked.
fn command(vm: &mut Vm, options: Value) -> JsResult<Command> {
    let file = options.get(vm, "file")?.to_string(vm)?.to_rust(vm);
    let mut command = Command::new(&file);
    command.args(texts(vm, options, "args")?).env_clear();
    command.envs(texts(vm, options, "env")?.iter().filter_map(|pair| pair.split_once('=')));
    if let Some(directory) = options.get(vm, "cwd")?.as_string() {
        command.current_dir(directory.to_rust(vm));
    }
    let choices = options.get(vm, "stdio")?;
    let mut stream = |index: u32| choices.get(vm, index).and_then(|choice| stdio(vm, choice));
    command.stdin(stream(0)?).stdout(stream(1)?).stderr(stream(2)?);
    Ok(command)
}

fn take_pipes(child: &mut Child) -> [Option<OwnedFd>; 3] {
    [
        child.stdin.take().map(OwnedFd::from),
        child.stdout.take().map(OwnedFd::from),
        child.stderr.take().map(OwnedFd::from),
    ]
}

fn or_null(number: Option<i32>) -> Value {
    number.map_or(Value::NULL, Value::int)
}

/// Starts a child, and gives its id and then our end of each of its three streams. The script has to `reap` it.
pub fn start(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let mut command = command(vm, args.get(0))?;
    output::flush();
    let mut child = command.spawn().map_err(|error| system::failed(vm, &error, "spawn", &[]))?;
    let [input, output, errors] = take_pipes(&mut child).map(|end| or_null(end.map(OwnedFd::into_raw_fd)));
    Ok(vm.new_array(&[child.id().into(), input, output, errors]).into())
}

/// Gives the exit code and the signal of a child that has ended, and otherwise `undefined`.
pub fn reap(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (id, mut status) = (args.get(0).to_int32(vm)?, 0);
    // SAFETY: the pointer is to one status.
    if unsafe { libc::waitpid(id, &mut status, libc::WNOHANG) } != id {
        return Ok(Value::UNDEFINED);
    }
    let status = ExitStatus::from_raw(status);
    Ok(vm.new_array(&[status.code(), status.signal()].map(or_null)).into())
}

/// Runs a child to its end. The options also have `{input, timeout, maxBuffer, killSignal, prototype}`.
pub fn run(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let options = args.get(0);
    let mut command = command(vm, options)?;
    let mut number = |name: &'static str| options.get(vm, name)?.to_integer(vm);
    let (timeout, max_buffer, signal) =
        (number("timeout")?, number("maxBuffer")? as usize, number("killSignal")? as i32);
    let deadline = Instant::now().checked_add(Duration::from_millis(timeout as u64)).filter(|_| timeout > 0.0);
    let limits = Limits { deadline, max_buffer: max_buffer.min(vm.heap.limit()), signal };
    let input = options.get(vm, "input")?;
    let input = system::bytes(vm, "input", input)?.get::<u8>(vm).to_vec();

    output::flush();
    let mut pipes = Pipes { ends: [None, None, None], input: &input, outputs: [Vec::new(), Vec::new()] };
    let outcome = command.spawn().and_then(|mut child| {
        pipes.ends = take_pipes(&mut child).map(|end| end.map(File::from));
        let problem = attend(vm, &mut child, &mut pipes, &limits)?;
        Ok((child.id(), child.wait()?, problem))
    });
    vm.poll()?;
    let (id, status, problem) = outcome.map_err(|error| system::failed(vm, &error, "spawnSync", &[]))?;
    let prototype = options.get(vm, "prototype")?.as_object();
    let (stdout, stderr) = (
        encoding::new_bytes(vm, &pipes.outputs[0], prototype)?,
        encoding::new_bytes(vm, &pipes.outputs[1], prototype)?,
    );
    let [status, signal, problem] = [status.code(), status.signal(), problem].map(or_null);
    let fields = [
        ("pid", id.into()),
        ("status", status),
        ("signal", signal),
        ("problem", problem),
        ("stdout", stdout),
        ("stderr", stderr),
    ];
    Ok(library::record(vm, &fields).into())
}
