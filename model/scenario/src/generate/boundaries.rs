//! Runs that reach a fixed limit of the runtime: a full count, pool entry or pool page.

use super::{Attempt, CodeKind, Features, Generator, Settings, Type, builtin, ensure};
use crate::tree::{Builtin, Counts, Expr, Qualifier, StatementKind, Verb};

/// The count at which a header word is full, on the tiny layouts.
const TINY_HEADER_LIMIT: u32 = 255;
/// The words in a pool page of 4 KiB.
const REAL_PAGE_WORDS: u32 = 512;
/// How many of the newest pool entries an autorelease can coalesce with.
const COALESCING_DEPTH: u32 = 4;
/// The most releases in one pool entry, in the modern scheme.
const MAX_ENTRY_RELEASES: u32 = 1 << 16;
/// The count at which a heap block or cell saturates, and so leaks.
const SATURATED_COUNT: u32 = (1 << 15) - 1;

impl Generator<'_, '_> {
    /// Rarely reaches a 16-bit limit. That takes as long as hundreds of other programs.
    pub fn reach_count_limit(&mut self) -> Attempt {
        ensure(self.directed && !self.concurrent && self.size > Settings::SMALL_SIZE)?;
        ensure(self.allowed.contains(Features::LONG_RUNS | Features::MANUAL_COUNTS))?;
        let has_pools = self.allowed.contains(Features::POOLS);
        let has_blocks = self.allowed.contains(Features::BLOCKS | Features::SCALARS);
        let write: fn(&mut Self) = match self.rng.draw_below(4096) {
            0..12 if has_pools && self.is_modern() => Self::fill_pool_entry,
            12 | 13 if has_blocks => Self::fill_block_count,
            14 if has_blocks && has_pools => Self::fill_cell_count,
            // Only a racy program may pass the limit of a block or cell.
            15..27 if has_blocks && self.has_races => Self::fill_block_count,
            27..31 if has_blocks && has_pools && self.has_races => Self::fill_cell_count,
            _ => return None,
        };
        let body = self.build_body(write);
        self.emit(if has_pools { StatementKind::Pool(body) } else { StatementKind::Scope(body) });
        Some(())
    }

    /// Autoreleases one object about as often as an entry can record. The order in which the pool
    /// then frees its objects shows which entry took each autorelease.
    fn fill_pool_entry(&mut self) {
        // The first entry of a page never coalesces, which can take one of these.
        let times = MAX_ENTRY_RELEASES - 1 + self.rng.choose(&[0, 1, 2, 3, 3, 3, 3, 4]);
        let object = self.declare_object(Qualifier::Manual);
        let autorelease = StatementKind::Do(Verb::Autorelease, object.clone());
        self.emit_run(times - 1, StatementKind::Do(Verb::Retain, object));
        let last_run = self.rng.draw_range(1, 3);
        self.emit_run(times - last_run, autorelease.clone());
        self.emit(StatementKind::Do(Verb::Autorelease, self.new_object()));
        self.emit_run(last_run, autorelease);
    }

    /// The greatest count that does not saturate or, in a racy program, one that does.
    fn choose_peak_count(&mut self) -> u32 {
        SATURATED_COUNT - 1 + if self.has_races { self.rng.draw_range(1, 3) } else { 0 }
    }

    fn fill_block_count(&mut self) {
        let block = self.build_plain_block(Type::TOP.rank, false, |_| {});
        let block = self.emit_local(Qualifier::Strong, block.ty, block.expr).expr();
        let times = self.choose_peak_count() - 1;
        for verb in [Verb::Retain, Verb::Release] {
            self.emit_run(times, StatementKind::Do(verb, block.clone()));
        }
        self.emit(StatementKind::Do(Verb::Call, block));
    }

    /// The cell has a count for its scope, and one for each heap block in the pool.
    fn fill_cell_count(&mut self) {
        let cell = self.declare_scalar_cell();
        let block = Expr::Block(self.build_body(|this| this.read_variable(&cell)));
        let times = self.choose_peak_count() - 1;
        self.emit_run(times, StatementKind::Do(Verb::Autorelease, block));
    }

    pub fn declare_object(&mut self, qualifier: Qualifier) -> Expr {
        self.emit_local(qualifier, Type::instance(0), self.new_object()).expr()
    }

    pub fn new_object(&self) -> Expr {
        Expr::New(self.classes[0].name.clone())
    }

    /// Makes objects that only the pool holds, so that their deallocs show its order, and may
    /// autorelease one again, from either side of the coalescing depth.
    pub fn fill_pool(&mut self) -> Attempt {
        let max_count = if self.is_tiny() { COALESCING_DEPTH } else { COALESCING_DEPTH + 2 };
        let first = self.variables.len();
        let count = self.rng.draw_range(1, self.size.min(max_count));
        for _ in 0..count.max(self.rng.draw_range(1, self.size.min(max_count))) {
            self.declare_object(Qualifier::Autoreleasing);
        }
        ensure(self.is_modern())?;
        let repeated = self.rng.choose_from(self.variables[first..].iter().take(2))?.expr();
        self.emit_use(builtin(Builtin::Autoreleased, repeated));
        Some(())
    }

    /// Autoreleases more often than a real page has entries. In the modern scheme only distinct
    /// objects fill it.
    pub fn overflow_real_page(&mut self) -> Attempt {
        let mut object = self.new_object();
        if !self.is_modern() || self.rng.draw_bool(1, 2) {
            object = self.emit_local(Qualifier::Strong, Type::instance(0), object).expr();
        }
        let statement = self.build_use(builtin(Builtin::Autoreleased, object));
        self.emit_run(REAL_PAGE_WORDS, statement);
        Some(())
    }

    /// Retains an object that counts in a header until that raises.
    pub fn fill_header(&mut self) -> Attempt {
        ensure(self.allowed.contains(Features::LONG_RUNS | Features::EXCEPTIONS))?;
        ensure(self.is_tiny() && !self.concurrent && self.size > 2)?;
        let in_workload = self.context.depth == u32::from(self.focus.is_some());
        ensure(self.context.kind == CodeKind::Main && in_workload)?;
        let in_header = |class: &usize| {
            self.classes[*class].counts == Counts::Header && !self.classes[*class].dependent
        };
        let class = self.rng.choose_from((0..self.classes.len()).filter(in_header))?;
        let value = self.new_instance(class)?;
        let object = self.emit_local(Qualifier::Manual, value.ty, value.expr).expr();
        let retain = StatementKind::Do(Verb::Retain, object.clone());
        self.emit_run(TINY_HEADER_LIMIT - 1, retain.clone());
        let one_more = if self.has(Features::WEAK) && self.rng.draw_bool(1, 2) {
            let slot = self.emit_local(Qualifier::Weak, Type::TOP, object.clone()).expr();
            self.build_use(slot)
        } else {
            retain
        };
        let body = vec![one_more.into()];
        self.emit(StatementKind::Try { body, catch: Some(Vec::new()), finally: None });
        self.emit_run(TINY_HEADER_LIMIT, StatementKind::Do(Verb::Release, object));
        Some(())
    }
}
