//! The functions, classes and variables that a program may use without defining them.

use std::sync::Arc;

use archeck_objc::Run;
use rustc_hash::FxHashMap;

use super::Context;
use crate::abi::{Abi, Words};

/// A function in Rust, which finds its arguments in the context.
pub(crate) type Native = dyn Fn(&Context<'_>) -> Run<Words> + Send + Sync;

/// A closure that takes a [`Context`] and then [`Abi`] values, and returns one in a [`Run`].
pub trait NativeFunction<Arguments>: Send + Sync + 'static {
    /// The encodings of its result and its arguments.
    fn list_encodings() -> Vec<&'static str>;

    /// If `is_method`, the second word is a selector, which the closure does not take.
    fn call(&self, context: &Context<'_>, is_method: bool) -> Run<Words>;
}

macro_rules! implement_native_functions {
    ($(($($first:ident $(, $rest:ident)*)?))*) => {$(
        #[allow(non_snake_case, unused_mut, unused_variables, reason = "it is expanded for any number of arguments")]
        impl<Closure, Output: Abi, $($first: Abi, $($rest: Abi),*)?> NativeFunction<($($first, $($rest),*)?)> for Closure
        where
            Closure: Fn(&Context<'_>, $($first, $($rest),*)?) -> Run<Output> + Send + Sync + 'static,
        {
            fn list_encodings() -> Vec<&'static str> {
                vec![Output::ENCODING, $($first::ENCODING, $($rest::ENCODING),*)?]
            }

            #[inline]
            fn call(&self, context: &Context<'_>, is_method: bool) -> Run<Words> {
                let mut words = context.arguments;
                $(
                    let $first = $first::take_words(&mut words);
                    if is_method {
                        words.split_off_first();
                    }
                    $(let $rest = $rest::take_words(&mut words);)*
                )?
                self(context, $($first, $($rest),*)?).map(Abi::into_words)
            }
        }
    )*};
}

implement_native_functions!(()(A)(A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E)(A, B, C, D, E, F)(
    A, B, C, D, E, F, G
)(A, B, C, D, E, F, G, H));

/// The initial word of a variable, which the program cannot change.
#[derive(Clone, Copy, Debug)]
pub enum Variable {
    Bits(u64),
    /// A struct of doubles.
    Doubles(&'static [f64]),
    /// A string literal.
    String(&'static str),
    /// The singleton with this name.
    Singleton(&'static str),
    /// A struct with a word for each name: the address of that library function, or 0 for `""`.
    Functions(&'static [&'static str]),
}

pub(crate) struct LibraryMethod {
    pub selector: &'static str,
    pub is_class_method: bool,
    /// An index into the natives.
    pub native: u32,
    pub types: Arc<str>,
}

#[derive(Default)]
pub(crate) struct LibraryClass {
    pub name: &'static str,
    pub superclass: Option<&'static str>,
    pub methods: Vec<LibraryMethod>,
    pub protocols: Vec<&'static str>,
}

/// Definitions in Rust. One that the program also has is replaced by the program's.
pub struct Library {
    pub(crate) natives: Vec<Box<Native>>,
    pub(crate) functions: FxHashMap<&'static str, u32>,
    pub(crate) classes: Vec<LibraryClass>,
    pub(crate) variables: FxHashMap<&'static str, Variable>,
    /// Each one's name and class.
    pub(crate) singletons: Vec<(&'static str, &'static str)>,
    pub(crate) strings: Vec<&'static str>,
    pub(crate) lock_tests: Vec<&'static str>,
    pub(crate) method_mutators: Vec<&'static str>,
}

/// Adds methods to a class.
pub struct ClassBuilder<'a> {
    library: &'a mut Library,
    index: usize,
}

impl Library {
    pub(crate) fn create_empty() -> Self {
        let (
            natives,
            functions,
            classes,
            variables,
            singletons,
            strings,
            lock_tests,
            method_mutators,
        ) = Default::default();
        Self {
            natives,
            functions,
            classes,
            variables,
            singletons,
            strings,
            lock_tests,
            method_mutators,
        }
    }

    fn add_native<A>(&mut self, function: impl NativeFunction<A>, is_method: bool) -> u32 {
        self.natives.push(Box::new(move |context| function.call(context, is_method)));
        self.natives.len() as u32 - 1
    }

    /// Defines a C function.
    pub fn function<A>(
        &mut self,
        name: &'static str,
        function: impl NativeFunction<A>,
    ) -> &mut Self {
        let native = self.add_native(function, false);
        assert!(self.functions.insert(name, native).is_none(), "`{name}` is defined twice");
        self
    }

    /// Defines a class, with no instance variables. A root class has no superclass.
    pub fn class(
        &mut self,
        name: &'static str,
        superclass: Option<&'static str>,
    ) -> ClassBuilder<'_> {
        let builder = self.category(name);
        builder.library.classes[builder.index].superclass = superclass;
        builder
    }

    /// Adds methods to a class that is defined elsewhere, earlier or later.
    pub fn category(&mut self, name: &'static str) -> ClassBuilder<'_> {
        let index = self.classes.iter().position(|class| class.name == name).unwrap_or_else(|| {
            self.classes.push(LibraryClass { name, ..LibraryClass::default() });
            self.classes.len() - 1
        });
        ClassBuilder { library: self, index }
    }

    /// Defines a constant variable of one word.
    pub fn variable(&mut self, name: &'static str, value: Variable) -> &mut Self {
        self.variables.insert(name, value);
        self
    }

    /// Defines an immortal instance for [`Context::get_singleton`]. Reports call it `name`.
    pub fn singleton(&mut self, name: &'static str, class: &'static str) -> &mut Self {
        self.singletons.push((name, class));
        self
    }

    /// Defines a string literal for [`Context::get_literal`]. Each [`Variable::String`] is one too.
    pub fn literal(&mut self, text: &'static str) -> &mut Self {
        self.strings.push(text);
        self
    }

    /// Declares that the function or selector `name` tests a lock without waiting for it.
    pub fn declare_lock_test(&mut self, name: &'static str) -> &mut Self {
        self.lock_tests.push(name);
        self
    }

    /// Declares that the function `name` changes the methods of classes that are in use.
    pub fn declare_method_mutator(&mut self, name: &'static str) -> &mut Self {
        self.method_mutators.push(name);
        self
    }

    pub fn iter_function_names(&self) -> impl Iterator<Item = &'static str> {
        self.functions.keys().copied()
    }

    /// Each method's class, its selector, and whether it is a class method.
    pub fn iter_methods(&self) -> impl Iterator<Item = (&'static str, &'static str, bool)> {
        let classes = self.classes.iter();
        classes.flat_map(|class| {
            class.methods.iter().map(|it| (class.name, it.selector, it.is_class_method))
        })
    }
}

impl ClassBuilder<'_> {
    /// Defines an instance method, whose closure takes the receiver after the context.
    pub fn method<A>(
        &mut self,
        selector: &'static str,
        function: impl NativeFunction<A>,
    ) -> &mut Self {
        self.add_method(selector, false, function)
    }

    pub fn class_method<A>(
        &mut self,
        selector: &'static str,
        function: impl NativeFunction<A>,
    ) -> &mut Self {
        self.add_method(selector, true, function)
    }

    pub fn protocol(&mut self, name: &'static str) -> &mut Self {
        self.library.classes[self.index].protocols.push(name);
        self
    }

    fn add_method<A, F: NativeFunction<A>>(
        &mut self,
        selector: &'static str,
        is_class_method: bool,
        function: F,
    ) -> &mut Self {
        let native = self.library.add_native(function, true);
        self.push_method(selector, is_class_method, native, F::list_encodings())
    }

    fn push_method(
        &mut self,
        selector: &'static str,
        is_class_method: bool,
        native: u32,
        mut encodings: Vec<&str>,
    ) -> &mut Self {
        encodings.insert(encodings.len().min(2), ":");
        let method =
            LibraryMethod { selector, is_class_method, native, types: encodings.concat().into() };
        self.library.classes[self.index].methods.push(method);
        self
    }
}
