//! A Chrome trace, as torch.profiler exports it: `{"traceEvents": [{"cat": "kernel", "name": "blur", "dur": 30}]}`,
//! or only that list. It is streamed, so its size costs no memory.

use super::Printed;
use super::totals::{Cost, Totals};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use std::io::Read;

#[derive(Deserialize)]
struct Event {
    #[serde(default)]
    cat: Option<String>,
    #[serde(default)]
    name: Option<String>,
    /// In microseconds. Some tools write it as a string.
    #[serde(default)]
    dur: Value,
}

#[derive(Default)]
struct Events {
    kernels: Totals,
    /// They are shown only for a run with no GPU.
    operators: Totals,
}

impl<'de> DeserializeSeed<'de> for &mut Events {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Events {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a list of events")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            if key == "traceEvents" {
                map.next_value_seed(&mut *self)?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(Event { cat, name, dur }) = list.next_element()? {
            let totals = match cat.as_deref() {
                Some("kernel" | "Kernel" | "kernel_dispatch") => &mut self.kernels,
                Some("cpu_op") => &mut self.operators,
                _ => continue,
            };
            if let (Some(name), Some(microseconds)) =
                (name, dur.as_f64().or_else(|| dur.as_str()?.parse().ok()))
            {
                totals.add(1, &name, Cost { calls: 1, microseconds });
            }
        }
        Ok(())
    }
}

/// Where a trace starts in the head of an input, if it has one. A comment or a code fence may stand above it.
pub fn start_in(head: &[u8]) -> Option<usize> {
    let is_above = |line: &&[u8]| matches!(line.first(), Some(b'#' | b'/' | b'`'));
    let start = head.split_inclusive(|it| *it == b'\n').take_while(is_above).map(<[u8]>::len).sum();
    let text = String::from_utf8_lossy(head[start..].trim_ascii_start());
    let is_list = text.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'));
    let is_trace = (text.starts_with('{') && text.contains("\"traceEvents\""))
        || (is_list && text.contains("\"ph\""));
    is_trace.then_some(start)
}

/// A trace that ends early, as that of a killed process does, counts as far as it goes.
pub fn read(input: impl Read) -> Result<Printed, String> {
    let mut events = Events::default();
    let outcome = (&mut events).deserialize(&mut serde_json::Deserializer::from_reader(input));
    let totals = if events.kernels.is_empty() { events.operators } else { events.kernels };
    let mut printed = Printed::default();
    match outcome {
        Err(error) if totals.is_empty() => {
            return Err(format!("the Chrome trace cannot be read: {error}"));
        }
        Err(error) => {
            printed.warnings.push(format!("the Chrome trace is read only up to an error: {error}"))
        }
        Ok(()) if totals.is_empty() => {
            return Err("the Chrome trace has no kernel and no operator".to_owned());
        }
        Ok(()) => {}
    }
    totals.finish(&mut printed);
    Ok(printed)
}
