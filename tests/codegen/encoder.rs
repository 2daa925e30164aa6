//! Encodes every form of instruction with every register and the awkward operands, and has objdump read it back.

use std::process::Command;

use grivet::codegen::x64::*;

const START: usize = 0x10000;
const DATA: usize = 0x4000_0000;

fn gpr(reg: Gpr, size: Size) -> String {
    let (number, stem) = (reg as usize, ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"].get(reg as usize));
    match (stem, size) {
        (Some(stem), Size::Byte) => format!("{}l", stem.trim_end_matches('x')),
        (Some(stem), _) => format!("{}{stem}", ["", "", "e", "r"][size as usize]),
        (None, _) => format!("r{number}{}", ["b", "w", "d", ""][size as usize]),
    }
}

fn xmm(reg: Xmm, encoding: Encoding) -> String {
    format!("{}mm{}", if encoding == Encoding::Avx256 { 'y' } else { 'x' }, reg as u8)
}

/// A rip-relative address is written as what it resolves to.
fn address(addr: Addr) -> String {
    let Addr::Sum { base, index, scale, disp } = addr else { return format!("[{DATA:#x}]") };
    let mut text = base.map_or(String::new(), |base| gpr(base, Size::Qword));
    if let Some(index) = index {
        text += &format!("{}{}*{scale}", if base.is_some() { "+" } else { "" }, gpr(index, Size::Qword));
    }
    if disp != 0 || matches!(base, None | Some(Gpr::Rbp | Gpr::R13)) {
        text += &format!("{}{:#x}", if disp < 0 { '-' } else { '+' }, disp.unsigned_abs());
    }
    format!("[{text}]")
}

fn rm(operand: Rm<Gpr>, size: Size) -> String {
    match operand {
        Rm::Reg(reg) => gpr(reg, size),
        Rm::Mem(addr) => format!("{} PTR {}", format!("{size:?}").to_uppercase(), address(addr)),
    }
}

/// The size of a vector instruction's memory operand follows from its name, so `?` stands for any.
fn xmm_rm(operand: Rm<Xmm>, encoding: Encoding) -> String {
    match operand {
        Rm::Reg(reg) => xmm(reg, encoding),
        Rm::Mem(addr) => format!("? PTR {}", address(addr)),
    }
}

fn imm(value: i32, size: Size) -> String {
    format!("{:#x}", value as u64 & u64::MAX >> (64 - 8 * size.bytes()))
}

fn cc_name(cc: Cc) -> String {
    format!("{cc:?}").to_lowercase()
}

struct Listing {
    asm: Assembler,
    expected: Vec<String>,
    /// A few addresses that between them need each prefix bit and each special case.
    addresses: Vec<Addr>,
}

macro_rules! case {
    ($listing:ident.$method:ident($($arg:expr),*), $($text:tt)*) => {{
        $listing.asm.$method($($arg),*);
        $listing.expected.push(format!($($text)*));
    }};
}

impl Listing {
    fn new() -> Listing {
        let mut asm = Assembler::default();
        asm.begin(0..1 << 31);
        let mut addresses = [Gpr::Rax, Gpr::Rsp, Gpr::Rbp, Gpr::R12, Gpr::R13].map(|base| Addr::at(base, 0)).to_vec();
        addresses.extend([Addr::indexed(Gpr::Rbx, Gpr::R12, 4, -8), Addr::indexed(Gpr::R9, Gpr::Rbp, 8, 4096)]);
        addresses.push(asm.constant(1).into());
        Listing { asm, expected: Vec::new(), addresses }
    }

    fn operands<R: Copy>(&self, registers: [R; 16]) -> Vec<Rm<R>> {
        registers.into_iter().map(Rm::Reg).chain(self.addresses.iter().copied().map(Rm::Mem)).collect()
    }

    fn check(mut self, name: &str) {
        let mut bytes = Vec::new();
        self.asm.lay_out();
        self.asm.link(START, DATA, &mut bytes);
        let path = format!("{}/encoder-{name}-{}.bin", env!("CARGO_TARGET_TMPDIR"), std::process::id());
        std::fs::write(&path, bytes).unwrap();
        let flags = ["-D", "-bbinary", "-mi386:x86-64", "-Mintel", "--no-show-raw-insn"];
        let output =
            Command::new("objdump").args(flags).arg(format!("--adjust-vma={START}")).arg(&path).output().unwrap();
        std::fs::remove_file(&path).unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        let actual: Vec<String> =
            text.lines().filter_map(|line| line.split_once(":\t")).map(|(_, inst)| tidy(inst)).collect();
        for (actual, expected) in actual.iter().zip(&self.expected) {
            let any_size = expected.split_once("? PTR");
            let matches = any_size.is_some_and(|(before, after)| {
                let size = actual.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
                size.is_some_and(|size| size.ends_with("WORD PTR") || size == "BYTE PTR")
            });
            assert!(matches || actual == expected, "meant `{expected}`, but objdump reads `{actual}`");
        }
        assert_eq!(actual.len(), self.expected.len());
    }
}

fn tidy(inst: &str) -> String {
    let mut inst = inst.to_string();
    if let (Some(start), Some((code, target))) = (inst.find("[rip"), inst.split_once('#')) {
        inst = format!("{}[{}{}", &code[..start], target.trim(), &code[code.find(']').unwrap()..]);
    }
    inst.split_whitespace().collect::<Vec<_>>().join(" ")
}

const WIDE: [Size; 2] = [Size::Dword, Size::Qword];
const IMMEDIATES: [i32; 8] = [0, 2, 127, 128, -128, -129, i32::MAX, i32::MIN];

#[test]
fn every_address() {
    let mut l = Listing::new();
    let indices = Gpr::ALL.into_iter().filter(|&reg| reg != Gpr::Rsp).map(Some).chain([None]);
    for (base, index) in
        indices.flat_map(|index| Gpr::ALL.map(Some).into_iter().chain([None]).map(move |base| (base, index)))
    {
        for (scale, disp) in [1, 2, 4, 8].into_iter().flat_map(|scale| IMMEDIATES.map(|disp| (scale, disp))) {
            let addr = Addr::Sum { base, index, scale, disp };
            if index.is_some() || (base.is_some() && scale == 1) {
                case!(l.lea(Size::Qword, Gpr::R10, addr), "lea r10,{}", address(addr));
                let source = xmm_rm(addr.into(), Encoding::Avx256);
                case!(l.vector_unary(Encoding::Avx256, VectorUnary::Movdqu, Xmm::X1, addr), "vmovdqu ymm1,{source}");
            }
        }
    }
    case!(l.lea(Size::Qword, Gpr::Rax, Addr::Sum { base: None, index: None, scale: 1, disp: 64 }), "lea rax,ds:0x40");
    l.check("addresses");
}

#[test]
fn integer_instructions_on_two_operands() {
    let mut l = Listing::new();
    for (reg, operand) in l.operands(Gpr::ALL).into_iter().flat_map(|operand| Gpr::ALL.map(|reg| (reg, operand))) {
        for size in Size::ALL {
            let (r, m) = (gpr(reg, size), rm(operand, size));
            case!(l.mov(size, reg, operand), "mov {r},{m}");
            case!(l.test(size, operand, reg), "test {m},{r}");
            for &op in Alu::ALL {
                case!(l.alu(op, size, reg, operand), "{} {r},{m}", op.mnemonic());
                if let Rm::Mem(addr) = operand {
                    case!(l.alu_store(op, size, addr, reg), "{} {m},{r}", op.mnemonic());
                }
            }
            if let Rm::Mem(addr) = operand {
                case!(l.store(size, addr, reg), "mov {m},{r}");
            }
        }
        for size in WIDE {
            let (r, m) = (gpr(reg, size), rm(operand, size));
            case!(l.imul(size, reg, operand), "imul {r},{m}");
            case!(l.bt(size, operand, reg), "bt {m},{r}");
            case!(l.rorx(size, reg, operand, 7), "rorx {r},{m},0x7");
            for value in [-128, 128] {
                case!(l.imul_imm(size, reg, operand, value), "imul {r},{m},{}", imm(value, size));
            }
            for &op in BitScan::ALL {
                case!(l.bit_scan(op, size, reg, operand), "{} {r},{m}", op.mnemonic());
            }
            let cc = Cc::ALL[l.expected.len() % 16];
            case!(l.cmov(cc, size, reg, operand), "cmov{} {r},{m}", cc_name(cc));
            for op in [Shift::Shl, Shift::Shr, Shift::Sar] {
                let count = Gpr::ALL[l.expected.len() % 16];
                case!(l.shift_bmi2(op, size, reg, operand, count), "{}x {r},{m},{}", op.mnemonic(), gpr(count, size));
            }
            for (&op, from) in Extend::ALL.iter().zip([Size::Byte, Size::Word, Size::Byte, Size::Word, Size::Dword]) {
                if from < size {
                    case!(l.extend(op, size, reg, operand), "{} {r},{}", op.mnemonic(), rm(operand, from));
                }
            }
            if let Rm::Mem(addr) = operand {
                case!(l.lea(size, reg, addr), "lea {r},{}", address(addr));
            }
        }
    }
    l.check("binary");
}

#[test]
fn integer_instructions_on_one_operand() {
    let mut l = Listing::new();
    for operand in l.operands(Gpr::ALL) {
        for size in Size::ALL {
            let m = rm(operand, size);
            for value in IMMEDIATES {
                let n = imm(value, size);
                case!(l.test_imm(size, operand, value), "test {m},{n}");
                for &op in Alu::ALL {
                    case!(l.alu_imm(op, size, operand, value), "{} {m},{n}", op.mnemonic());
                }
                if let Rm::Mem(addr) = operand {
                    case!(l.store_imm(size, addr, value), "mov {m},{n}");
                }
            }
            for &op in Shift::ALL {
                case!(l.shift_imm(op, size, operand, 1), "{} {m},1", op.mnemonic());
                case!(l.shift_imm(op, size, operand, 31), "{} {m},0x1f", op.mnemonic());
                case!(l.shift_cl(op, size, operand), "{} {m},cl", op.mnemonic());
            }
            for &op in Unary::ALL {
                case!(l.unary(op, size, operand), "{} {m}", op.mnemonic());
            }
        }
        for cc in Cc::ALL {
            case!(l.setcc(cc, operand), "set{} {}", cc_name(cc), rm(operand, Size::Byte));
        }
        case!(l.call_indirect(operand), "call {}", rm(operand, Size::Qword));
        case!(l.jmp_indirect(operand), "jmp {}", rm(operand, Size::Qword));
    }
    for reg in Gpr::ALL {
        let r = gpr(reg, Size::Qword);
        case!(l.push(reg), "push {r}");
        case!(l.pop(reg), "pop {r}");
        case!(l.mov_imm(reg, 0xffff_ffff), "mov {},0xffffffff", gpr(reg, Size::Dword));
        case!(l.mov_imm(reg, -0x8000_0000i64 as u64), "mov {r},0xffffffff80000000");
        case!(l.mov_imm(reg, 1 << 32), "movabs {r},0x100000000");
    }
    for value in IMMEDIATES {
        case!(l.push_imm(value), "push {}", imm(value, Size::Qword));
    }
    case!(l.extend_sign_into_rdx(Size::Dword), "cdq");
    case!(l.extend_sign_into_rdx(Size::Qword), "cqo");
    case!(l.ret(), "ret");
    case!(l.vzeroupper(), "vzeroupper");
    l.check("unary");
}

/// Whether an instruction exists in an encoding.
fn exists(mnemonic: &str, encoding: Encoding) -> bool {
    let is_scalar = ["sd", "ss", "movd", "2si"].iter().any(|suffix| mnemonic.ends_with(suffix));
    match encoding {
        Encoding::Sse => mnemonic != "blendvpd",
        Encoding::Avx128 => true,
        Encoding::Avx256 => !is_scalar,
    }
}

#[test]
fn vector_instructions() {
    let mut l = Listing::new();
    for encoding in [Encoding::Sse, Encoding::Avx128, Encoding::Avx256] {
        let v = if encoding == Encoding::Sse { "" } else { "v" };
        for (dst, operand) in l.operands(Xmm::ALL).into_iter().flat_map(|operand| Xmm::ALL.map(|dst| (dst, operand))) {
            let (d, m) = (xmm(dst, encoding), xmm_rm(operand, encoding));
            let left = if encoding == Encoding::Sse { dst } else { Xmm::ALL[l.expected.len() % 16] };
            let dl = if encoding == Encoding::Sse { d.clone() } else { format!("{d},{}", xmm(left, encoding)) };
            for &op in VectorBinary::ALL.iter().filter(|op| exists(op.mnemonic(), encoding)) {
                case!(l.vector(encoding, op, dst, left, operand), "{v}{} {dl},{m}", op.mnemonic());
            }
            for &op in VectorBinaryImm::ALL.iter().filter(|op| exists(op.mnemonic(), encoding)) {
                let last = if op == VectorBinaryImm::Blendvpd { xmm(Xmm::X9, encoding) } else { "0x90".into() };
                case!(l.vector_imm(encoding, op, dst, left, operand, 0x90), "{v}{} {dl},{m},{last}", op.mnemonic());
            }
            for &op in VectorUnary::ALL.iter().filter(|op| exists(op.mnemonic(), encoding)) {
                if matches!(operand, Rm::Mem(_)) || !matches!(op, VectorUnary::Movsd | VectorUnary::Movss) {
                    case!(l.vector_unary(encoding, op, dst, operand), "{v}{} {d},{m}", op.mnemonic());
                }
            }
            for &op in VectorStore::ALL.iter().filter(|op| exists(op.mnemonic(), encoding)) {
                if let Rm::Mem(addr) = operand {
                    case!(l.vector_store(encoding, op, addr, dst), "{v}{} {m},{d}", op.mnemonic());
                }
            }
        }
        for (reg, operand) in l.operands(Gpr::ALL).into_iter().flat_map(|operand| Xmm::ALL.map(|reg| (reg, operand))) {
            for size in WIDE {
                let (x, m) = (xmm(reg, encoding), rm(operand, size));
                let name = |name: &'static str| if (name, size) == ("movd", Size::Qword) { "movq" } else { name };
                for &op in FromGpr::ALL.iter().filter(|op| exists(op.mnemonic(), encoding)) {
                    let x = if op == FromGpr::Cvtsi2sd && v == "v" { format!("{x},{x}") } else { x.clone() };
                    case!(l.gpr_to_vector(encoding, op, size, reg, operand), "{v}{} {x},{m}", name(op.mnemonic()));
                }
                for &op in ToGpr::ALL.iter().filter(|op| exists(op.mnemonic(), encoding)) {
                    if let Rm::Reg(dst) = operand {
                        case!(l.vector_to_gpr(encoding, op, size, dst, reg), "{v}{} {m},{x}", name(op.mnemonic()));
                    }
                }
            }
        }
    }
    l.check("vector");
}

/// Each letter of a form is an operand: `r` the register, `l` the left one and `m` the register or memory; in capitals
/// if it has 128 bits. `i` is an immediate, and `k` a mask register.
#[test]
fn packed_instructions() {
    use Packed::*;
    let mut l = Listing::new();
    for &op in Packed::ALL {
        let form = match op {
            Load | Sqrtpd | Ptest => "rm",
            Store => "mr",
            StoreQword | StoreDword => "MR",
            Extracti128 => "Mri",
            Pbroadcastd | Pbroadcastq | Cvtps2pd | Cvtdq2pd => "rM",
            Pmovsxbd | Pmovzxbd | Pmovsxwd | Pmovzxwd | Pmovsxdq | Pmovzxdq => "rM",
            Cvtpd2ps | Cvttpd2dq => "Rm",
            Roundpd | Pshufd => "rmi",
            Cmppd | Pblendd => "rlmi",
            Blendvps => "rlmk",
            _ => "rlm",
        };
        let width = if form == "MR" { Encoding::Avx128 } else { Encoding::Avx256 };
        let operands = l.operands(Xmm::ALL).into_iter().filter(|operand| form != "MR" || matches!(operand, Rm::Mem(_)));
        for (reg, operand) in operands.flat_map(|operand| Xmm::ALL.map(|reg| (reg, operand))) {
            let left = Xmm::ALL[15 - reg as usize];
            let text = |letter: char| {
                let width = if letter.is_uppercase() { Encoding::Avx128 } else { width };
                match letter.to_ascii_lowercase() {
                    'r' => xmm(reg, width),
                    'l' => xmm(left, width),
                    'm' => xmm_rm(operand, width),
                    'k' => xmm(Xmm::X9, width),
                    _ => "0x90".into(),
                }
            };
            let (left, imm) = (form.contains('l').then_some(left), form.ends_with(['i', 'k']).then_some(0x90));
            let texts: Vec<String> = form.chars().map(text).collect();
            case!(l.packed(width, op, reg, left, operand, imm), "{} {}", op.mnemonic(), texts.join(","));
        }
    }
    l.check("packed");
}

#[test]
fn jumps_are_short_exactly_when_they_can_be() {
    let mut l = Listing::new();
    let mut at = START;
    let fill = |l: &mut Listing, count: usize| (0..count).for_each(|_| case!(l.ret(), "ret"));
    for (cc, distance) in Cc::ALL.map(Some).into_iter().chain([None]).flat_map(|cc| [0, 126, 127, 128].map(|n| (cc, n)))
    {
        let (name, long) = cc.map_or(("jmp".into(), 5), |cc| (format!("j{}", cc_name(cc)), 6));
        let jump = |l: &mut Listing, label, target: usize| match cc {
            Some(cc) => case!(l.jcc(cc, label), "{name} {target:#x}"),
            None => case!(l.jmp(label), "{name} {target:#x}"),
        };
        let ahead = l.asm.new_label();
        at += distance + if distance <= 127 { 2 } else { long };
        jump(&mut l, ahead, at);
        fill(&mut l, distance);
        l.asm.bind(ahead);
        fill(&mut l, distance);
        jump(&mut l, ahead, at);
        case!(l.jump_long(cc, Target::Label(ahead)), "{name} {at:#x}");
        at += distance + long + if distance <= 126 { 2 } else { long };
    }
    case!(l.call_address(0x1234), "call 0x1234");
    l.check("jumps");
}

#[test]
fn the_manual_lists_every_row_of_the_tables() {
    let manual = include_str!("../../docs/auditing.md");
    macro_rules! mnemonics {
        ($($table:ident),*) => { [$($table::ALL.iter().map(|op| op.mnemonic()).collect::<Vec<_>>()),*].concat() };
    }
    let integer = mnemonics!(Alu, Shift, Unary, BitScan, Extend);
    let vector = mnemonics!(VectorBinary, VectorBinaryImm, VectorUnary, VectorStore, ToGpr, FromGpr);
    for name in integer.into_iter().chain(vector) {
        let is_listed = ["`", "`(v)", "`v"].iter().any(|prefix| manual.contains(&format!("{prefix}{name}`")));
        assert!(is_listed, "docs/auditing.md does not list {name}");
    }
}
