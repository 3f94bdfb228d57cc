//! Classes, globals and functions, and calls of those functions.

use super::structure::LOCK;
use super::values::{Value, builtin};
use super::{Attempt, CodeKind, Context, Features, Generator, Settings, Type, ValueOwner};
use crate::tree::{
    Attribute, Builtin, Class, Counts, Expr, Function, Name, Parameter, Passing, Property,
    Qualifier, Statement, StatementKind, Storage, Verb,
};

/// What a property is used for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Strong,
    Weak,
    /// It is written, and never dereferenced.
    Unowned,
    Scalar,
    /// It holds a dependent, and is never read.
    Dependent,
    /// It is a dependent's pointer to its owner.
    Owner,
}

#[derive(Clone)]
pub(super) struct PropertyPlan {
    pub tree: Property,
    pub role: Role,
    pub ty: Type,
    /// Whether its class is `manual`, so that only its accessors count.
    pub manual: bool,
}

#[derive(Default)]
pub(super) struct ClassPlan {
    pub name: Name,
    superclass: usize,
    manual: bool,
    pub counts: Counts,
    /// Inherited ones first.
    pub properties: Vec<PropertyPlan>,
    /// Whether its instances are dependents, which only `emit_owned_dependent` creates.
    pub dependent: bool,
    /// A subclass that adds nothing, for `set_class`.
    pub subclass: Option<Class>,
    /// How many operations an instance's deallocation runs.
    pub cost: u32,
}

#[derive(Clone)]
pub(super) struct FunctionPlan {
    name: Name,
    /// The types of its parameters.
    types: Vec<Type>,
    /// Whether an `out` parameter follows those.
    has_out: bool,
    result: Type,
    /// Whether it leaves its result in the pool.
    pooled: bool,
    cost: u32,
}

impl Generator<'_, '_> {
    pub fn stays_packed(&self, class: usize) -> bool {
        let mut subclasses = self.classes.iter().flat_map(|it| &it.subclass);
        let may_become_raw = subclasses.any(|it| it.counts == Some(Counts::Table));
        self.classes[class].counts == Counts::Isa && !may_become_raw
    }

    pub fn plan_classes(&mut self) {
        self.classes.push(ClassPlan { name: "Object".into(), ..ClassPlan::default() });
        let members = Features::PROPERTIES | Features::DEALLOCS | Features::ASSOCIATIONS;
        let count = if self.features.intersects(members) {
            if self.should_narrow() { 1 } else { self.rng.draw_range(1, self.size.min(3)) }
        } else {
            u32::from(self.has(Features::COUNT_PLACES))
        };
        for index in 1..=count {
            self.rng.next_word();
            let class = self.plan_class(index < count);
            self.classes.push(class);
        }
        for class in 0..self.classes.len() {
            // A superclass's `dealloc` could not tell which subclass its instance needs.
            let leaf = class == 0 || self.classes.iter().all(|it| it.superclass != class);
            if leaf && self.has(Features::CLASS_CHANGES) && self.rng.draw_bool(7, 8) {
                let movable = self.classes[class].counts != Counts::Header
                    && self.allowed.contains(Features::COUNT_PLACES);
                let counts = self.rng.choose(&[Counts::Table, Counts::Table, Counts::Isa]);
                self.classes[class].subclass = Some(Class {
                    name: self.new_name("Twin"),
                    superclass: (class > 0).then(|| self.classes[class].name.clone()),
                    counts: movable.then_some(counts),
                    ..Class::default()
                });
            }
        }
    }

    fn plan_class(&mut self, has_successor: bool) -> ClassPlan {
        let previous = self.classes.len() - 1;
        let may_own = self.classes.iter().any(|it| it.dependent);
        let mut class = ClassPlan { name: self.new_name("Class"), ..ClassPlan::default() };
        let may_depend = self.has(Features::DYING_OBJECTS | Features::DEALLOCS)
            && self.allowed.contains(Features::PROPERTIES)
            && self.features.intersects(Features::PROPERTIES | Features::ASSOCIATIONS);
        class.dependent = has_successor && !may_own && may_depend && self.rng.draw_bool(1, 2);
        class.manual =
            !class.dependent && self.has(Features::MANUAL_CODE) && self.rng.draw_bool(1, 12);
        let parent = &self.classes[previous];
        let may_inherit = previous > 0 && !class.dependent && !parent.dependent;
        let quarters = if self.directed { 3 } else { 1 };
        if may_inherit && self.has(Features::INHERITANCE) && self.rng.draw_bool(quarters, 4) {
            (class.superclass, class.counts) = (previous, parent.counts);
            class.properties = parent.properties.clone();
        } else if self.has(Features::COUNT_PLACES) && self.rng.draw_bool(3, 4) {
            let may_overflow = self.is_tiny() && self.size > Settings::default().size;
            let header = if may_overflow { Counts::Table } else { Counts::Header };
            class.counts = self.rng.choose(&[Counts::Table, header]);
        }
        if class.dependent {
            self.plan_property(&mut class, Role::Owner);
        }
        if self.has(Features::PROPERTIES) {
            if may_own && self.rng.draw_bool(1, 2) {
                self.plan_property(&mut class, Role::Dependent);
            }
            let properties =
                if self.should_narrow() { 1 } else { self.rng.choose(&[1, 1, 1, 1, 2, 3]) };
            for _ in 0..properties.min(self.size) {
                let role = match self.rng.draw_below(16) {
                    0..3 | 5 | 6 if self.has(Features::WEAK) && !class.manual => Role::Weak,
                    3 if !self.should_narrow() => Role::Unowned,
                    4 if self.has(Features::SCALARS) => Role::Scalar,
                    _ => Role::Strong,
                };
                self.plan_property(&mut class, role);
            }
        }
        class
    }

    fn plan_property(&mut self, class: &mut ClassPlan, role: Role) {
        let content_type = Type::instance(self.classes.len()).content_type();
        let (attribute, ty) = match (role, self.rng.draw_below(4)) {
            (Role::Weak, _) => (Attribute::Weak, self.draw_slot_type(Type::TOP)),
            (Role::Unowned | Role::Owner, _) => (Attribute::Assign, Type::TOP),
            (Role::Scalar, _) => (Attribute::Scalar, Type::TOP),
            (_, 0) if self.has(Features::COPYING) => (Attribute::Copy, content_type),
            (_, 1) => (Attribute::Retain, content_type),
            _ => (Attribute::Strong, self.draw_slot_type(content_type)),
        };
        let eighths = if self.concurrent && !self.has_races { 7 } else { 4 };
        // The runtime has more to do for an atomic property.
        let atomic =
            self.rng.draw_bool(eighths, 8) || (!self.has_races && self.draw_focused(eighths, 8));
        let tree = Property { name: self.new_name("p"), attribute, atomic };
        class.properties.push(PropertyPlan { tree, role, ty, manual: class.manual });
    }

    /// The type of a slot: usually `widest`, and sometimes one class, whose properties are then
    /// accessible through it.
    fn draw_slot_type(&mut self, widest: Type) -> Type {
        let classes = (1..self.classes.len()).filter(|class| !self.classes[*class].dependent);
        let class = self.rng.choose_from(classes).filter(|_| self.rng.draw_bool(1, 4));
        class.map_or(widest, Type::instance)
    }

    /// Threads, functions and deallocs share slots through globals.
    pub fn declare_globals(&mut self) {
        self.rng.next_word();
        if self.has(Features::LOCKS) && self.rng.draw_bool(1, 2) {
            // It is not bound, so no operation changes it.
            let (storage, qualifier) = (Storage::Global, Qualifier::Strong);
            let value = Some(self.new_object());
            self.emit(StatementKind::Declare { storage, qualifier, name: LOCK.into(), value });
        }
        let weak =
            if self.has(Features::WEAK) { self.rng.choose(&[0, 1, 1, 1, 2, 2, 2, 2]) } else { 0 };
        let weak = if self.has(Features::WEAK) && self.draw_focused(5, 8) { 1 } else { weak };
        for _ in 0..weak.min(self.size) {
            let ty = self.draw_slot_type(Type::TOP);
            self.declare(Storage::Global, Qualifier::Weak, ty, Expr::Nil);
        }
        let routines = self.features.intersects(Features::DEALLOCS | Features::FUNCTIONS);
        if self.rng.draw_bool(if routines || self.has_races { 4 } else { 1 }, 8)
            && (routines || self.has_races || !self.should_narrow())
        {
            let last = self.classes.len() - 1;
            let frozen = self.rng.draw_bool(3, 4);
            let ty = if frozen { Type::instance(last) } else { Type::TOP };
            self.declare(Storage::Global, Qualifier::Strong, ty, Expr::Nil).frozen = frozen;
        }
    }

    /// Builds the classes and functions in order. Each can use only earlier ones.
    pub fn build_definitions(&mut self) -> (Vec<Class>, Vec<Function>) {
        let (mut classes, mut functions) = (Vec::new(), Vec::new());
        let has_functions = self.has(Features::FUNCTIONS);
        for class in 0..self.classes.len() {
            if class > 0 {
                classes.push(self.build_class(class));
            }
            classes.extend(self.classes[class].subclass.clone());
            self.rng.next_word();
            let count = self.rng.draw_below(2) + if class == 0 { 2 } else { 0 };
            for _ in (0..count.min(self.size)).filter(move |_| has_functions) {
                self.context = Context::new(CodeKind::Routine, class + 1);
                let manual = self.has(Features::MANUAL_CODE) && self.rng.draw_bool(2, 5);
                let build = if manual { Self::build_manual_function } else { Self::build_function };
                functions.push(build(self));
            }
        }
        (classes, functions)
    }

    /// Builds a body that sees only the globals, and returns it with the number of its operations.
    fn build_definition_body(&mut self, write: impl FnOnce(&mut Self)) -> (Vec<Statement>, u32) {
        let budget = 3 * self.size.min(8);
        self.budget = budget;
        let body = self.build_routine(CodeKind::Routine, self.variables.clone(), write);
        (body, budget - self.budget)
    }

    fn build_class(&mut self, class: usize) -> Class {
        self.rng.next_word();
        self.context = Context::new(CodeKind::Routine, class);
        let plan = &self.classes[class];
        let parent = &self.classes[plan.superclass];
        let own = plan.properties[parent.properties.len()..].to_vec();
        let inherited_cost = parent.cost;
        let mut tree = Class {
            name: plan.name.clone(),
            manual: plan.manual,
            superclass: (plan.superclass > 0).then(|| parent.name.clone()),
            counts: (plan.counts != parent.counts).then_some(plan.counts),
            properties: own.iter().map(|it| it.tree.clone()).collect(),
            dealloc: None,
        };
        let has_body = plan.dependent || (self.has(Features::DEALLOCS) && self.rng.draw_bool(3, 4));
        let (body, cost) = self.build_definition_body(|this| {
            let index = this.variables.len();
            let dying = this.bind("self".into(), Qualifier::Unsafe, Type::instance(class));
            dying.owner = ValueOwner::Dealloc;
            let dying = dying.expr();
            for property in &own {
                let ivar = Expr::Ivar(Box::new(dying.clone()), property.tree.name.clone());
                match property.role {
                    Role::Strong | Role::Dependent if tree.manual => {
                        this.emit(StatementKind::Do(Verb::Release, ivar));
                    }
                    Role::Owner => {
                        let ty = Type::any(Type::instance(class + 1).rank);
                        this.emit_local(Qualifier::Unsafe, ty, ivar).owner = ValueOwner::Dealloc;
                    }
                    _ => {}
                }
            }
            if has_body && !tree.manual {
                this.emit_short_body();
                if this.rng.draw_bool(1, 2) {
                    // The object is freed whatever its count.
                    this.variables[index].pending = 0;
                }
            }
        });
        tree.dealloc = (!body.is_empty()).then_some(body);
        self.classes[class].cost = inherited_cost + cost;
        tree
    }

    /// A function without ARC, which returns its argument at +1, autoreleased or unchanged.
    fn build_manual_function(&mut self) -> Function {
        let verbs = &[Verb::Retain, Verb::Autorelease]
            [..self.rng.draw_below(2 + u32::from(self.has(Features::POOLS))) as usize];
        let name = self.new_name(if verbs.len() == 1 { "newThing" } else { "thing" });
        let parameter = self.new_name("m");
        let argument = Expr::Variable(parameter.clone());
        let mut body: Vec<Statement> =
            verbs.iter().map(|verb| StatementKind::Do(*verb, argument.clone()).into()).collect();
        body.push(StatementKind::Return(Some(argument)).into());
        self.functions.push(FunctionPlan {
            name: name.clone(),
            types: vec![Type::TOP],
            has_out: false,
            result: Type::TOP,
            pooled: verbs.len() == 2,
            cost: 1,
        });
        let parameters = vec![Parameter { name: parameter, passing: None }];
        Function { name, manual: true, parameters, body }
    }

    fn build_function(&mut self) -> Function {
        let pooled = !self.rng.draw_bool(1, 4);
        let name = self.new_name(if pooled { "thing" } else { "newThing" });
        let types: Vec<_> =
            (0..self.rng.draw_below(3)).map(|_| self.draw_slot_type(Type::TOP)).collect();
        let has_out = self.rng.draw_bool(1, 6);
        let (mut parameters, mut result) = (Vec::new(), Type::TOP);
        let (body, cost) = self.build_definition_body(|this| {
            for ty in &types {
                let name = this.new_name("a");
                parameters.push(Parameter { name: name.clone(), passing: None });
                this.bind(name, Qualifier::Strong, *ty).is_const = true;
            }
            if this.rng.draw_bool(1, 2) {
                this.emit_operations(this.size.div_ceil(3).min(3));
            }
            this.emit_pending_releases(0);
            if has_out {
                let name = this.new_name("out");
                parameters.push(Parameter { name: name.clone(), passing: Some(Passing::Out) });
                let value = this.draw_value(Type::TOP);
                this.assign(Expr::Variable(name), value.expr);
            }
            let forwarded = this.rng.draw_bool(1, 3).then(|| this.draw_call(Type::TOP)).flatten();
            let value = forwarded.unwrap_or_else(|| this.draw_value(Type::TOP));
            result = value.ty;
            let exit = StatementKind::Return(Some(value.expr));
            let in_pool = this.has(Features::POOLS) && this.rng.draw_bool(1, 8);
            this.emit(if in_pool { StatementKind::Pool(vec![exit.into()]) } else { exit });
        });
        let plan = FunctionPlan { name: name.clone(), types, has_out, result, pooled, cost };
        self.functions.push(plan);
        Function { name, manual: false, parameters, body }
    }

    fn draw_call_where(&mut self, test: impl Fn(&FunctionPlan) -> bool) -> Option<Value> {
        let function = self.rng.choose_from(self.functions.iter().filter(|it| test(it)))?.clone();
        self.spend_budget(function.cost)?;
        let mut arguments: Vec<Expr> =
            function.types.iter().map(|ty| self.draw_held_value(*ty).expr).collect();
        if function.has_out {
            let receiver = self.emit_local(Qualifier::Strong, Type::TOP, Expr::Nil);
            arguments.push(Expr::Address(receiver.name.clone()));
        }
        Some(Value { expr: Expr::Call(function.name, arguments), ty: function.result })
    }

    pub fn draw_call(&mut self, slot: Type) -> Option<Value> {
        self.draw_call_where(|it| it.result.is_subtype(slot))
    }

    /// A call whose result stays in the pool if nobody claims it.
    pub fn draw_pooled_call(&mut self) -> Option<Value> {
        self.draw_call_where(|it| it.pooled)
    }

    pub fn call_function(&mut self) -> Attempt {
        let statement = match self.rng.draw_below(8) {
            0 | 1 if self.has(Features::CLAIMS) => {
                builtin(Builtin::Claim, self.draw_pooled_call()?.expr)
            }
            2 => self.draw_call(Type::TOP)?.expr,
            3 | 4 if self.allowed.contains(Features::MANUAL_COUNTS | Features::POOLS) => {
                let value = self.draw_pooled_call()?;
                self.emit_local(Qualifier::Manual, value.ty, value.expr).owner = ValueOwner::Pool;
                return Some(());
            }
            _ => return self.draw_call(Type::TOP).map(|value| self.use_or_store(value)),
        };
        self.emit(StatementKind::Evaluate(statement));
        Some(())
    }
}
