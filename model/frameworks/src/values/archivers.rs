//! `NSKeyedArchiver` and `NSKeyedUnarchiver`. An archive is a list of [`Record`]s as JSON.

use std::collections::BTreeMap;
use std::hash::Hash;

use archeck_llvm::{ClassBuilder, Context, Id, Library, Pointer, Variable};
use archeck_objc::contents::{Contents, References, Sharing, Strength};
use archeck_objc::memory::reserve_contents;
use archeck_objc::{Exit, Run};

use super::data::{read_data, return_data};
use super::methods::{require_text, run_initializer};
use crate::concurrency::properties::list_items;

const ROOT_KEY: &str = "root";

/// The types of field. The bytes of an object are the index of its record, or 0 for nil.
const OBJECT: char = '@';
const BOOLEAN: char = 'B';
const INTEGER: char = 'q';
const REAL: char = 'd';
const BYTES: char = '*';

/// An object's class name, and the type and the bytes for each key. Record 0 is the top level.
type Record = (String, BTreeMap<String, (char, Vec<u8>)>);

#[derive(Default, Hash)]
struct Coder {
    records: Vec<Record>,
    /// The index of the record that is being encoded or decoded.
    current_index: usize,
    /// The record index of each object that has been encoded.
    indexes: BTreeMap<Id, usize>,
    /// The object for each record index that has been decoded.
    objects: BTreeMap<usize, Id>,
    /// Keeps those alive.
    retained_objects: Vec<Id>,
    /// The mutable data that `finishEncoding` fills, or nil.
    output: Id,
    is_secure: bool,
    allowed_classes: Vec<Id>,
}

impl Contents for Coder {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "data", self.output);
        self.retained_objects.iter().for_each(|&it| references.add(Strength::Strong, "object", it));
    }
}

impl Coder {
    fn get_record(&mut self) -> &mut Record {
        self.records.resize_with(self.records.len().max(self.current_index + 1), Record::default);
        &mut self.records[self.current_index]
    }
}

/// `added` is the only object that `writer` may add to the coder's references.
fn update_coder<T: Hash>(
    context: &Context,
    this: Id,
    added: Id,
    writer: impl FnOnce(&mut Coder) -> T,
) -> Run<T> {
    context.write_items(this, Sharing::Unsynchronized, &[added.into()], writer)
}

pub fn define(library: &mut Library) {
    library.variable("NSKeyedArchiveRootObjectKey", Variable::String(ROOT_KEY));
    library.class("NSCoder", Some("NSObject"));
    for name in ["NSKeyedArchiver", "NSKeyedUnarchiver"] {
        library
            .class(name, Some("NSCoder"))
            .method("allowsKeyedCoding", |_: &Context, _: Id| Ok(true))
            .method("requiresSecureCoding", requires_secure_coding)
            .method("setRequiresSecureCoding:", set_secure);
    }
    define_archiver(&mut library.category("NSKeyedArchiver"));
    define_unarchiver(&mut library.category("NSKeyedUnarchiver"));
}

fn define_archiver(class: &mut ClassBuilder) {
    for selector in ["encodeInt:forKey:", "encodeInt32:forKey:"] {
        class.method(selector, |context: &Context, this: Id, value: i32, key: Id| {
            store_word(context, this, key, INTEGER, i64::from(value) as u64)
        });
    }
    for selector in ["encodeInt64:forKey:", "encodeInteger:forKey:"] {
        class.method(selector, |context: &Context, this: Id, value: i64, key: Id| {
            store_word(context, this, key, INTEGER, value as u64)
        });
    }
    class
        .class_method("archivedDataWithRootObject:", |context: &Context, class: Id, root: Id| {
            archive_root(context, class, root, false)
        })
        .class_method("archivedDataWithRootObject:requiringSecureCoding:error:", archive_root)
        .method("initRequiringSecureCoding:", |context: &Context, this: Id, is_secure: bool| {
            set_secure(context, this, is_secure).map(|()| this)
        })
        .method("initForWritingWithMutableData:", |context: &Context, this: Id, data: Id| {
            let data = context.retain(data)?;
            update_coder(context, this, data, |it| it.output = data).map(|()| this)
        })
        .method("encodedData", finish_encoding)
        .method("finishEncoding", |context: &Context, this: Id| {
            finish_encoding(context, this).map(drop)
        })
        .method("encodeObject:forKey:", |context: &Context, this: Id, object: Id, key: Id| {
            store_word(context, this, key, OBJECT, encode_object(context, this, object)? as u64)
        })
        .method("encodeBool:forKey:", |context: &Context, this: Id, value: bool, key: Id| {
            store_word(context, this, key, BOOLEAN, value.into())
        })
        .method("encodeFloat:forKey:", |context: &Context, this: Id, value: f32, key: Id| {
            store_word(context, this, key, REAL, f64::from(value).to_bits())
        })
        .method("encodeDouble:forKey:", |context: &Context, this: Id, value: f64, key: Id| {
            store_word(context, this, key, REAL, value.to_bits())
        })
        .method(
            "encodeBytes:length:forKey:",
            |context: &Context, this: Id, address: Pointer, length: u64, key: Id| {
                store_field(context, this, key, BYTES, context.read_bytes(address, length)?)
            },
        );
}

fn define_unarchiver(class: &mut ClassBuilder) {
    for selector in ["decodeIntForKey:", "decodeInt32ForKey:"] {
        class.method(selector, |context: &Context, this: Id, key: Id| {
            i32::try_from(load_word(context, this, key, INTEGER)? as i64)
                .map_err(|_| context.report_unsupported("decoding an integer that does not fit"))
        });
    }
    for selector in ["decodeInt64ForKey:", "decodeIntegerForKey:"] {
        class.method(selector, |context: &Context, this: Id, key: Id| {
            load_word(context, this, key, INTEGER).map(|it| it as i64)
        });
    }
    class
        .class_method("unarchiveObjectWithData:", |context: &Context, class: Id, data: Id| {
            if data.is_nil() { Ok(Id::NIL) } else { unarchive_root(context, class, None, data) }
        })
        .class_method(
            "unarchivedObjectOfClass:fromData:error:",
            |context: &Context, class: Id, allowed_class: Id, data: Id| {
                unarchive_root(context, class, Some(vec![allowed_class]), data)
            },
        )
        .class_method(
            "unarchivedObjectOfClasses:fromData:error:",
            |context: &Context, class: Id, classes: Id, data: Id| {
                unarchive_root(context, class, Some(list_classes(context, classes)?), data)
            },
        )
        .method("initForReadingWithData:", load_archive)
        .method("initForReadingFromData:error:", |context: &Context, this: Id, data: Id| {
            set_secure(context, this, true).and_then(|()| load_archive(context, this, data))
        })
        .method("finishDecoding", |context: &Context, this: Id| {
            update_coder(context, this, Id::NIL, |it| it.records.clear())
        })
        .method("containsValueForKey:", |context: &Context, this: Id, key: Id| {
            Ok(find_field(context, this, key)?.is_some())
        })
        .method("decodeObjectForKey:", |context: &Context, this: Id, key: Id| {
            decode_object(context, this, load_word(context, this, key, OBJECT)? as usize)
        })
        .method("decodeObjectOfClass:forKey:", |context: &Context, this: Id, class: Id, key: Id| {
            decode_with_classes(context, this, vec![class], key)
        })
        .method(
            "decodeObjectOfClasses:forKey:",
            |context: &Context, this: Id, classes: Id, key: Id| {
                decode_with_classes(context, this, list_classes(context, classes)?, key)
            },
        )
        .method("decodeBoolForKey:", |context: &Context, this: Id, key: Id| {
            Ok(load_word(context, this, key, BOOLEAN)? != 0)
        })
        .method("decodeFloatForKey:", |context: &Context, this: Id, key: Id| {
            Ok(f64::from_bits(load_word(context, this, key, REAL)?) as f32)
        })
        .method("decodeDoubleForKey:", |context: &Context, this: Id, key: Id| {
            load_word(context, this, key, REAL).map(f64::from_bits)
        })
        .method(
            "decodeBytesForKey:returnedLength:",
            |context: &Context, this: Id, key: Id, length: Pointer| {
                let bytes = load_field(context, this, key, BYTES)?;
                if !length.is_null() {
                    context.store(length, bytes.len() as u64)?;
                }
                let data = return_data(context, &bytes)?;
                keep_alive(context, this, data)?;
                context.send::<Pointer>(data, "bytes", ())
            },
        );
}

fn requires_secure_coding(context: &Context, this: Id) -> Run<bool> {
    context.read(this, Sharing::Unsynchronized, |it: &Coder| it.is_secure)
}

fn set_secure(context: &Context, this: Id, is_secure: bool) -> Run {
    update_coder(context, this, Id::NIL, |it| it.is_secure = is_secure)
}

fn keep_alive(context: &Context, this: Id, object: Id) -> Run {
    context.retain(object)?;
    update_coder(context, this, object, |it| it.retained_objects.push(object))
}

fn list_classes(context: &Context, set: Id) -> Run<Vec<Id>> {
    list_items(context, context.send(set, "allObjects", ())?)
}

fn store_field(context: &Context, this: Id, key: Id, field_type: char, bytes: Vec<u8>) -> Run {
    let key = require_text(context, key)?;
    reserve_contents(context.host, (size_of::<Record>() + key.len() + bytes.len()) as u64)?;
    update_coder(context, this, Id::NIL, |it| {
        _ = it.get_record().1.insert(key, (field_type, bytes))
    })
}

fn store_word(context: &Context, this: Id, key: Id, field_type: char, word: u64) -> Run {
    store_field(context, this, key, field_type, word.to_le_bytes().into())
}

fn find_field(context: &Context, this: Id, key: Id) -> Run<Option<(char, Vec<u8>)>> {
    let key = require_text(context, key)?;
    let field = context.read(this, Sharing::Unsynchronized, |it: &Coder| {
        it.records.get(it.current_index).map(|record| record.1.get(&key).cloned())
    })?;
    field.ok_or_else(|| context.report_unsupported("decoding with no open archive"))
}

/// The bytes for `key`, which are empty if the archive lacks it.
fn load_field(context: &Context, this: Id, key: Id, expected_type: char) -> Run<Vec<u8>> {
    match find_field(context, this, key)? {
        None => Ok(Vec::new()),
        Some((field_type, bytes)) if field_type == expected_type => Ok(bytes),
        _ => Err(context.report_unsupported("decoding a value as a type other than its own")),
    }
}

fn load_word(context: &Context, this: Id, key: Id, expected_type: char) -> Run<u64> {
    Ok(load_field(context, this, key, expected_type)?.try_into().map_or(0, u64::from_le_bytes))
}

/// Runs `body` with the keys of the record at `index`.
fn with_record(context: &Context, this: Id, index: usize, body: &dyn Fn() -> Run<Id>) -> Run<Id> {
    let select_record = |index| {
        update_coder(context, this, Id::NIL, |it| std::mem::replace(&mut it.current_index, index))
    };
    let outer_index = select_record(index)?;
    let result = body();
    if matches!(result, Err(Exit::Throw)) {
        let exception = context.catch_exception();
        return select_record(outer_index).and_then(|_| Err(context.resume_exception(exception)));
    }
    let object = result?;
    select_record(outer_index).map(|_| object)
}

/// Runs `body` with a new instance of `class`, and releases that.
fn with_coder(context: &Context, class: Id, body: &dyn Fn(Id) -> Run<Id>) -> Run<Id> {
    let coder = context.create_instance(class)?;
    let mut result = Id::NIL;
    run_initializer(context, coder, || body(coder).map(|it| result = it).map(|()| Id::NIL))?;
    Ok(result)
}

fn archive_root(context: &Context, class: Id, root: Id, is_secure: bool) -> Run<Id> {
    with_coder(context, class, &|coder| {
        set_secure(context, coder, is_secure)?;
        context.send::<()>(coder, "encodeObject:forKey:", (root, context.get_literal(ROOT_KEY)))?;
        finish_encoding(context, coder)
    })
}

fn finish_encoding(context: &Context, this: Id) -> Run<Id> {
    let (bytes, output) = update_coder(context, this, Id::NIL, |it| {
        it.get_record();
        (serde_json::to_vec(&it.records).expect("the keys are strings"), it.output)
    })?;
    let data = return_data(context, &bytes)?;
    context.send::<()>(output, "setData:", data).map(|()| data)
}

/// Encodes `original` unless that has been done, and returns the index of its record.
fn encode_object(context: &Context, this: Id, original: Id) -> Run<usize> {
    let find_index = |it: &Coder| it.indexes.get(&original).copied();
    if let Some(index) = context.read(this, Sharing::Unsynchronized, find_index)? {
        return Ok(index);
    }
    let object: Id = context.send(original, "replacementObjectForKeyedArchiver:", this)?;
    if object.is_nil() {
        return Ok(0);
    }
    let class = context.send(object, "classForKeyedArchiver", ())?;
    if requires_secure_coding(context, this)? {
        check_secure_coding(context, class)?;
    }
    let record = (context.get_class_name(class), BTreeMap::new());
    keep_alive(context, this, original)?;
    let index = update_coder(context, this, Id::NIL, |it| {
        it.get_record();
        it.indexes.insert(original, it.records.len());
        it.records.push(record);
        it.records.len() - 1
    })?;
    let encode = || context.send::<()>(object, "encodeWithCoder:", this).map(|()| object);
    with_record(context, this, index, &encode).map(|_| index)
}

fn check_secure_coding(context: &Context, class: Id) -> Run {
    let selector = context.get_selector("supportsSecureCoding");
    if context.send(class, "respondsToSelector:", selector)?
        && context.send_selector(class, selector, ())?
    {
        return Ok(());
    }
    let name = context.get_class_name(class);
    Err(context.report_unsupported(format!("secure coding of `{name}`, which does not adopt it")))
}

fn load_archive(context: &Context, this: Id, data: Id) -> Run<Id> {
    let bytes = read_data(context, data)?;
    reserve_contents(context.host, 8 * bytes.len() as u64)?;
    let records = serde_json::from_slice(&bytes)
        .map_err(|_| context.report_unsupported("an archive that the program did not create"))?;
    update_coder(context, this, Id::NIL, |it| it.records = records).map(|()| this)
}

/// Decodes securely if there are `allowed_classes`.
fn unarchive_root(
    context: &Context,
    class: Id,
    allowed_classes: Option<Vec<Id>>,
    data: Id,
) -> Run<Id> {
    with_coder(context, class, &|coder| {
        set_secure(context, load_archive(context, coder, data)?, allowed_classes.is_some())?;
        let classes = allowed_classes.clone().unwrap_or_default();
        let root = decode_with_classes(context, coder, classes, context.get_literal(ROOT_KEY))?;
        context.retain_and_autorelease(root)
    })
}

fn decode_with_classes(context: &Context, this: Id, classes: Vec<Id>, key: Id) -> Run<Id> {
    let replace_classes = |classes| {
        update_coder(context, this, Id::NIL, |it| {
            std::mem::replace(&mut it.allowed_classes, classes)
        })
    };
    let outer_classes = replace_classes(classes)?;
    let object = context.send(this, "decodeObjectForKey:", key)?;
    replace_classes(outer_classes).map(|_| object)
}

/// The object for the record at `index`, which the coder keeps alive.
fn decode_object(context: &Context, this: Id, index: usize) -> Run<Id> {
    let (decoded, class_name) = context.read(this, Sharing::Unsynchronized, |it: &Coder| {
        let class_name = it.records.get(index).map(|record| record.0.clone());
        (it.objects.get(&index).copied(), class_name.unwrap_or_default())
    })?;
    if let Some(object) = decoded.or((index == 0).then_some(Id::NIL)) {
        return Ok(object);
    }
    let class = context.find_class(&class_name).ok_or_else(|| {
        context.report_unsupported(format!("an archive with the unknown class `{class_name}`"))
    })?;
    let class = context.send(class, "classForKeyedUnarchiver", ())?;
    let register_object =
        |object| update_coder(context, this, Id::NIL, |it| _ = it.objects.insert(index, object));
    // A cycle refers to the instance before its initializer returns.
    let instance = context.send(class, "alloc", ())?;
    check_allowed(context, this, instance)?;
    register_object(instance)?;
    let object = with_record(context, this, index, &|| {
        context.send(context.send(instance, "initWithCoder:", this)?, "awakeAfterUsingCoder:", this)
    })?;
    register_object(object)?;
    keep_alive(context, this, object)?;
    context.release(object).map(|()| object)
}

/// Ends the execution as inconclusive if secure coding rejects the class of `instance`.
fn check_allowed(context: &Context, this: Id, instance: Id) -> Run {
    let get_classes = |it: &Coder| it.is_secure.then(|| it.allowed_classes.clone());
    let Some(mut classes) = context.read(this, Sharing::Unsynchronized, get_classes)? else {
        return Ok(());
    };
    let class = context.get_class(instance)?;
    check_secure_coding(context, class)?;
    // Foundation allows these in any archive.
    classes.extend(["NSString", "NSNumber", "NSData"].map(|it| context.get_library_class(it)));
    if context.iter_ancestry(class).any(|it| classes.contains(&it)) {
        return Ok(());
    }
    let name = context.get_class_name(class);
    Err(context.report_unsupported(format!("secure decoding of `{name}`, which is not allowed")))
}
