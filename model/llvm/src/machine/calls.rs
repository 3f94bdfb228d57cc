//! Calls from native code.

use archeck_base::{FindingKind, FunctionId};
use archeck_objc::Run;
use archeck_objc::frames::{count_steps, hash_observed_value, run_in_frame};
use archeck_objc::memory::peek;

use super::Context;
use super::program::Callable;
use crate::abi::{Abi, Id, Pointer, Words};
use crate::addresses::{BLOCK_IMPLEMENTATION_BIT, FUNCTIONS};

impl Context<'_> {
    /// Calls a C function or a method's implementation. A tuple is several arguments.
    pub fn call<R: Abi>(&self, function: Pointer, arguments: impl Abi) -> Run<R> {
        self.call_with_words(function, arguments.into_words(), 0)
            .map(|it| R::take_words(&mut &it[..]))
    }

    /// The same for any signature. `result_address` is where a large struct is to be returned, or 0.
    pub fn call_with_words(
        &self,
        function: Pointer,
        mut arguments: Words,
        result_address: u64,
    ) -> Run<Words> {
        let function = self.resolve_function(function, &mut arguments)?;
        self.call_function(function, &arguments, result_address)
    }

    /// The address of a function with external linkage, if the program or the library defines it.
    pub fn find_function(&self, name: &str) -> Option<Pointer> {
        let id = *self.get_program().function_ids.get(name)?;
        let is_defined = !matches!(self.get_program().callables[id as usize], Callable::Missing(_));
        is_defined.then(|| Pointer(FUNCTIONS.encode(id.into())))
    }

    /// Whether an implementation is the library's, and not the program's.
    pub fn is_native(&self, function: Pointer) -> bool {
        let callable =
            FUNCTIONS.decode(function.0).and_then(|it| self.get_program().callables.get(it.0));
        matches!(callable, Some(Callable::Native(_)))
    }

    /// An implementation that calls a block with the receiver and the arguments. It owns no count.
    pub fn create_block_implementation(&self, block: Id) -> Run<Pointer> {
        // Each call returns a distinct implementation, even for the same block.
        let address = self.allocate_buffer(8)?;
        self.store(address, block.0).map(|()| Pointer(address.0 | BLOCK_IMPLEMENTATION_BIT))
    }

    fn find_implementation_block(&self, function: Pointer) -> Option<Id> {
        let is_block = function.0 >> BLOCK_IMPLEMENTATION_BIT.ilog2() == 1;
        is_block.then(|| peek(self.host, function.0 ^ BLOCK_IMPLEMENTATION_BIT))?.map(Id)
    }

    /// The function at an address, with the arguments adapted to it.
    pub(super) fn resolve_function(
        &self,
        mut function: Pointer,
        arguments: &mut Words,
    ) -> Run<FunctionId> {
        if let Some(block) = self.find_implementation_block(function) {
            arguments.resize(arguments.len().max(2), 0);
            (arguments[0], arguments[1]) = (block.0, arguments[0]);
            function = self.get_block_function(block)?;
        }
        match FUNCTIONS.decode(function.0) {
            Some((id, 0)) if id < self.get_program().callables.len() => Ok(id as FunctionId),
            _ if function.is_null() => Err(self
                .report_fault(FindingKind::NullDereference, "a null function pointer is called")),
            _ => Err(self.report_fault(
                FindingKind::WildPointer,
                format!("{:#x} is called, and is no function", function.0),
            )),
        }
    }

    pub(super) fn call_function(
        &self,
        function: FunctionId,
        arguments: &[u64],
        result_address: u64,
    ) -> Run<Words> {
        count_steps(self.host, 1)?;
        hash_observed_value(self.host, (function, arguments));
        let result = run_in_frame(self.host, 0, || match self.get_program().find_code(function) {
            Some(_) => self.run_code(function, arguments, result_address),
            None => Context {
                arguments,
                result_address,
                return_site: 0,
                claimed_site: u32::MAX,
                ..*self
            }
            .run_native(function),
        });
        hash_observed_value(self.host, result.as_ref().ok());
        result
    }

    pub(super) fn run_native(&self, function: FunctionId) -> Run<Words> {
        match &self.get_program().callables[function as usize] {
            Callable::Native(native) => native(self),
            Callable::Missing(name) => {
                Err(self.report_missing(name, format!("the function `{name}`")))
            }
            Callable::Function(_) => unreachable!("an IR function runs in a frame"),
        }
    }
}
