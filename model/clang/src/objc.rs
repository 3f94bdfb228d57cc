//! Prints a generated scenario as Objective-C, and leaves every retain and release to Clang.
//!
//! It relies on the generator giving each variable and property a name of its own.

use std::collections::{BTreeMap, BTreeSet};

use archeck_scenario::code::Code;
use archeck_scenario::tree::*;

/// The text, or what Objective-C cannot express.
pub type Printed = Result<String, &'static str>;

/// Prints a scenario as the function `{prefix}main`, with that prefix on all its outer names.
pub fn print(program: &Program, code: &Code, prefix: &str) -> Printed {
    let (variables, stack_blocks) = (BTreeMap::new(), BTreeSet::new());
    let mut printer = Printer { program, code, prefix, variables, stack_blocks, blocks: 0 };
    let (mut declarations, mut definitions, mut clear) = (String::new(), String::new(), Vec::new());
    for (name, qualifier, _) in program.iter_globals() {
        let declaration = printer.declare(name, qualifier, Storage::Global)?;
        declarations += &format!("static {declaration};\n");
        clear.extend((qualifier != Qualifier::Scalar).then(|| format!("{prefix}{name} = nil;")));
    }
    for function in &program.functions {
        declarations += &format!("{};\n", printer.signature(function));
    }
    for class in &program.classes {
        declarations += &printer.interface(class);
        let body = class.dealloc.as_ref().map(|body| printer.body(body)).transpose()?;
        let body = body.map_or(String::new(), |body| format!("- (void)body {body}\n"));
        definitions += &format!("@implementation {prefix}{}\n{body}@end\n", class.name);
    }
    for function in &program.functions {
        let (signature, body) = (printer.signature(function), printer.body(&function.body)?);
        // With no local to end, Clang would not claim the result in `return f()`.
        definitions += &format!("{signature} {{ id local; {body} return nil; }}\n");
    }
    clear.reverse();
    let (body, clear) = (printer.body(&program.body)?, clear.join(" "));
    Ok(format!(
        "{declarations}{definitions}static void {prefix}main(void) {{\n\
         @autoreleasepool {{ {body} {clear} }}\n\
         while (!is_quiescent()) @autoreleasepool {{ {clear} }}\n}}\n"
    ))
}

#[derive(Clone)]
struct Variable {
    /// How it is written in an expression.
    text: String,
    qualifier: Qualifier,
    storage: Storage,
    /// How many blocks enclose its declaration.
    blocks: u32,
}

struct Printer<'a> {
    program: &'a Program,
    code: &'a Code,
    prefix: &'a str,
    variables: BTreeMap<&'a str, Variable>,
    /// The variables that hold an uncopied block.
    stack_blocks: BTreeSet<&'a str>,
    blocks: u32,
}

fn type_of(qualifier: Qualifier) -> &'static str {
    match qualifier {
        Qualifier::Strong => "id",
        Qualifier::Weak => "__weak id",
        Qualifier::Unsafe | Qualifier::Manual => "__unsafe_unretained id",
        Qualifier::Autoreleasing => "__autoreleasing id",
        Qualifier::Scalar => "long",
    }
}

/// Whether an expression is +1. The generator names its +1 functions `newThing`.
fn is_owned(expr: &Expr) -> bool {
    match expr {
        Expr::Call(name, _) => name.starts_with("newThing"),
        Expr::Builtin(builtin, _) => *builtin == Builtin::BridgeTransfer,
        _ => matches!(expr, Expr::New(_) | Expr::Copy(..) | Expr::Block(_)),
    }
}

impl<'a> Printer<'a> {
    fn class(&self, name: &str) -> String {
        format!("{}{name}", if name == "Object" { "" } else { self.prefix })
    }

    fn interface(&self, class: &Class) -> String {
        let (mut ivars, mut properties) = (String::new(), String::new());
        for property in &class.properties {
            let (name, qualifier) = (&property.name, ivar_qualifier(property.attribute));
            let scalar = qualifier == Qualifier::Scalar;
            let attribute = if scalar { Attribute::Assign } else { property.attribute };
            let atomicity = if property.atomic { "atomic" } else { "nonatomic" };
            let kind = if scalar { "long" } else { "id" };
            ivars += &format!("{} _{name}; ", type_of(qualifier));
            properties +=
                &format!("@property ({attribute}, {atomicity}, setter={name}:) {kind} {name};\n");
        }
        let superclass = self.class(class.superclass.as_deref().unwrap_or("Object"));
        let name = self.class(&class.name);
        format!("@interface {name} : {superclass} {{ @public {ivars}}}\n{properties}@end\n")
    }

    fn signature(&mut self, function: &'a Function) -> String {
        let parameters = function.parameters.iter().map(|parameter| {
            let (qualifier, star) = match parameter.passing {
                None | Some(Passing::Strong) => (Qualifier::Strong, ""),
                Some(Passing::Manual) => (Qualifier::Manual, ""),
                Some(Passing::Scalar) => (Qualifier::Scalar, ""),
                Some(Passing::Out) => (Qualifier::Autoreleasing, "*"),
            };
            let name = &parameter.name;
            let text = format!("({star}{name})");
            let variable = Variable { text, qualifier, storage: Storage::Local, blocks: 0 };
            self.variables.insert(name, variable);
            format!("{} {star}{name}", type_of(qualifier))
        });
        let parameters = parameters.collect::<Vec<_>>().join(", ");
        let owned = is_owned(&Expr::Call(function.name.clone(), Vec::new()));
        let attribute = if owned { "RETAINED " } else { "" };
        format!("static {attribute}id {}{}({parameters})", self.prefix, function.name)
    }

    fn declare(&mut self, name: &'a str, qualifier: Qualifier, storage: Storage) -> Printed {
        if qualifier == Qualifier::Autoreleasing && storage != Storage::Local {
            return Err("a global or byref variable that is autoreleasing");
        }
        let text = format!("{}{name}", if storage == Storage::Global { self.prefix } else { "" });
        let block = if storage == Storage::Byref { "__block " } else { "" };
        let declaration = format!("{block}{} {text}", type_of(qualifier));
        self.variables.insert(name, Variable { text, qualifier, storage, blocks: self.blocks });
        Ok(declaration)
    }

    fn variable(&self, name: &str) -> Result<Variable, &'static str> {
        let (text, qualifier) = (name.to_owned(), Qualifier::Strong);
        let receiver = Variable { text, qualifier, storage: Storage::Local, blocks: 0 };
        let variable = self.variables.get(name).cloned().unwrap_or(receiver);
        let captured = variable.storage == Storage::Local && variable.blocks < self.blocks;
        match variable.qualifier {
            Qualifier::Manual | Qualifier::Autoreleasing if captured => {
                Err("a captured manual or autoreleasing variable")
            }
            _ => Ok(variable),
        }
    }

    /// The class that declares a property, and the qualifier of its instance variable.
    fn property(&self, name: &str) -> (String, Qualifier) {
        let found = self.program.classes.iter().find_map(|class| {
            let property = class.properties.iter().find(|property| &*property.name == name)?;
            Some((self.class(&class.name), ivar_qualifier(property.attribute)))
        });
        found.expect("the scenario was lowered")
    }

    /// Associations die in the order of their keys, which the interpreter takes from the names.
    fn key(&self, name: &str) -> usize {
        let names = &self.code.declarations.names;
        names.iter().position(|known| known == name).expect("the key was lowered")
    }

    fn body(&mut self, body: &'a [Statement]) -> Printed {
        let statements = body.iter().map(|statement| Ok(self.statement(&statement.kind)? + ";\n"));
        Ok(format!("{{\n{}}}", statements.collect::<Printed>()?))
    }

    fn statement(&mut self, kind: &'a StatementKind) -> Printed {
        use StatementKind::*;
        Ok(match kind {
            Declare { storage, qualifier, name, value } => {
                if let (Qualifier::Unsafe, Some(Expr::StackBlock(_))) = (qualifier, value) {
                    self.stack_blocks.insert(name);
                }
                let value = value.as_ref().map(|value| self.print_stored(*qualifier, value));
                match (storage, value.transpose()?) {
                    (Storage::Global, None) => String::new(),
                    (Storage::Global, Some(value)) => format!("{}{name} = {value}", self.prefix),
                    (_, value) => {
                        let variable = self.declare(name, *qualifier, *storage)?;
                        format!("{variable} = {}", value.as_deref().unwrap_or("0"))
                    }
                }
            }
            Assign { target, value } => self.assignment(target, value)?,
            Evaluate(expr) => self.expr(expr)?,
            Return(value) => {
                let value = value.as_ref().unwrap_or(&Expr::Nil);
                format!("return {}", self.print_stored(Qualifier::Strong, value)?)
            }
            Do(Verb::Retain, expr) => format!("retain({})", self.expr(expr)?),
            Do(verb @ (Verb::Release | Verb::Autorelease), expr) => {
                format!("{verb}({})", self.print_consumed(expr)?)
            }
            Do(Verb::Call, expr) => {
                format!("((__bridge void (^)(void))pointer({}))()", self.expr(expr)?)
            }
            Do(Verb::RemoveAssociations, expr) => {
                format!("objc_removeAssociatedObjects({})", self.expr(expr)?)
            }
            Associate { owner, key, policy, value } => {
                let (owner, key, value) = (self.expr(owner)?, self.key(key), self.expr(value)?);
                let policy = encode_policy(*policy);
                format!("objc_setAssociatedObject({owner}, {key}, {value}, {policy})")
            }
            Scope(body) => self.body(body)?,
            Pool(body) => format!("@autoreleasepool {}", self.body(body)?),
            Repeat { times, body } => {
                format!("for (long n = {times}; n; n--) {}", self.body(body)?)
            }
            If { condition, then, otherwise } => {
                let condition = self.condition(condition)?;
                format!("if ({condition}) {} else {}", self.body(then)?, self.body(otherwise)?)
            }
            Assert(condition) => format!("check({})", self.condition(condition)?),
            _ => return Err("a statement that needs more than the library"),
        })
    }

    fn assignment(&mut self, target: &'a Expr, value: &'a Expr) -> Printed {
        Ok(match target {
            Expr::Variable(name) => {
                let Variable { text, qualifier, .. } = self.variable(name)?;
                format!("{text} = {}", self.print_stored(qualifier, value)?)
            }
            Expr::Property(receiver, name) => {
                let (receiver, (_, qualifier)) = (self.expr(receiver)?, self.property(name));
                let set = if qualifier == Qualifier::Scalar { "set_scalar" } else { "set" };
                format!("{set}({receiver}, \"{name}:\", {})", self.print_stored(qualifier, value)?)
            }
            // Clang would evaluate the value first, and a scenario starts with the receiver.
            Expr::Ivar(receiver, name) => {
                let (receiver, (class, qualifier)) = (self.expr(receiver)?, self.property(name));
                let (value, base) = (self.print_stored(qualifier, value)?, format!("at{target:p}"));
                format!(
                    "void *{base}; {base} = get_write_base({receiver}), \
                     (void)(((__bridge {class} *){base})->_{name} = {value})"
                )
            }
            _ => unreachable!("the scenario was lowered"),
        })
    }

    /// Prints `expr` as the value stored into a variable that has `qualifier`.
    fn print_stored(&mut self, qualifier: Qualifier, expr: &'a Expr) -> Printed {
        match (qualifier, expr) {
            (Qualifier::Strong, Expr::StackBlock(body)) => self.print_literal(body),
            // Clang copies only what has a block's type, and a scenario whatever is a stack block.
            (Qualifier::Strong, Expr::Variable(name)) if self.stack_blocks.contains(&**name) => {
                Ok(format!("(__bridge void (^)(void))(__bridge void *){}", self.expr(expr)?))
            }
            // A load and a store, where Clang would have objc_copyWeak do the same unobserved.
            (Qualifier::Weak, Expr::Ivar(..)) => Ok(format!("((void)0, {})", self.expr(expr)?)),
            (Qualifier::Manual, _) if is_owned(expr) => self.print_consumed(expr),
            // Clang does not retain a result that is cast at once to a C pointer.
            (Qualifier::Manual, Expr::Call(..) | Expr::Property(..) | Expr::Associated(..)) => {
                Ok(format!("(__bridge id)(__bridge void *){}", self.expr(expr)?))
            }
            (Qualifier::Manual, _) if self.qualifier(expr) == Some(Qualifier::Weak) => {
                Ok(format!("(__bridge id)load_weak((void *)&{})", self.expr(expr)?))
            }
            _ => self.expr(expr),
        }
    }

    fn qualifier(&self, expr: &Expr) -> Option<Qualifier> {
        match expr {
            Expr::Variable(name) => self.variables.get(&**name).map(|variable| variable.qualifier),
            Expr::Ivar(_, name) => Some(self.property(name).1),
            _ => None,
        }
    }

    /// A value whose count, if it is +1, ARC leaves to the program.
    fn print_consumed(&mut self, expr: &'a Expr) -> Printed {
        if is_owned(expr) { self.print_retained(expr) } else { self.expr(expr) }
    }

    fn print_retained(&mut self, expr: &'a Expr) -> Printed {
        Ok(format!("(__bridge id)(__bridge_retained void *){}", self.expr(expr)?))
    }

    fn print_literal(&mut self, body: &'a [Statement]) -> Printed {
        self.blocks += 1;
        let body = self.body(body)?;
        self.blocks -= 1;
        Ok(format!("^{body}"))
    }

    fn expr(&mut self, expr: &'a Expr) -> Printed {
        let text = match expr {
            Expr::Nil => "nil".to_owned(),
            Expr::Integer(integer) => format!("{integer}L"),
            Expr::Add(left, right) => format!("{} + {}", self.expr(left)?, self.expr(right)?),
            Expr::Variable(name) => self.variable(name)?.text,
            Expr::Address(name) => match self.variable(name)? {
                Variable { storage: Storage::Global, .. }
                | Variable { qualifier: Qualifier::Manual | Qualifier::Unsafe, .. } => {
                    return Err("a write-back to a global or an uncounted variable");
                }
                variable => format!("&{}", variable.text),
            },
            Expr::Property(receiver, name) => {
                let scalar = self.property(name).1 == Qualifier::Scalar;
                let get = if scalar { "get_scalar" } else { "get" };
                format!("{get}({}, \"{name}\")", self.expr(receiver)?)
            }
            Expr::Ivar(receiver, name) => self.expr(receiver).map(|it| self.ivar(&it, name))?,
            Expr::Call(name, arguments) => {
                let arguments = arguments.iter().map(|argument| self.expr(argument));
                let arguments = arguments.collect::<Result<Vec<_>, _>>()?.join(", ");
                format!("{}{name}({arguments})", self.prefix)
            }
            Expr::New(class) => format!("create_instance(\"{}\")", self.class(class)),
            Expr::Copy(Copying::Immutable, value) => format!("copy_of({})", self.expr(value)?),
            Expr::Associated(owner, key) => {
                format!("objc_getAssociatedObject({}, {})", self.expr(owner)?, self.key(key))
            }
            // The literal ends with the statement expression, so only the copy has the captures.
            Expr::Block(body) => format!(
                "(__bridge_transfer id)({{ void *copy = _Block_copy((__bridge void *){}); copy; }})",
                self.print_literal(body)?
            ),
            Expr::StackBlock(body) => {
                format!("(__bridge id)(__bridge void *){}", self.print_literal(body)?)
            }
            Expr::Builtin(Builtin::BridgeRetained, value) => self.print_retained(value)?,
            Expr::Builtin(Builtin::BridgeTransfer, value) => {
                format!("(__bridge_transfer id)pointer({})", self.print_consumed(value)?)
            }
            Expr::Builtin(Builtin::Autoreleased, value) => {
                let manual = self.qualifier(value) == Some(Qualifier::Manual);
                let value = if manual { self.expr(value) } else { self.print_retained(value) }?;
                format!("(__bridge id)autorelease({value})")
            }
            _ => return Err("a value that needs more than the library"),
        };
        Ok(format!("({text})"))
    }

    fn ivar(&self, receiver: &str, name: &str) -> String {
        format!("((__bridge {} *)get_read_base({receiver}))->_{name}", self.property(name).0)
    }

    /// An operand with no getters.
    fn print_uncounted(&mut self, expr: &'a Expr) -> Printed {
        match expr {
            Expr::Property(receiver, name) | Expr::Ivar(receiver, name) => {
                self.print_uncounted(receiver).map(|receiver| self.ivar(&receiver, name))
            }
            _ => self.expr(expr),
        }
    }

    fn condition(&mut self, condition: &'a Condition) -> Printed {
        Ok(match condition {
            Condition::Not(inner) => format!("!({})", self.condition(inner)?),
            Condition::Compare(left, comparison, right) => {
                format!("{} {comparison} {}", self.expr(left)?, self.expr(right)?)
            }
            Condition::Measure(Measure::Count(expr), comparison, number) => {
                format!("count({}) {comparison} {number}", self.print_uncounted(expr)?)
            }
            _ => return Err("a condition that needs more than the library"),
        })
    }
}

fn ivar_qualifier(attribute: Attribute) -> Qualifier {
    match attribute {
        Attribute::Strong | Attribute::Retain | Attribute::Copy => Qualifier::Strong,
        Attribute::Weak => Qualifier::Weak,
        Attribute::Assign => Qualifier::Unsafe,
        Attribute::Scalar => Qualifier::Scalar,
    }
}

fn encode_policy(policy: Policy) -> u32 {
    match policy {
        Policy::Assign => 0,
        Policy::RetainNonatomic => 1,
        Policy::CopyNonatomic => 3,
        Policy::Retain => 0x301,
        Policy::Copy => 0x303,
    }
}
