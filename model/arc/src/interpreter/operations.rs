//! The instructions that use the host.

use archeck_base::FindingKind;
use archeck_objc::calls::{self, call_runtime};
use archeck_objc::entry_points::get_object;
use archeck_objc::frames::{report_fault, throw_exception};
use archeck_objc::operations::{self, GLOBALS, Phase, Placement, create_scalar, get_placement};
use archeck_objc::{
    Exit, Host, Literal, LockId, Run, creation, dispatch, foundation, locks, run_loop,
};
use archeck_reference::{Call, Holding, ObjectId, Slot, Value};
use archeck_scenario::code::{
    Gauge, Label, LockOperand, Op, Place, Policy, Predicate, Probe, Register, Site, Small,
};

use super::registers::Registers;

/// Executes `op`, and returns the label that it jumps to.
pub fn execute_operation(host: &Host, registers: Registers<'_>, op: &Op) -> Run<Option<Label>> {
    let get = |register| registers.get(register);
    match *op {
        Op::Dispatch { receiver, nil, .. } if get(receiver) == Value::Nil => return Ok(Some(nil)),
        Op::Dispatch { receiver, property, ref arms, .. } => {
            let field = operations::send_accessor_message(host, get(receiver), property)?;
            let arm = arms.iter().find(|(style, _)| *style == field.style);
            return Ok(Some(arm.expect("each style has an arm").1));
        }
        Op::CallBlock(block) => foundation::call_block(host, get(block))?,
        Op::Sync { queue, block } => {
            foundation::require_block(host, get(block))?;
            dispatch::dispatch_sync(host, queue, get(block), false)?
        }
        Op::PopPool(pool) => _ = calls::pop_pool(host, get(pool))?,
        Op::StoreStrong { place, value } => {
            _ = calls::store_strong(host, get_slot(host, registers, place), get(value))?
        }
        _ => match get_runtime_call(host, registers, op) {
            Some((call, None)) => _ = call_runtime(host, call)?,
            Some((call, Some(to))) => registers.set(to, call_runtime(host, call)?),
            None => execute_leaf(host, registers, op)?,
        },
    }
    Ok(None)
}

/// The call that an instruction amounts to, and the register for its result.
///
/// This and `execute_leaf` are not inlined, so that deep chains of deallocs need little stack.
#[inline(never)]
fn get_runtime_call(
    host: &Host,
    registers: Registers<'_>,
    op: &Op,
) -> Option<(Call, Option<Register>)> {
    let get = |register| registers.get(register);
    let slot = |place| get_slot(host, registers, place);
    let site = |site| if let Site::Here(site) = site { site } else { registers.site };
    let call = match *op {
        Op::Retain(value) => Call::Retain(get(value)),
        Op::Release(value) => Call::Release(get(value)),
        Op::AutoreleaseReturn(value, at) => {
            Call::AutoreleaseReturn { value: get(value), site: site(at) }
        }
        Op::RetainAutoreleaseReturn(value, at) => {
            Call::RetainAutoreleaseReturn { value: get(value), site: site(at) }
        }
        Op::RetainReturned(value, at) => Call::RetainReturned { value: get(value), site: site(at) },
        Op::ClaimReturned(value, at) => Call::ClaimReturned { value: get(value), site: site(at) },
        Op::ReleaseCell(cell) => Call::ReleaseCell(get_owner(registers, cell)),
        Op::SetProperty { place, value, atomic, copy } => {
            Call::SetProperty { slot: slot(place), value: get(value), atomic, copy }
        }
        Op::StoreWeak { place, value, fresh, or_nil } => {
            Call::StoreWeak { slot: slot(place), value: get(value), fresh, or_nil }
        }
        Op::DestroyWeak(place) => Call::DestroyWeak(slot(place)),
        Op::CopyWeak { to, from } => Call::CopyWeak { to: slot(to), from: slot(from) },
        Op::MoveWeak { to, from } => Call::MoveWeak { to: slot(to), from: slot(from) },
        Op::Associate { owner, key, value, policy } => {
            let (holding, atomic) = match policy {
                Policy::Assign => (Holding::Assign, false),
                Policy::Retain => (Holding::Retain, true),
                Policy::RetainNonatomic => (Holding::Retain, false),
                Policy::Copy => (Holding::Copy, true),
                Policy::CopyNonatomic => (Holding::Copy, false),
            };
            let (owner, value) = (get(owner), get(value));
            Call::SetAssociated { owner, key: key + 1, value, holding, atomic }
        }
        Op::RemoveAssociations(owner) => Call::RemoveAssociations(get(owner)),
        _ => {
            let (call, to) = match *op {
                Op::CopyBlock { to, value } => (Call::CopyBlock(get(value)), to),
                Op::RetainCell { to, cell } => (Call::RetainCell(get_owner(registers, cell)), to),
                Op::GetProperty { to, place, site: at } => {
                    (Call::GetProperty { slot: slot(place), site: site(at) }, to)
                }
                Op::LoadWeak { to, place, retained: true } => {
                    (Call::LoadWeakRetained(slot(place)), to)
                }
                Op::LoadWeak { to, place, retained: false } => (Call::LoadWeak(slot(place)), to),
                Op::Associated { to, owner, key } => {
                    (Call::GetAssociated { owner: get(owner), key: key + 1 }, to)
                }
                _ => return None,
            };
            return Some((call, Some(to)));
        }
    };
    Some((call, None))
}

#[inline(never)]
fn execute_leaf(host: &Host, registers: Registers<'_>, op: &Op) -> Run {
    let get = |register| registers.get(register);
    let slot = |place| get_slot(host, registers, place);
    let get_lock = |operand| match operand {
        LockOperand::Named(name) => Some(LockId::Program(name)),
        LockOperand::Object(it) => Some(get(it)).filter(|&it| it != Value::Nil).map(LockId::Object),
    };
    match *op {
        Op::Throw { again } => return Err(if again { Exit::Throw } else { throw_exception(host) }),
        Op::Assert(condition) if get(condition) == Value::Nil => {
            return Err(report_fault(
                host,
                FindingKind::Assertion,
                None,
                "an assertion is false".into(),
            ));
        }
        Op::Assert(_) => {}
        Op::Autorelease(value) => _ = calls::autorelease(host, get(value))?,
        Op::Append { receiver, item } => foundation::append_item(host, get(receiver), get(item))?,
        Op::Invalidate(timer) => run_loop::invalidate_timer(host, get(timer))?,
        Op::Close(record) => operations::end_scope(host, get_owner(registers, record)),
        Op::Use(value) => operations::send_message(host, get(value))?,
        Op::Write { place, value } => operations::write_slot(host, slot(place), get(value)),
        Op::SetClass { object, class } => operations::change_class(host, get(object), class)?,
        Op::Spawn { function, ref arguments } => {
            dispatch::start_thread(host, function, &registers.get_all(arguments))?
        }
        Op::Async { queue, block } => {
            foundation::require_block(host, get(block))?;
            dispatch::dispatch_async(host, queue, get(block), false)?
        }
        Op::Join => dispatch::join_threads(host)?,
        Op::RunLoop => run_loop::run_main_loop(host)?,
        Op::Lock(operand) => {
            get_lock(operand).map_or(Ok(()), |it| locks::lock_recursively(host, it))?
        }
        Op::Unlock(operand) => get_lock(operand).map_or(Ok(()), |it| locks::unlock(host, it))?,
        _ => evaluate(host, registers, op).map(|(to, value)| registers.set(to, value))?,
    }
    Ok(())
}

/// The result of an instruction that has one, with its register.
fn evaluate(host: &Host, registers: Registers<'_>, op: &Op) -> Run<(Register, Value)> {
    let (get, program) = (|register| registers.get(register), host.scenario());
    Ok(match *op {
        Op::Probe { to, probe, value } => (to, create_scalar(read_probe(host, probe, get(value))?)),
        Op::CompareAddresses { to, left, right } => {
            (to, create_scalar(operations::compare_addresses(host, get(left), get(right)).into()))
        }
        Op::Gauge { to, gauge } => (to, create_scalar(read_gauge(host, gauge))),
        Op::New { to, class } => (to, creation::create_instance(host, class)),
        Op::Small { to, value } => {
            let literal = match value {
                Small::String(text) => Literal::String(program.name(text)),
                Small::Integer(number) => Literal::Integer(number),
                Small::Float(number) => Literal::Float(number),
                Small::Date(seconds) => Literal::Date(seconds),
            };
            (to, foundation::create_literal(host, literal))
        }
        Op::ConstantString { to, text } => (to, creation::get_constant_string(host, text)),
        Op::MutableString { to, text } => {
            (to, foundation::create_mutable_string(host, program.name(text)))
        }
        Op::Array { to, ref items, mutable } => {
            (to, foundation::create_array(host, &registers.get_all(items), mutable)?)
        }
        Op::Copy { to, value, copying } => (to, foundation::copy_value(host, get(value), copying)?),
        Op::Item { to, array, index } => (to, foundation::get_item(host, get(array), index)?),
        Op::Timer { to, target } => (to, run_loop::schedule_timer(host, get(target))?),
        Op::Open { to, record } => (to, creation::create_record(host, record)),
        Op::Forward { to, cell } => {
            (to, operations::read_forwarding(host, get_owner(registers, cell))?)
        }
        Op::Read { to, place } => {
            (to, operations::read_slot(host, get_slot(host, registers, place)))
        }
        Op::CopyIfOnStack { to, value } => match get_placement(host, get(value)) {
            Some(Placement::Stack) => (to, call_runtime(host, Call::CopyBlock(get(value)))?),
            _ => (to, Value::Nil),
        },
        Op::PushPool { to } => (to, calls::push_pool(host, false)?),
        Op::PushRawPool { to } => (to, calls::push_pool(host, true)?),
        _ => unreachable!("{op:?} is executed elsewhere"),
    })
}

fn get_owner(registers: Registers<'_>, register: Register) -> ObjectId {
    get_object(registers.get(register)).expect("the lowering put a record or an instance there")
}

fn get_slot(host: &Host, registers: Registers<'_>, place: Place) -> Slot {
    match place {
        Place::Global(index) => Slot { owner: GLOBALS, index },
        Place::Field(register, index) => Slot { owner: get_owner(registers, register), index },
        Place::Property(register, name) => {
            let found = operations::find_property(host, registers.get(register), name);
            let index = found.expect("a dispatch found the property").0;
            Slot { owner: get_owner(registers, register), index }
        }
    }
}

fn read_probe(host: &Host, probe: Probe, value: Value) -> Run<i64> {
    let (placement, is_tagged) = (get_placement(host, value), matches!(value, Value::Bits(_)));
    let observe = |threshold| operations::observe_phase(host, value, threshold);
    Ok(match probe {
        Probe::Is(Predicate::Tagged) => is_tagged.into(),
        Probe::Is(Predicate::OnStack) => (placement == Some(Placement::Stack)).into(),
        Probe::Is(Predicate::OnHeap) => (placement == Some(Placement::Heap)).into(),
        Probe::Is(Predicate::Constant) => (placement == Some(Placement::Constant)).into(),
        Probe::Is(Predicate::Freed) => (observe(Phase::Freed) == Some(Phase::Freed)).into(),
        Probe::Is(Predicate::Live) if placement == Some(Placement::Stack) => {
            (observe(Phase::Freed) == Some(Phase::Live)).into()
        }
        Probe::Is(Predicate::Live) => {
            (is_tagged || observe(Phase::Deallocating) == Some(Phase::Live)).into()
        }
        Probe::Count if is_tagged => i64::MAX,
        _ if is_tagged || value == Value::Nil => 0,
        Probe::Count => match call_runtime(host, Call::RetainCount(value))? {
            Value::Bits(count) => count.try_into().unwrap_or(i64::MAX),
            _ => 0,
        },
        Probe::SideCount => operations::read_runtime_state(host, value, None)? as i64,
        Probe::Isa(field) => operations::read_runtime_state(host, value, Some(field))? as i64,
    })
}

fn read_gauge(host: &Host, gauge: Gauge) -> i64 {
    match gauge {
        Gauge::OnMain => (host.current_thread() == 0).into(),
        Gauge::Peak => operations::read_peak(host).into(),
        Gauge::Depth => operations::read_dealloc_depth(host).into(),
        Gauge::Settled => dispatch::test_settled(host).into(),
    }
}
