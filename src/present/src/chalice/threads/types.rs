use heaplight_source::Span;
use serde::Serialize;
use ts_rs::TS;

use crate::symex::view::AmountView;

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ThreadsView {
    pub parties: Vec<Party>,
    pub locks: Vec<HeldLock>,
    pub credits: Vec<Balance>,
    /// In each chain, every level is known to be below the next.
    pub chains: Vec<Vec<String>>,
    /// Pairs of levels of which neither is known to be below the other.
    pub unordered: Vec<[String; 2]>,
    /// Whether the step fails as two levels might not be in order.
    pub order_fails: bool,
}

/// A thread, a monitor or a channel that the path has dealt with.
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Party {
    pub kind: PartyKind,
    pub name: String,
    /// Code in it stands between backticks.
    pub state: String,
    /// The latest statement that dealt with it.
    pub origin: Span,
    /// Whether that statement is the step's own.
    pub is_active: bool,
    /// The permissions that this statement has moved.
    pub cargo: Vec<Cargo>,
    /// Whether they went to the party, and did not come from it.
    pub has_cargo: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum PartyKind {
    Thread,
    Monitor,
    Channel,
}

#[derive(Debug, Serialize, TS)]
pub struct Cargo {
    pub location: String,
    pub amount: AmountView,
}

#[derive(Debug, Serialize, TS)]
pub struct HeldLock {
    pub object: String,
    pub mode: LockMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum LockMode {
    Write,
    Read,
    /// It depends on something that the path leaves open.
    Perhaps,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Balance {
    pub channel: String,
    pub balance: String,
    pub is_debt: bool,
}
