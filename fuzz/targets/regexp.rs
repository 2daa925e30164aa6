//! A pattern matches alike interpreted and as machine code. The input is the flags, the pattern and the text, with a
//! line break after each of the first two.

#![no_main]

use std::cell::Cell;
use std::ops::Range;

use grivet::regexp::{Flags, Matcher, Regexp, Settings};
use grivet::unicode::Text;

/// How often a search may ask whether to give up before it is told to.
const PATIENCE: u32 = 3;

/// The groups of the first match, unless the pattern is refused or the search takes too long.
fn search(flags: Flags, pattern: &Text, text: &Text, is_native: bool) -> Option<Vec<Option<Range<usize>>>> {
    let regexp = Regexp::new(pattern.units(), flags).ok()?;
    let mut matcher = Matcher::new(Settings { hot: is_native.then_some(0), vectors: is_native });
    let polls = Cell::new(0);
    let gives_up = || polls.replace(polls.get() + 1) >= PATIENCE;
    let found = matcher.search(&regexp, text.units(), 0, flags.has(Flags::STICKY), &gives_up).ok()?;
    Some(found.map_or(Vec::new(), |_| (0..regexp.group_count()).map(|group| matcher.group(group)).collect()))
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let parts: Vec<Text> = input.splitn(3, '\n').map(Text::from).collect();
    if let [flags, pattern, text] = &parts[..]
        && let Ok(flags) = Flags::parse(flags.units())
        && let [Some(interpreted), Some(native)] = [false, true].map(|native| search(flags, pattern, text, native))
    {
        assert_eq!(native, interpreted);
    }
});
