//! Finds an object's class, and the implementation for a message.

use archeck_base::{ClassId, FindingKind};
use archeck_objc::contents::{self, Contents, Sharing, use_receiver};
use archeck_objc::operations::get_instance_class;
use archeck_objc::{Run, memory};
use archeck_reference::{ThreadId, Value};
use archeck_runtime::Tagged;

use super::Context;
use crate::abi::{Abi, Id, Pointer, Selector, Words};
use crate::addresses::{ClassKey, Immortal};

/// The library's function for a message that has no method. It receives the message's words.
const FORWARDING_FUNCTION: &str = "_objc_msgForward";
/// The messages whose inherited methods are right even for a class that is missing.
const UNIVERSAL_SELECTORS: [&str; 9] = [
    "class",
    "self",
    "superclass",
    "retain",
    "release",
    "autorelease",
    "initialize",
    "isKindOfClass:",
    "isSubclassOfClass:",
];

/// How far a class's `+initialize` is.
#[derive(Clone, Copy, Default, PartialEq, Hash)]
enum Initialization {
    #[default]
    Pending,
    Running(ThreadId),
    Done,
}

impl Contents for Initialization {}

impl Context<'_> {
    /// `object_getClass`, which uses the object.
    pub fn get_class(&self, object: Id) -> Run<Id> {
        Ok(if object.is_nil() { Id::NIL } else { self.get_class_key(object)?.encode() })
    }

    /// Whether an object is an instance of a class or of a subclass, whatever messages it overrides.
    pub fn is_kind_of(&self, object: Id, class: Id) -> Run<bool> {
        Ok(self.iter_ancestry(self.get_class(object)?).any(|it| it == class))
    }

    #[inline]
    fn get_class_key(&self, object: Id) -> Run<ClassKey> {
        let (program, value) = (self.get_program(), self.get_value(object));
        let classes = &program.well_known;
        if object.is_counted() {
            use_receiver(self.host, value)?;
        }
        let id = match (value, Immortal::decode(object)) {
            (Value::Object(id), _) => get_instance_class(self.host, id).or_else(|| {
                match memory::peek(self.host, object.0)? {
                    memory::STACK_BLOCK_ISA => Some(classes.stack_block),
                    memory::HEAP_BLOCK_ISA => Some(classes.heap_block),
                    memory::GLOBAL_BLOCK_ISA => Some(classes.global_block),
                    _ => None,
                }
            }),
            (_, Some((Immortal::Class | Immortal::Metaclass, _))) => {
                if let Some(key) = self.find_class_key(object) {
                    let get_superclass = |&id: &ClassId| {
                        self.with_class(id, |it| it.superclass.filter(|_| key.is_meta))
                    };
                    let id = std::iter::successors(Some(key.id), get_superclass)
                        .last()
                        .unwrap_or(key.id);
                    return Ok(ClassKey { id, is_meta: true });
                }
                None
            }
            (_, Some((Immortal::String, index))) => {
                program.strings.get(index as usize).map(|_| classes.constant_string)
            }
            (_, Some((Immortal::Protocol, index))) => {
                program.protocols.get(index as usize).map(|_| classes.protocol)
            }
            (_, Some((Immortal::Singleton, index))) => {
                program.singleton_classes.get(index as usize).copied()
            }
            _ => match self.get_tag_codec().decode(object.0 as usize) {
                Some(Tagged::String(_)) => Some(classes.tagged_string),
                Some(Tagged::Number(..)) => Some(classes.tagged_number),
                Some(Tagged::Date(_)) => Some(classes.tagged_date),
                _ => None,
            },
        };
        let report = || {
            self.report_fault(
                FindingKind::WildPointer,
                format!("{:#x} is used as an object, and is none", object.0),
            )
        };
        Ok(ClassKey { id: id.ok_or_else(report)?, is_meta: false })
    }

    /// Sends a message. A tuple is several arguments.
    pub fn send<R: Abi>(&self, receiver: Id, selector: &str, arguments: impl Abi) -> Run<R> {
        self.send_selector(receiver, self.get_selector(selector), arguments)
    }

    pub fn send_selector<R: Abi>(
        &self,
        receiver: Id,
        selector: Selector,
        arguments: impl Abi,
    ) -> Run<R> {
        let result = self.send_words((receiver, selector, arguments).into_words(), 0)?;
        Ok(R::take_words(&mut &result[..]))
    }

    /// `objc_msgSend`, for any signature: the words begin with the receiver and the selector.
    pub fn send_words(&self, words: Words, result_address: u64) -> Run<Words> {
        let (receiver, selector) = Abi::take_words(&mut &words[..]);
        let implementation = self.look_up(receiver, selector)?;
        implementation
            .map_or(Ok(Words::new()), |it| self.call_with_words(it, words, result_address))
    }

    /// Sends a message to the implementation that `class` has or inherits, as a call of `super` does.
    pub fn send_from<R: Abi>(
        &self,
        receiver: Id,
        class: Id,
        selector: Selector,
        arguments: impl Abi,
    ) -> Run<R> {
        match self.look_up_from(receiver, class, selector)? {
            Some(implementation) => self.call(implementation, (receiver, selector, arguments)),
            None => Ok(R::take_words(&mut &[][..])),
        }
    }

    /// The implementation that a message runs, or nothing for nil.
    #[inline]
    pub fn look_up(&self, receiver: Id, selector: Selector) -> Run<Option<Pointer>> {
        if receiver.is_nil() {
            return Ok(None);
        }
        self.begin_method_lookup()?;
        let class = self.get_class_key(receiver)?;
        self.initialize_class(class.id)?;
        self.find_implementation(class, selector).map(Some)
    }

    pub fn look_up_from(
        &self,
        receiver: Id,
        class: Id,
        selector: Selector,
    ) -> Run<Option<Pointer>> {
        self.begin_method_lookup()?;
        match self.find_class_key(class) {
            _ if receiver.is_nil() => Ok(None),
            Some(class) => self.find_implementation(class, selector).map(Some),
            None => Err(self.report_fault(
                FindingKind::WildPointer,
                "a message is sent to `super`, which has no class",
            )),
        }
    }

    #[inline]
    fn find_implementation(&self, class: ClassKey, selector: Selector) -> Run<Pointer> {
        self.record_method_lookup();
        let cached = self.machine.classes.borrow().cache.get(&(class, selector)).copied();
        cached.map_or_else(|| self.search_implementation(class, selector), Ok)
    }

    #[inline(never)]
    fn search_implementation(&self, class: ClassKey, selector: Selector) -> Run<Pointer> {
        let is_universal =
            || UNIVERSAL_SELECTORS.iter().any(|name| self.get_selector(name) == selector);
        for key in std::iter::successors(Some(class), |&key| self.get_superclass_key(key)) {
            let method = self.with_class(key.id, |it| {
                it.methods[usize::from(key.is_meta)].get(&selector).cloned()
            });
            if let Some(method) = method {
                self.machine
                    .classes
                    .borrow_mut()
                    .cache
                    .insert((class, selector), method.implementation);
                return Ok(method.implementation);
            }
            if self.with_class(key.id, |it| it.is_missing) && !is_universal() {
                let (name, sign) =
                    (self.get_class_name(key.encode()), if key.is_meta { '+' } else { '-' });
                let method = format!("{sign}[{name} {}]", self.get_selector_name(selector)?);
                return Err(
                    self.report_missing(&name, format!("the class `{name}`, in `{method}`"))
                );
            }
        }
        self.find_function(FORWARDING_FUNCTION)
            .ok_or_else(|| self.report_unsupported("message forwarding"))
    }

    /// Sends `+initialize` to `class` if it has had none. Any other value is ignored.
    #[inline]
    pub fn initialize(&self, class: Id) -> Run {
        self.find_class_key(class).map_or(Ok(()), |key| self.initialize_class(key.id))
    }

    /// Whether a class that was created at run time has or inherits a `+initialize` of the program's.
    #[inline(never)]
    fn has_dynamic_initializer(&self, id: ClassId) -> bool {
        self.find_method(Immortal::Metaclass.encode(id), self.get_selector("initialize"))
            .is_some_and(|it| !self.is_native(it.implementation))
    }

    /// Sends `+initialize` to a class and its ancestors, or waits until another thread has.
    #[inline]
    fn initialize_class(&self, id: ClassId) -> Run {
        let class = Immortal::Class.encode(id);
        let is_done = |state: &Initialization| *state == Initialization::Done;
        let has_initializer = self.get_program().has_initializer.get(id as usize).copied();
        if !has_initializer.unwrap_or_else(|| self.has_dynamic_initializer(id))
            || contents::has_reached(self.host, Value::Bits(class.0), is_done)
        {
            return Ok(());
        }
        self.run_initializer(id, class)
    }

    #[inline(never)]
    fn run_initializer(&self, id: ClassId, class: Id) -> Run {
        self.with_class(id, |it| it.superclass).map_or(Ok(()), |it| self.initialize_class(it))?;
        let running = Initialization::Running(self.host.current_thread());
        let is_ready = |state: &Initialization| {
            !matches!(state, Initialization::Running(_)) || *state == running
        };
        let begin = |state: &mut Initialization| {
            let is_first = *state == Initialization::Pending;
            *state = if is_first { running } else { *state };
            is_first
        };
        if self.wait_until(class, "the `+initialize` of {}", None, is_ready, begin)? == Some(true) {
            let result = self.send::<()>(class, "initialize", ());
            self.write(class, Sharing::Synchronized, |state| *state = Initialization::Done)?;
            return result;
        }
        Ok(())
    }
}
