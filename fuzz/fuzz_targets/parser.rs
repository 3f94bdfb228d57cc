//! Any text as a scenario: the parser, the printer, the lowering and the schedule reader.
#![no_main]

use archeck_checker::{Scenario, Schedule};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    archeck_scenario::round_trip(&text);
    if let Ok(scenario) = archeck_scenario::parse(&text).and_then(|it| Scenario::new(&it))
        && let Some(schedule) = &scenario.schedule
    {
        assert_eq!(Schedule::from_words(&schedule.to_words()), Ok(Some(schedule.clone())));
    }
});
