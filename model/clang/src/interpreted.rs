//! The events of a scenario under the checker's interpreter, in the format that `harness.c` prints.

use std::collections::BTreeMap;

use archeck_checker::trace::Action;
use archeck_checker::{Builtin, End, Runner, Scenario, Schedule};
use archeck_reference::{Call, Callback, Event, Made, Value};
use archeck_scenario::Span;
use archeck_scenario::tree::Heap;

/// Each event with its statement, or `None` if the trace was truncated.
pub fn record_events(source: &str) -> crate::Result<Option<Vec<(String, Span)>>> {
    let scenario = Scenario::parse(source)?;
    let replay = Runner::new(&Builtin, &scenario).replay(&Schedule::default(), Heap::Quarantine);
    if replay.trace.dropped > 0 {
        return Ok(None);
    }
    let (mut serials, mut calls, mut events) = (BTreeMap::new(), Vec::new(), Vec::new());
    for step in &replay.trace.steps {
        let Action::Event(event) = step.action else { continue };
        let mut record = |kind, number: i64| events.push((format!("{kind}:{number}"), step.span));
        match event {
            Event::Made(object, Made::Instance(_)) => {
                let serial = serials.len() as i64 + 1;
                serials.insert(object, serial);
                record("new", serial);
            }
            Event::Enter(Callback::Dealloc(object)) => record("dealloc", serials[&object]),
            Event::Call(call) => calls.push(call),
            Event::Return(result) => match (calls.pop(), result) {
                (Some(Call::LoadWeak(_) | Call::LoadWeakRetained(_)), Value::Object(object)) => {
                    record("weak", serials.get(&object).copied().unwrap_or(-1));
                }
                (Some(Call::LoadWeak(_) | Call::LoadWeakRetained(_)), _) => record("weak", 0),
                (Some(Call::RetainCount(_)), Value::Bits(count)) => record("count", count as i64),
                (Some(Call::RetainCount(_)), _) => record("count", 0),
                _ => {}
            },
            _ => {}
        }
    }
    if replay.outcome.end != End::Clean {
        events.push((format!("{:?}", replay.outcome.end), Span::default()));
    }
    Ok(Some(events))
}
