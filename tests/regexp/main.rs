//! The regular expression engine, and the Unicode algorithms beneath it and the string built-ins.

mod generated;
mod patterns;
mod unicode;

use std::ops::Range;

use grivet::regexp::{Flags, Matcher, Regexp, Settings};
use grivet::unicode::{Text, Units};

/// A linear congruential generator.
struct Random(u32);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.0 >> 8) as usize % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

fn regexp(pattern: &str, flags: &str) -> Result<Regexp, grivet::regexp::Error> {
    Regexp::new(Text::from(pattern).units(), Flags::parse(Text::from(flags).units())?)
}

/// One that only interprets, and scans without vectors, or one that compiles at once.
fn matcher(native: bool) -> Matcher {
    Matcher::new(Settings { hot: native.then_some(0), vectors: native })
}

fn groups(matcher: &mut Matcher, regexp: &Regexp, text: Units, start: usize) -> Option<Vec<Option<Range<usize>>>> {
    matcher.search(regexp, text, start, regexp.flags().has(Flags::STICKY), &|| false).unwrap()?;
    Some((0..regexp.group_count()).map(|group| matcher.group(group)).collect())
}
