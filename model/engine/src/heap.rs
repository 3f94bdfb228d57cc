//! The checked heap: words at virtual addresses, each of which knows its allocation.
//!
//! Each thread allocates from a region of its own and frees to its own lists, so that addresses
//! depend little on the schedule and not at all on the process.
//!
//! A *sparse* heap gives each allocation an address window of its own, with unused space on both
//! sides. A pointer's bits then identify its allocation even when it is out of bounds.

use archeck_base::Heap as HeapPolicy;
use archeck_reference::{ObjectId, ThreadId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::hash::digest;
use crate::order::Epoch;

/// The most words of memory in one execution, quarantined ones included.
pub const MAX_WORDS: usize = 1 << 25;
/// The size of a word in bytes.
pub const WORD: usize = 8;
const FIRST_REGION: usize = 0x1000;
const REGION_BITS: u32 = 32;
const ALIGNMENT: usize = 16;

/// A sparse address is this bit, 6 bits of region, the window's number and an offset. It fits the
/// 48 bits of a pool entry.
const SPARSE_BIT: u32 = 47;
const SPARSE_REGION_SHIFT: u32 = 41;
const WINDOW_BITS: u32 = 16;
const MAX_WINDOWS: usize = 1 << (SPARSE_REGION_SHIFT - WINDOW_BITS);
/// The least unused space on each side of a sparse allocation.
const GUARD_SIZE: usize = 8 << 10;
/// Marks a window whose allocation was retired. The other bits are its label.
const RETIRED: u32 = 1 << 31;

#[derive(Debug, Default)]
pub struct Heap {
    pub policy: HeapPolicy,
    pub is_sparse: bool,
    /// Whether an allocation would have had another address under the other policy.
    pub could_reuse: bool,
    /// The sum of the hashes of its nonzero words and its allocations.
    pub hash: u64,
    regions: Vec<Region>,
    words_used: usize,
}

#[derive(Debug, Default)]
struct Region {
    words: Vec<Word>,
    allocations: Vec<Allocation>,
    /// What this thread has freed, newest last, for each size.
    freed: Vec<(u32, Vec<WordIndex>)>,
    /// A bit for each size that it has freed, with possible collisions.
    freed_sizes: u64,
    /// The allocation in each window of a sparse heap.
    windows: Vec<u32>,
    /// The retired allocations, whose words can be used again, by their word count.
    spares: FxHashMap<u32, Vec<u32>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Word {
    pub bits: u64,
    /// One more than its index among the [`Order`](crate::order::Order)'s words, or 0.
    pub order: u32,
    allocation: u32,
}

#[derive(Debug, Default)]
pub struct Allocation {
    pub address: usize,
    pub words: u32,
    first_word: u32,
    /// The bytes that were asked for.
    pub size: u32,
    /// The simulation's name for it, which outlasts `Heap::retire`.
    pub label: u32,
    /// How many of its first bytes the program may not write.
    pub protected_size: u8,
    /// Whether the simulation must see each store to it.
    pub is_watched: bool,
    pub is_live: bool,
    /// It is on the heap, and not part of the program's stack or data.
    pub is_dynamic: bool,
    /// Whether another thread could know its address. Other memory needs no scheduling points.
    pub is_shared: bool,
    pub object: Option<ObjectId>,
    /// Its sharing or its last plain write, which any access must come after.
    pub published: Epoch,
    /// Each thread's last release of it, which its destruction must be ordered after.
    pub releases: SmallVec<[Epoch; 4]>,
}

/// The position of a word in the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WordIndex {
    region: u32,
    word: u32,
}

/// Regions differ only in bits that no stripe depends on, so symmetric threads use the same stripes.
const fn get_region_start(region: usize) -> usize {
    (FIRST_REGION + region) << REGION_BITS
}

impl Heap {
    pub fn reset(&mut self, policy: HeapPolicy) {
        for region in &mut self.regions {
            region.words.clear();
            region.allocations.clear();
            region.freed.iter_mut().for_each(|(_, list)| list.clear());
            region.freed_sizes = 0;
            region.windows.clear();
            region.spares.values_mut().for_each(Vec::clear);
        }
        (self.policy, self.could_reuse, self.hash, self.words_used) = (policy, false, 0, 0);
    }

    /// The word at `address`, if it was ever allocated.
    #[inline]
    pub fn find(&self, address: usize) -> Option<WordIndex> {
        if self.is_sparse {
            let (start, allocation) = self.find_allocation(address)?;
            let word = address.wrapping_sub(allocation.address) / WORD;
            let is_inside = address.is_multiple_of(WORD) && word < allocation.words as usize;
            return is_inside.then(|| start.offset(word as u32));
        }
        let region = (address >> REGION_BITS).wrapping_sub(FIRST_REGION);
        let words = &self.regions.get(region)?.words;
        let word = address.wrapping_sub(get_region_start(region)) / WORD;
        let index = WordIndex { region: region as u32, word: word as u32 };
        (address.is_multiple_of(WORD) && word < words.len()).then_some(index)
    }

    /// The region and the entry of the window around a sparse address.
    #[inline]
    fn find_window(&self, address: usize) -> Option<(usize, u32)> {
        let region = (address ^ 1 << SPARSE_BIT) >> SPARSE_REGION_SHIFT;
        Some((
            region,
            *self.regions.get(region)?.windows.get((address >> WINDOW_BITS) % MAX_WINDOWS)?,
        ))
    }

    /// The allocation of a sparse heap that `address` is in or near, and its first word.
    #[inline]
    pub fn find_allocation(&self, address: usize) -> Option<(WordIndex, &Allocation)> {
        let (region, entry) = self.find_window(address)?;
        let allocation = self.regions[region].allocations.get(entry as usize)?;
        Some((WordIndex { region: region as u32, word: allocation.first_word }, allocation))
    }

    /// The label of the retired allocation that `address` was in.
    pub fn find_retired_label(&self, address: usize) -> Option<u32> {
        self.find_window(address)?.1.checked_sub(RETIRED)
    }

    #[inline]
    pub fn word(&self, index: WordIndex) -> Word {
        self.regions[index.region as usize].words[index.word as usize]
    }

    #[inline]
    pub fn word_mut(&mut self, index: WordIndex) -> &mut Word {
        &mut self.regions[index.region as usize].words[index.word as usize]
    }

    #[inline]
    pub fn allocation(&self, index: WordIndex) -> &Allocation {
        let region = &self.regions[index.region as usize];
        &region.allocations[region.words[index.word as usize].allocation as usize]
    }

    #[inline]
    pub fn allocation_mut(&mut self, index: WordIndex) -> &mut Allocation {
        let region = &mut self.regions[index.region as usize];
        &mut region.allocations[region.words[index.word as usize].allocation as usize]
    }

    pub fn allocations(&self) -> impl Iterator<Item = &Allocation> {
        self.regions.iter().flat_map(|region| &region.allocations)
    }

    /// Sets a word, and returns what it held.
    #[inline]
    pub fn replace(&mut self, index: WordIndex, bits: u64) -> u64 {
        let hash = |bits| if bits == 0 { 0 } else { digest((index.region, index.word, bits)) };
        let old = std::mem::replace(&mut self.word_mut(index).bits, bits);
        self.hash = self.hash.wrapping_sub(hash(old)).wrapping_add(hash(bits));
        old
    }

    /// Returns zeroed memory, or nothing past the limit.
    pub fn allocate(&mut self, thread: ThreadId, size: usize, is_dynamic: bool) -> Option<usize> {
        self.allocate_aligned(thread, size, is_dynamic, ALIGNMENT)
    }

    /// The same at a multiple of `alignment`, if the heap is sparse and that is at most 64 KiB.
    pub fn allocate_aligned(
        &mut self,
        thread: ThreadId,
        size: usize,
        is_dynamic: bool,
        alignment: usize,
    ) -> Option<usize> {
        let (thread, words) = (usize::from(thread), count_words(size)?);
        if self.regions.len() <= thread {
            self.regions.resize_with(thread + 1, Region::default);
        }
        if is_dynamic && alignment <= ALIGNMENT {
            self.could_reuse |= self.regions[thread].freed_sizes & get_size_bit(words) != 0;
            if let Some(address) = self.reuse(thread, words) {
                let index = self.find(address)?;
                self.allocation_mut(index).size = size as u32;
                return Some(address);
            }
        }
        let spare = match self.is_sparse && !is_dynamic {
            true => self.regions[thread].spares.get_mut(&(words as u32)).and_then(Vec::pop),
            false => None,
        };
        let index = spare.or_else(|| self.append_allocation(thread, words))?;
        let region = &mut self.regions[thread];
        let first_word = region.allocations[index as usize].first_word;
        let address = match self.is_sparse {
            true => region.add_windows(index, size, alignment)? | thread << SPARSE_REGION_SHIFT,
            false => get_region_start(thread) + first_word as usize * WORD,
        };
        let (words, size) = (words as u32, size as u32);
        let allocation = Allocation {
            address,
            words,
            first_word,
            size,
            is_live: true,
            is_dynamic,
            ..Default::default()
        };
        self.hash = self.hash.wrapping_add(allocation.hash());
        region.allocations[index as usize] = allocation;
        Some(address)
    }

    fn append_allocation(&mut self, region: usize, words: usize) -> Option<u32> {
        self.words_used =
            Some(self.words_used.saturating_add(words)).filter(|&used| used <= MAX_WORDS)?;
        let region = &mut self.regions[region];
        let (index, first_word) = (region.allocations.len() as u32, region.words.len() as u32);
        region
            .words
            .resize(region.words.len() + words, Word { allocation: index, ..Word::default() });
        region.allocations.push(Allocation { first_word, ..Allocation::default() });
        Some(index)
    }

    /// Frees a private allocation of a sparse heap so that it leaves no trace in the hash. Its
    /// words are used again, and its address is not.
    pub fn retire(&mut self, start: WordIndex) {
        for word in 0..self.allocation(start).words {
            self.replace(start.offset(word), 0);
        }
        let region = &mut self.regions[start.region as usize];
        let index = region.words[start.word as usize].allocation;
        let allocation = &mut region.allocations[index as usize];
        allocation.is_live = false;
        self.hash = self.hash.wrapping_sub(allocation.hash());
        let windows = &mut region.windows[(allocation.address >> WINDOW_BITS) % MAX_WINDOWS..];
        for window in windows.iter_mut().take_while(|entry| **entry == index) {
            *window = RETIRED | allocation.label;
        }
        region.spares.entry(allocation.words).or_default().push(index);
    }

    fn reuse(&mut self, region: usize, words: usize) -> Option<usize> {
        let lists = &mut self.regions[region].freed;
        let (_, list) = lists.iter_mut().find(|(size, _)| *size as usize == words)?;
        let (index, position) = (list.pop()?, list.len());
        Some(self.reallocate(index, Some((region, position))))
    }

    /// Takes the allocation around `address` out of quarantine, if it is freed and has this size.
    pub fn reuse_quarantined(&mut self, address: usize, size: usize) -> Option<usize> {
        let index = self.find(address).filter(|_| self.policy == HeapPolicy::Quarantine)?;
        let allocation = self.allocation(index);
        let fits = count_words(size) == Some(allocation.words as usize);
        (fits && allocation.is_dynamic && !allocation.is_live).then(|| self.reallocate(index, None))
    }

    /// A reused allocation remains shared, since a stale pointer to it may still exist.
    fn reallocate(&mut self, index: WordIndex, list_position: Option<(usize, usize)>) -> usize {
        let allocation = self.allocation_mut(index);
        (allocation.is_live, allocation.object) = (true, None);
        let address = allocation.address;
        self.hash = self.hash.wrapping_sub(hash_freed(address, list_position));
        address
    }

    /// Frees the allocation that starts at `index`, whose words must be zero already.
    pub fn free(&mut self, thread: ThreadId, index: WordIndex) {
        let allocation = self.allocation_mut(index);
        allocation.is_live = false;
        allocation.releases.clear();
        let Allocation { address, words, is_dynamic, .. } = *allocation;
        let (thread, mut list_position) = (usize::from(thread), None);
        if self.regions.len() <= thread {
            self.regions.resize_with(thread + 1, Region::default);
        }
        let region = &mut self.regions[thread];
        if is_dynamic {
            region.freed_sizes |= get_size_bit(words as usize);
        }
        if is_dynamic && self.policy == HeapPolicy::Reuse {
            let known = region.freed.iter().position(|(size, _)| *size == words);
            let at = known.unwrap_or_else(|| {
                region.freed.push((words, Vec::new()));
                region.freed.len() - 1
            });
            list_position = Some((thread, region.freed[at].1.len()));
            region.freed[at].1.push(index);
        }
        self.hash = self.hash.wrapping_add(hash_freed(address, list_position));
    }

    /// Marks an allocation as one that other threads may reach, and returns whether it was private.
    pub fn share(&mut self, index: WordIndex) -> bool {
        let allocation = self.allocation_mut(index);
        let is_new = !std::mem::replace(&mut allocation.is_shared, true);
        if is_new {
            let hash = digest((allocation.address, "shared"));
            self.hash = self.hash.wrapping_add(hash);
        }
        is_new
    }

    pub fn get_freed_sizes(&self, thread: ThreadId) -> u64 {
        self.regions.get(usize::from(thread)).map_or(0, |region| region.freed_sizes)
    }
}

impl Region {
    /// Maps windows to an allocation, and returns its address without the region's bits.
    fn add_windows(&mut self, allocation: u32, size: usize, alignment: usize) -> Option<usize> {
        let first = self.windows.len();
        // Varied offsets spread objects over the stripes, and make a far overflow unlikely to land
        // inside another allocation.
        let offset = GUARD_SIZE + first.wrapping_mul(181) % 512 * ALIGNMENT;
        let offset = offset.next_multiple_of(alignment.min(1 << WINDOW_BITS));
        let end = first + (offset + size + GUARD_SIZE).div_ceil(1 << WINDOW_BITS);
        (end <= MAX_WINDOWS).then(|| {
            self.windows.resize(end, allocation);
            1 << SPARSE_BIT | ((first << WINDOW_BITS) + offset)
        })
    }
}

impl Allocation {
    fn hash(&self) -> u64 {
        digest((self.address, self.size, self.first_word))
    }
}

/// The addresses that the main thread's first allocations get in a sparse heap, given the size and the
/// alignment of each.
pub fn predict_sparse_addresses(
    layouts: impl Iterator<Item = (usize, usize)>,
) -> Option<Vec<usize>> {
    let mut region = Region::default();
    layouts
        .map(|(size, alignment)| {
            region.add_windows(0, size, alignment).filter(|_| size <= MAX_WORDS * WORD)
        })
        .collect()
}

/// Whether `bits` are in the address range of a sparse heap.
#[inline]
pub const fn is_sparse_address(bits: u64) -> bool {
    bits >> SPARSE_BIT == 1
}

/// Clears the bits above an address, in which a pool entry or a lock-free structure keeps a count.
#[inline]
pub const fn strip_tag(bits: u64) -> u64 {
    bits & ((2 << SPARSE_BIT) - 1)
}

impl WordIndex {
    /// The thread that allocated the word.
    #[inline]
    pub fn get_thread(self) -> ThreadId {
        self.region as ThreadId
    }

    #[inline]
    pub fn offset(self, words: u32) -> Self {
        Self { word: self.word + words, ..self }
    }
}

fn count_words(size: usize) -> Option<usize> {
    Some(size.max(1).checked_next_multiple_of(ALIGNMENT)? / WORD)
}

fn get_size_bit(words: usize) -> u64 {
    1 << (words / 2 % 64)
}

fn hash_freed(address: usize, list_position: Option<(usize, usize)>) -> u64 {
    digest((address, list_position, "freed"))
}
