//! Rejected programs, with the position and help of each error.

use archeck_scenario::{Error, limits, lower, parse, round_trip};

fn find_error(source: &str) -> Option<Error> {
    parse(source).and_then(|program| lower(&program)).err()
}

/// Each row is a source with the span of its error in «», then a part of the message or help.
fn assert_rejected(rows: &[(&str, &str)]) {
    for (marked, part) in rows {
        let source = marked.replace(['«', '»'], "");
        let Error { message, span, help } =
            find_error(&source).unwrap_or_else(|| panic!("{marked}"));
        let (start, end) = (span.start as usize, span.end as usize);
        let found = format!("{}«{}»{}", &source[..start], &source[start..end], &source[end..]);
        let diagnostic = format!("{message}; {}", help.unwrap_or_default());
        assert_eq!(&found, marked, "{diagnostic}");
        assert!(diagnostic.contains(part), "{marked}: {diagnostic}");
    }
}

#[test]
fn syntax_errors_have_a_position() {
    assert_rejected(&[
        ("pool «{»\n use nil", "never closed"),
        ("use «\"abc»\nuse nil", "never closed"),
        ("use «\"a\\q\"»", "the escapes are"),
        ("strong x =«» // later\n", "expected an expression, found the end of the line"),
        ("use nil «nil»", "the end of the statement"),
        ("«}»", "expected a statement"),
        ("«\u{1b}»", "`\\u{1b}`"),
        ("«nil» = nil", "can be assigned to"),
        ("strong «nil»", "cannot be declared"),
        ("«new Object»", "write `use`"),
        ("«try» { }", "needs a `catch`"),
        ("if nil «{» }", "!= nil"),
        ("use array(nil «nil»)", "`,` or `)`"),
        ("{ «layout» tiny }", "top level"),
        ("{ «func» f() { } }", "top level"),
        ("layout tiny; «layout» tiny", "twice"),
        ("class A { dealloc { }; «dealloc» { } }", "already"),
    ]);
}

#[test]
fn a_queue_name_that_is_probably_a_mistake_is_rejected() {
    assert_rejected(&[
        ("async «Global» block { }", "`global`?"),
        ("async «concurrent» block { }", "`global`?"),
        ("sync «gloabl» block { }", "`global`?"),
        ("func f() { async «global_queue» block { } }", "`global`?"),
        ("thread { sync «Main» block { } }", "`main`?"),
        ("async «dispatch_get_main_queue» block { }", "`main`?"),
        ("async work block { sync «Work» block { } }", "`work`?"),
        ("strong queue; async «queue» block { }", "variable"),
        ("func f() { async «later» block { } }; global strong later", "variable"),
        ("func f(queue) { sync «queue» block { } }", "variable"),
    ]);
    assert_eq!(find_error("async mail block { }"), None);
    assert_eq!(find_error("{ strong q }; async q block { }"), None);
    assert_eq!(find_error("strong main; async main nil"), None);
    assert_eq!(find_error("schedule v1\nasync Global block { }"), None);
}

#[test]
fn a_named_lock_that_may_mean_an_object_is_rejected() {
    assert_rejected(&[
        ("strong guard; func f() { lock «guard» { } }", "not in scope"),
        ("lock «later» { }; strong later", "not in scope"),
        ("func f(parameter) { }; lock «parameter» { }", "not in scope"),
        ("lock «self» { }", "not in scope"),
    ]);
    assert_eq!(find_error("schedule v1\nlock later { }; strong later"), None);
}

#[test]
fn an_expectation_has_only_kinds_as_alternatives() {
    assert_rejected(&[
        ("expect leak | «clean»", "cannot be an alternative"),
        ("expect leak | «deadlok»", "`deadlock`?"),
        ("expect leak |«»", "the verdict"),
        ("expect clean «|» leak", "the end of the statement"),
    ]);
}

#[test]
fn a_misspelt_word_gets_a_suggestion() {
    assert_rejected(&[
        ("«relase» nil", "`release`?"),
        ("«thred» { }", "`thread`?"),
        ("«layuot» tiny", "`layout`?"),
        ("layout «tiny-modren»", "`tiny-modern`?"),
        ("layout «sparc»", "one of: arm64"),
        ("expect «overrelease»", "`over-release`?"),
        ("expect «claen»", "`clean`?"),
        ("global «storng» x", "`strong`?"),
        ("try { } «cach» { }", "`catch`?"),
        ("class A { «proprety» p: weak }", "`property`?"),
        ("class A { property p: weak «nonatomc» }", "`nonatomic`?"),
        ("class View { }; use new «view»", "`View`?"),
        ("class A: «Objet» { }", "`Object`?"),
        ("class A { property name: copy }; use nil.«nmae»", "`name`?"),
        ("func make() { }; «mkae»()", "`make`?"),
        ("use «strign»(\"a\")", "`string`?"),
        ("assert «cuont»(nil) == 1", "`count`?"),
        ("assert fred(nil)«»", "`freed`?"),
        ("strong person; thread { use «persn» }", "`person`?"),
    ]);
}

#[test]
fn captures_and_top_level_locals_suggest_global_or_byref() {
    assert_rejected(&[
        ("strong x; thread { «x» = nil }", "`byref` or `global`"),
        ("weak x; use block { use block { «x» = nil } }", "`byref` or `global`"),
        ("func f(out e) { }; strong x; use block { f(&«x») }", "`byref` or `global`"),
        ("strong x; func f() { use «x» }", "declare it `global`"),
        ("strong x; class A { dealloc { thread { use «x» } } }", "declare it `global`"),
    ]);
}

#[test]
fn the_rules_of_the_language_are_enforced() {
    assert_rejected(&[
        ("use «x»; strong x", "after its declaration"),
        ("{ strong x }; use «x»", "unknown variable"),
        ("use «self»", "only a `dealloc`"),
        ("class A { dealloc { «self» = nil } }", "cannot be assigned"),
        ("strong x; weak «x»", "twice"),
        ("strong «x»; global weak x", "twice"),
        ("func f(a, «a») { }", "twice"),
        ("func f() { }; func «f»() { }", "twice"),
        ("class A { }; class «A» { }", "twice"),
        ("class B: A { property «p»: weak }; class A { property p: weak }", "twice"),
        ("class «Object» { }", "built in"),
        ("class A: B { }; class B: «A» { }", "inherits from itself"),
        ("pool { «global strong x» }", "top level"),
        ("«return»", "no function"),
        ("thread { «return nil» }", "only a `func`"),
        ("thread { «join» }", "main thread"),
        ("func f() { «runloop» }", "main thread"),
        ("func f(a) { }; «f»()", "takes 1 argument, not 0"),
        ("func f(out e) { }; strong x; «f»(x)", "&variable"),
        ("func f(e) { }; strong x; «f(&x)»", "`out` parameter"),
        ("«strong x = or_nil(nil)»", "weak variable"),
        ("weak a; weak b; «b = move_weak(a)»", "initialize a weak local"),
        ("strong a; weak b = move_weak(«a»)", "takes a weak variable"),
        ("func newItem() { }; «claim(newItem())»", "not +1"),
        ("use «count»(nil)", "condition"),
    ]);
}

#[test]
fn a_measure_on_the_right_suggests_swapping_the_operands() {
    assert_rejected(&[
        ("assert 1 == «count»(nil)", "first, as in `assert count(...) == 1`"),
        ("if 0 < «isa»(nil, extra_rc) { }", "first, as in `assert isa(...) == 1`"),
        ("assert 2 > «peak»", "first, as in `assert peak == 1`"),
    ]);
}

#[test]
fn scalars_and_pointers_do_not_mix() {
    assert_rejected(&[
        ("«strong x = 1»", "`number(1)`"),
        ("«scalar n = nil»", "where a scalar is needed"),
        ("scalar n; use «n»", "where a pointer is needed"),
        ("scalar n; strong x; assert n == «x»", "where a scalar is needed"),
        ("strong x; assert «x» < x", "where a scalar is needed"),
        ("func f(scalar n) { return «n» }", "where a pointer is needed"),
        ("class A { property p: scalar }; assert live(nil.«p»)", "where a pointer is needed"),
        ("class A { property p: scalar }; class B { property «p»: weak }", "in one class"),
        ("scalar «depth»", "conditions measure"),
    ]);
}

#[test]
fn numbers_stay_in_range() {
    assert_rejected(&[
        ("workers «0»", "from 1 to 64"),
        ("workers «65»", "from 1 to 64"),
        ("repeat «-1» { }", "from 0 to"),
        ("repeat «4294967296» { }", "from 0 to 4294967295"),
        ("use number(«9223372036854775808»)", "64-bit"),
        ("use date(«1e999»)", "finite"),
    ]);
    assert_eq!(find_error("workers 64; use number(-9223372036854775808)"), None);
}

#[test]
fn deep_nesting_is_rejected_before_it_overflows_a_small_stack() {
    let shapes = [
        ["", "pool {", "", "}"],
        ["", "thread {", "use x", "}"],
        ["", "try { } catch { } finally {", "", "}"],
        ["", "strong y = block {", "use x", "}"],
        ["", "if f(stack_block {", "use x", "}) == x { }"],
        ["", "if on_main { } else ", "{ }", ""],
        ["assert ", "not ", "on_main", ""],
        ["assert ", "(", "on_main", ")"],
        ["use ", "(", "x", ")"],
        ["use ", "f(", "x", ")"],
        ["use ", "array(", "x", ")"],
        ["use ", "autoreleased(", "x", ")"],
        ["use ", "f(", "x", ").p.p.p"],
        ["use x", "", "", ".p"],
        ["scalar n = 1", "", "", " + 1"],
        ["scalar n = ", "1 + (", "1", ")"],
    ];
    let check = move || {
        for [start, open, middle, close] in shapes {
            let source = |depth| {
                let (open, close) = (open.repeat(depth), close.repeat(depth));
                let prelude = "class A { property p: strong }; func f(a) { }; strong x";
                format!("{prelude}\n{start}{open}{middle}{close}")
            };
            let depths = 1..=limits::NESTING as usize + 1;
            let refused = depths.clone().find(|&depth| find_error(&source(depth)).is_some());
            let refused = refused.unwrap_or_else(|| panic!("{open}{close} is never refused"));
            assert!(refused > depths.end() / 5, "{open}{close} is refused at {refused}");
            round_trip(&source(refused - 1));
            for depth in [refused, 100_000] {
                assert!(find_error(&source(depth)).unwrap().message.contains("levels deep"));
            }
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn superclasses_and_file_size_are_limited() {
    let chain = |length| {
        let subclasses = (1..length).map(|n| format!("class C{n}: C{} {{ }}\n", n - 1));
        subclasses.collect::<String>() + "class C0 { }"
    };
    assert_eq!(find_error(&chain(limits::SUPERCLASSES)), None);
    assert!(find_error(&chain(limits::SUPERCLASSES + 1)).unwrap().message.contains("superclasses"));
    assert_eq!(find_error(&" ".repeat(limits::SOURCE_BYTES)), None);
    assert!(find_error(&" ".repeat(limits::SOURCE_BYTES + 1)).unwrap().message.contains("16 MiB"));
}

#[test]
fn code_over_the_instruction_limit_after_inlining_is_rejected() {
    let classes = ["strong", "retain", "copy", "weak", "assign"]
        .map(|attribute| format!("class C{attribute} {{ property p: {attribute} }}\n"));
    let line = format!("use nil{}\n", ".p".repeat(100));
    let source = classes.concat() + &line.repeat(limits::INSTRUCTIONS / 1000);
    assert!(find_error(&source).unwrap().message.contains("instructions"));
}
