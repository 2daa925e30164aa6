//! Known matches, errors and limits.

use std::cell::Cell;

use grivet::regexp::{Abort, Matcher, Settings, validate};
use grivet::unicode::{Text, Units};

use super::{groups, matcher, regexp};

/// The groups of the first match, joined by commas, with `-` for one that is unset.
#[track_caller]
fn check(pattern: &str, flags: &str, text: &str, expected: Option<&str>) {
    let text = Text::from(text);
    for native in [false, true] {
        let found = groups(&mut matcher(native), &regexp(pattern, flags).unwrap(), text.units(), 0).map(|groups| {
            let spell = |group: Option<_>| group.map_or("-".into(), |range| text.units().slice(range).to_string());
            groups.into_iter().map(spell).collect::<Vec<_>>().join(",")
        });
        assert_eq!(found.as_deref(), expected, "native: {native}");
    }
}

#[test]
fn loops_reset_groups_and_refuse_empty_iterations() {
    check("(z)((a+)?(b+)?(c))*", "", "zaacbbbcac", Some("zaacbbbcac,z,ac,a,-,c"));
    check("(a*)*", "", "b", Some(",-"));
    check("(a*)+", "", "b", Some(","));
    check("(?:a?){3}b", "", "ab", Some("ab"));
    check("a{10,12}?b", "", &format!("{}b", "a".repeat(13)), Some("aaaaaaaaaaaab"));
}

#[test]
fn lookarounds() {
    check(r"(?=(a+))a*b\1", "", "baaabac", Some("aba,a"));
    check(r"(.*?)a(?!(a+)b\2c)\2(.*)", "", "baaabaac", Some("baaabaac,ba,-,abaac"));
    check(r"(?<=(\d+)(\d+))$", "", "1053", Some(",1,053"));
    check(r"(?<=\1(a))b", "", "abaab", Some("b,a"));
    check("(?:(?=(a))b|a)", "", "a", Some("a,-"));
}

#[test]
fn case_and_code_points() {
    check("[k-s]+", "i", "ſK", Some("K"));
    check("[k-s]+", "iu", "ſ\u{212A}", Some("ſ\u{212A}"));
    check(r"\P{Lu}", "iu", "A", Some("A"));
    check(r"\P{Lu}", "iv", "a", None);
    check("(?i:a)a", "", "AAa", Some("Aa"));
    check("^.$", "", "😀", None);
    check("^.$", "u", "😀", Some("😀"));
    check(r"\ude00", "u", "😀", None);
    check(r"[\p{Script=Greek}--\p{Lu}]+", "v", "Αθήνα", Some("θήνα"));
    check(r"\p{RGI_Emoji}", "v", "x👩‍👩‍👧y", Some("👩‍👩‍👧"));
    check(r"(?<=^([\q{b|ab}]))c", "v", "abc", Some("c,ab"));
}

#[test]
fn annex_b() {
    check(r"\8\1\c]{,", "", "8\u{1}\\c]{,", Some("8\u{1}\\c]{,"));
    check(r"[\d-x]+\k", "", "1-xk", Some("1-xk"));
}

#[test]
fn errors_name_their_cause() {
    let error = |pattern: &str, flags: &str| {
        let early = validate(Text::from(pattern).units(), Text::from(flags).units()).unwrap_err();
        assert_eq!(regexp(pattern, flags).err().as_ref(), Some(&early));
        early.to_string()
    };
    assert_eq!(error("(", "g"), "Invalid regular expression: /(/g: Unterminated group");
    assert_eq!(error("a", "uv"), "Invalid flags supplied to RegExp constructor 'uv'");
    assert!(error("(?<a>.)(?:(?<a>.)|)", "").ends_with("Duplicate capture group name"));
    assert!(error(r"[^\p{RGI_Emoji}]", "v").ends_with("Negated character class may contain strings"));
    assert!(error(&"(".repeat(100_000), "").ends_with("too deeply nested"));
    assert!(error(&"[".repeat(100_000), "v").ends_with("too deeply nested"));
    assert!(error(&"()".repeat(40_000), "").ends_with("Too many captures"));
}

#[test]
fn the_deepest_pattern_fits_a_small_stack() {
    let pattern = format!("{}a{}", "(b|".repeat(400), ")+".repeat(400));
    let search = move || groups(&mut matcher(true), &regexp(&pattern, "").unwrap(), Text::from("a").units(), 0);
    let found = std::thread::Builder::new().stack_size(512 << 10).spawn(search).unwrap().join().unwrap();
    assert_eq!(found.unwrap().len(), 401);
}

#[test]
fn backtracking_needs_no_native_stack() {
    let text = "ab".repeat(200_000) + "c";
    check("^(?=(?:ab|(a))*c$)", "", &text, Some(",-"));
}

#[test]
fn a_runaway_search_can_be_interrupted() {
    for native in [false, true] {
        let (regexp, polls) = (regexp("(a+)+$", "").unwrap(), Cell::new(0));
        let poll = || polls.replace(polls.get() + 1) == 50;
        let result = matcher(native).search(&regexp, Text::from(&*("a".repeat(80) + "b")).units(), 0, false, &poll);
        assert_eq!((result, regexp.is_native()), (Err(Abort::Interrupted), native));
    }
}

#[test]
fn only_hot_patterns_are_compiled() {
    let (regexp, mut matcher) =
        (regexp(r"(\w+)@", "").unwrap(), Matcher::new(Settings { hot: Some(6000), vectors: false }));
    let text = Text::from("write to me@example");
    for round in 0..1000 {
        assert_eq!(groups(&mut matcher, &regexp, text.units(), 0).unwrap()[1], Some(9..11));
        assert!(round > 10 || !regexp.is_native());
    }
    assert!(regexp.is_native());
    drop(regexp);
    assert_eq!(matcher.code_cache().borrow().used(), 0);
}

#[test]
fn scanning_stays_within_the_pages_of_the_text() {
    const PAGE: usize = 4096;
    // SAFETY: of three new pages only the middle one is made accessible, and the slice covers just that.
    let page = unsafe {
        let pages =
            libc::mmap(std::ptr::null_mut(), 3 * PAGE, libc::PROT_NONE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1, 0);
        assert_eq!(libc::mprotect(pages.byte_add(PAGE), PAGE, libc::PROT_READ | libc::PROT_WRITE), 0);
        std::slice::from_raw_parts_mut(pages.byte_add(PAGE).cast::<u8>(), PAGE)
    };
    page[PAGE - 8..].copy_from_slice(b"abcdefgh");
    // SAFETY: any two bytes are a code unit.
    let (_, wide, _) = unsafe { page.align_to::<u16>() };
    let mut matcher = matcher(true);
    for (pattern, matches) in [("abcdefgh", true), ("abcdefgx", false), (r"\b[^x]*$", true), ("h.", false)] {
        let regexp = regexp(pattern, "").unwrap();
        for length in (8..200).chain([PAGE / 2]) {
            assert_eq!(groups(&mut matcher, &regexp, Units::Latin1(&page[PAGE - length..]), 0).is_some(), matches);
            assert_eq!(groups(&mut matcher, &regexp, Units::Latin1(&page[..length]), 0), None);
            assert_eq!(groups(&mut matcher, &regexp, Units::Utf16(&wide[PAGE / 2 - length..]), 0), None);
        }
        assert!(regexp.is_native());
    }
}
