//! Reads the classes, categories and protocols that Clang describes in a module's data.

use archeck_base::{Class, ClassId, Ownership, Span};
use archeck_ir::{Operand, SymbolKind, Value};
use archeck_objc::Member;
use rustc_hash::FxHashSet;

use super::constants::get_fields;
use super::records::create_fields;
use super::symbols::{CLASS_PREFIX, PROTOCOL_PREFIX};
use super::{LinkError, Linker, SymbolKey};
use crate::abi::{Id, Pointer, Selector};
use crate::addresses::{ClassKey, FUNCTIONS, Immortal};
use crate::classes::{
    COUNTING_SELECTORS, Ivar, Method, Property, Protocol, WEAK_LOAD_SELECTORS, WEAK_STORE_SELECTORS,
};

/// The flag of a class that was compiled with ARC.
const ARC_FLAG: u32 = 0x80;
const MAX_INSTANCE_SIZE: u32 = 1 << 20;
const MAX_HIERARCHY_DEPTH: usize = 1 << 10;

/// The fields of a struct in a module's data.
#[derive(Clone, Copy)]
struct Record<'a> {
    module: usize,
    fields: &'a [Operand],
}

impl<'a> Linker<'a> {
    /// Gives every class its id, and returns the definitions of the program's own, in that order.
    pub(super) fn declare_classes(&mut self) -> Result<Vec<SymbolKey>, LinkError> {
        let classes = self
            .iter_symbols()
            .filter_map(|(key, symbol)| Some((key, symbol.name.strip_prefix(CLASS_PREFIX)?)));
        let (defined, missing): (Vec<_>, Vec<_>) =
            classes.partition(|&(key, _)| self.find_definition(key).is_some());
        missing.into_iter().for_each(|(_, name)| _ = self.add_library_class(name));
        self.source.library_class_count = self.program.classes.len() as ClassId;
        let mut definitions = Vec::new();
        for (key, name) in defined {
            if self
                .program
                .class_ids
                .get(name)
                .is_some_and(|&id| id < self.source.library_class_count)
            {
                return Err(self.create_error(
                    key.module,
                    format!("the class `{name}` is also one of the system's"),
                ));
            }
            let get_name = |key| self.get_symbol(key).name.strip_prefix(CLASS_PREFIX);
            let find_superclass = |&key: &SymbolKey| self.find_pointee(self.find_record(key)?, 1);
            let is_new = |&key: &SymbolKey| {
                get_name(key).is_some_and(|it| !self.program.class_ids.contains_key(it))
            };
            let ancestry = std::iter::successors(self.find_definition(key), find_superclass)
                .take_while(is_new);
            let chain: Vec<_> = ancestry
                .map(|key| (key, get_name(key), find_superclass(&key).and_then(get_name)))
                .take(MAX_HIERARCHY_DEPTH)
                .collect();
            if chain.len() == MAX_HIERARCHY_DEPTH {
                return Err(self.create_error(
                    key.module,
                    format!("the class `{name}` has {MAX_HIERARCHY_DEPTH} or more superclasses"),
                ));
            }
            for (key, name, superclass) in chain.into_iter().rev() {
                self.add_class(
                    name.unwrap_or_default(),
                    superclass.and_then(|it| self.program.class_ids.get(it).copied()),
                );
                definitions.push(key);
            }
        }
        Ok(definitions)
    }

    pub(super) fn read_metadata(&mut self, definitions: &[SymbolKey]) -> Result<(), LinkError> {
        let library_class_count = self.source.library_class_count;
        (0..library_class_count).for_each(|id| self.declare_layout(id, Vec::new()));
        for (id, &key) in (library_class_count..).zip(definitions) {
            self.read_class(id, key).ok_or_else(|| self.create_malformed_error(key))?;
        }
        let mut constructors = Vec::new();
        for (key, symbol) in self.iter_symbols() {
            let SymbolKind::Variable(variable) = &symbol.kind else { continue };
            let items = variable.initializer.iter().flat_map(get_fields);
            let mut outcome = Some(());
            if variable.section.contains("__objc_catlist") {
                outcome = items.map(|it| &it.value).try_for_each(|it| {
                    self.read_category(self.find_record(self.find_target(key.module, it)?)?)
                });
            } else if symbol.name.starts_with(PROTOCOL_PREFIX)
                && self.find_definition(key) == Some(key)
            {
                outcome = self.read_protocol(key);
            } else if symbol.name == "llvm.global_ctors" {
                let records =
                    items.map(|it| Record { module: key.module, fields: get_fields(&it.value) });
                constructors.extend(
                    records.map(|it| (self.get_bits(it, 0), Pointer(self.get_bits(it, 1)))),
                );
            }
            outcome.ok_or_else(|| self.create_malformed_error(key))?;
        }
        constructors.sort_by_key(|&(priority, _)| priority);
        self.program
            .initializers
            .extend(constructors.into_iter().map(|(_, function)| (function, Id::NIL)));
        self.summarize_methods();
        Ok(())
    }

    fn create_malformed_error(&self, key: SymbolKey) -> LinkError {
        self.create_error(
            key.module,
            format!("`{}` is malformed or too large", self.get_symbol(key).name),
        )
    }

    fn find_record(&self, key: SymbolKey) -> Option<Record<'a>> {
        Some(Record { module: key.module, fields: get_fields(self.find_initializer(key)?) })
    }

    fn find_pointee(&self, record: Record<'a>, index: usize) -> Option<SymbolKey> {
        self.find_target(record.module, &record.fields.get(index)?.value)
    }

    fn get_bits(&self, record: Record<'a>, index: usize) -> u64 {
        record.fields.get(index).and_then(|it| self.evaluate(record.module, it).ok()).unwrap_or(0)
            as u64
    }

    fn get_text(&self, record: Record<'a>, index: usize) -> String {
        self.find_pointee(record, index).and_then(|it| self.find_text(it)).unwrap_or_default()
    }

    /// The items of the list that a field points to. They are the list's last field.
    fn get_items(&self, record: Record<'a>, index: usize) -> Record<'a> {
        let list = self.find_pointee(record, index).and_then(|it| self.find_record(it));
        let items =
            list.and_then(|it| Some(Record { fields: get_fields(&it.fields.last()?.value), ..it }));
        items.unwrap_or(Record { fields: &[], ..record })
    }

    fn list_records(&self, record: Record<'a>, index: usize) -> Vec<Record<'a>> {
        let items = self.get_items(record, index);
        items.fields.iter().map(|it| Record { fields: get_fields(&it.value), ..items }).collect()
    }

    fn list_methods(&self, record: Record<'a>, index: usize) -> Vec<(Selector, Method)> {
        let create_method = |it| Method {
            implementation: Pointer(self.get_bits(it, 2)),
            types: self.get_text(it, 1).into(),
        };
        self.list_records(record, index)
            .into_iter()
            .map(|it| (Selector(self.get_bits(it, 0)), create_method(it)))
            .collect()
    }

    fn list_properties(&self, record: Record<'a>, index: usize) -> Vec<Property> {
        let records = self.list_records(record, index).into_iter();
        records
            .map(|it| Property { name: self.get_text(it, 0), attributes: self.get_text(it, 1) })
            .collect()
    }

    fn list_protocols(&self, record: Record<'a>, index: usize) -> Vec<Id> {
        let items = self.get_items(record, index);
        let protocols =
            items.fields.iter().enumerate().filter(|(_, it)| !matches!(it.value, Value::Zero));
        protocols.map(|(index, _)| Id(self.get_bits(items, index))).collect()
    }

    /// Adds the methods and the properties in two fields of `record` to a class or a metaclass.
    fn add_members(
        &mut self,
        class: ClassKey,
        record: Record<'a>,
        [methods, properties]: [usize; 2],
    ) {
        let (methods, properties) =
            (self.list_methods(record, methods), self.list_properties(record, properties));
        let load = self.intern_selector("load");
        for (_, method) in methods.iter().filter(|it| it.0 == load && class.is_meta) {
            self.program
                .initializers
                .push((method.implementation, Immortal::Class.encode(class.id)));
        }
        let info = &mut self.program.classes[class.id as usize];
        info.methods[usize::from(class.is_meta)].extend(methods);
        info.properties[usize::from(class.is_meta)].extend(properties);
    }

    fn read_category(&mut self, category: Record<'a>) -> Option<()> {
        let class = ClassKey::decode(Id(self.get_bits(category, 1)))
            .filter(|it| (it.id as usize) < self.program.classes.len())?;
        self.add_members(class, category, [2, 5]);
        self.add_members(ClassKey { is_meta: true, ..class }, category, [3, 6]);
        let protocols = self.list_protocols(category, 4);
        self.program.classes[class.id as usize].protocols.extend(protocols);
        Some(())
    }

    fn read_protocol(&mut self, key: SymbolKey) -> Option<()> {
        let (record, name) =
            (self.find_record(key)?, self.get_symbol(key).name.strip_prefix(PROTOCOL_PREFIX)?);
        let methods = [3, 4, 5, 6].map(|it| {
            self.list_methods(record, it).into_iter().map(|it| (it.0, it.1.types)).collect()
        });
        let (protocols, properties) =
            (self.list_protocols(record, 2), self.list_properties(record, 7));
        self.program.protocols[*self.protocol_ids.get(name)? as usize] =
            Protocol { name: name.to_owned(), protocols, methods, properties };
        Some(())
    }

    fn read_class(&mut self, id: ClassId, key: SymbolKey) -> Option<()> {
        let find_data = |class| self.find_record(self.find_pointee(self.find_record(class)?, 4)?);
        let (data, meta_data) =
            (find_data(key)?, find_data(self.find_pointee(self.find_record(key)?, 0)?)?);
        self.add_members(ClassKey { id, is_meta: false }, data, [5, 9]);
        self.add_members(ClassKey { id, is_meta: true }, meta_data, [5, 9]);
        let [flags, start, size] = [0, 1, 2].map(|index| self.get_bits(data, index) as u32);
        // The superclass may have variables that this module did not see.
        let superclass = self.program.classes[id as usize].superclass;
        let inherited_size =
            superclass.map_or(0, |it| self.program.classes[it as usize].instance_size);
        let slide = inherited_size.saturating_sub(start).next_multiple_of(8);
        let instance_size = Some(size.checked_add(slide)?.max(inherited_size).max(8))
            .filter(|&it| it <= MAX_INSTANCE_SIZE)?;
        let [strong, weak] = [3, 8].map(|index| self.decode_layout(data, index, start));
        let mut ivars = Vec::new();
        for record in self.list_records(data, 7) {
            let variable = self.find_pointee(record, 0)?;
            let offset = self
                .evaluate_value(variable.module, 32, self.find_initializer(variable)?)
                .ok()? as u32;
            let (name, encoding, size) = (
                self.get_text(record, 1),
                self.get_text(record, 2),
                self.get_bits(record, 4) as u32,
            );
            let (is_strong, is_weak) =
                (flags & ARC_FLAG != 0 && strong.contains(&offset), weak.contains(&offset));
            ivars.push(Ivar {
                name,
                encoding,
                offset: offset.checked_add(slide)?,
                size,
                is_strong,
                is_weak,
                uses_arc: flags & ARC_FLAG != 0,
            });
            self.ivar_offsets.insert(self.get_address(variable), offset + slide);
        }
        let members =
            ivars.iter().map(|ivar| self.create_member(id, ivar, flags & ARC_FLAG != 0)).collect();
        let protocols = self.list_protocols(data, 6);
        let info = &mut self.program.classes[id as usize];
        (info.ivars, info.protocols, info.instance_size) = (ivars, protocols, instance_size);
        self.declare_layout(id, members);
        Some(())
    }

    /// The offsets in a layout string. Each byte skips as many words as its high half, and lists its low half.
    fn decode_layout(&self, data: Record<'a>, index: usize, start: u32) -> FxHashSet<u32> {
        let (mut offsets, mut word) = (FxHashSet::default(), start.div_ceil(8));
        let bytes =
            self.find_pointee(data, index).and_then(|it| self.find_bytes(it)).unwrap_or_default();
        for &byte in bytes.iter().take(MAX_INSTANCE_SIZE as usize) {
            word += u32::from(byte >> 4);
            offsets.extend((word..).take((byte & 0xf).into()).map(|it| it.wrapping_mul(8)));
            word += u32::from(byte & 0xf);
        }
        offsets
    }

    fn create_member(&mut self, class: ClassId, ivar: &Ivar, is_arc: bool) -> Member {
        let properties = &self.program.classes[class as usize].properties[0];
        let property = properties.iter().find(|it| it.get_attribute('V') == Some(&ivar.name));
        // A read-only property has no setter, so its attributes do not say what its variable holds.
        let is_assigned = property
            .is_some_and(|it| ['&', 'C', 'R'].iter().all(|&name| it.get_attribute(name).is_none()));
        let ownership = match ivar.encoding.starts_with('@') {
            _ if ivar.is_weak => Ownership::Weak,
            true if is_arc && !ivar.is_strong || !is_arc && is_assigned => Ownership::Unowned,
            // Without ARC, and behind a C pointer, only the program knows. It may own the object.
            _ if ivar.encoding.contains(['@', '^', '*']) => Ownership::Strong,
            _ => Ownership::Scalar,
        };
        let name = property.map_or(&ivar.name, |it| &it.name).clone();
        Member {
            name: self.intern_name(&name),
            offset: ivar.offset,
            size: ivar.size,
            ownership,
            span: Span::default(),
        }
    }

    /// Tells the runtime of the next class.
    fn declare_layout(&mut self, id: ClassId, members: Vec<Member>) {
        let destructor = self.intern_selector(".cxx_destruct");
        let classes = &self.program.classes;
        let (info, superclass) = (&classes[id as usize], classes[id as usize].superclass);
        let destruct =
            info.methods[0].get(&destructor).and_then(|it| FUNCTIONS.decode(it.implementation.0));
        let destruct = destruct
            .map(|it| it.0)
            .filter(|&it| it < self.program.callables.len())
            .map(|it| it as u32);
        let offsets =
            superclass.map_or(8, |it| classes[it as usize].instance_size)..info.instance_size;
        let name = self.intern_name(&info.name.clone());
        let fields = create_fields(&members, offsets, self.intern_name("?"));
        self.declarations.classes.push(Class {
            name,
            superclass,
            fields,
            destruct,
            ..Class::default()
        });
        self.source.class_members.push(members);
    }

    /// Finds what messages can skip: `+initialize`, and the methods for counting and weak references.
    fn summarize_methods(&mut self) {
        let initialize = self.intern_selector("initialize");
        let counting = COUNTING_SELECTORS.map(|it| self.intern_selector(it));
        let weak = [WEAK_LOAD_SELECTORS, WEAK_STORE_SELECTORS]
            .map(|names| names.map(|it| self.intern_selector(it)));
        let program = &mut self.program;
        let native_count = program.library.natives.len();
        let is_own = |method: &Method| {
            FUNCTIONS.decode(method.implementation.0).is_none_or(|it| it.0 >= native_count)
        };
        for class in &program.classes {
            let inherits = class.superclass.is_some_and(|it| program.has_initializer[it as usize]);
            program
                .has_initializer
                .push(inherits || class.methods[1].get(&initialize).is_some_and(is_own));
            let is_overridden = |it: &Selector| class.methods[0].get(it).is_some_and(is_own);
            program.has_custom_counting |= counting.iter().any(is_overridden);
            program.has_custom_weak |= weak.as_flattened().iter().any(is_overridden);
        }
    }
}
