//! Tree to instructions, in one pass. All of ARC's rules are here, and follow Clang at `-O0`.

mod class;
mod cleanup;
mod closure;
mod expression;
mod frame;
mod property;
mod scope;
mod statement;
mod value;
mod variable;

use std::convert::Infallible;

use rustc_hash::{FxHashMap, FxHashSet};

use self::frame::{Action, Frame, Role};
use self::property::Styles;
use self::scope::{Slot, Variable, check_name, declared_twice};
use self::value::{Count, Pending, Value};
use crate::code::{
    self, AccessOrigin, ClassId, Code, Declarations, Field, FunctionId, Gauge, NameId, Op, Place,
    Record, RecordId, RecordKind, Register, Site,
};
use crate::tree::{Expr, Function, Name, Passing, Program, Qualifier, StatementKind};
use crate::{Error, Node, Result, Span, limits};

/// Resolves the names in a scenario, checks it, and makes its memory management explicit.
///
/// # Errors
///
/// The first unknown name, or the first rule of the language that the scenario breaks.
pub fn lower(program: &Program) -> Result<Code> {
    let mut lowerer = Lowerer {
        program,
        uses: UsedFeatures::of(program),
        bodies: Vec::new(),
        declarations: Declarations::default(),
        names: FxHashMap::default(),
        classes: FxHashMap::default(),
        properties: FxHashMap::default(),
        functions: FxHashMap::default(),
        globals: FxHashMap::default(),
        pointer_names: FxHashSet::from_iter(["self"]),
        named_locks: Vec::new(),
        sites: 0,
        in_main: false,
        frame: Frame::default(),
        outer_frames: Vec::new(),
    };
    lowerer.declare_classes()?;
    lowerer.declare_functions()?;
    let globals = lowerer.declare_globals()?;
    program.classes.iter().try_for_each(|class| lowerer.define_class(class))?;
    for (id, function) in program.functions.iter().enumerate() {
        lowerer.define_function(function)?;
        // Its body is now last, and replaces the placeholder from `declare_functions`.
        lowerer.bodies.swap_remove(id);
    }
    lowerer.declarations.main = lowerer.define_main(&globals)?;
    lowerer.check_named_locks()?;
    Ok(Code { functions: lowerer.bodies, declarations: lowerer.declarations })
}

/// The features that cost instructions elsewhere, which are not emitted if a feature is unused.
#[derive(Clone, Copy, Default)]
struct UsedFeatures {
    stack_blocks: bool,
    try_blocks: bool,
    write_backs: bool,
}

impl UsedFeatures {
    fn of(program: &Program) -> Self {
        let mut uses = Self::default();
        program.walk(|node| match node {
            Node::Expr(Expr::StackBlock(_)) => uses.stack_blocks = true,
            Node::Expr(Expr::Address(_)) => uses.write_backs = true,
            Node::Statement(it) => uses.try_blocks |= matches!(it.kind, StatementKind::Try { .. }),
            _ => {}
        });
        uses
    }
}

struct Lowerer<'a> {
    program: &'a Program,
    uses: UsedFeatures,
    bodies: Vec<code::Function>,
    declarations: Declarations,
    names: FxHashMap<&'a str, NameId>,
    classes: FxHashMap<&'a str, ClassId>,
    properties: FxHashMap<&'a str, Styles>,
    /// A `func` has the same index in the code as in the tree.
    functions: FxHashMap<&'a str, FunctionId>,
    globals: FxHashMap<&'a str, Variable>,
    /// The names of the local pointer variables so far, in any scope.
    pointer_names: FxHashSet<&'a str>,
    named_locks: Vec<&'a Name>,
    sites: u32,
    /// Whether the text being lowered is outside every class and function.
    in_main: bool,
    frame: Frame<'a>,
    outer_frames: Vec<Frame<'a>>,
}

impl<'a> Lowerer<'a> {
    fn create_error(&self, message: impl Into<String>) -> Error {
        Error::new(self.frame.span, message)
    }

    fn check_size(&self) -> Result<()> {
        if self.frame.size <= limits::INSTRUCTIONS {
            return Ok(());
        }
        let message = format!("by here the scenario is over {} instructions", limits::INSTRUCTIONS);
        Err(self.create_error(message).or_help("use `repeat` or a function for what recurs"))
    }

    fn intern(&mut self, name: &'a str) -> NameId {
        *self.names.entry(name).or_insert_with(|| {
            self.declarations.names.push(name.to_owned());
            self.declarations.names.len() as NameId - 1
        })
    }

    /// Gives `origin` to the instructions that `code` emits.
    fn with_origin<T>(&mut self, origin: AccessOrigin, code: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame.origin, origin);
        let result = code(self);
        self.frame.origin = outer;
        result
    }

    fn next_site(&mut self) -> u32 {
        self.sites += 1;
        self.sites
    }

    fn open(&mut self, kind: RecordKind, fields: Vec<Field>) -> Register {
        let record = self.declarations.records.len() as RecordId;
        self.declarations.records.push(Record { kind, fields });
        self.frame.emit_value(|to| Op::Open { to, record })
    }

    /// Adds what `body` emits as a function, which then runs its cleanups and returns nil.
    fn add_function<E>(
        &mut self,
        parameters: usize,
        manual: bool,
        body: impl FnOnce(&mut Self) -> std::result::Result<(), E>,
    ) -> std::result::Result<FunctionId, E> {
        let Frame { span, size, .. } = self.frame;
        self.outer_frames.push(std::mem::take(&mut self.frame));
        (self.frame.span, self.frame.size, self.frame.manual) = (span, size, manual);
        let start = self.frame.mark();
        for _ in 0..parameters {
            self.frame.reserve();
        }
        body(self)?;
        self.frame.unwind_to(start);
        if let (Role::Procedure, Some(exit)) = (self.frame.role, self.frame.exit) {
            self.frame.bind_label(exit);
        }
        self.frame.emit(Op::Return(None));
        let mut outer = self.outer_frames.pop().expect("pushed above");
        outer.size = self.frame.size;
        self.bodies.push(std::mem::replace(&mut self.frame, outer).assemble());
        Ok(self.bodies.len() as FunctionId - 1)
    }

    /// Adds a function that has no source.
    fn add_helper(&mut self, parameters: usize, body: impl FnOnce(&mut Frame<'a>)) -> FunctionId {
        let Ok(function) = self.add_function::<Infallible>(parameters, false, |this| {
            body(&mut this.frame);
            Ok(())
        });
        function
    }

    fn declare_functions(&mut self) -> Result<()> {
        for (id, function) in (0..).zip(&self.program.functions) {
            if self.functions.insert(&function.name, id).is_some() {
                return Err(declared_twice("function", &function.name));
            }
            self.bodies.push(code::Function::default());
        }
        Ok(())
    }

    fn declare_globals(&mut self) -> Result<Vec<Variable>> {
        let mut globals = Vec::new();
        for (name, qualifier, statement) in self.program.iter_globals() {
            check_name(name, qualifier)?;
            let slot = Slot::Memory(Place::Global(globals.len() as u32));
            let global = Variable::new(qualifier, slot, statement.span);
            if self.globals.insert(name, global).is_some() {
                return Err(declared_twice("variable", name));
            }
            let field = Field { name: self.intern(name), ownership: qualifier.into(), style: 0 };
            self.declarations.globals.push(field);
            globals.push(global);
        }
        Ok(globals)
    }

    fn define_function(&mut self, function: &'a Function) -> Result<FunctionId> {
        self.frame.span = function.name.span;
        self.add_function(function.parameters.len(), function.manual, |this| {
            let result = this.frame.reserve();
            let uses_handshake = !function.manual && !expression::returns_owned(&function.name);
            this.frame.role = Role::Function { result, uses_handshake };
            let start = this.frame.mark();
            this.receive_parameters(function)?;
            this.lower_statements(&function.body)?;
            this.frame.unwind_to(start);
            if let Some(exit) = this.frame.exit {
                this.frame.emit_cold(exit, |frame| {
                    if uses_handshake {
                        frame.emit(Op::AutoreleaseReturn(result, Site::Caller));
                    }
                    frame.emit(Op::Return(Some(result)));
                });
            }
            Ok(())
        })
    }

    fn receive_parameters(&mut self, function: &'a Function) -> Result<()> {
        for (register, parameter) in (0..).zip(&function.parameters) {
            let qualifier = self.get_effective(match parameter.passing {
                None | Some(Passing::Strong) => Qualifier::Strong,
                Some(Passing::Manual) => Qualifier::Manual,
                Some(Passing::Out) => Qualifier::Autoreleasing,
                Some(Passing::Scalar) => Qualifier::Scalar,
            });
            self.frame.span = parameter.name.span;
            if qualifier == Qualifier::Strong {
                self.frame.emit(Op::Retain(register));
            }
            let variable = self.add_local(register, qualifier, false);
            self.bind(&parameter.name, variable)?;
        }
        self.frame.span = function.name.span;
        Ok(())
    }

    fn define_main(&mut self, globals: &[Variable]) -> Result<FunctionId> {
        (self.in_main, self.frame.span) = (true, Span::default());
        self.add_function(0, false, |this| {
            this.frame.role = Role::Main;
            this.push_pool();
            let start = this.frame.mark();
            this.program.body.iter().try_for_each(|statement| this.lower_top_level(statement))?;
            this.frame.span = Span::default();
            this.frame.emit(Op::Join);
            this.frame.unwind_to(start);
            this.emit_teardown(globals);
            Ok(())
        })
    }

    /// Clears the globals and drains the pool repeatedly, until the deallocs that this triggers
    /// leave no work. Weak globals stay usable until then.
    fn emit_teardown(&mut self, globals: &[Variable]) {
        let again = self.frame.create_label();
        self.frame.bind_label(again);
        self.frame.origin = AccessOrigin::Cleanup;
        let value = self.frame.emit_nil();
        for (index, global) in globals.iter().enumerate().rev() {
            let place = Place::Global(index as u32);
            self.frame.span = global.span;
            self.frame.emit(match global.qualifier {
                Qualifier::Scalar => continue,
                Qualifier::Strong => Op::StoreStrong { place, value },
                Qualifier::Weak => Op::StoreWeak { place, value, fresh: false, or_nil: false },
                _ => Op::Write { place, value },
            });
        }
        (self.frame.span, self.frame.top) = (Span::default(), value);
        self.drain_main_pool();
        self.frame.emit(Op::Join);
        let is_quiescent = self.lower_gauge(Gauge::Settled);
        self.frame.emit(Op::JumpIfNil(is_quiescent, again));
        self.frame.top = is_quiescent;
        for (index, global) in globals.iter().enumerate().rev() {
            if global.qualifier == Qualifier::Weak {
                self.frame.span = global.span;
                self.frame.emit(Op::DestroyWeak(Place::Global(index as u32)));
            }
        }
    }
}
