//! Writes a 64-bit ELF file that has sections and symbols, and nothing to load.

use std::ops::Range;

const HEADER_SIZE: u16 = 64;
const SECTION_HEADER_SIZE: u16 = 64;
const SYMBOL_SIZE: usize = 24;

const ET_EXEC: u16 = 2;
const EM_X86_64: u16 = 62;
const SHT_PROGBITS: u32 = 1;
const SHT_SYMTAB: u32 = 2;
const SHT_STRTAB: u32 = 3;
const SHF_ALLOC: u64 = 2;
const SHF_EXECINSTR: u64 = 4;
const SHN_ABS: u16 = 0xfff1;

/// Appends integers in little-endian order.
macro_rules! put {
    ($out:expr, $($value:expr),+) => {{ $($out.extend_from_slice(&$value.to_le_bytes());)+ }};
}
pub(super) use put;

pub enum Content {
    Code(usize),
    Data(usize),
    Unloaded,
}

/// Numbered as `STT_NOTYPE`, `STT_OBJECT` and `STT_FUNC`. Every symbol is local.
#[derive(Clone, Copy)]
pub enum SymbolKind {
    Label,
    Object,
    Function,
}

#[derive(Clone, Copy)]
pub struct Section(u16);

#[derive(Default)]
struct SectionHeader {
    kind: u32,
    flags: u64,
    address: usize,
    link: u32,
    info: u32,
    entry_size: usize,
}

/// Each table starts with its null entry. One string table serves sections and symbols.
pub struct Elf {
    bytes: Vec<u8>,
    headers: Vec<u8>,
    symbols: Vec<u8>,
    strings: Vec<u8>,
}

impl Default for Elf {
    fn default() -> Elf {
        let (bytes, headers) = (vec![0; HEADER_SIZE.into()], vec![0; SECTION_HEADER_SIZE.into()]);
        Elf { bytes, headers, symbols: vec![0; SYMBOL_SIZE], strings: vec![0] }
    }
}

impl Elf {
    fn add_string(&mut self, text: &str) -> u32 {
        let offset = self.strings.len() as u32;
        self.strings.extend(text.bytes().chain([0]));
        offset
    }

    fn section_count(&self) -> u16 {
        (self.headers.len() / usize::from(SECTION_HEADER_SIZE)) as u16
    }

    fn align(&mut self) -> usize {
        self.bytes.resize(self.bytes.len().next_multiple_of(8), 0);
        self.bytes.len()
    }

    fn append(&mut self, name: u32, header: SectionHeader, bytes: &[u8]) -> Section {
        let (section, offset) = (Section(self.section_count()), self.align());
        let alignment: u64 = if header.kind == SHT_SYMTAB { 8 } else { 1 };
        self.bytes.extend_from_slice(bytes);
        put!(self.headers, name, header.kind, header.flags, header.address, offset, bytes.len());
        put!(self.headers, header.link, header.info, alignment, header.entry_size);
        section
    }

    pub fn add_section(&mut self, name: &str, content: Content, bytes: &[u8]) -> Section {
        let (flags, address) = match content {
            Content::Code(address) => (SHF_ALLOC | SHF_EXECINSTR, address),
            Content::Data(address) => (SHF_ALLOC, address),
            Content::Unloaded => (0, 0),
        };
        let name = self.add_string(name);
        self.append(name, SectionHeader { kind: SHT_PROGBITS, flags, address, ..Default::default() }, bytes)
    }

    /// Without a section, the symbol is absolute.
    pub fn add_symbol(&mut self, name: &str, kind: SymbolKind, section: Option<Section>, range: Range<usize>) {
        let name = self.add_string(name);
        put!(
            self.symbols,
            name,
            (kind as u8),
            0u8,
            section.map_or(SHN_ABS, |section| section.0),
            range.start,
            range.len()
        );
    }

    pub fn finish(mut self) -> Vec<u8> {
        let names = [".symtab", ".strtab"].map(|name| self.add_string(name));
        let (symbols, strings) = (std::mem::take(&mut self.symbols), std::mem::take(&mut self.strings));
        let strtab = self.section_count() + 1;
        // `info` is the index after the last local symbol.
        let (link, info) = (strtab.into(), (symbols.len() / SYMBOL_SIZE) as u32);
        let header = SectionHeader { kind: SHT_SYMTAB, link, info, entry_size: SYMBOL_SIZE, ..Default::default() };
        self.append(names[0], header, &symbols);
        self.append(names[1], SectionHeader { kind: SHT_STRTAB, ..Default::default() }, &strings);

        let (version, entry, program_headers, section_headers, flags) = (1u32, 0u64, 0u64, self.align(), 0u32);
        // 64 bits, little-endian, version 1, System V.
        let mut header = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
        put!(header, ET_EXEC, EM_X86_64, version, entry, program_headers, section_headers, flags, HEADER_SIZE);
        put!(header, 0u16, 0u16, SECTION_HEADER_SIZE, self.section_count(), strtab);
        self.bytes[..header.len()].copy_from_slice(&header);
        self.bytes.append(&mut self.headers);
        self.bytes
    }
}
