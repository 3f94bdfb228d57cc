//! Expressions and conditions.

use super::value::{Count, Pending, Value, ValueConsumer};
use super::{Lowerer, Variable};
use crate::code::{AccessOrigin, Comparison, Copying, Gauge, Op, Probe, Register, Site, Small};
use crate::tree::{Builtin, Condition, Expr, Measure, Name, Number, Passing, Predicate, Qualifier};
use crate::{Error, Result, quote};

/// The built-in functions that create a Foundation value.
const CONSTRUCTORS: &[&str] =
    &["string", "mutable_string", "number", "date", "array", "mutable_array"];
/// The other built-in functions that [`Builtin`] and [`Copying`] do not list.
const OTHER_FUNCTIONS: &[&str] = &["item", "associated", "push_pool", "wild"];
const MEASURES: [&str; 3] = ["count", "side_count", "isa"];

/// Whether a function of this name returns +1, by Clang's rule for method families.
pub(super) fn returns_owned(name: &str) -> bool {
    ["alloc", "new", "copy", "mutableCopy"].iter().any(|family| {
        let rest = name.trim_start_matches('_').strip_prefix(family);
        rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_lowercase()))
    })
}

impl<'a> Lowerer<'a> {
    /// Evaluates a pointer that stays valid until the statement ends.
    pub fn lower_operand(&mut self, expr: &'a Expr) -> Result<Register> {
        let value = self.lower_value(expr)?;
        Ok(self.make_temporary(value))
    }

    /// Evaluates a pointer that the program releases. A +1 value is consumed.
    pub fn consume(&mut self, expr: &'a Expr) -> Result<Register> {
        let value = self.lower_value(expr)?;
        Ok(if value.count == Count::Owned { value.register } else { self.make_temporary(value) })
    }

    /// Evaluates a pointer, and leaves any count that comes with it to the caller.
    pub fn lower_value(&mut self, expr: &'a Expr) -> Result<Value> {
        let pending = self.lower_pointer(expr)?;
        Ok(self.resolve(&pending, self.get_consumer()))
    }

    pub fn lower_pointer(&mut self, expr: &'a Expr) -> Result<Pending> {
        self.lower_typed(expr, false)
    }

    pub fn lower_scalar(&mut self, expr: &'a Expr) -> Result<Register> {
        let pending = self.lower_typed(expr, true)?;
        Ok(self.resolve(&pending, ValueConsumer::Manual).register)
    }

    pub fn lower_typed(&mut self, expr: &'a Expr, scalar: bool) -> Result<Pending> {
        self.check_size()?;
        self.check_type(expr, scalar)?;
        match expr {
            Expr::Variable(name) => Ok(self.load(self.find_variable(name)?)),
            Expr::Property(receiver, name) => {
                let receiver = self.lower_operand(receiver)?;
                self.get(receiver, name)
            }
            Expr::Ivar(receiver, name) => {
                let receiver = self.lower_operand(receiver)?;
                self.with_origin(AccessOrigin::DirectIvar, |this| this.read_ivar(receiver, name))
            }
            Expr::Call(name, arguments) => self.lower_call(name, arguments),
            Expr::Item(..) | Expr::Associated(..) => self.lower_lookup(expr),
            Expr::Builtin(builtin, inner) => {
                self.lower_builtin(*builtin, inner).map(Pending::Ready)
            }
            Expr::Block(body) => self.heap_block(body).map(Pending::Ready),
            Expr::StackBlock(body) => self.stack_block(body).map(Pending::Ready),
            Expr::Array(_) | Expr::MutableArray(_) | Expr::Copy(..) | Expr::Add(..) => {
                self.lower_compound(expr).map(Pending::Ready)
            }
            _ => self.lower_literal(expr).map(Pending::Ready),
        }
    }

    fn is_scalar(&self, expr: &Expr) -> Result<bool> {
        Ok(match expr {
            Expr::Integer(_) | Expr::Add(..) => true,
            Expr::Variable(name) => self.find_variable(name)?.qualifier == Qualifier::Scalar,
            Expr::Property(_, name) | Expr::Ivar(_, name) => self.find_styles(name)?.is_scalar(),
            _ => false,
        })
    }

    fn check_type(&self, expr: &Expr, scalar: bool) -> Result<()> {
        if self.is_scalar(expr)? == scalar {
            return Ok(());
        }
        // Report an unknown function before the type mismatch.
        if let Expr::Call(name, arguments) = expr {
            self.resolve_callee(name, arguments.len())?;
        }
        let span = match expr {
            Expr::Variable(name) | Expr::Property(_, name) | Expr::Ivar(_, name) => name.span,
            _ => self.frame.span,
        };
        let (found, needed) = if scalar { ("pointer", "scalar") } else { ("scalar", "pointer") };
        let text = quote(&expr.to_string());
        let error = Error::new(span, format!("{text} is a {found}, where a {needed} is needed"));
        Err(match expr {
            Expr::Integer(integer) => error.or_help(format!("`number({integer})` is an object")),
            _ => error,
        })
    }

    fn lower_literal(&mut self, expr: &'a Expr) -> Result<Value> {
        let to = self.frame.top;
        let small = |value| (Op::Small { to, value }, Count::Owned);
        let (op, count) = match *expr {
            Expr::Nil => (Op::Scalar { to, value: 0 }, Count::Nil),
            Expr::Integer(value) => (Op::Scalar { to, value }, Count::Nil),
            Expr::Wild => (Op::Wild { to }, Count::Borrowed),
            Expr::PushPool => (Op::PushRawPool { to }, Count::Borrowed),
            Expr::New(ref class) => (Op::New { to, class: self.find_class(class)? }, Count::Owned),
            Expr::Constant(ref text) => {
                (Op::ConstantString { to, text: self.intern(text) }, Count::Borrowed)
            }
            Expr::MutableString(ref text) => {
                (Op::MutableString { to, text: self.intern(text) }, Count::Owned)
            }
            Expr::String(ref text) => small(Small::String(self.intern(text))),
            Expr::Number(Number::Integer(integer)) => small(Small::Integer(integer)),
            Expr::Number(Number::Float(float)) => small(Small::Float(float)),
            Expr::Date(Number::Integer(seconds)) => small(Small::Date(seconds as f64)),
            Expr::Date(Number::Float(seconds)) => small(Small::Date(seconds)),
            _ => return Err(self.create_error("`&` passes a variable only to an `out` parameter")),
        };
        Ok(Value { register: self.frame.emit_value(|_| op), count, stack: false })
    }

    /// Makes a new value from others.
    fn lower_compound(&mut self, expr: &'a Expr) -> Result<Value> {
        Ok(match expr {
            Expr::Array(items) | Expr::MutableArray(items) => {
                let items =
                    items.iter().map(|item| self.lower_operand(item)).collect::<Result<_>>()?;
                let mutable = matches!(expr, Expr::MutableArray(_));
                Value::owned(self.frame.emit_value(|to| Op::Array { to, items, mutable }))
            }
            &Expr::Copy(copying, ref value) => {
                let value = self.lower_operand(value)?;
                Value::owned(self.frame.emit_value(|to| Op::Copy { to, value, copying }))
            }
            Expr::Add(left, right) => {
                let (left, right) = (self.lower_scalar(left)?, self.lower_scalar(right)?);
                Value::borrowed(self.frame.emit_value(|to| Op::Add { to, left, right }))
            }
            _ => unreachable!("not a combination"),
        })
    }

    /// Looks up a value that something else holds.
    fn lower_lookup(&mut self, expr: &'a Expr) -> Result<Pending> {
        let register = match *expr {
            Expr::Item(ref array, index) => {
                let array = self.lower_operand(array)?;
                self.frame.emit_value(|to| Op::Item { to, array, index })
            }
            Expr::Associated(ref owner, ref key) => {
                let (owner, key) = (self.lower_operand(owner)?, self.intern(key));
                self.frame.emit_value(|to| Op::Associated { to, owner, key })
            }
            _ => unreachable!("not a look-up"),
        };
        Ok(Pending::Result { register, site: None, outs: Vec::new() })
    }

    fn lower_builtin(&mut self, builtin: Builtin, inner: &'a Expr) -> Result<Value> {
        let (register, count) = match builtin {
            Builtin::Autoreleased => (self.lower_autoreleased(inner)?, Count::Borrowed),
            Builtin::BridgeTransfer => (self.consume(inner)?, Count::Owned),
            Builtin::BridgeRetained => {
                let value = self.lower_value(inner)?;
                (self.frame.ensure_retained(value), Count::Borrowed)
            }
            Builtin::Timer => {
                let target = self.lower_operand(inner)?;
                return Ok(Value::borrowed(self.frame.emit_value(|to| Op::Timer { to, target })));
            }
            Builtin::Claim => {
                let result = self.lower_pointer(inner)?;
                let returned = matches!(inner, Expr::Call(..) | Expr::Property(..));
                if !returned || !matches!(result, Pending::Result { .. }) {
                    return Err(
                        self.create_error("`claim` takes a getter, or a call that is not +1")
                    );
                }
                return Ok(self.resolve(&result, ValueConsumer::Claim));
            }
            Builtin::OrNil => {
                return Err(self.create_error("`or_nil` can only be assigned to a weak variable"));
            }
            Builtin::MoveWeak => {
                return Err(self.create_error("`move_weak` can only initialize a weak local"));
            }
        };
        Ok(self.unknown_value(register, count))
    }

    fn lower_autoreleased(&mut self, expr: &'a Expr) -> Result<Register> {
        self.check_type(expr, false)?;
        match expr {
            Expr::Variable(name) => Ok(self.autorelease_variable(self.find_variable(name)?)),
            Expr::Ivar(receiver, name) => {
                let receiver = self.lower_operand(receiver)?;
                self.select(receiver, name, |this, ivar, _| this.autorelease_variable(ivar))
            }
            _ => self.lower_value(expr).map(|value| self.frame.autorelease(value)),
        }
    }

    fn autorelease_variable(&mut self, variable: Variable) -> Register {
        let pending = self.load(variable);
        let mut value = self.resolve(&pending, ValueConsumer::Arc);
        if variable.qualifier == Qualifier::Manual {
            value.count = Count::Owned;
        }
        self.frame.autorelease(value)
    }

    fn lower_call(&mut self, name: &'a Name, given: &'a [Expr]) -> Result<Pending> {
        let function = self.resolve_callee(name, given.len())?;
        let parameters = &self.program.functions[function as usize].parameters;
        let (mut arguments, mut positions, mut outs) = (Vec::new(), Vec::new(), Vec::new());
        for (parameter, argument) in parameters.iter().zip(given) {
            let register = match (parameter.passing, argument) {
                (Some(Passing::Scalar), _) => self.lower_scalar(argument)?,
                (Some(Passing::Out), Expr::Address(name)) => {
                    let out = self.pass_out(name)?;
                    positions.push(arguments.len() as u32);
                    outs.push(out);
                    out.1
                }
                (Some(Passing::Out), argument) if *argument != Expr::Nil => {
                    let message = format!("{} is an `out` parameter", quote(&parameter.name));
                    return Err(Error::new(name.span, message).or_help("pass `&variable` or `nil`"));
                }
                _ => self.lower_operand(argument)?,
            };
            arguments.push(register);
        }
        let (arguments, site) = (arguments.into(), self.next_site());
        let call = |to| Op::Call { to, function, arguments, outs: positions.into(), site };
        let register = self.frame.emit_value(call);
        if !returns_owned(name) {
            return Ok(Pending::Result { register, site: Some(Site::Here(site)), outs });
        }
        self.write_back(&outs);
        Ok(Pending::Ready(self.unknown_value(register, Count::Owned)))
    }

    fn resolve_callee(&self, name: &Name, given: usize) -> Result<u32> {
        let Some(&function) = self.functions.get(&**name) else {
            if MEASURES.contains(&&**name) || Predicate::NAMES.contains(&&**name) {
                let error = Error::new(name.span, format!("`{name}` can only start a condition"));
                let example = if MEASURES.contains(&&**name) { " == 1" } else { "" };
                let help = format!("put it first, as in `assert {name}(...){example}`");
                return Err(error.or_help(help));
            }
            let built_in =
                [CONSTRUCTORS, OTHER_FUNCTIONS, &MEASURES, Builtin::NAMES, Copying::NAMES];
            let choices = self.functions.keys().copied().chain(built_in.concat());
            return Err(Error::unknown(name.span, "function", name, choices));
        };
        let expected = self.program.functions[function as usize].parameters.len();
        if expected != given {
            let plural = if expected == 1 { "" } else { "s" };
            let message = format!("{} takes {expected} argument{plural}, not {given}", quote(name));
            return Err(Error::new(name.span, message));
        }
        Ok(function)
    }

    /// Copies a variable to the register that replaces it during a call.
    fn pass_out(&mut self, name: &Name) -> Result<(Variable, Register)> {
        let variable = self.get_assignable(name)?;
        if variable.qualifier == Qualifier::Scalar {
            return Err(Error::new(name.span, "an `out` parameter cannot take a scalar"));
        }
        let pending = self.load(variable);
        let value = self.resolve(&pending, self.get_consumer());
        let current = self.make_temporary(value);
        Ok((variable, self.frame.duplicate(current)))
    }

    /// Evaluates a condition to 1 or 0.
    pub fn lower_condition(&mut self, condition: &'a Condition) -> Result<Register> {
        let (left, comparison, right) = match *condition {
            Condition::OnMain => return Ok(self.lower_gauge(Gauge::OnMain)),
            Condition::Is(predicate, ref expr) => {
                return self.lower_probe(Probe::Is(predicate), expr);
            }
            Condition::Not(ref inner) => {
                (self.lower_condition(inner)?, Comparison::Equal, self.frame.emit_scalar(0))
            }
            Condition::Measure(ref measure, comparison, number) => {
                (self.lower_measure(measure)?, comparison, self.frame.emit_scalar(number))
            }
            Condition::Compare(ref left, comparison, ref right) => {
                let identity = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
                if identity && !self.is_scalar(left)? {
                    let (left, right) = (self.lower_operand(left)?, self.lower_operand(right)?);
                    let is_same =
                        self.frame.emit_value(|to| Op::CompareAddresses { to, left, right });
                    (is_same, comparison, self.frame.emit_scalar(1))
                } else {
                    (self.lower_scalar(left)?, comparison, self.lower_scalar(right)?)
                }
            }
        };
        Ok(self.frame.emit_value(|to| Op::Compare { to, left, comparison, right }))
    }

    fn lower_measure(&mut self, measure: &'a Measure) -> Result<Register> {
        match measure {
            Measure::Count(expr) => self.lower_probe(Probe::Count, expr),
            Measure::SideCount(expr) => self.lower_probe(Probe::SideCount, expr),
            Measure::Isa(expr, field) => self.lower_probe(Probe::Isa(*field), expr),
            Measure::Peak => Ok(self.lower_gauge(Gauge::Peak)),
            Measure::Depth => Ok(self.lower_gauge(Gauge::Depth)),
        }
    }

    pub fn lower_gauge(&mut self, gauge: Gauge) -> Register {
        self.frame.emit_value(|to| Op::Gauge { to, gauge })
    }

    fn lower_probe(&mut self, probe: Probe, expr: &'a Expr) -> Result<Register> {
        let value = self.read_uncounted(expr)?;
        Ok(self.frame.emit_value(|to| Op::Probe { to, probe, value }))
    }

    /// Evaluates an operand with no getters, so that reading it changes no count.
    fn read_uncounted(&mut self, expr: &'a Expr) -> Result<Register> {
        let (Expr::Property(receiver, name) | Expr::Ivar(receiver, name)) = expr else {
            return self.lower_operand(expr);
        };
        self.check_type(expr, false)?;
        let receiver = self.read_uncounted(receiver)?;
        let pending = self.read_ivar(receiver, name)?;
        let value = self.resolve(&pending, self.get_consumer());
        Ok(self.make_temporary(value))
    }
}
