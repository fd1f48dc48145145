use std::collections::BTreeMap;
use std::rc::Rc;

/// A value; none if it is uninitialised or approximated.
pub type Word = Option<u64>;

/// A larger block is not followed.
const LARGEST_BLOCK: u64 = 1 << 22;

/// Blocks by their addresses. An access outside them gives `None`.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Memory {
    blocks: BTreeMap<u64, Rc<Vec<Option<u8>>>>,
    pub bytes: u64,
}

impl Memory {
    pub fn add(&mut self, address: u64, size: u64) -> Option<()> {
        (size <= LARGEST_BLOCK).then(|| {
            self.blocks.insert(address, Rc::new(vec![None; size as usize]));
            self.bytes += size;
        })
    }

    pub fn remove(&mut self, address: u64) {
        self.bytes -= self.blocks.remove(&address).map_or(0, |block| block.len() as u64);
    }

    pub fn read(&self, address: u64, size: u64) -> Option<&[Option<u8>]> {
        let (base, block) = self.blocks.range(..=address).next_back()?;
        block.get(range(address - base, size)?)
    }

    pub fn write(&mut self, address: u64, size: u64) -> Option<&mut [Option<u8>]> {
        let (base, block) = self.blocks.range_mut(..=address).next_back()?;
        Rc::make_mut(block).get_mut(range(address - base, size)?)
    }

    pub fn load(&self, address: u64, size: u64) -> Option<Word> {
        let mut bytes = self.read(address, size)?.iter().rev();
        Some(bytes.try_fold(0, |word, byte| Some(word << 8 | u64::from((*byte)?))))
    }

    pub fn store(&mut self, address: u64, size: u64, word: Word) -> Option<()> {
        for (index, byte) in self.write(address, size)?.iter_mut().enumerate() {
            *byte = word.map(|word| word.to_le_bytes()[index]);
        }
        Some(())
    }

    /// The bytes up to the next zero.
    pub fn string(&self, address: u64) -> Option<Vec<u8>> {
        let bytes = (address..).map(|address| self.read(address, 1)?[0]);
        bytes.take_while(|&byte| byte != Some(0)).collect()
    }
}

fn range(offset: u64, size: u64) -> Option<std::ops::Range<usize>> {
    Some(offset.try_into().ok()?..offset.checked_add(size)?.try_into().ok()?)
}
