//! Adds the library's functions, classes and singletons to a program.

use archeck_base::ClassId;

use super::Linker;
use crate::abi::{Id, Pointer};
use crate::addresses::{FUNCTIONS, Immortal};
use crate::classes::{ClassInfo, Method, Protocol};
use crate::machine::{Callable, Variable, WellKnown};

impl Linker<'_> {
    pub(super) fn add_library(&mut self) {
        let library = self.program.library;
        self.program
            .callables
            .extend(library.natives.iter().map(|native| Callable::Native(&**native)));
        self.program
            .function_ids
            .extend(library.functions.iter().map(|(name, &id)| (name.to_string(), id)));
        library.classes.iter().for_each(|class| _ = self.add_library_class(class.name));
        for (index, &(name, class)) in (0..).zip(&library.singletons) {
            let class = self.add_library_class(class);
            self.program.singleton_classes.push(class);
            self.add_label(Immortal::Singleton.encode(index), name.to_owned());
        }
        let mut strings = library.strings.clone();
        strings.extend(
            library
                .variables
                .values()
                .filter_map(|it| if let Variable::String(text) = it { Some(*text) } else { None }),
        );
        strings.sort_unstable();
        strings.into_iter().for_each(|text| _ = self.intern_string(text.encode_utf16().collect()));
        self.program.well_known = WellKnown {
            constant_string: self.add_library_class("__NSCFConstantString"),
            tagged_string: self.add_library_class("NSTaggedPointerString"),
            tagged_number: self.add_library_class("__NSCFNumber"),
            tagged_date: self.add_library_class("__NSTaggedDate"),
            stack_block: self.add_library_class("__NSStackBlock__"),
            heap_block: self.add_library_class("__NSMallocBlock__"),
            global_block: self.add_library_class("__NSGlobalBlock__"),
            library_block: self.add_library_class("__NSLibraryBlock__"),
            protocol: self.add_library_class("Protocol"),
            temporary: self.intern_name("a temporary"),
            variadic_arguments: self.intern_name("the variadic arguments"),
        };
        self.source.library_block_class = self.program.well_known.library_block;
    }

    /// Adds one of the library's classes after its superclasses. One that it lacks is missing.
    pub(super) fn add_library_class(&mut self, name: &str) -> ClassId {
        if let Some(&id) = self.program.class_ids.get(name) {
            return id;
        }
        let class = self.program.library.classes.iter().find(|class| class.name == name);
        let superclass =
            class.map_or(Some("NSObject").filter(|&it| it != name), |it| it.superclass);
        let superclass = superclass.map(|it| self.add_library_class(it));
        let id = self.add_class(name, superclass);
        let mut info = std::mem::take(&mut self.program.classes[id as usize]);
        (info.is_library, info.is_missing) = (true, class.is_none());
        for method in class.iter().flat_map(|it| &it.methods) {
            let (implementation, types) =
                (Pointer(FUNCTIONS.encode(method.native.into())), method.types.clone());
            let methods = &mut info.methods[usize::from(method.is_class_method)];
            let old = methods
                .insert(self.intern_selector(method.selector), Method { implementation, types });
            assert!(old.is_none(), "`{name}` defines `{}` twice", method.selector);
        }
        info.protocols = class
            .iter()
            .flat_map(|it| &it.protocols)
            .map(|name| self.intern_protocol(name))
            .collect();
        self.program.classes[id as usize] = info;
        id
    }

    pub(super) fn add_class(&mut self, name: &str, superclass: Option<ClassId>) -> ClassId {
        let id = self.program.classes.len() as ClassId;
        let info = ClassInfo {
            name: name.to_owned(),
            superclass,
            instance_size: 8,
            layout_class: id,
            ..ClassInfo::default()
        };
        self.program.classes.push(info);
        self.program.class_ids.insert(name.to_owned(), id);
        self.add_label(Immortal::Class.encode(id), format!("the class {name}"));
        self.add_label(Immortal::Metaclass.encode(id), format!("the metaclass of {name}"));
        id
    }

    pub(super) fn intern_protocol(&mut self, name: &str) -> Id {
        let protocols = &mut self.program.protocols;
        let index = *self.protocol_ids.entry(name.to_owned()).or_insert_with(|| {
            protocols.push(Protocol { name: name.to_owned(), ..Protocol::default() });
            protocols.len() as u32 - 1
        });
        self.add_label(Immortal::Protocol.encode(index), format!("the protocol {name}"))
    }

    /// The address of one of the library's variables.
    pub(super) fn add_library_variable(&mut self, name: &str) -> Option<u64> {
        let library = self.program.library;
        let bits = match *library.variables.get(name)? {
            Variable::Bits(bits) => bits,
            Variable::Doubles(fields) => {
                let bytes = fields.iter().flat_map(|it| it.to_le_bytes());
                return Some(self.add_constant(name, bytes.collect()));
            }
            Variable::Functions(names) => {
                let ids = names.iter().map(|name| library.functions.get(name));
                let words = ids.map(|id| id.map_or(0, |&id| FUNCTIONS.encode(id.into())));
                return Some(self.add_constant(name, words.flat_map(u64::to_le_bytes).collect()));
            }
            Variable::String(text) => self.intern_string(text.encode_utf16().collect()).0,
            Variable::Singleton(name) => {
                let index = library.singletons.iter().position(|it| it.0 == name);
                Immortal::Singleton
                    .encode(index.expect("the library defines the singleton") as u32)
                    .0
            }
        };
        Some(self.add_constant(name, bits.to_le_bytes().into()))
    }
}
