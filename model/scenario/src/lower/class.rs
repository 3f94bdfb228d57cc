//! Classes: their order, their properties, and the code that destroys an instance.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowerer;
use super::property::Style;
use super::scope::{Origin, Slot, Variable, declared_twice};
use crate::code::{self, AccessOrigin, ClassId, Field, FunctionId, Op, Ownership, Place};
use crate::tree::{Attribute, Class, Name, Property, Qualifier};
use crate::{Error, Result, limits, quote};

const ROOT: &str = "Object";

impl Class {
    fn get_style(&self, property: &Property) -> Style {
        Style { attribute: property.attribute, atomic: property.atomic, manual: self.manual }
    }
}

impl<'a> Lowerer<'a> {
    pub fn find_class(&self, name: &Name) -> Result<ClassId> {
        let unknown = || Error::unknown(name.span, "class", name, self.classes.keys().copied());
        self.classes.get(&**name).copied().ok_or_else(unknown)
    }

    /// Numbers the classes, each after its superclass, and gathers their properties.
    pub fn declare_classes(&mut self) -> Result<()> {
        self.add_class(ROOT, code::Class::default());
        let mut by_name = FxHashMap::default();
        for class in &self.program.classes {
            if &*class.name == ROOT {
                return Err(Error::new(class.name.span, "`Object` is built in"));
            }
            if by_name.insert(&*class.name, class).is_some() {
                return Err(declared_twice("class", &class.name));
            }
        }
        let mut declared = FxHashSet::default();
        for class in &self.program.classes {
            let ancestors = list_ancestors(class, &by_name)?;
            for (depth, class) in ancestors.iter().enumerate().rev() {
                if self.classes.contains_key(&*class.name) {
                    continue;
                }
                for Property { name, .. } in &class.properties {
                    let has = |class: &&Class| declared.contains(&(&*class.name, &**name));
                    if ancestors[depth..].iter().any(has) {
                        return Err(declared_twice("property", name));
                    }
                    declared.insert((&*class.name, &**name));
                }
                self.declare_class(class)?;
            }
        }
        Ok(())
    }

    fn declare_class(&mut self, class: &'a Class) -> Result<()> {
        let superclass = class.superclass.as_ref().map_or(Ok(0), |name| self.find_class(name))?;
        let counts = class.counts.unwrap_or(self.declarations.classes[superclass as usize].counts);
        let fields = class.properties.iter().map(|property| self.add_field(class, property));
        let fields = fields.collect::<Result<_>>()?;
        let lowered = code::Class { counts, fields, ..code::Class::default() };
        self.add_class(&class.name, code::Class { superclass: Some(superclass), ..lowered });
        Ok(())
    }

    fn add_class(&mut self, name: &'a str, class: code::Class) {
        self.classes.insert(name, self.declarations.classes.len() as ClassId);
        let name = self.intern(name);
        self.declarations.classes.push(code::Class { name, ..class });
    }

    fn add_field(&mut self, class: &Class, property: &'a Property) -> Result<Field> {
        let (name, style) = (&property.name, class.get_style(property));
        let styles = self.properties.entry(name).or_default();
        styles.insert(style);
        if styles.is_scalar() && styles.iter().any(|style| style.attribute != Attribute::Scalar) {
            let message = format!("{} is a scalar in one class, a pointer in another", quote(name));
            return Err(Error::new(name.span, message));
        }
        let ownership =
            if style.holds_count() { Ownership::Strong } else { style.get_qualifier().into() };
        Ok(Field { name: self.intern(name), ownership, style: style.get_number() })
    }

    pub fn define_class(&mut self, class: &'a Class) -> Result<()> {
        self.frame.span = class.name.span;
        let dealloc = class.dealloc.as_ref().map(|body| {
            self.add_function(1, class.manual, |this| {
                let qualifier = this.get_effective(Qualifier::Strong);
                let receiver = Variable::new(qualifier, Slot::Register(0), class.name.span);
                this.frame.scopes.bind("self", Variable { origin: Origin::Receiver, ..receiver });
                this.lower_scope(body)
            })
        });
        let (dealloc, destruct) = (dealloc.transpose()?, self.add_destructor(class));
        let id = self.find_class(&class.name)?;
        let lowered = &mut self.declarations.classes[id as usize];
        (lowered.dealloc, lowered.destruct) = (dealloc, destruct);
        Ok(())
    }

    /// Even without ARC a weak property is unregistered, or the runtime would zero freed memory.
    fn add_destructor(&mut self, class: &'a Class) -> Option<FunctionId> {
        let cleanups = class.properties.iter().rev().filter_map(|property| {
            let place = Place::Property(0, self.intern(&property.name));
            let op = match class.get_style(property).get_qualifier() {
                Qualifier::Strong => Op::StoreStrong { place, value: 1 },
                Qualifier::Weak => Op::DestroyWeak(place),
                _ => return None,
            };
            Some((op, property.name.span))
        });
        let cleanups: Vec<_> = cleanups.collect();
        (!cleanups.is_empty()).then(|| {
            self.add_helper(1, |frame| {
                frame.origin = AccessOrigin::Cleanup;
                frame.emit_nil();
                for (op, span) in cleanups {
                    frame.span = span;
                    frame.emit(op);
                }
            })
        })
    }
}

/// A class and its superclasses, nearest first, without `Object`.
fn list_ancestors<'a>(
    class: &'a Class,
    by_name: &FxHashMap<&str, &'a Class>,
) -> Result<Vec<&'a Class>> {
    let mut ancestors = vec![class];
    let mut last = class;
    while let Some(name) = last.superclass.as_ref().filter(|name| &***name != ROOT) {
        let choices = by_name.keys().copied().chain([ROOT]);
        let unknown = || Error::unknown(name.span, "class", name, choices);
        last = by_name.get(&**name).ok_or_else(unknown)?;
        if ancestors.len() == limits::SUPERCLASSES {
            return Err(if ancestors.iter().any(|&class| std::ptr::eq(class, last)) {
                Error::new(name.span, format!("{} inherits from itself", quote(name)))
            } else {
                let message = format!("this class has over {} superclasses", limits::SUPERCLASSES);
                Error::new(class.name.span, message)
            });
        }
        ancestors.push(last);
    }
    Ok(ancestors)
}
