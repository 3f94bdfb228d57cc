//! The shape of lowered code. What it does when it runs is tested by the cases.

use archeck_scenario::code::{AccessOrigin, Code, Function, LockOperand, Op, Place, Register};
use archeck_scenario::generate::{Settings, generate_seeded};
use archeck_scenario::{lower, parse};

fn lower_source(source: &str) -> Code {
    lower(&parse(source).unwrap()).unwrap()
}

/// The operations on memory and counts that come from the statement in «», its cleanups aside.
fn list_steps(marked: &str) -> String {
    let start = marked.find('«').unwrap() as u32;
    let code = lower_source(&marked.replace(['«', '»'], ""));
    let instructions = code.functions.iter().flat_map(|function| &function.instructions);
    let names = instructions
        .filter(|it| it.span.start == start && it.origin != AccessOrigin::Cleanup)
        .map(|it| {
            format!("{:?}", it.op).chars().take_while(char::is_ascii_alphabetic).collect::<String>()
        });
    let local = ["Scalar", "Move", "Compare", "Jump", "JumpIfNil", "Dispatch", "Return"];
    names.filter(|name| !local.contains(&&**name)).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_statement_takes_the_steps_that_clang_gives_it() {
    let prelude = "class A { property loose: strong nonatomic; property safe: strong atomic }
                   global strong g; global weak w; global manual m; strong a
                   func thing(x) { }; func newThing() { }; func newsletter() { }";
    for (statement, expected) in [
        ("g = a", "StoreStrong"),
        ("g = new A", "New Read Write Release"),
        ("w = new A", "New StoreWeak Release"),
        ("m = new A", "New Write"),
        ("use g", "Read Use"),
        ("use w", "LoadWeak Use Release"),
        ("use a.loose", "Read Retain Use Release"),
        ("use a.safe", "GetProperty RetainReturned Use Release"),
        ("use claim(a.safe)", "GetProperty ClaimReturned Use"),
        ("m = a.safe", "GetProperty Write"),
        ("a.loose = new A", "New StoreStrong Release"),
        ("a->loose = new A", "New Read Write Release Release"),
        ("a.safe = a", "SetProperty"),
        ("assert count(a.safe) == 1", "Read Probe Assert"),
        ("release new A", "New Release"),
        ("release a.loose", "Read Retain Release Release"),
        ("use autoreleased(m)", "Read Autorelease Use"),
        ("use autoreleased(g)", "Read Retain Autorelease Use"),
        ("newThing()", "Call Release"),
        ("newsletter()", "Call RetainReturned Release"),
        ("thing(new A)", "New Call RetainReturned Release Release"),
        ("weak v = w", "Open CopyWeak"),
        ("thread { }", "PushPool Spawn"),
    ] {
        assert_eq!(list_steps(&format!("{prelude}\n«{statement}»")), expected, "{statement}");
    }
}

#[test]
fn code_without_arc_has_no_implicit_retain_or_release() {
    let class = "manual class A { property p: retain nonatomic }";
    let steps = list_steps(&format!("{class}; manual func f(a) {{ «a.p = a.p» }}"));
    assert_eq!(steps, "Read SetProperty");
    assert_eq!(list_steps(&format!("{class}; manual func f(a) {{ «use new A» }}")), "New Use");
    assert_eq!(lower_source(class).declarations.classes[1].destruct, None);
}

#[test]
fn a_return_with_nothing_to_clean_up_retains_and_autoreleases_in_one_call() {
    let returning = |head| list_steps(&format!("global strong g; func {head} {{ «return g» }}"));
    assert_eq!(returning("thing()"), "Read RetainAutoreleaseReturn");
    assert_eq!(returning("thing(x)"), "Read Retain");
    assert_eq!(returning("newThing()"), "Read Retain");
}

#[test]
fn only_a_scenario_with_stack_blocks_tests_for_them() {
    assert_eq!(list_steps("strong a; «strong b = a»"), "Retain");
    assert_eq!(list_steps("strong a = stack_block { }; «strong b = a»"), "CopyIfOnStack Retain");
}

#[test]
fn each_thread_statement_has_code_of_its_own_so_that_reports_quote_the_right_line() {
    let functions = |source| lower_source(source).functions.len();
    assert_eq!(functions("strong a; thread { use a }; thread { use a }"), 3);
    assert_eq!(functions("strong a; repeat 2 { thread { use a } }"), 2);
}

#[test]
fn many_exits_from_many_locals_take_linear_code() {
    let size = |locals| {
        let body = (0..locals).map(|n| format!("weak v{n}; if on_main {{ return }}; throw\n"));
        let source = format!("func f() {{ try {{ {} }} finally {{ }} }}", body.collect::<String>());
        lower_source(&source).functions[0].instructions.len()
    };
    assert_eq!(size(300) - size(200), size(200) - size(100));
}

/// The registers that an operation reads, and the one that it writes.
fn get_registers(op: &Op) -> (Vec<Register>, Option<Register>) {
    use Op::*;
    let base = |place: Place| match place {
        Place::Global(_) => Vec::new(),
        Place::Field(base, _) | Place::Property(base, _) => vec![base],
    };
    let writes = |to| (vec![], Some(to));
    let reads = |from| (vec![from], None);
    let maps = |from, to| (vec![from], Some(to));
    match *op {
        Scalar { to, .. } | Wild { to } | Gauge { to, .. } | JumpAndLink(to, _) => writes(to),
        New { to, .. } | Small { to, .. } | Open { to, .. } => writes(to),
        ConstantString { to, .. } | MutableString { to, .. } => writes(to),
        PushPool { to } | PushRawPool { to } => writes(to),
        Move { to, from: a } | Probe { to, value: a, .. } | Timer { to, target: a } => maps(a, to),
        Copy { to, value, .. } | CopyBlock { to, value } | CopyIfOnStack { to, value } => {
            maps(value, to)
        }
        Item { to, array: a, .. } | Associated { to, owner: a, .. } => maps(a, to),
        Forward { to, cell } | RetainCell { to, cell } => maps(cell, to),
        Add { to, left, right } | Compare { to, left, right, .. } => (vec![left, right], Some(to)),
        CompareAddresses { to, left, right } => (vec![left, right], Some(to)),
        Call { to, ref arguments, .. } => (arguments.to_vec(), Some(to)),
        Array { to, ref items, .. } => (items.to_vec(), Some(to)),
        Read { to, place } | GetProperty { to, place, .. } | LoadWeak { to, place, .. } => {
            (base(place), Some(to))
        }
        JumpIfNil(a, _) | CountDown(a, _) | JumpBack(a) | Return(Some(a)) | Assert(a) => reads(a),
        Dispatch { receiver: a, .. } | CallBlock(a) | Use(a) | Invalidate(a) => reads(a),
        Retain(a) | Release(a) | Autorelease(a) | ReleaseCell(a) | Close(a) | PopPool(a) => {
            reads(a)
        }
        AutoreleaseReturn(a, _) | RetainAutoreleaseReturn(a, _) => reads(a),
        RetainReturned(a, _) | ClaimReturned(a, _) => reads(a),
        RemoveAssociations(object) | SetClass { object, .. } => reads(object),
        Async { block, .. } | Sync { block, .. } => reads(block),
        Lock(LockOperand::Object(a)) | Unlock(LockOperand::Object(a)) => reads(a),
        Append { receiver, item } => (vec![receiver, item], None),
        Associate { owner, value, .. } => (vec![owner, value], None),
        Write { place, value }
        | StoreStrong { place, value }
        | SetProperty { place, value, .. }
        | StoreWeak { place, value, .. } => ([base(place), vec![value]].concat(), None),
        DestroyWeak(place) => (base(place), None),
        CopyWeak { to, from } | MoveWeak { to, from } => ([base(to), base(from)].concat(), None),
        Spawn { ref arguments, .. } => (arguments.to_vec(), None),
        Jump(_) | Return(None) | Throw { .. } | Lock(_) | Unlock(_) | Join | RunLoop => {
            (vec![], None)
        }
    }
}

/// A search hashes the live registers. One too few would merge states that differ, and one that
/// became live before a write would distinguish equal states.
fn assert_live_is_exact(function: &Function, source: &str) {
    for (at, instruction) in (0..).zip(&function.instructions) {
        let (read, written) = get_registers(&instruction.op);
        let live = instruction.live;
        assert!(read.iter().all(|&read| read < live), "{instruction:?} in\n{source}");
        let after = if written == Some(live) { live + 1 } else { live };
        assert!(written.is_none_or(|to| to < after) && after <= function.registers);
        let next = match instruction.op {
            Op::Jump(label) => vec![label],
            Op::JumpIfNil(_, label) | Op::CountDown(_, label) | Op::JumpAndLink(_, label) => {
                vec![label, at + 1]
            }
            Op::Dispatch { ref arms, nil, .. } => arms.iter().map(|it| it.1).chain([nil]).collect(),
            Op::Return(_) | Op::Throw { .. } | Op::JumpBack(_) => vec![],
            _ => vec![at + 1],
        };
        let handler = instruction.unwind.map(|label| (label, live));
        for (next, max_live) in next.into_iter().map(|next| (next, after)).chain(handler) {
            let next = &function.instructions[next as usize];
            assert!(next.live <= max_live, "{instruction:?} then {next:?} in\n{source}");
        }
    }
}

#[test]
fn a_register_is_live_from_when_it_is_written_until_it_is_last_read() {
    let settings = |seed| Settings { racy: seed % 2 == 0, ..Settings::default() };
    let generated = (0..500).map(|seed| generate_seeded(seed, &settings(seed)).to_string());
    for source in generated.chain([include_str!("everything.arc").to_owned()]) {
        lower_source(&source).functions.iter().for_each(|it| assert_live_is_exact(it, &source));
    }
}
