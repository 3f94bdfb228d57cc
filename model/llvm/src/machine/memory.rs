//! The program's memory, as native functions use it.

use archeck_base::FindingKind;
use archeck_objc::Run;
use archeck_objc::frames::hash_observed_value;
use archeck_objc::memory::{self, MemoryKind};

use super::Context;
use crate::abi::{Abi, Pointer, Words};
use crate::addresses::{Immortal, MISSING_VARIABLES};

/// The arguments after a variadic function's fixed ones, or those of a `va_list`.
#[derive(Clone, Debug, Default)]
pub struct Variadic {
    /// In reverse order.
    words: Words,
    list: Option<Pointer>,
}

impl Variadic {
    pub fn from_list(list: Pointer) -> Self {
        Self { words: Words::new(), list: Some(list) }
    }

    /// The next argument, which has one word. Reading past the last is a finding.
    pub fn take_next<T: Abi>(&mut self, context: &Context<'_>) -> Run<T> {
        let word = match &mut self.list {
            Some(list) => context.load(std::mem::replace(list, list.offset(8)))?,
            None => self.words.pop().ok_or_else(|| {
                context.report_fault(
                    FindingKind::OutOfBounds,
                    "a function reads more variadic arguments than it was given",
                )
            })?,
        };
        Ok(T::take_words(&mut &[word][..]))
    }
}

impl Abi for Variadic {
    fn take_words(words: &mut &[u64]) -> Self {
        Self { words: std::mem::take(words).iter().rev().copied().collect(), list: None }
    }

    fn push_words(self, words: &mut Words) {
        words.extend(self.words.into_iter().rev());
    }
}

impl Context<'_> {
    /// Gives the address, unless it is in an undefined variable or in an object that has no memory.
    #[inline]
    pub(super) fn check_defined(&self, address: Pointer) -> Run<u64> {
        match MISSING_VARIABLES
            .decode(address.0)
            .and_then(|it| self.get_program().missing_variables.get(it.0))
        {
            Some(name) => Err(self.report_missing(name, format!("the variable `{name}`"))),
            None if Immortal::contains(address.0) => {
                Err(self.report_unsupported("the memory of a class or of a constant object"))
            }
            None => Ok(address.0),
        }
    }

    /// Reads a word.
    pub fn load(&self, address: Pointer) -> Run<u64> {
        self.load_integer(address, 8)
    }

    /// Reads an unsigned integer of 1 to 8 bytes.
    pub fn load_integer(&self, address: Pointer, size: usize) -> Run<u64> {
        match memory::try_load(self.host, address.0, size) {
            Some(bits) => Ok(bits).inspect(|bits| hash_observed_value(self.host, bits)),
            None => memory::load(self.host, self.check_defined(address)?, size, None),
        }
    }

    /// Writes a word.
    pub fn store(&self, address: Pointer, bits: u64) -> Run {
        self.store_integer(address, 8, bits)
    }

    pub fn store_integer(&self, address: Pointer, size: usize, bits: u64) -> Run {
        match memory::try_store(self.host, address.0, size, bits) {
            true => Ok(()),
            false => memory::store(self.host, self.check_defined(address)?, size, bits, None),
        }
    }

    pub fn read_bytes(&self, address: Pointer, length: u64) -> Run<Vec<u8>> {
        memory::read_bytes(self.host, self.check_defined(address)?, length)
    }

    pub fn write_bytes(&self, address: Pointer, bytes: &[u8]) -> Run {
        memory::write_bytes(self.host, self.check_defined(address)?, bytes)
    }

    /// Copies a range, which may overlap its destination.
    pub fn copy_bytes(&self, to: Pointer, from: Pointer, length: u64) -> Run {
        memory::copy(self.host, self.check_defined(to)?, self.check_defined(from)?, length)
    }

    pub fn fill_bytes(&self, address: Pointer, length: u64, byte: u8) -> Run {
        memory::fill(self.host, self.check_defined(address)?, length, byte)
    }

    /// Reads a C string, without its NUL.
    pub fn read_c_string(&self, address: Pointer) -> Run<Vec<u8>> {
        self.read_c_string_prefix(address, u64::MAX)
    }

    /// The same, but it stops after `max_length` bytes.
    pub fn read_c_string_prefix(&self, address: Pointer, max_length: u64) -> Run<Vec<u8>> {
        let mut bytes = self.read_until(address, max_length, &|it| it.ends_with(&[0]))?;
        bytes.pop_if(|byte| *byte == 0);
        Ok(bytes)
    }

    /// As [`memory::read_until`].
    pub fn read_until(
        &self,
        address: Pointer,
        max_length: u64,
        is_complete: &dyn Fn(&[u8]) -> bool,
    ) -> Run<Vec<u8>> {
        memory::read_until(self.host, self.check_defined(address)?, max_length, is_complete)
    }

    /// Memory that the program must free, as from `malloc` or `calloc`.
    pub fn allocate(&self, size: u64, is_zeroed: bool) -> Run<Pointer> {
        memory::allocate(
            self.host,
            MemoryKind::Heap,
            self.get_program().well_known.temporary,
            size,
            is_zeroed,
        )
        .map(Pointer)
    }

    /// The same as from `aligned_alloc`.
    pub fn allocate_aligned(&self, size: u64, alignment: u64) -> Run<Pointer> {
        let (kind, name) = (MemoryKind::Heap, self.get_program().well_known.temporary);
        match memory::allocate_aligned(self.host, kind, name, size, false, alignment as usize)? {
            address if address % alignment == 0 => Ok(Pointer(address)),
            _ => Err(self.report_unsupported(format!("an alignment of {alignment} bytes"))),
        }
    }

    /// Zeroed memory that the library owns, which is never reported as a leak.
    pub fn allocate_buffer(&self, size: u64) -> Run<Pointer> {
        memory::allocate(
            self.host,
            MemoryKind::Library,
            self.get_program().well_known.temporary,
            size,
            true,
        )
        .map(Pointer)
    }

    /// Frees either kind. Null is ignored.
    pub fn free(&self, address: Pointer) -> Run {
        if address.is_null() { Ok(()) } else { memory::free(self.host, address.0) }
    }

    /// Runs `body` with a zeroed variable on the stack, such as the target of a `BOOL *stop`.
    pub fn with_local<T>(&self, size: u64, body: impl FnOnce(Pointer) -> Run<T>) -> Run<T> {
        let address = memory::allocate(
            self.host,
            MemoryKind::Local,
            self.get_program().well_known.temporary,
            size,
            true,
        )?;
        hash_observed_value(self.host, address);
        let result = body(Pointer(address));
        memory::end_local(self.host, address).and(result)
    }
}
