//! Seeded patterns and texts, matched in several ways that must agree.

use grivet::unicode::{Text, Units};

use super::{Random, groups, matcher, regexp};

const CHARACTERS: [u32; 18] = [
    0x61, 0x61, 0x61, 0x62, 0x62, 0x63, 0x41, 0x20, 0x0A, 0x31, 0xE9, 0x6B, 0x17F, 0x1F600, 0xD83D, 0xDE00, 0x436,
    0x416,
];
#[rustfmt::skip]
const ATOMS: [&str; 30] = [
    "a", "a", "b", "b", "c", "A", " ", "é", "s", "ж", "😀", "ab", "aabab", r"\ud83d", r"\ude00", ".", "[^]", "[]",
    r"\w", r"\W", r"\s", r"\S", r"\d", "[ab]", "[^a]", "[a-c😀]", r"\p{Ll}", r"\1", r"\2", r"[\q{ab|a|}c]",
];
const OPENERS: [&str; 10] = ["(", "(", "(", "(?:", "(?:", "(?i:", "(?=", "(?!", "(?<=", "(?<!"];
const QUANTIFIERS: [&str; 12] = ["*", "+", "?", "*", "+", "*?", "+?", "??", "{2}", "{0,2}", "{1,3}?", "{9,}"];

fn pattern(random: &mut Random, depth: usize) -> String {
    let mut text = String::new();
    for _ in 0..=random.below(4) {
        match random.below(12) {
            0 => text += random.pick(&["^", "$", r"\b", r"\B"]),
            1 | 2 => text += "|",
            kind => {
                let opener = random.pick(&OPENERS);
                let is_group = kind < 7 && depth > 0;
                text += &if is_group {
                    format!("{opener}{})", pattern(random, depth - 1))
                } else {
                    random.pick(&ATOMS).into()
                };
                if random.below(5) < 2 && !(is_group && opener.ends_with(['=', '!'])) {
                    text += random.pick(&QUANTIFIERS);
                }
            }
        }
    }
    text
}

#[test]
fn native_code_agrees_with_the_interpreter() {
    let mut random = Random(1);
    let (mut interpreter, mut native) = (matcher(false), matcher(true));
    let (mut matches, mut compiled) = (0, 0);
    for _ in 0..4000 {
        let depth = random.below(3);
        let source = pattern(&mut random, depth);
        let flags =
            [["", "", "i"], ["", "m", "s"], ["", "u", "v"], ["", "", "y"]].map(|set| random.pick(&set)).concat();
        let (Ok(slow), Ok(fast)) = (regexp(&source, &flags), regexp(&source, &flags)) else { continue };
        // A back reference turns most optimizations off, and one that is never set matches nothing.
        let plain =
            regexp(&format!(r"(?:{source})(?:(?<z>[])|)\k<z>"), &flags).ok().filter(|_| !source.contains(['1', '2']));
        for _ in 0..6 {
            let mut text = Text::new();
            let alphabet = &CHARACTERS[..random.pick(&[4, 6, 12, 18])];
            (0..random.below(if depth == 0 { 90 } else { 10 }))
                .for_each(|_| text.push_code_point(random.pick(alphabet)));
            let start = random.below(2) * random.below(text.len() + 1);
            let expected = groups(&mut interpreter, &slow, text.units(), start);
            let case = format!("/{source}/{flags} on {text:?} from {start}");
            assert_eq!(groups(&mut native, &fast, text.units(), start), expected, "{case}");
            let wide: Vec<_> = text.units().iter().collect();
            assert_eq!(groups(&mut native, &fast, Units::Utf16(&wide), start), expected, "{case} in UTF-16");
            if let Some(plain) = &plain {
                let found = groups(&mut interpreter, plain, text.units(), start);
                assert_eq!(
                    found.as_ref().map(|all| &all[..slow.group_count()]),
                    expected.as_deref(),
                    "{case}, plainly"
                );
            }
            matches += usize::from(expected.is_some());
        }
        assert!(!slow.is_native());
        compiled += usize::from(fast.is_native());
    }
    assert!(matches > 8000 && compiled > 2500, "{matches} matches, {compiled} compiled");
}
