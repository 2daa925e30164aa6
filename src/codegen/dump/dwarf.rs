//! A DWARF 4 line table, with the least debugging information that leads to it.

use std::collections::HashMap;
use std::ops::Range;

use super::elf::put;
use super::one_line;
use crate::codegen::journal::Piece;

const VERSION: u16 = 4;
const ADDRESS_SIZE: u8 = 8;

/// The one abbreviation, and the end of the table.
#[rustfmt::skip]
const ABBREVIATIONS: &[u8] = &[
    1, 0x11, 0, // DW_TAG_compile_unit, without children
    0x03, 0x08, // DW_AT_name, DW_FORM_string
    0x10, 0x17, // DW_AT_stmt_list, DW_FORM_sec_offset
    0x11, 0x01, // DW_AT_low_pc, DW_FORM_addr
    0x12, 0x07, // DW_AT_high_pc, DW_FORM_data8
    0, 0,
    0,
];

/// The line table's fixed parameters. No special opcode is used, so the line base and range do not matter.
#[rustfmt::skip]
const LINE_PARAMETERS: &[u8] = &[
    1, 1, 1, // least instruction length, operations per instruction, default_is_stmt
    0, 1, 13, // line base, line range, opcode base
    0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, // the standard opcodes' operand counts
    0, // no include directories
];

const DW_LNS_COPY: u8 = 1;
const DW_LNS_ADVANCE_LINE: u8 = 3;
const DW_LNS_SET_FILE: u8 = 4;
const SET_ADDRESS: [u8; 3] = [0, 1 + ADDRESS_SIZE, 2];
const END_SEQUENCE: [u8; 3] = [0, 1, 1];

/// Signed LEB128. A number that is not negative reads the same as unsigned LEB128.
fn leb128(out: &mut Vec<u8>, mut value: i64) {
    while !(-64..64).contains(&value) {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8 & 0x7f);
}

#[derive(Default)]
pub struct Sections {
    info: Vec<u8>,
    line: Vec<u8>,
}

impl Sections {
    pub fn named(&self) -> [(&'static str, &[u8]); 3] {
        let abbreviations = if self.info.is_empty() { &[] } else { ABBREVIATIONS };
        [(".debug_abbrev", abbreviations), (".debug_info", &self.info), (".debug_line", &self.line)]
    }

    /// Adds a compilation unit for the pieces in a range of code, if any has a source.
    pub fn add_unit(&mut self, code: Range<usize>, pieces: &[Piece]) {
        let (mut header, mut program, mut files) = (LINE_PARAMETERS.to_vec(), Vec::new(), HashMap::new());
        for piece in pieces {
            // The line register, while a sequence is open.
            let mut current: Option<u32> = None;
            for (offset, source) in piece.lines.iter().chain([&(piece.code.instructions.len(), None)]) {
                if source.is_some() || current.is_some() {
                    program.extend(SET_ADDRESS);
                    put!(program, (piece.code.instructions.start + offset));
                }
                let Some(source) = source else {
                    program.extend(current.take().into_iter().flat_map(|_| END_SEQUENCE));
                    continue;
                };
                let next_number = files.len() as i64 + 1;
                let file = *files.entry(source.file.clone()).or_insert_with(|| {
                    let name = if source.file.is_empty() { "?".into() } else { one_line(&source.file) };
                    // After the name come its directory, time and size, none of them known.
                    header.extend(name.bytes().chain([0; 4]));
                    next_number
                });
                program.push(DW_LNS_SET_FILE);
                leb128(&mut program, file);
                program.push(DW_LNS_ADVANCE_LINE);
                leb128(&mut program, i64::from(source.line) - i64::from(current.replace(source.line).unwrap_or(1)));
                program.push(DW_LNS_COPY);
            }
        }
        if files.is_empty() {
            return;
        }
        header.push(0);

        let mut unit = Vec::new();
        let (abbreviation_offset, abbreviation) = (0u32, 1u8);
        put!(unit, VERSION, abbreviation_offset, ADDRESS_SIZE, abbreviation);
        unit.extend(b"generated code\0");
        put!(unit, (self.line.len() as u32), code.start, code.len());
        put!(self.info, (unit.len() as u32));
        self.info.extend(unit);

        let length = size_of::<u16>() + size_of::<u32>() + header.len() + program.len();
        put!(self.line, (length as u32), VERSION, (header.len() as u32));
        self.line.extend(header.into_iter().chain(program));
    }
}
