//! Atomic properties, and the other helpers that this module's thread-safe classes share.

use std::collections::BTreeMap;

use archeck_llvm::{Abi, ClassBuilder, Context, Id, Pointer};
use archeck_objc::contents::Sharing::Synchronized;
use archeck_objc::contents::{Contents, References, Strength};
use archeck_objc::frames::record_library_step;
use archeck_objc::{Exit, LockId, Run, locks};

use crate::exceptions::raise_invalid_argument;
use crate::text::read_text;

/// The values of properties, by the names of their getters.
#[derive(Default, Hash)]
struct Properties {
    objects: BTreeMap<&'static str, Id>,
    scalars: BTreeMap<&'static str, u64>,
}

impl Contents for Properties {
    fn visit_references(&self, references: &mut References<'_>) {
        self.objects.iter().for_each(|(name, &it)| references.add(Strength::Strong, name, it));
    }
}

/// Runs `body` under an object's internal lock, which makes a read and a retain atomic.
pub fn with_lock<T>(context: &Context, object: Id, body: impl FnOnce() -> Run<T>) -> Run<T> {
    // The instance's own lock is the program's, if the object is an `NSLock`.
    let lock = LockId::Address(object.0 as usize);
    locks::lock(context.host, lock)?;
    let result = body();
    locks::unlock(context.host, lock).and(result)
}

/// Releases `objects` once `result` is known, even if it is an exception.
pub fn release_after<T>(context: &Context, result: Run<T>, objects: &[Id]) -> Run<T> {
    let exception = matches!(result, Err(Exit::Throw)).then(|| context.catch_exception());
    objects.iter().try_for_each(|&object| context.release(object))?;
    exception.map_or(result, |it| Err(context.resume_exception(it)))
}

/// Adds a step with `verb` and the label of `object` to the trace.
pub fn record_step(context: &Context, verb: &str, object: Id) {
    record_library_step(context.host, context.get_value(object), |label| format!("{verb} {label}"));
}

/// A +1 copy of the block argument of `method`, which raises an exception for nil.
pub fn copy_required_block(context: &Context, block: Id, method: &str) -> Run<Id> {
    if block.is_nil() {
        return Err(raise_invalid_argument(context, format!("{method}: block is nil")));
    }
    context.copy_block(block)
}

/// Sends `alloc` to `class` and `initializer` to the instance, and autoreleases the result.
pub fn return_new(context: &Context, class: Id, initializer: &str, arguments: impl Abi) -> Run<Id> {
    context.autorelease(context.send(context.send(class, "alloc", ())?, initializer, arguments)?)
}

/// The items of an array, at +0.
pub fn list_items(context: &Context, array: Id) -> Run<Vec<Id>> {
    let count: u64 = context.send(array, "count", ())?;
    (0..count).map(|index| context.send(array, "objectAtIndex:", index)).collect()
}

/// An autoreleased array of the objects that `list` gives under the lock of `owner`.
pub fn return_array(context: &Context, owner: Id, list: &dyn Fn() -> Run<Vec<Id>>) -> Run<Id> {
    let items: Vec<_> =
        with_lock(context, owner, || list()?.into_iter().map(|it| context.retain(it)).collect())?;
    let array = context.with_local(8 * items.len().max(1) as u64, |buffer| {
        let bytes: Vec<_> = items.iter().flat_map(|it| it.0.to_le_bytes()).collect();
        context.write_bytes(buffer, &bytes)?;
        let class = context.get_library_class("NSArray");
        context.send(class, "arrayWithObjects:count:", (buffer, items.len() as u64))
    });
    release_after(context, array, &items)
}

/// Stores a +1 object in a property, and returns the old one at +1.
pub fn exchange_object(context: &Context, this: Id, name: &'static str, object: Id) -> Run<Id> {
    let exchange = |it: &mut Properties| it.objects.insert(name, object).unwrap_or_default();
    with_lock(context, this, || context.write(this, Synchronized, exchange))
}

/// Defines the atomic getter of a property that [`exchange_object`] sets.
pub fn define_getter(class: &mut ClassBuilder, getter: &'static str) {
    class.method(getter, move |context: &Context, this: Id| {
        let get = |it: &Properties| it.objects.get(getter).copied().unwrap_or_default();
        let retain = || context.retain(context.read(this, Synchronized, get)?);
        context.autorelease(with_lock(context, this, retain)?)
    });
}

pub fn define_name(class: &mut ClassBuilder) {
    define_getter(class, "name");
    class.method("setName:", |context: &Context, this: Id, name: Id| {
        context.release(exchange_object(context, this, "name", context.send(name, "copy", ())?)?)
    });
}

/// Defines a property that has no effect on the schedules that are possible, such as a priority.
pub fn define_scalar<T: Abi + Copy + Send + Sync + 'static>(
    class: &mut ClassBuilder,
    getter: &'static str,
    setter: &'static str,
    default: T,
) {
    class.method(getter, move |context: &Context, this: Id| {
        let word =
            context.read(this, Synchronized, |it: &Properties| it.scalars.get(getter).copied());
        Ok(word?.map_or(default, |word| T::take_words(&mut &[word][..])))
    });
    class.method(setter, move |context: &Context, this: Id, value: T| {
        let word = value.into_words()[0];
        context.write(this, Synchronized, |it: &mut Properties| _ = it.scalars.insert(getter, word))
    });
}

/// Makes observing one of `keys` unsupported, since the class does not announce their changes.
pub fn reject_observers(class: &mut ClassBuilder, keys: &'static [&'static str]) {
    const SELECTOR: &str = "addObserver:forKeyPath:options:context:";
    class.method(
        SELECTOR,
        move |context: &Context,
              this: Id,
              observer: Id,
              path: Id,
              options: u64,
              user_context: Pointer| {
            let key = read_text(context, path)?;
            if keys.contains(&key.as_str()) {
                return Err(context.report_unsupported(format!(
                    "observing `{key}` of {}",
                    context.get_label(this)
                )));
            }
            let (root, selector) =
                (context.get_library_class("NSObject"), context.get_selector(SELECTOR));
            context.send_from::<()>(this, root, selector, (observer, path, options, user_context))
        },
    );
}

/// Defines `name` and `qualityOfService`.
pub fn define_name_and_quality(class: &mut ClassBuilder) {
    define_name(class);
    define_scalar(class, "qualityOfService", "setQualityOfService:", -1i64);
}
