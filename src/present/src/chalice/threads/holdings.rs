//! The locks and credits, read from the hidden variables that stand for them.

use std::cmp::Ordering;

use heaplight_chalice::events::{
    CREDIT_BALANCE, CREDIT_CHANNEL, ENTRY_MODE, LOCK_MODE, LOCK_OBJECT,
};
use heaplight_solver::Interrupt;

use super::types::{Balance, HeldLock, LockMode};
use crate::symex::view::{Probe, Value};

pub fn locks(probe: &mut Probe) -> Result<Vec<HeldLock>, Interrupt> {
    let mut entries = Vec::new();
    for object in probe.objects() {
        let Some(mode) = probe.apply(ENTRY_MODE, &[object]) else { break };
        if probe.sign(mode)?.is_some() {
            entries.push((object, mode));
        }
    }
    entries.extend(pairs(probe, LOCK_OBJECT, LOCK_MODE));
    let mut locks = Vec::new();
    for (object, mode) in by_reference(probe, entries, |_, _, later| later)? {
        let mode = match probe.sign(mode)? {
            Some(Ordering::Equal) => continue,
            Some(Ordering::Greater) => LockMode::Write,
            Some(Ordering::Less) => LockMode::Read,
            None => LockMode::Perhaps,
        };
        locks.push(HeldLock { object: probe.show(object), mode });
    }
    Ok(locks)
}

pub fn credits(probe: &mut Probe) -> Result<Vec<Balance>, Interrupt> {
    let (parts, mut credits) = (pairs(probe, CREDIT_CHANNEL, CREDIT_BALANCE), Vec::new());
    for (channel, balance) in by_reference(probe, parts, |probe, sum, part| probe.add(sum, part))? {
        let sign = probe.sign(balance)?;
        if sign != Some(Ordering::Equal) {
            let is_debt = sign == Some(Ordering::Less);
            credits.push(Balance {
                channel: probe.show(channel),
                balance: probe.show(balance),
                is_debt,
            });
        }
    }
    Ok(credits)
}

pub fn pairs(probe: &Probe, keys: &str, values: &str) -> Vec<(Value, Value)> {
    probe.variables(keys).into_iter().zip(probe.variables(values)).collect()
}

/// One value for each reference that the user knows, in the order of their first entries.
pub fn by_reference(
    probe: &mut Probe,
    entries: Vec<(Value, Value)>,
    combine: fn(&Probe, Value, Value) -> Value,
) -> Result<Vec<(Value, Value)>, Interrupt> {
    let mut combined: Vec<(Value, Value)> = Vec::new();
    'entries: for (reference, value) in entries {
        let Some(reference) = probe.recognise(reference)? else { continue };
        for earlier in &mut combined {
            if probe.are_equal(earlier.0, reference)? {
                earlier.1 = combine(probe, earlier.1, value);
                continue 'entries;
            }
        }
        combined.push((reference, value));
    }
    Ok(combined)
}
