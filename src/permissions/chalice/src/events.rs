//! What a view needs in order to show threads, monitors and channels in place of their encoding.

use heaplight_ivl::Name;
use heaplight_source::{Sources, Span};

use crate::Options;
pub use crate::syntax::MonitorOperation;

/// The hidden variables of one entry for a lock. The mode is positive for a write lock and
/// negative for a read lock, and the latest entry for an object counts.
pub const LOCK_OBJECT: &str = "$lock.object";
pub const LOCK_MODE: &str = "$lock.mode";
pub const LOCK_LEVEL: &str = "$lock.level";
/// The hidden variables of one part of a channel's balance.
pub const CREDIT_CHANNEL: &str = "$credit.channel";
pub const CREDIT_BALANCE: &str = "$credit.balance";
/// The functions for the `waitlevel`, and for the mode of an object, as the method begins.
pub const ENTRY_LEVEL: &str = "waitlevel₀";
pub const ENTRY_MODE: &str = "lockedAtStart";

/// A statement that deals with another thread, a monitor or a channel. Its step has this span and
/// this sentence.
#[derive(Clone, Debug)]
pub struct Event {
    pub span: Span,
    pub sentence: Name,
    pub action: Action,
    /// The token, object or channel, as it is written. A fork may have no token.
    pub subject: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// With the method that the thread runs.
    Fork(Name),
    Join(Name),
    Monitor(MonitorOperation),
    /// Creates a channel.
    Open,
    Send,
    Receive,
}

/// There are none if the program does not compile.
pub fn events(sources: &Sources, options: Options) -> Vec<Event> {
    crate::compile_with_events(sources, options).map(|(_, events)| events).unwrap_or_default()
}
