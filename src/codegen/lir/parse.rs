//! Reads the text that the [printer](super::Printer) writes, so that tests can be text in, text out. It does not
//! read `vector`, whose body is printed as a comment.

use std::collections::HashMap;
use std::fmt::Debug;
use std::str::FromStr;

use super::op::Sig;
use super::print::word;
use super::{Access, Alias, Block, Builder, Cond, Exit, FloatCond, Helper, Kind, Mem, Op, Type, Val};

/// Builds the graph that `text` describes, through the builder's filters. Names are free, and `;` starts a comment.
pub fn parse(text: &str, builder: &mut Builder, helpers: &[&'static Helper]) -> Result<(), String> {
    let lines = || text.lines().filter_map(|line| line.split(';').next()).filter(|line| !line.trim().is_empty());
    let (values, blocks, exits) = Default::default();
    let mut parser = Parser { builder, helpers, values, blocks, exits };
    let explain = |line: &str, fault: String| format!("{fault}, in `{}`", line.trim());
    for line in lines().filter(|line| line.contains(':')) {
        parser.declare(&words(line)).map_err(|fault| explain(line, fault))?;
    }
    for line in lines() {
        let (inst, exit) = line.split_once("->").unwrap_or((line, ""));
        let done =
            if line.contains(':') { parser.start(&words(line)) } else { parser.inst(&words(inst), &words(exit)) };
        done.map_err(|fault| explain(line, fault))?;
    }
    Ok(())
}

/// The punctuation that only separates is dropped.
fn words(line: &str) -> Vec<&str> {
    line.split([' ', '\t', ',', '(', ')', '[', ']', ':', '#', '@']).filter(|word| !matches!(*word, "" | "+")).collect()
}

fn number<T: FromStr>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("`{text}` is not a number"))
}

fn one_of<T: Copy + Debug>(items: &[T], text: &str) -> Result<T, String> {
    items.iter().copied().find(|item| word(item) == text).ok_or_else(|| format!("`{text}` is unknown"))
}

fn look_up<T: Copy>(names: &HashMap<&str, T>, name: &str) -> Result<T, String> {
    names.get(name).copied().ok_or_else(|| format!("`{name}` is not defined"))
}

struct Parser<'a> {
    builder: &'a mut Builder,
    helpers: &'a [&'static Helper],
    values: HashMap<&'a str, Val>,
    blocks: HashMap<&'a str, Block>,
    exits: HashMap<&'a str, Exit>,
}

impl<'a> Parser<'a> {
    fn params<'b>(header: &'b [&'a str]) -> impl Iterator<Item = &'b [&'a str]> {
        header.get(1..).unwrap_or_default().chunks_exact(2).filter(|pair| pair[0] != "join")
    }

    fn declare(&mut self, header: &[&'a str]) -> Result<(), String> {
        let types = Parser::params(header).map(|pair| one_of(&[Type::I32, Type::I64, Type::F64], pair[1]));
        let types = types.collect::<Result<Vec<_>, _>>()?;
        let block = if self.blocks.is_empty() {
            self.builder.begin(&types);
            Block::ENTRY
        } else if header.contains(&"join") || !types.is_empty() {
            self.builder.new_join(&types)
        } else {
            self.builder.new_block()
        };
        if header.contains(&"cold") {
            self.builder.mark_cold(block);
        }
        if let [.., "join", "trips", trips] = header {
            self.builder.expect_trips(block, number(trips)?);
        }
        let name = header.first().ok_or("a block needs a name")?;
        self.blocks.insert(name, block).map_or(Ok(()), |_| Err("the block is defined twice".into()))
    }

    fn start(&mut self, header: &[&'a str]) -> Result<(), String> {
        let block = look_up(&self.blocks, header[0])?;
        if block != Block::ENTRY {
            self.builder.current_block().map_or(Ok(()), |_| Err("the block before has no terminator"))?;
            self.builder.start(block);
        }
        self.values.extend(Parser::params(header).map(|pair| pair[0]).zip(self.builder.graph().params(block).iter()));
        Ok(())
    }

    fn value(&mut self, text: &str) -> Result<Val, String> {
        let hexadecimal = |digits: &str| u64::from_str_radix(digits.strip_prefix("0x")?, 16).ok();
        Ok(match text {
            "context" => Val::CONTEXT,
            "frame" => Val::FRAME,
            _ if let Some(&val) = self.values.get(text) => val,
            _ if let Some(bits) = text.strip_suffix('F').and_then(hexadecimal) => {
                self.builder.constant(Type::F64, bits)
            }
            _ if let Some(digits) = text.strip_suffix('L') => {
                self.builder.i64(hexadecimal(digits).map_or_else(|| number(digits), |bits| Ok(bits as i64))?)
            }
            _ if let Ok(int) = text.parse() => self.builder.i32(int),
            _ => self.builder.f64(text.parse().map_err(|_| format!("`{text}` is not defined"))?),
        })
    }

    fn values(&mut self, texts: &[&str]) -> Result<Vec<Val>, String> {
        texts.iter().map(|text| self.value(text)).collect()
    }

    fn exit(&mut self, words: &[&'a str]) -> Result<Exit, String> {
        let (name, rest) = words.split_first().ok_or("the exit is missing")?;
        if let [id, snapshot @ ..] = rest {
            let snapshot = self.values(snapshot)?;
            self.exits.insert(name, self.builder.new_exit(number(id)?, &snapshot));
        }
        look_up(&self.exits, name)
    }

    fn inst(&mut self, words: &[&'a str], exit: &[&'a str]) -> Result<(), String> {
        let (result, mnemonic, rest) = match words {
            [result, "=", mnemonic, rest @ ..] => (Some(*result), *mnemonic, rest),
            [mnemonic, rest @ ..] => (None, *mnemonic, rest),
            [] => return Err("the operation is missing".into()),
        };
        self.builder.current_block().ok_or("no block is open")?;
        let (name, detail) = mnemonic.split_once('.').unwrap_or((mnemonic, ""));
        let mut operands = rest.to_vec();
        let op = match (name, rest) {
            ("cmp", _) => Op::Cmp(one_of(&Cond::ALL, detail)?),
            ("fcmp", _) => Op::FCmp(one_of(&FloatCond::ALL, detail)?),
            ("is", _) => Op::Is(one_of(&Kind::ALL, detail)?),
            ("unbox", _) => Op::Unbox(one_of(&Kind::ALL, detail)?),
            ("box", [_]) => Op::Box(one_of(&Kind::ALL, detail)?),
            ("load", [_, _, ..]) => Op::Load(Parser::access(detail, &mut operands, 1)?),
            ("store", [_, _, _, ..]) => Op::Store(Parser::access(detail, &mut operands, 2)?),
            ("alloc", _) => Op::Alloc(number(detail)?),
            ("call", _) => Op::Call(self.helpers.iter().find(|helper| helper.name == detail).ok_or("unknown helper")?),
            ("call_trace", _) => Op::CallTrace(number(detail)?),
            ("guard", _) => Op::Guard(one_of(&[false, true], detail)?, self.exit(exit)?),
            ("tick", _) => Op::Tick(self.exit(exit)?),
            ("exit", _) => Op::Exit(self.exit(exit)?),
            ("jump", [_, ..]) => Op::Jump(look_up(&self.blocks, operands.remove(0))?),
            ("branch", [cond, then, otherwise]) => {
                let cond = self.value(cond)?;
                self.builder.branch(cond, look_up(&self.blocks, then)?, look_up(&self.blocks, otherwise)?);
                return Ok(());
            }
            ("switch", [_, _, ..]) => {
                let targets = operands.drain(1..).map(|target| look_up(&self.blocks, target));
                Op::Switch(self.builder.new_table(&targets.collect::<Result<Vec<_>, _>>()?))
            }
            _ => *Op::PLAIN.iter().find(|op| op.name() == name && **op != Op::Param).ok_or("unknown operation")?,
        };
        if op.row().operands != [Sig::Own] && op.row().operands.len() != operands.len() {
            return Err("the number of operands is wrong".into());
        }
        let args = self.values(&operands)?;
        let val = self.builder.emit(op, &args);
        self.values.extend(result.map(|name| (name, val)));
        Ok(())
    }

    /// Reads `alias values... [index * scale] [disp]`, and leaves the values and the index in `words`.
    fn access(mem: &str, words: &mut Vec<&str>, values: usize) -> Result<Access, String> {
        let class = words.remove(0);
        let (class, parts) = class.split_once('.').map_or((class, Ok(Access::ALL_PARTS)), |(a, b)| (a, number(b)));
        let mut access = Access { parts: parts?, ..Access::new(one_of(&Mem::ALL, mem)?, Alias(number(class)?), 0) };
        let mut count = values;
        if let [_, "*", scale, ..] = words[values..] {
            access.scale = number(scale)?;
            words.drain(values + 1..values + 3);
            count += 1;
        }
        access.disp = words.get(count).map_or(Ok(0), |disp| number(disp))?;
        words.truncate(count);
        Ok(access)
    }
}
