//! The generated tables against `std`, and the algorithms on text.

use std::cmp::Ordering;

use grivet::unicode::{CaseRule, Collator, NormalForm, Property, Text, Units, is_id_continue, is_id_start};

use super::Random;

#[test]
fn properties_agree_with_std() {
    assert_eq!(char::UNICODE_VERSION, (17, 0, 0), "regenerate the tables with scripts/unicode_tables.py");
    let tests = [
        ("Alphabetic", char::is_alphabetic as fn(char) -> bool),
        ("Lower", char::is_lowercase),
        ("gc=N", char::is_numeric),
        ("ID_Start", |point| !matches!(point, '$' | '_') && is_id_start(point.into())),
        ("IDC", |point| point != '$' && is_id_continue(point.into())),
    ];
    for (name, test) in tests {
        let mut ranges = Property::find(name).unwrap().ranges();
        ranges.sort_unstable();
        let members = ranges.into_iter().flat_map(|(low, high)| low..=high);
        assert!(members.eq(('\0'..=char::MAX).filter(|&point| test(point)).map(u32::from)), "{name}");
    }
}

#[test]
fn orbits_are_the_classes_of_upper_casing() {
    let canonical =
        |unit: u32| match char::from_u32(unit).map(|point| point.to_uppercase().collect::<Vec<_>>()).as_deref() {
            Some(&[upper]) if unit < 0x80 || !upper.is_ascii() => upper.into(),
            _ => unit,
        };
    let mut classes = vec![Vec::new(); 0x10000];
    (0..0x10000).for_each(|unit| classes[canonical(unit) as usize].push(unit));
    for unit in 0..0x10000 {
        let mut orbit: Vec<_> = CaseRule::Upper.orbit(unit).collect();
        orbit.sort_unstable();
        assert_eq!(orbit, classes[canonical(unit) as usize]);
    }
}

#[test]
fn normalization() {
    let forms = [NormalForm::Nfc, NormalForm::Nfd, NormalForm::Nfkc, NormalForm::Nfkd];
    let all = |text: &str| forms.map(|form| form.apply(Text::from(text).units()).to_string());
    assert_eq!(all("\u{1E9B}\u{323}"), ["\u{1E9B}\u{323}", "\u{17F}\u{323}\u{307}", "\u{1E69}", "s\u{323}\u{307}"]);
    assert_eq!(all("\u{AC00}\u{11A8}"), ["각", "\u{1100}\u{1161}\u{11A8}", "각", "\u{1100}\u{1161}\u{11A8}"]);
    assert_eq!(all("\u{958}"), ["\u{915}\u{93C}"; 4]);
}

#[test]
fn dictionary_order() {
    let compare = |collator: Collator, a: &str, b: &str| collator.compare(Text::from(a).units(), Text::from(b).units());
    let sorted =
        [" ", "_", "-", "$", "10", "2", "a", "A", "á", "à", "ab", "ae", "æ", "af", "ø", "oz", "ss", "ß", "Z", "я"];
    for (a, b) in (0..sorted.len()).flat_map(|a| (0..sorted.len()).map(move |b| (a, b))) {
        assert_eq!(compare(Collator::default(), sorted[a], sorted[b]), a.cmp(&b), "{} {}", sorted[a], sorted[b]);
    }
    let numeric = Collator { numeric: true, ..Collator::default() };
    assert_eq!((compare(numeric, "a2", "a10"), compare(numeric, "a01", "a1")), (Ordering::Less, Ordering::Equal));
}

#[test]
fn searching_agrees_with_trying_every_place() {
    let mut random = Random(2);
    for _ in 0..3000 {
        // Long stretches of one letter make the quick method give up.
        let rarity = random.pick(&[2, 10, 200]);
        let other = random.pick(&[0x62, 0x161]);
        let [text, needle] = [900, random.pick(&[3, 12, 90])].map(|length| {
            (0..random.below(length))
                .map(|_| if random.below(rarity) == 0 { other } else { 0x61 })
                .collect::<Vec<u16>>()
        });
        let from = random.below(text.len() + 1);
        let occurs = |start: &usize| text[*start..].starts_with(&needle);
        let expected = ((from..=text.len()).find(occurs), (0..=from).rfind(occurs));
        let (compact, needle) = (Text::from(Units::Utf16(&text)), Text::from(Units::Utf16(&needle)));
        for text in [compact.units(), Units::Utf16(&text)] {
            assert_eq!((text.find(needle.units(), from), text.rfind(needle.units(), from)), expected);
        }
    }
}
