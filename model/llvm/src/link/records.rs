//! The layouts of block literals and `__block` cells, with the names of what they hold.

use std::ops::Range;

use archeck_base::{Field, Helpers, NameId, Ownership, Record, RecordId, RecordKind, Span};
use archeck_ir::{Body, Operation, SymbolKind, Type, TypeId};
use archeck_objc::Member;
use archeck_runtime::{block, cell};

use super::constants::{get_fields, split_offset};
use super::debug_info::Node;
use super::{Linker, SymbolKey};

/// The most bytes of a record whose words get names.
const MAX_NAMED_SIZE: u32 = 1 << 12;

/// A field for each word that starts in a range of offsets.
pub fn create_fields(members: &[Member], offsets: Range<u32>, unnamed: NameId) -> Vec<Field> {
    let create_field = |word: u32| {
        let index = members.partition_point(|it| it.offset.saturating_add(it.size) <= 8 * word);
        let member = members.get(index).filter(|it| it.offset < 8 * word + 8);
        Field {
            name: member.map_or(unnamed, |it| it.name),
            ownership: member.map_or(Ownership::Scalar, |it| it.ownership),
            style: 0,
        }
    };
    (offsets.start.div_ceil(8)..offsets.end.div_ceil(8)).map(create_field).collect()
}

/// How a block holds the capture at `offset`. A copy helper's name lists them, as in
/// `__copy_helper_block_e8_32s40r48w`.
fn find_capture_ownership(helper: &str, offset: u32) -> Option<Ownership> {
    let (captures, offset) = (helper.split_once("8_")?.1, offset.to_string());
    let mut starts = captures.match_indices(&offset).map(|it| it.0);
    let start = starts.find(|&it| !captures[..it].ends_with(|it: char| it.is_ascii_digit()))?;
    match captures[start + offset.len()..].chars().next()? {
        'w' => Some(Ownership::Weak),
        's' | 'b' | 'o' | 'r' | 'n' => Some(Ownership::Strong),
        _ => None,
    }
}

impl<'a> Linker<'a> {
    /// The function of a variable that is a global block.
    pub(super) fn find_global_block(&self, key: SymbolKey) -> Option<SymbolKey> {
        let [isa, _, _, function, _] = get_fields(self.find_initializer(key)?) else { return None };
        let is_block = self.get_symbol(self.find_target(key.module, &isa.value)?).name
            == "_NSConcreteGlobalBlock";
        self.find_target(key.module, &function.value).filter(|_| is_block)
    }

    pub(super) fn get_block_record(
        &mut self,
        function: SymbolKey,
        descriptor: Option<SymbolKey>,
    ) -> RecordId {
        if let Some(&record) = self.block_records.get(&function) {
            return record;
        }
        let find_helper = |key: SymbolKey| {
            self.find_target(key.module, &get_fields(self.find_initializer(key)?).get(2)?.value)
        };
        let helper = descriptor.and_then(find_helper).map_or("", |key| &self.get_symbol(key).name);
        let members = self.list_captures(function, helper).unwrap_or_default();
        let helpers =
            self.get_helpers("archeck.copy_block_captures", "archeck.dispose_block_captures");
        let record =
            self.add_record(RecordKind::Block { invoke: 0, helpers }, block::CAPTURES, members);
        self.block_records.insert(function, record);
        record
    }

    /// The captures in the type of the first parameter of a block's function.
    fn list_captures(&mut self, function: SymbolKey, helper: &str) -> Option<Vec<Member>> {
        let module = self.modules[function.module];
        let SymbolKind::Function(code) = &self.get_symbol(function).kind else { return None };
        let body = code.body.as_ref()?;
        let parameter = body.blocks.first()?.iter().find_map(|it| match it.operation {
            Operation::DebugDeclare { variable, .. } => Node::find(module, variable)
                .filter(|it| it.get_text("name") == Some(".block_descriptor")),
            _ => None,
        })?;
        let literal = parameter.get_node("type").map(|it| it.get_node("baseType").unwrap_or(it))?;
        let captures = literal
            .iter_items("elements")
            .filter(|it| it.get_integer("offset") / 8 >= block::CAPTURES as u32);
        let create_member = |node: Node<'_>| {
            let (offset, size) = (node.get_integer("offset") / 8, node.get_integer("size") / 8);
            let ownership = find_capture_ownership(helper, offset).unwrap_or(Ownership::Scalar);
            let span = self.find_first_use(function.module, body, offset).unwrap_or_default();
            Member {
                name: self.intern_name(node.get_text("name").unwrap_or("?")),
                offset,
                size,
                ownership,
                span,
            }
        };
        Some(captures.map(create_member).collect())
    }

    fn find_first_use(&mut self, index: usize, body: &Body, offset: u32) -> Option<Span> {
        let module = self.modules[index];
        let mut uses = body.blocks.iter().flatten().filter(|it| match &it.operation {
            Operation::GetElementPtr { type_id, indices, .. } => {
                it.result.is_some_and(|local| {
                    body.local_names[local as usize].starts_with("block.capture.addr")
                }) && split_offset(&module.types, *type_id, indices)
                    .is_ok_and(|it| it.0 == offset.into())
            }
            _ => false,
        });
        self.sources.find_span(index, module, Node::find(module, uses.next()?.location?)?)
    }

    /// The record for a variable of this type, if it is a `__block` cell.
    pub(super) fn find_cell_record(&mut self, module: usize, type_id: TypeId) -> Option<RecordId> {
        let types = &self.modules[module].types;
        let Type::Struct { name: Some(name), fields, .. } = types.get(type_id) else { return None };
        let (name, variable) =
            (name.strip_prefix("struct.__block_byref_")?.split('.').next()?, *fields.last()?);
        let offset = *types.get_layout(type_id).offsets.last()? as u32;
        let ownership = match types.get(variable) {
            _ if fields.len() > 6 => Ownership::Strong,
            Type::Pointer => Ownership::Unowned,
            _ => Ownership::Scalar,
        };
        let member = Member {
            name: self.intern_name(name),
            offset,
            size: types.get_layout(variable).size as u32,
            ownership,
            span: Span::default(),
        };
        let helpers =
            self.get_helpers("archeck.copy_cell_variable", "archeck.dispose_cell_variable");
        Some(self.add_record(RecordKind::Cell(helpers), cell::VALUE_WITHOUT_HELPERS, vec![member]))
    }

    fn get_helpers(&mut self, copy: &str, dispose: &str) -> Helpers {
        Helpers { copy: self.get_function_id(copy), dispose: self.get_function_id(dispose) }
    }

    fn add_record(
        &mut self,
        kind: RecordKind,
        header_size: usize,
        members: Vec<Member>,
    ) -> RecordId {
        let size = members.iter().map(|it| it.offset.saturating_add(it.size)).max().unwrap_or(0);
        let fields = create_fields(
            &members,
            header_size as u32..size.min(MAX_NAMED_SIZE),
            self.intern_name("?"),
        );
        self.declarations.records.push(Record { kind, fields });
        self.source.record_members.push(members);
        self.declarations.records.len() as RecordId - 1
    }
}
