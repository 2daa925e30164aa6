//! Runs a graph directly. It is the reference against which the passes and the machine code are tested.

use super::{Address, Block, Graph, Helper, Kernel, Kind, Layout, Mem, Op, Type, Val, fold};

/// How a run ended.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Outcome {
    Return(u64),
    Exit { id: u32, values: Vec<u64> },
    TailJump(u64),
}

/// What a graph runs against.
pub struct Machine<'a> {
    pub layout: &'a Layout,
    pub context: *mut u8,
    pub frame: *mut u8,
    /// Carries out a `CallTrace`, given the address and the advanced frame.
    pub call_trace: &'a mut dyn FnMut(u64, *mut u8) -> u64,
}

fn pointer<T>(address: u64) -> *mut T {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

/// Runs a graph from these parameters of its entry block.
///
/// # Safety
/// As for running its machine code: every access and every call that it makes must be valid.
pub unsafe fn evaluate(graph: &Graph, machine: &mut Machine, params: &[u64]) -> Outcome {
    let mut values: Vec<u64> = graph.vals().iter().map(|val| graph.constant(val).unwrap_or(0)).collect();
    values[Val::CONTEXT.index()] = machine.context.expose_provenance() as u64;
    values[Val::FRAME.index()] = machine.frame.expose_provenance() as u64;
    let (mut block, mut args) = (Block::ENTRY, params.to_vec());
    loop {
        graph.params(block).iter().zip(&args).for_each(|(param, &bits)| values[param.index()] = bits);
        for val in graph.body(block) {
            args.clear();
            args.extend(graph.args(val).iter().map(|arg| values[arg.index()]));
            let op = graph.op(val);
            // SAFETY: the caller vouches for the graph.
            values[val.index()] = unsafe { machine.execute(graph, val, &args) };
            match *op {
                Op::Guard(expected, _) if (args[0] != 0) == expected => {}
                Op::Tick(_) if values[val.index()] != 0 => {}
                Op::Guard(_, exit) | Op::Tick(exit) | Op::Exit(exit) => {
                    let values = graph.snapshot(exit).iter().map(|value| values[value.index()]).collect();
                    return Outcome::Exit { id: graph.exit_id(exit), values };
                }
                Op::Return => return Outcome::Return(args[0]),
                Op::TailJump => return Outcome::TailJump(args[0]),
                Op::Jump(target) => block = target,
                Op::Branch(then, otherwise) => block = if args[0] != 0 { then } else { otherwise },
                Op::Switch(table) => block = graph.table(table)[(args[0] as usize).min(graph.table(table).len() - 1)],
                _ => {}
            }
        }
    }
}

impl Machine<'_> {
    /// Does all that an instruction does but transfer control. A `Tick` gives its counter.
    ///
    /// # Safety
    /// The access or the call must be valid.
    unsafe fn execute(&mut self, graph: &Graph, val: Val, args: &[u64]) -> u64 {
        let op = graph.op(val);
        let locate = |Address { access, .. }, parts: &[u64]| {
            let offset = parts.get(1).map_or(0, |index| index.wrapping_mul(access.scale.into()));
            (access.mem, parts[0].wrapping_add(offset).wrapping_add(access.disp as u64))
        };
        // SAFETY: the caller vouches for the instruction, and the layout describes the context.
        unsafe {
            match (op, graph.address(val)) {
                (Op::Load(_), Some(address)) => load(locate(address, args)),
                (_, Some(address)) => store(locate(address, &args[1..]), args[0]),
                (Op::Tick(_), _) => {
                    store((Mem::U32, args[0]), Type::I32.mask(load((Mem::U32, args[0])).wrapping_sub(1)))
                }
                (Op::Tally, _) => store((Mem::I64, args[1]), load((Mem::I64, args[1])).wrapping_add(args[0])),
                (Op::Alloc(bytes), _) => self.allocate(*bytes),
                (Op::Barrier, _) => {
                    let is_old = |cell: u64| load((Mem::U8, cell.wrapping_add(self.layout.age_offset as u64))) != 0;
                    if is_old(args[0]) && self.layout.boxing.is(Kind::Cell, args[1]) && !is_old(args[1]) {
                        (self.layout.remember)(self.context, pointer(args[0]), pointer(args[2]));
                    }
                    0
                }
                (Op::Call(helper), _) => call(helper, args),
                (Op::CallTrace(offset), _) => (self.call_trace)(args[0], self.frame.wrapping_offset(*offset as isize)),
                (Op::Vector(kernel), _) => self.run_kernel(graph.kernel(*kernel), args),
                (Op::StackBelow, _) => u64::from(((&raw const op).addr() as u64) < args[0]),
                _ => {
                    let ty = graph.args(val).first().map_or(Type::Void, |&arg| graph.ty(arg));
                    let result = fold(op, ty, args, &self.layout.boxing);
                    assert!(result.is_some() || graph.ty(val) == Type::Void, "{op:?} has no result for {args:?}");
                    result.unwrap_or(0)
                }
            }
        }
    }

    /// Runs a kernel one index at a time, and so stops just at the first index that fails a guard.
    ///
    /// # Safety
    /// Its accesses must be valid.
    unsafe fn run_kernel(&mut self, kernel: &Kernel, operands: &[u64]) -> u64 {
        let graph = &kernel.body;
        let mut values: Vec<u64> = graph.vals().iter().map(|val| graph.constant(val).unwrap_or(0)).collect();
        kernel.inputs().zip(&operands[2..]).for_each(|(input, &bits)| values[input.index()] = bits);
        let (mut index, mut total) = (operands[0], kernel.reduction.map_or(0, |reduction| reduction.identity()));
        while index != operands[1] {
            values[kernel.index().index()] = index;
            for val in graph.body(Block::ENTRY) {
                let args: Vec<u64> = graph.args(val).iter().map(|arg| values[arg.index()]).collect();
                match (*graph.op(val), kernel.reduction) {
                    (Op::Input, _) => {}
                    (Op::Guard(expected, _), _) if (args[0] != 0) != expected => return index | (total as u64) << 32,
                    (Op::Return, Some(reduction)) => total = reduction.apply(total, args[0] as i32),
                    // SAFETY: as required.
                    _ => values[val.index()] = unsafe { self.execute(graph, val, &args) },
                }
            }
            index = Type::I32.mask(index.wrapping_add_signed(kernel.step().into()));
        }
        index | (total as u64) << 32
    }

    /// # Safety
    /// The context must have the layout's cursors.
    unsafe fn allocate(&mut self, bytes: u32) -> u64 {
        // SAFETY: as required.
        unsafe {
            let [cursor, limit] =
                &mut *self.context.offset((self.layout.cursor_offset)(bytes) as isize).cast::<[u64; 2]>();
            let end = *cursor + u64::from(bytes);
            if end <= *limit {
                std::mem::replace(cursor, end)
            } else {
                (self.layout.refill)(self.context, bytes as usize).expose_provenance() as u64
            }
        }
    }
}

/// # Safety
/// The bytes must be readable.
unsafe fn load((mem, address): (Mem, u64)) -> u64 {
    let mut bytes = [0; 8];
    // SAFETY: as required.
    unsafe { pointer::<u8>(address).copy_to(bytes.as_mut_ptr(), mem.size().into()) };
    let bits = u64::from_le_bytes(bytes);
    match mem {
        Mem::I8 => Type::I32.mask(bits as i8 as u64),
        Mem::I16 => Type::I32.mask(bits as i16 as u64),
        Mem::F32 => f64::from(f32::from_bits(bits as u32)).to_bits(),
        _ => bits,
    }
}

/// Gives the value back.
///
/// # Safety
/// The bytes must be writable.
unsafe fn store((mem, address): (Mem, u64), value: u64) -> u64 {
    let bits = if mem == Mem::F32 { (f64::from_bits(value) as f32).to_bits().into() } else { value };
    // SAFETY: as required.
    unsafe { pointer::<u8>(address).copy_from(bits.to_le_bytes().as_ptr(), mem.size().into()) };
    value
}

/// # Safety
/// The helper must be as described, and must accept the arguments.
unsafe fn call(helper: &Helper, args: &[u64]) -> u64 {
    let (target, args) = args.split_at(args.len() - helper.params.len());
    let of_bank = |is_int: bool| {
        let chosen = args.iter().zip(helper.params).filter(move |(_, ty)| ty.is_int() == is_int);
        chosen.map(|(&bits, _)| bits).chain(std::iter::repeat(0))
    };
    let (mut integers, mut floats) = (of_bank(true), of_bank(false));
    let [a, b, c, d, e, f] = std::array::from_fn(|_| integers.next().unwrap_or(0));
    let [x, y] = std::array::from_fn(|_| floats.next().unwrap_or(0));
    let (integer, float): (u64, u64);
    // SAFETY: this is a call by the System V ABI, in which a function ignores the registers that it does not take.
    unsafe {
        std::arch::asm!(
            "call rax",
            inout("rax") target.first().copied().unwrap_or(helper.address.addr() as u64) => integer,
            in("rdi") a, in("rsi") b, in("rdx") c, in("rcx") d, in("r8") e, in("r9") f,
            inout("xmm0") x => float, in("xmm1") y,
            clobber_abi("C"),
        );
    }
    if helper.result == Type::F64 { float } else { helper.result.mask(integer) }
}
