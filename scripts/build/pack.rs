//! Packs JavaScript for `src/host/unpack.rs`, which describes the format.

use std::collections::HashMap;
use std::path::Path;
use std::{fs, io};

const SHORTEST: usize = 3;
const LONGEST: usize = SHORTEST + 15;
const FARTHEST: usize = 1 << 11;

pub fn directory(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        let (from, to) = (from.join(&name), to.join(&name));
        if from.is_dir() { directory(&from, &to)? } else { fs::write(to, pack(&strip(&fs::read_to_string(from)?)))? }
    }
    Ok(())
}

/// The text in ASCII, without margins or lines of comment. No literal may span lines.
fn strip(text: &str) -> Vec<u8> {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"));
    let escape = |unit: u16| if unit < 0x80 { char::from(unit as u8).into() } else { format!("\\u{unit:04x}") };
    lines.collect::<Vec<_>>().join("\n").encode_utf16().map(escape).collect::<String>().into()
}

fn pack(text: &[u8]) -> Vec<u8> {
    let (mut packed, mut places, mut next) = (Vec::new(), HashMap::<_, Vec<usize>>::new(), 0);
    for place in 0..text.len() {
        let rest = &text[place..];
        let earlier = places.entry(rest.first_chunk::<SHORTEST>()).or_default();
        if place == next {
            let shared =
                |start: usize| rest.iter().zip(&text[start..place]).take(LONGEST).take_while(|(a, b)| a == b).count();
            let near = earlier.iter().rev().take_while(|&&start| place - start <= FARTHEST);
            match near.map(|&start| (shared(start), place - start)).max().filter(|&(len, _)| len >= SHORTEST) {
                Some((len, distance)) => {
                    packed.extend(((1 << 15 | (len - SHORTEST) << 11 | (distance - 1)) as u16).to_be_bytes());
                    next += len;
                }
                None => {
                    packed.push(rest[0]);
                    next += 1;
                }
            }
        }
        earlier.push(place);
    }
    packed
}
