//! Reads names from debug metadata.

use archeck_ir::{Metadata, MetadataId, Module, Symbol};

/// A node of a module's metadata.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    module: &'a Module,
    metadata: &'a Metadata,
    /// Its id, unless it is written inside another.
    pub id: Option<MetadataId>,
}

impl<'a> Node<'a> {
    pub fn find(module: &'a Module, id: MetadataId) -> Option<Self> {
        module.metadata.get(&id).map(|metadata| Self { module, metadata, id: Some(id) })
    }

    fn resolve(self, metadata: &'a Metadata) -> Option<Self> {
        match *metadata {
            Metadata::Reference(id) => Self::find(self.module, id),
            _ => Some(Self { metadata, id: None, ..self }),
        }
    }

    pub fn get_node(self, key: &str) -> Option<Self> {
        self.resolve(self.metadata.get_field(key)?)
    }

    /// A field that is a string or keywords.
    pub fn get_text(self, key: &str) -> Option<&'a str> {
        let (Metadata::String(text) | Metadata::Keywords(text)) = self.metadata.get_field(key)?
        else {
            return None;
        };
        Some(text)
    }

    /// A field that is an integer, or 0 if it is left out.
    pub fn get_integer(self, key: &str) -> u32 {
        if let Some(&Metadata::Integer(value)) = self.metadata.get_field(key) {
            value as u32
        } else {
            0
        }
    }

    /// The items of a field that is a tuple.
    pub fn iter_items(self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        let items = self.get_node(key).and_then(|it| {
            if let Metadata::Tuple(items) = it.metadata { Some(items) } else { None }
        });
        items.into_iter().flatten().filter_map(move |item| self.resolve(item))
    }
}

pub fn find_variable_name<'a>(module: &'a Module, symbol: &Symbol) -> Option<&'a str> {
    Node::find(module, symbol.debug_info?)?.get_node("var")?.get_text("name")
}

/// A function's name in a call stack. Clang calls a block `__main_block_invoke` or `__8-[A b]_block_invoke_2`.
pub fn format_function_name(name: &str) -> String {
    match name.strip_prefix("__").and_then(|it| it.rsplit_once("_block_invoke")) {
        Some((owner, _)) => {
            format!("block in {}", owner.trim_start_matches(|it: char| it.is_ascii_digit()))
        }
        None if name.contains("_block_invoke") => "block".to_owned(),
        None => name.to_owned(),
    }
}
