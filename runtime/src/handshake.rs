//! The return-value handshake, which keeps most results out of the pool.
//!
//! The callee parks its +1 result with the call's site. A caller that claims that value at that
//! site takes the count over. Otherwise it moves to the pool before the pool next changes.

use crate::{Defect, Id, Mark, NIL, Platform, Runtime, WORD};

/// Offsets in the thread's words, after the pool's.
const PARKED: usize = 2 * WORD;
const SITE: usize = 3 * WORD;

impl<P: Platform> Runtime<P> {
    /// `objc_autoreleaseReturnValue`: hands a +1 value to the caller at `site`, and returns it.
    #[inline]
    pub fn autorelease_return(&self, value: Id, site: usize) -> Id {
        if self.can_autorelease(value) {
            let thread = self.platform.thread_words();
            if !self.planted(Defect::HandshakeOverwritesParked) {
                self.flush_parked(thread);
            }
            self.park(thread, value, site);
        }
        value
    }

    /// `objc_retainAutoreleaseReturnValue`: the same for a +0 value.
    #[inline]
    pub fn retain_autorelease_return(&self, value: Id, site: usize) -> Id {
        self.autorelease_return(self.retain(value), site)
    }

    /// `objc_retainAutoreleasedReturnValue`: takes a result at +1, and returns it.
    #[inline]
    pub fn retain_returned(&self, value: Id, site: usize) -> Id {
        if self.take_parked(value, site) { value } else { self.retain(value) }
    }

    /// `objc_unsafeClaimAutoreleasedReturnValue`: takes a result at +0, and returns it.
    #[inline]
    pub fn claim_returned(&self, value: Id, site: usize) -> Id {
        if self.take_parked(value, site) {
            self.release(value);
        }
        value
    }

    /// The value that the calling thread has parked, or nil.
    pub fn parked(&self) -> Id {
        self.read(self.platform.thread_words() + PARKED)
    }

    #[inline]
    fn take_parked(&self, value: Id, site: usize) -> bool {
        if !self.is_object(value) {
            return false;
        }
        let thread = self.platform.thread_words();
        let hit = self.read(thread + PARKED) == value
            && (self.platform.follows(self.read(thread + SITE), site)
                || self.planted(Defect::HandshakeIgnoresSite));
        if hit {
            self.park(thread, NIL, 0);
        }
        self.platform.mark(if hit { Mark::HandshakeHit } else { Mark::HandshakeMiss });
        hit
    }

    #[inline]
    fn park(&self, thread: usize, value: Id, site: usize) {
        self.write(thread + PARKED, value);
        self.write(thread + SITE, site);
    }

    /// Moves the parked value, if there is one, to the pool.
    #[inline]
    pub(crate) fn flush_parked(&self, thread: usize) {
        if self.read(thread + PARKED) != NIL {
            self.move_parked(thread);
        }
    }

    #[cold]
    #[inline(never)]
    fn move_parked(&self, thread: usize) {
        self.platform.mark(Mark::ParkedValuePooled);
        let value = self.read(thread + PARKED);
        self.park(thread, NIL, 0);
        self.add_object(thread, value);
    }
}
