//! Random programs over the whole language.
//!
//! A legal program terminates and has no finding under any schedule, not even a leak. Five rules
//! ensure that:
//!
//! - Every count that the program takes is a pending release of one thread, within its scope.
//! - Every value has a rank, and a slot that can change holds only values of lower rank than its
//!   owner, so no cycle forms.
//! - A `dealloc` makes only instances of earlier classes, and code calls only earlier code.
//! - What is not thread-safe is accessed under the guard lock, or while no other task runs.
//! - Code waits only for a queue that is greater than those it occupies, and never under a lock.
//!
//! A racy program keeps the third rule and sometimes breaks the others.

mod associations;
mod blocks;
mod boundaries;
mod choice_source;
mod counting;
mod definitions;
mod feature_selection;
mod main_thread;
mod misuse;
mod operations;
mod scope;
mod slots;
mod structure;
mod tasks;
mod values;
mod weak;

use arbitrary::Unstructured;
pub use archeck_base::{Features, Settings};

use self::choice_source::ChoiceSource;
use self::definitions::{ClassPlan, FunctionPlan};
use self::feature_selection::FeatureSelection;
use self::operations::OperationMix;
use self::scope::{CodeKind, Context, Type, TypeKind, ValueOwner, Variable};
use self::values::{Value, builtin};
use crate::tree::{Directives, Layout, Name, Program, Statement, StatementKind};

/// Generates a program from `input`, which may be any bytes.
///
/// Each statement takes eight bytes, so a small change to the input is a small change to the
/// program. The first eight also seed the choices past the end of the input.
pub fn generate(input: &mut Unstructured<'_>, settings: &Settings) -> Program {
    Generator::new(ChoiceSource::new(input), settings).build_program()
}

/// Generates a program from `seed`.
pub fn generate_seeded(seed: u64, settings: &Settings) -> Program {
    generate(&mut Unstructured::new(&seed.to_le_bytes()), settings)
}

/// `None` means that a step does not apply here, and another should be drawn.
type Attempt = Option<()>;

struct Generator<'a, 'bytes> {
    rng: ChoiceSource<'a, 'bytes>,
    /// The features that the settings allow.
    allowed: Features,
    /// The features selected for this program.
    features: Features,
    /// The features whose operations get most of the weight.
    focus: Option<Features>,
    layout: Layout,
    directed: bool,
    concurrent: bool,
    /// Whether the program ignores the rules that prevent races.
    has_races: bool,
    exceptions_safe: bool,
    size: u32,
    /// The most operations in one thread of this program.
    length: u32,
    mix: OperationMix,
    classes: Vec<ClassPlan>,
    functions: Vec<FunctionPlan>,
    /// The variables in scope, oldest first.
    variables: Vec<Variable>,
    context: Context,
    /// Whether other tasks may be running at the main thread's current statement.
    spawned: bool,
    /// How many more operations may be executed.
    budget: u32,
    names: u32,
    /// The statement list being written.
    body: Vec<Statement>,
}

impl<'a, 'bytes> Generator<'a, 'bytes> {
    fn new(mut rng: ChoiceSource<'a, 'bytes>, settings: &Settings) -> Self {
        rng.next_word();
        let size = settings.size.clamp(1, Settings::MAX_SIZE);
        let with_threads = rng.draw_bool(if size <= Settings::SMALL_SIZE { 1 } else { 2 }, 3);
        let concurrent = settings.concurrent.unwrap_or(with_threads);
        let selection @ FeatureSelection { focus, features } =
            FeatureSelection::draw(&mut rng, settings, concurrent);
        rng.next_word();
        let is_real = rng.draw_bool(1, settings.rarity());
        let layout = rng.choose(match settings.directed {
            true if is_real => &[Layout::X86_64, Layout::Arm64e, Layout::Arm64],
            true => &[Layout::Tiny, Layout::TinyModern],
            false => &Layout::ALL[..],
        });
        // Most races need one or two operations in each thread, and more make them rarer.
        let sixths = rng.choose(match focus {
            Some(_) => &[1, 1, 1, 1, 1, 2, 2, 3],
            None => &[1, 1, 2, 2, 2, 3, 4, 6],
        });
        Self {
            allowed: settings.features,
            features,
            focus,
            layout: settings.layout.unwrap_or(layout),
            directed: settings.directed,
            concurrent,
            has_races: rng.draw_bool(3, 4) && settings.racy,
            exceptions_safe: rng.draw_bool(1, 3) && features.contains(Features::EXCEPTIONS),
            size,
            length: (size * sixths).div_ceil(6),
            mix: OperationMix::draw(&mut rng, settings, selection, misuse::OPERATIONS),
            rng,
            classes: Vec::new(),
            functions: Vec::new(),
            variables: Vec::new(),
            context: Context::default(),
            spawned: false,
            budget: 0,
            names: 0,
            body: Vec::new(),
        }
    }

    fn build_program(mut self) -> Program {
        let has_sentinel = self.allowed.contains(Features::ISA_PROBES)
            && self.rng.draw_bool(if self.has_races { 3 } else { 1 }, 8);
        let directives = Directives {
            layout: Some(self.layout),
            tagging: !self.has(Features::VALUES) || self.rng.draw_bool(15, 16),
            exceptions_safe: self.exceptions_safe,
            workers: (self.has(Features::QUEUES) && self.rng.draw_bool(1, 16)).then_some(1),
            sentinel: has_sentinel.then_some(true),
            ..Directives::default()
        };
        self.plan_classes();
        self.declare_globals();
        let (classes, functions) = self.build_definitions();
        self.context = Context::new(CodeKind::Main, self.classes.len());
        self.budget = 20 * self.size;
        self.emit_main_thread();
        Program { directives, classes, functions, body: self.body }
    }

    /// True with the given probability in a directed program, and otherwise false.
    fn draw_directed(&mut self, numerator: u32, denominator: u32) -> bool {
        self.directed && self.rng.draw_bool(numerator, denominator)
    }

    /// True with the given probability in a program with a focus, and otherwise false.
    fn draw_focused(&mut self, numerator: u32, denominator: u32) -> bool {
        self.focus.is_some() && self.rng.draw_bool(numerator, denominator)
    }

    /// Whether to restrict a choice, so that threads are more likely to conflict.
    fn should_narrow(&mut self) -> bool {
        self.concurrent && self.draw_focused(7, 8)
    }

    fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    fn require(&self, features: Features) -> Attempt {
        ensure(self.has(features))
    }

    fn emit(&mut self, statement: StatementKind) {
        self.body.push(statement.into());
    }

    fn new_name(&mut self, prefix: &str) -> Name {
        self.names += 1;
        format!("{prefix}{}", self.names).into()
    }

    /// Subtracts `cost` from the budget for each iteration of the enclosing loops.
    fn spend_budget(&mut self, cost: u32) -> Attempt {
        self.budget = self.budget.checked_sub(cost * self.context.iterations)?;
        Some(())
    }
}

fn ensure(condition: bool) -> Attempt {
    condition.then_some(())
}
