use heaplight_c::LocationId;

use super::memory::{Memory, Word};

/// Where the memory behind the entry's pointer parameters, the stacks and the heap begin.
pub const BUFFERS: u64 = 0x3000_0000;
pub const STACKS: u64 = 0x4000_0000;
pub const HEAP: u64 = 0x8000_0000;
pub const STACK_SIZE: u64 = 1 << 24;
/// The values of `pthread_t`. They are unlike the numbers that programs compute.
pub const HANDLES: std::ops::Range<u64> = 0x2e5a_d100..0x2e5a_d200;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct State {
    pub threads: Vec<Thread>,
    pub shared: Shared,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shared {
    pub globals: Vec<Word>,
    pub memory: Memory,
    pub heap_top: u64,
    /// The thread that is in an atomic section, and how deep.
    pub atomic: Option<(usize, u32)>,
    pub printed: Vec<u8>,
    /// How many values `scanf` has read.
    pub scanned: usize,
    pub halt: Option<Halt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Halt {
    Exit(i32),
    Abort,
    Error,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Thread {
    /// Empty once it has ended. A caller's frame rests at its call.
    pub frames: Vec<Frame>,
    /// The locals of all frames, end to end.
    pub values: Vec<Word>,
    pub stack_top: u64,
    pub result: Word,
    /// It never ends, and does nothing more that others could see.
    pub is_stuck: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Frame {
    pub at: LocationId,
    /// Where its locals start among the values.
    pub base: usize,
    /// Where its objects start.
    pub objects: u64,
}

impl State {
    pub fn has_ended(&self) -> bool {
        self.shared.halt.is_some() || self.threads.iter().all(|thread| thread.frames.is_empty())
    }

    pub fn thread_with(&self, handle: u64) -> Option<&Thread> {
        self.threads.get(usize::try_from(handle.checked_sub(HANDLES.start)?).ok()?)
    }

    /// About how much work a copy is, in steps.
    pub fn weight(&self) -> u64 {
        let words: usize =
            self.threads.iter().map(|thread| thread.values.len() + thread.frames.len() + 8).sum();
        (words + self.shared.globals.len()) as u64 / 4
            + (self.shared.memory.bytes + self.shared.printed.len() as u64) / 16
    }
}

impl Thread {
    pub fn top(&self) -> Frame {
        self.frames[self.frames.len() - 1]
    }

    pub fn go(&mut self, to: LocationId) {
        self.frames.last_mut().into_iter().for_each(|frame| frame.at = to);
    }
}
