//! A small client of the back end: a layout, a context, some helpers, and a way to run a graph either way.

use std::arch::asm;
use std::ptr;

use grivet::codegen::lir::{
    Alias, Boxing, Builder, Effects, Filters, Graph, Helper, Layout, Machine, Outcome, Type, evaluate, parse,
};
use grivet::codegen::{Backend, Entry, ExitId, Options, SavedRegisters, UnitId};

pub const BOXING: Boxing = Boxing { number_tag: 0xfffe << 48, other_tag: 2, false_value: 6 };
pub static LAYOUT: Layout =
    Layout { boxing: BOXING, cursor_offset: |bytes| bytes as i32 - 16, refill, age_offset: 7, remember };

/// The alias class of the frame's words, which `poke` writes.
pub const FIELDS: Alias = Alias(2);
pub const FRAME_WORDS: usize = 256;

/// Everything that a graph can change.
#[derive(Clone, PartialEq, Debug)]
#[repr(C)]
pub struct Memory {
    cursors: [[u64; 2]; 16],
    heap_used: usize,
    /// A digest of the helpers' calls.
    pub log: u64,
    pub fuel: u64,
    /// The first two are young cells and the others old, by their top bytes.
    pub cells: [u64; 4],
    pub frame: [u64; FRAME_WORDS],
    pub heap: [u64; 2048],
}

#[repr(C)]
pub struct Context {
    pub memory: Memory,
    backend: *const Backend,
    last_exit: Option<(ExitId, Vec<u64>, bool)>,
}

fn mix(digest: u64, word: u64) -> u64 {
    (digest.rotate_left(9) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Changes every register that a C function may, and checks that the stack is aligned.
fn scramble() {
    let stack: usize;
    unsafe {
        asm!(
            ".irp r,rcx,rdx,rsi,rdi,r8,r9,r10,r11", "mov \\r, -3", ".endr",
            ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15", "movq xmm\\n, rcx", ".endr",
            "mov rax, rsp",
            out("rax") stack,
            clobber_abi("C"),
        );
    }
    assert_eq!(stack % 16, 0);
}

fn memory<'a>(context: *mut u8) -> &'a mut Memory {
    scramble();
    unsafe { &mut *context.cast() }
}

unsafe extern "C" fn refill(context: *mut u8, bytes: usize) -> *mut u8 {
    let memory = memory(context);
    if memory.heap_used + 3 * bytes > size_of_val(&memory.heap) {
        (memory.heap_used, memory.cursors) = Default::default();
    }
    let start = memory.heap.as_mut_ptr().cast::<u8>().wrapping_add(memory.heap_used);
    memory.heap_used += 3 * bytes;
    memory.cursors[bytes / 16 - 1] = [start as u64 + bytes as u64, start as u64 + 3 * bytes as u64];
    start
}

unsafe extern "C" fn remember(context: *mut u8, owner: *mut u8, slot: *mut u8) {
    let memory = memory(context);
    memory.log = mix(mix(memory.log, owner as u64), slot as u64);
}

extern "C" fn blend(a: u64, b: u32, x: f64, c: u64, d: u32, y: f64, e: u64, f: u64) -> u64 {
    scramble();
    [b.into(), c, d.into(), e, f, (x as i64) as u64, (y as i64) as u64].into_iter().fold(a, mix)
}

extern "C" fn scale(x: f64, n: i32, y: f64) -> f64 {
    scramble();
    x * f64::from(n) - y
}

/// Leaves rubbish in the upper half, as a C function may.
extern "C" fn peek(context: *mut u8) -> u64 {
    memory(context).frame[1] | 0xbad << 40
}

extern "C" fn poke(context: *mut u8, value: u64) {
    let memory = memory(context);
    memory.log = mix(memory.log, value);
    memory.frame[1] = value;
}

const fn helper(
    name: &'static str,
    address: *const (),
    params: &'static [Type],
    result: Type,
    effects: Effects,
) -> Helper {
    Helper { name, address, params, result, effects }
}

use Type::{F64, I32, I64, Void};
pub static BLEND: Helper = helper("blend", blend as _, &[I64, I32, F64, I64, I32, F64, I64, I64], I64, Effects::Pure);
pub static SCALE: Helper = helper("scale", scale as _, &[F64, I32, F64], F64, Effects::Pure);
pub static PEEK: Helper = helper("peek", peek as _, &[I64], I32, Effects::Reads);
pub static POKE: Helper = helper("poke", poke as _, &[I64, I64], Void, Effects::Writes(&[FIELDS]));
pub static ANYTHING: Helper = helper("anything", poke as _, &[I64, I64], Void, Effects::Anything);
/// `poke`'s signature, with the address as the first operand.
pub static INDIRECT: Helper = helper("indirect", ptr::null(), &[I64, I64], Void, Effects::Anything);
pub static HELPERS: [&Helper; 6] = [&BLEND, &SCALE, &PEEK, &POKE, &ANYTHING, &INDIRECT];

unsafe extern "C" fn on_exit(context: *mut u8, _: *mut u8, exit: ExitId, saved: &SavedRegisters, caller: usize) -> u64 {
    scramble();
    let context = unsafe { &mut *context.cast::<Context>() };
    let backend = unsafe { &*context.backend };
    let mut values = Vec::new();
    backend.read_exit(exit, saved, &mut values);
    let digest = values.iter().copied().fold(backend.client_id(exit).into(), mix);
    let is_outermost = backend.trampoline().unwrap().is_return_address(caller);
    context.last_exit = Some((exit, values, is_outermost));
    digest
}

pub fn parsed(text: &str, filters: Filters) -> Graph {
    let mut builder = Builder::new(BOXING, filters);
    parse(text, &mut builder, &HELPERS).unwrap_or_else(|fault| panic!("{fault}"));
    builder.graph().clone()
}

pub struct Client {
    pub backend: Box<Backend>,
    context: *mut Context,
}

impl Client {
    pub fn new(options: Options) -> Client {
        Client::with_placement(options, 0)
    }

    /// Puts the context near an address, or for zero near the code.
    pub fn with_placement(options: Options, address: usize) -> Client {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        let protection = libc::PROT_READ | libc::PROT_WRITE;
        let context = unsafe { libc::mmap(address as *mut _, size_of::<Context>(), protection, flags, -1, 0) };
        assert_ne!(context, libc::MAP_FAILED);
        let mut client = Client { backend: Box::new(Backend::new(&LAYOUT, on_exit, options)), context: context.cast() };
        unsafe { (&raw mut (*client.context).last_exit).write(None) };
        client.memory().cells = [0, 0, 1 << 56, 1 << 56];
        client
    }

    pub fn memory(&mut self) -> &mut Memory {
        unsafe { &mut (*self.context).memory }
    }

    pub fn context_address(&self) -> u64 {
        self.context as u64
    }

    pub fn install(&mut self, graph: &Graph, entry: Entry) -> UnitId {
        let unit = self.backend.compile(graph, entry).unwrap();
        self.backend.install().unwrap();
        unit
    }

    fn prepare(&mut self) -> (*mut u8, *mut u8) {
        unsafe { ((*self.context).backend, (*self.context).last_exit) = (&*self.backend, None) };
        (self.context.cast(), self.memory().frame.as_mut_ptr().cast())
    }

    /// Runs a unit. If it exits, that exit is `last_exit`.
    pub fn run(&mut self, unit: UnitId) -> Outcome {
        let (context, frame) = self.prepare();
        let result = unsafe { self.backend.trampoline().unwrap().enter(context, frame, self.backend.code(unit).start) };
        match unsafe { &(*self.context).last_exit } {
            Some((exit, values, true)) => Outcome::Exit { id: self.backend.client_id(*exit), values: values.clone() },
            _ => Outcome::Return(result),
        }
    }

    pub fn last_exit(&self) -> ExitId {
        unsafe { &(*self.context).last_exit }.as_ref().unwrap().0
    }

    pub fn evaluate(&mut self, graph: &Graph) -> Outcome {
        let (context, frame) = self.prepare();
        let trampoline = self.backend.trampoline();
        let mut call_trace = |address, frame| unsafe { trampoline.unwrap().enter(context, frame, address as usize) };
        unsafe { evaluate(graph, &mut Machine { layout: &LAYOUT, context, frame, call_trace: &mut call_trace }, &[]) }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        unsafe {
            (*self.context).last_exit = None;
            libc::munmap(self.context.cast(), size_of::<Context>());
        }
    }
}
