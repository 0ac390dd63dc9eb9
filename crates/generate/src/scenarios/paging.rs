//! Gives code that cuts a page out of a list enough elements, and a page that lies inside them.

use rustc_hash::FxHashMap;

use crate::executor::Trace;
use crate::inputs::{Choice, Choices, Slot, SlotInfo};
use crate::words::words;

/// With pages of two, the page number 1 is a full page whether pages are counted from 0 or from 1, and more follow it.
const LENGTH: usize = 5;

pub fn paging_choices(trace: &Trace, slots: &FxHashMap<Slot, SlotInfo>) -> Choices {
    let mut choices: Choices = trace.paged.iter().map(|&slot| (slot, Choice::Length(LENGTH))).collect();
    let is_number = |slot: &Slot| trace.inputs.get(slot).is_some_and(|input| input.data.number().is_some());
    for (&slot, info) in slots.iter().filter(|(slot, _)| !trace.paged.is_empty() && is_number(slot)) {
        let value = match words(&info.name).as_str() {
            "page" | "page number" | "page no" | "page index" | "offset" | "skip" | "start" | "from" => 1,
            "size" | "page size" | "per page" | "limit" | "take" | "max" | "n" | "top" => 2,
            _ => continue,
        };
        choices.insert(slot, Choice::Integer(value));
    }
    choices
}
