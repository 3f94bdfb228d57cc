//! Calls and copies of blocks, and the blocks that the library creates.

use archeck_base::FindingKind;
use archeck_objc::contents::{Contents, References, Sharing, Strength, use_receiver};
use archeck_objc::operations::{get_instance_class, report_misuse};
use archeck_objc::{Run, memory};
use archeck_reference::{Call, Value};
use archeck_runtime::block;
use smallvec::SmallVec;

use super::Context;
use crate::abi::{Abi, Id, Pointer, Words};
use crate::addresses::ClassKey;

type Body = fn(&Context<'_>, &LibraryBlock) -> Run;

/// The captures of a block that the library created. Its arguments follow it in the context's.
#[derive(Clone, Debug, Default, Hash)]
pub struct LibraryBlock {
    /// Each with a count.
    pub objects: SmallVec<[Id; 3]>,
    /// Anything else, including pointers that it does not own.
    pub words: SmallVec<[u64; 3]>,
    body: Option<Body>,
}

impl Contents for LibraryBlock {
    fn visit_references(&self, references: &mut References<'_>) {
        self.objects.iter().for_each(|&object| references.add(Strength::Strong, "capture", object));
        self.words
            .iter()
            .for_each(|&word| references.add(Strength::Unowned, "context", Pointer(word)));
    }
}

impl Context<'_> {
    /// A +1 heap block that returns nothing. It takes over a count of each of `objects`.
    pub fn create_block(&self, objects: &[Id], words: &[u64], body: Body) -> Run<Id> {
        let class = ClassKey { id: self.get_program().well_known.library_block, is_meta: false };
        let block = self.create_instance(class.encode())?;
        let captures =
            LibraryBlock { objects: objects.into(), words: words.into(), body: Some(body) };
        self.write(block, Sharing::Immutable, |it| *it = captures)?;
        Ok(block)
    }

    pub(crate) fn run_library_block(&self, block: Id) -> Run {
        let captures = self.read(block, Sharing::Immutable, LibraryBlock::clone)?;
        captures.body.map_or(Ok(()), |body| body(self, &captures))
    }

    /// Calls a block. A tuple is several arguments.
    pub fn call_block<R: Abi>(&self, block: Id, arguments: impl Abi) -> Run<R> {
        let mut words = Words::from_slice(&[block.0]);
        arguments.push_words(&mut words);
        self.call(self.get_block_function(block)?, words)
    }

    /// The function that runs a block, which takes the block first. Nil is a `nil-block-call`.
    pub fn get_block_function(&self, block: Id) -> Run<Pointer> {
        let value = self.get_value(block);
        use_receiver(self.host, value)?;
        let function = match value {
            Value::Nil => {
                return Err(
                    self.report_fault(FindingKind::NilBlockCall, "nil is called as a block")
                );
            }
            Value::Object(id) => match get_instance_class(self.host, id) {
                None => memory::peek(self.host, block.0 + block::INVOKE as u64).map(Pointer),
                Some(class) if class == self.get_program().well_known.library_block => {
                    self.find_function("archeck.run_library_block")
                }
                Some(_) => None,
            },
            _ => None,
        };
        function.ok_or_else(|| {
            report_misuse(
                self.host,
                value,
                FindingKind::UnrecognizedSelector,
                "is called, and is no block",
            )
        })
    }

    /// `_Block_copy`: a +1 block on the heap. Any other object is retained.
    pub fn copy_block(&self, block: Id) -> Run<Id> {
        self.call_runtime(block, Call::CopyBlock)
    }
}
