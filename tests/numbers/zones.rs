//! Local time, which needs a process of its own for each zone. The zones are rules, so no database is needed.

use std::process::Command;

const NEW_YORK: &str = "EST5EDT,M3.2.0,M11.1.0";

fn print_in(zone: &str, code: &str) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_grivet")).env("TZ", zone).args(["-p", code]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim_end().into()
}

#[test]
fn the_offset_changes_at_the_exact_millisecond() {
    let code = "[1710054000000, 1730613600000].flatMap(t => [t - 1, t]).map(t => new Date(t).getHours()).join()";
    assert_eq!(print_in(NEW_YORK, code), "1,3,1,1");
}

#[test]
fn skipped_and_repeated_times_take_the_earlier_offset() {
    assert_eq!(print_in(NEW_YORK, "new Date(2024, 2, 10, 2, 30).toJSON()"), "2024-03-10T07:30:00.000Z");
    assert_eq!(print_in(NEW_YORK, "new Date('2024-03-10 03:30').toJSON()"), "2024-03-10T07:30:00.000Z");
    assert_eq!(print_in(NEW_YORK, "new Date(2024, 10, 3, 1, 30).toJSON()"), "2024-11-03T05:30:00.000Z");
}

#[test]
fn noon_stays_noon_for_more_years_than_the_cache_holds() {
    let code = "let date = new Date(2010, 0, 1, 12), summer = 0;
        for (let day = 0; day < 3652; day++, date.setDate(date.getDate() + 1)) summer += date.getUTCHours() === 16;
        `${summer} ${date}`";
    assert_eq!(print_in(NEW_YORK, code), "2380 Wed Jan 01 2020 12:00:00 GMT-0500 (Eastern Standard Time)");
}

#[test]
fn a_zone_without_a_name_shows_its_offset() {
    assert_eq!(print_in("<+0545>-5:45", "new Date(0).toTimeString()"), "05:45:00 GMT+0545 (GMT+05:45)");
}
