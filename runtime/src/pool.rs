//! Autorelease pools: a stack of entries for each thread, in a doubly linked chain of pages.
//!
//! An entry is an object to release or the boundary of a pool. The hot page holds the top entry.
//! A thread's first pool is a placeholder: a stack of height 1 with no page, whose boundary
//! appears when a zeroed page does.

use crate::{Defect, Id, Mark, Platform, Purpose, Runtime, Trap, WORD};

/// Offsets in the thread's words. The other two belong to the handshake.
const HOT_PAGE: usize = 0;
const HEIGHT: usize = WORD;

/// Offsets in a page. `BASE` holds the number of entries in the pages before.
const PARENT: usize = 0;
const CHILD: usize = WORD;
const BASE: usize = 2 * WORD;
const ENTRIES: usize = 3 * WORD;

const BOUNDARY: usize = 0;
const SCRIBBLE: usize = 0xa3a3_a3a3_a3a3_a3a3;
const PLACEHOLDER_TOKEN: usize = 1;

/// In the modern scheme an entry counts its further releases above the address.
const ONE_REPEAT: usize = 1 << 48;
const COALESCING_DEPTH: usize = 4;

/// One entry of a thread's pools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PoolEntry {
    /// The start of a pool.
    Boundary,
    /// An object, and how many times the pool will release it.
    Object(Id, usize),
}

/// The top of a thread's stack.
#[derive(Clone, Copy)]
struct Top {
    /// The hot page, or 0.
    page: usize,
    /// The entries in that page.
    used: usize,
    /// The entries in all pages.
    height: usize,
}

impl Top {
    /// The address just after the top entry.
    #[inline(always)]
    const fn next(self) -> usize {
        self.page + ENTRIES + self.used * WORD
    }
}

/// A token names a position and a thread, not memory, so a stale one never dangles.
#[inline]
const fn token_base(thread: usize) -> usize {
    (thread << 32) + 2
}

impl<P: Platform> Runtime<P> {
    /// `objc_autorelease`: has the innermost pool release `value`, and returns it.
    #[inline(always)]
    pub fn autorelease(&self, value: Id) -> Id {
        if self.can_autorelease(value) {
            let thread = self.platform.thread_words();
            self.flush_parked(thread);
            self.add_object(thread, value);
        }
        value
    }

    #[inline]
    pub(crate) fn can_autorelease(&self, value: Id) -> bool {
        let skips_deallocating =
            self.layout().is_modern() && !self.planted(Defect::AutoreleasePoolsDeallocating);
        self.is_object(value) && !(skips_deallocating && self.isa(value).is_deallocating())
    }

    /// `objc_autoreleasePoolPush`: opens a pool, and returns its token.
    #[inline]
    pub fn push_pool(&self) -> usize {
        let thread = self.platform.thread_words();
        self.flush_parked(thread);
        let top = self.top(thread);
        if top.height == 0 && top.page == 0 {
            self.platform.mark(Mark::PoolPlaceholder);
            self.write(thread + HEIGHT, 1);
            return PLACEHOLDER_TOKEN;
        }
        self.append(thread, top, BOUNDARY);
        token_base(thread).wrapping_add(2 * top.height)
    }

    /// `objc_autoreleasePoolPop`: releases, newest first, everything added since the token's push.
    #[inline]
    pub fn pop_pool(&self, token: usize) {
        let thread = self.platform.thread_words();
        self.flush_parked(thread);
        let position = match token {
            PLACEHOLDER_TOKEN => 0,
            _ => token.wrapping_sub(token_base(thread)).rotate_right(1),
        };
        if !self.is_boundary(thread, position) && !self.planted(Defect::PopAcceptsStaleToken) {
            self.platform.fatal(Trap::BadPoolPop(token));
        }
        self.drain(thread, position);
        self.trim_spare_pages(thread);
    }

    /// Drains every pool of the calling thread, and frees its pages.
    pub fn exit_thread(&self) {
        let thread = self.platform.thread_words();
        if !self.planted(Defect::ThreadExitForgetsParked) {
            self.flush_parked(thread);
        }
        self.drain(thread, 0);
        self.free_pages(self.hot_page(thread));
        self.set_hot_page(thread, 0);
    }

    /// The calling thread's entries, oldest first. A parked return value is not among them.
    pub fn pools(&self) -> Vec<PoolEntry> {
        self.newest_pool_entries(usize::MAX).1
    }

    /// How many of those entries come before the last `limit`, and then the rest.
    pub fn newest_pool_entries(&self, limit: usize) -> (usize, Vec<PoolEntry>) {
        let thread = self.platform.thread_words();
        let mut page = self.hot_page(thread);
        let height = self.read(thread + HEIGHT);
        let positions = (0..height).rev().take(limit);
        let mut entries: Vec<_> = positions.map(|at| self.entry_at(&mut page, at)).collect();
        entries.reverse();
        (height - entries.len(), entries)
    }

    #[inline(always)]
    pub(crate) fn add_object(&self, thread: usize, object: Id) {
        let top = self.top(thread);
        self.mark_if(top.height == 0, Mark::NoPool);
        if self.layout().is_modern() && self.may_coalesce(top, object) {
            self.coalesce_or_append(thread, object);
        } else {
            self.append(thread, top, object);
        }
    }

    /// A quick test with false positives. Below a page's first entries it reads the header.
    #[inline(always)]
    fn may_coalesce(&self, top: Top, object: Id) -> bool {
        const { assert!(ENTRIES + WORD >= COALESCING_DEPTH * WORD) };
        let may_match = |depth| self.read(top.next() - depth * WORD) as u32 == object as u32;
        top.used > 0 && (1..COALESCING_DEPTH + 1).any(may_match)
    }

    /// Adds a release to a recent entry for `object`, and moves that entry to the top.
    #[inline(never)]
    fn coalesce_or_append(&self, thread: usize, object: Id) {
        let top = self.top(thread);
        let address = |depth| top.next() - depth * WORD;
        // The page's first entry is left out.
        for depth in 1..top.used.min(COALESCING_DEPTH + 1) {
            let entry = self.read(address(depth));
            if entry == BOUNDARY && !self.planted(Defect::CoalescingCrossesBoundary) {
                break;
            }
            let (mut carried, overflowed) = entry.overflowing_add(ONE_REPEAT);
            if entry % ONE_REPEAT == object
                && (!overflowed || self.planted(Defect::PoolRepeatCountWraps))
            {
                self.platform.mark(Mark::Coalesced);
                for above in 1..depth {
                    let displaced = self.read(address(above));
                    self.write(address(above), carried);
                    carried = displaced;
                }
                return self.write(address(depth), carried);
            }
        }
        self.append(thread, top, object);
    }

    #[inline(always)]
    fn hot_page(&self, thread: usize) -> usize {
        self.read(thread + HOT_PAGE)
    }

    #[inline(always)]
    fn set_hot_page(&self, thread: usize, page: usize) {
        self.write(thread + HOT_PAGE, page);
    }

    #[inline(always)]
    fn top(&self, thread: usize) -> Top {
        let (page, height) = (self.hot_page(thread), self.read(thread + HEIGHT));
        Top { page, height, used: if page == 0 { 0 } else { height - self.read(page + BASE) } }
    }

    #[inline(always)]
    fn append(&self, thread: usize, top: Top, entry: usize) {
        if top.page == 0 || top.used == self.layout().pool_page_entries {
            return self.append_to_new_page(thread, top.page, entry);
        }
        self.write(top.next(), entry);
        self.write(thread + HEIGHT, top.height + 1);
    }

    /// Moves on to the page after `full`, or to the first page if `full` is 0.
    #[cold]
    #[inline(never)]
    fn append_to_new_page(&self, thread: usize, full: usize, entry: usize) {
        let mut page = if full == 0 { 0 } else { self.read(full + CHILD) };
        self.mark_if(full != 0, Mark::PageCrossing);
        self.mark_if(page != 0, Mark::SparePageReused);
        if page == 0 {
            page = self.platform.allocate(self.page_size(), Purpose::PoolPage);
            if full != 0 {
                self.write(page + PARENT, full);
                self.write(page + BASE, self.read(thread + HEIGHT));
                self.write(full + CHILD, page);
            }
        }
        self.set_hot_page(thread, page);
        self.append(thread, self.top(thread), entry);
    }

    #[inline]
    fn is_boundary(&self, thread: usize, position: usize) -> bool {
        position < self.read(thread + HEIGHT)
            && self.entry_at(&mut self.hot_page(thread), position) == PoolEntry::Boundary
    }

    /// Moves `page` back to the one that holds `position`, and reads that entry.
    #[inline]
    fn entry_at(&self, page: &mut usize, position: usize) -> PoolEntry {
        if *page == 0 {
            return PoolEntry::Boundary;
        }
        while position < self.read(*page + BASE) {
            *page = self.read(*page + PARENT);
        }
        self.decode(self.read(*page + ENTRIES + (position - self.read(*page + BASE)) * WORD))
    }

    #[inline]
    fn decode(&self, entry: usize) -> PoolEntry {
        match entry {
            BOUNDARY => PoolEntry::Boundary,
            _ if !self.layout().is_modern() => PoolEntry::Object(entry, 1),
            _ => PoolEntry::Object(entry % ONE_REPEAT, entry / ONE_REPEAT + 1),
        }
    }

    #[inline]
    fn drain(&self, thread: usize, height: usize) {
        self.platform.finish_on_unwind(
            || self.release_entries(thread, height),
            move || {
                self.flush_parked(thread);
                self.release_entries(thread, height);
            },
        );
    }

    /// The top is read again after each release, since a dealloc may autorelease.
    #[inline(always)]
    fn release_entries(&self, thread: usize, height: usize) {
        while self.read(thread + HEIGHT) > height {
            let PoolEntry::Object(object, releases) = self.remove_top(thread) else { continue };
            let page = self.hot_page(thread);
            if releases > 1 {
                self.release_repeats(thread, object, releases - 1);
            }
            self.release(object);
            self.flush_parked(thread);
            if self.planted(Defect::DrainStopsAtNewPage) && self.hot_page(thread) != page {
                return;
            }
        }
    }

    #[inline(never)]
    fn release_repeats(&self, thread: usize, object: Id, mut repeats: usize) {
        while repeats > 0 {
            repeats -= self.release_batch(object, repeats);
            self.flush_parked(thread);
        }
    }

    #[inline]
    fn remove_top(&self, thread: usize) -> PoolEntry {
        let top = self.top(thread);
        self.write(thread + HEIGHT, top.height - 1);
        if top.page == 0 {
            return PoolEntry::Boundary;
        }
        let entry = self.read(top.next() - WORD);
        self.write(top.next() - WORD, SCRIBBLE);
        if top.used == 1 && top.height > 1 {
            self.set_hot_page(thread, self.read(top.page + PARENT));
        }
        self.decode(entry)
    }

    /// Keeps one spare page if the hot one is at least half full, and otherwise none.
    #[inline]
    fn trim_spare_pages(&self, thread: usize) {
        let Top { page: hot, used, .. } = self.top(thread);
        if hot == 0 || self.read(hot + CHILD) == 0 {
            return;
        }
        let keeps_one = used >= self.layout().pool_page_entries / 2;
        let last = if keeps_one { self.read(hot + CHILD) } else { hot };
        self.free_pages(self.read(last + CHILD));
        self.write(last + CHILD, 0);
    }

    #[inline(never)]
    fn free_pages(&self, mut page: usize) {
        while page != 0 {
            let child = self.read(page + CHILD);
            self.platform.free(page, self.page_size(), Purpose::PoolPage);
            page = child;
        }
    }

    fn page_size(&self) -> usize {
        (ENTRIES + self.layout().pool_page_entries * WORD).next_multiple_of(2 * WORD)
    }
}
