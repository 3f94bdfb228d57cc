//! XCTest suites: their results, their project layouts and their saved failures.

use serde_json::Value;

use crate::{Sandbox, require_clang};

const BEHAVIOUR: &str = include_str!("xctest.m");
const CHECK: &str = "archeck check Tests --link Sources --time 60";

const PROJECT: [(&str, &str); 10] = [
    (
        "Sources/Core/Store.h",
        "#import <Foundation/Foundation.h>\n@interface Store : NSObject\n- (int)count;\n@end\n\
         @interface Store (Web)\n- (void)upload;\n@end\n@interface Browser : NSObject\n@end\n",
    ),
    (
        "Sources/Core/Store.m",
        "#import <Kit/Store.h>\n#import <Unused/Unused.h>\n\
         @implementation Store\n- (int)count { [[NSObject new] release]; return 1; }\n@end\n",
    ),
    (
        "Sources/Web/Browser.m",
        "#import <WebKit/WebKit.h>\n#import \"Store.h\"\nWKWebView *view;\n\
         @implementation Browser\n@end\n@implementation Store (Web)\n- (void)upload {}\n@end\n",
    ),
    (
        "Tests/Support/Base.h",
        "@import XCTest;\n#import <Kit/Store.h>\nint get_expected_count(void);\n\
         @interface Base : XCTestCase\n@end\n@interface Store (Test)\n- (int)twice;\n@end\n",
    ),
    ("Tests/Support/Count.c", "int get_expected_count(void) { return 1; }\n"),
    (
        "Tests/Support/Twice.m",
        "#import \"Base.h\"\n@implementation Store (Test)\n- (int)twice { return 2; }\n@end\n",
    ),
    (
        "Tests/Base.m",
        "#import \"Base.h\"\n@implementation Base\n\
         - (void)testCount { XCTAssertEqual([Store new].count, get_expected_count()); }\n@end\n",
    ),
    (
        "Tests/Derived.m",
        "#import \"Base.h\"\n@interface Derived : Base\n@end\n@implementation Derived\n\
         - (void)testBrowser { [Browser new]; }\n- (void)testUpload { [[Store new] upload]; }\n\
         - (void)testWrong { XCTAssertEqual([[Store new] twice], 3); }\n@end\n",
    ),
    (
        "Tests/Mocks.m",
        "#import \"Base.h\"\n#import <OCMock/OCMock.h>\n@interface Mocks : XCTestCase\n@end\n\
         @implementation Mocks\n- (void)testFirst { OCMockObject *mock; }\n- (void)testSecond {}\n@end\n",
    ),
    (
        "clang.sh",
        "#!/bin/sh\n[ $1 = --version ] || echo >> runs\nexec \"${CLANG:-clang}\" \"$@\"\n",
    ),
];

fn list_names(results: &[Value]) -> Vec<&str> {
    results.iter().map(|it| it["test"].as_str().unwrap_or("main")).collect()
}

#[test]
fn each_test_has_the_result_in_its_comment() {
    require_clang!();
    let results = Sandbox::with(&[("a.m", BEHAVIOUR)]).run("archeck check a.m --time 60 --json");
    let results = results.expect(1, &[]).json();
    let expected = BEHAVIOUR.lines().filter_map(|line| {
        let (code, comment) = line.split_once(" // ")?;
        Some((code.split_once(')')?.1.split(' ').next()?, comment.split_once(':')?))
    });
    let expected = Vec::from_iter(expected);
    let mut mismatches = String::new();
    for (result, name) in results.iter().zip(list_names(&results)) {
        let comment = expected.iter().find(|it| name.ends_with(&format!(" {}]", it.0)));
        let (status, text) = comment.unwrap_or_else(|| panic!("{name} is no test")).1;
        let actual_status =
            if result["skipped"] == true { "skipped" } else { result["status"].as_str().unwrap() };
        let message = result["findings"][0]["message"].as_str();
        let message = message.or(result["unsupported"]["name"].as_str()).unwrap_or("");
        if actual_status != status || !message.contains(text.trim()) {
            mismatches += &format!("{name}: {actual_status}: {message}\n");
        }
    }
    assert!(mismatches.is_empty(), "{mismatches}");
    assert_eq!(results.len(), expected.len() + 2, "two tests are inherited");
}

#[test]
fn a_missing_header_stops_only_the_tests_that_need_it() {
    require_clang!();
    let dir = Sandbox::with(&PROJECT);
    dir.run(&format!("{CHECK} --html a.html")).expect(
        1,
        &[
            "ok     Tests/Base.m: -[Base testCount]: clean",
            "UNSURE Tests/Derived.m: -[Derived testBrowser]",
            "the class `Browser`",
            "Browser.m needs <WebKit/WebKit.h>",
            "ok     Tests/Derived.m: -[Derived testCount]: clean",
            "UNSURE Tests/Derived.m: -[Derived testUpload]",
            "`-[Store upload]` (Sources/Web/Browser.m needs",
            "FAILED Tests/Derived.m: -[Derived testWrong]: assertion",
            "Tests/Derived.m:7",
            "UNSURE Tests/Mocks.m: -[Mocks testFirst]",
            "Not supported",
            "2 tests  Tests/Mocks.m needs <OCMock/OCMock.h>",
            "1 test  the class `Browser`",
            "7 tests: 2 as expected, 1 failed, 4 inconclusive",
            "Store.m was compiled with an empty stand-in for <Unused/Unused.h>",
            "Browser.m was left out",
        ],
    );
    assert!(dir.read("a.html").contains("-[Derived testWrong]: assertion"));
}

#[test]
fn programs_and_independent_test_files_share_a_directory() {
    require_clang!();
    let test = "@import XCTest;\n@interface Same : XCTestCase\n@end\n\
                @implementation Same\n- (void)testSkip { XCTSkip(); }\n@end\n";
    let files = [("a.m", test), ("b.m", test), ("c.c", "int main(void) { return 0; }\n")];
    let expected = [
        "a.m: -[Same testSkip]: skipped",
        "b.m: -[Same",
        "c.c: clean",
        "3 results: 1 as expected, 2 skipped",
    ];
    Sandbox::with(&files).run("archeck check .").expect(0, &expected);
}

#[test]
fn filters_shards_and_jobs_keep_the_order() {
    require_clang!();
    let dir = Sandbox::with(&PROJECT);
    let run = |options| dir.run(&format!("{CHECK} --json {options}")).json();
    let all = run("--jobs 1");
    let names = list_names(&all);
    assert_eq!(names.len(), 7);
    assert_eq!(list_names(&run("--jobs 4")), names);
    assert_eq!(list_names(&run("--shard 2/3")), [names[1], names[4]]);
    assert_eq!(
        list_names(&run("--filter testCount")),
        ["-[Base testCount]", "-[Derived testCount]"]
    );
    dir.run(&format!("{CHECK} --filter absent")).expect(2, &["no test or file has `absent`"]);
}

#[test]
fn a_saved_failure_names_its_test() {
    require_clang!();
    let dir = Sandbox::with(&PROJECT);
    dir.run(&format!("{CHECK} --filter testWrong --out saved")).expect(1, &["Saved."]);
    let expected = ["-[Derived testWrong]: assertion", "followed the saved schedule"];
    dir.run("cd saved; archeck replay *.failure").expect(1, &expected);
    dir.run("archeck minimize saved/*")
        .expect(0, &["test \"-[Derived testWrong]\"", "suite Tests"]);
    dir.write("Tests/Derived.m", dir.read("Tests/Derived.m").replace("Wrong", "Other").as_bytes());
    dir.run("archeck replay saved/*").expect(2, &["`-[Derived testWrong]` is not available"]);
}

#[test]
fn each_file_is_compiled_once_and_a_rerun_compiles_nothing() {
    require_clang!();
    let dir = Sandbox::with(&PROJECT);
    let line =
        format!("chmod +x clang.sh; : > runs; {CHECK} --filter testCount --clang ./clang.sh");
    dir.run(&line).expect(0, &["2 tests: 2 as expected"]);
    assert_eq!(dir.read("runs").len(), 7 + 4, "seven files, and four retries");
    dir.run(&line).expect(0, &["2 tests: 2 as expected"]);
    assert_eq!(dir.read("runs"), "");
}

#[test]
fn a_syntax_error_is_refused() {
    require_clang!();
    let dir = Sandbox::with(&PROJECT);
    let line = format!("{CHECK} --filter testCount");
    dir.write("Tests/Broken.m", b"int value = ;\n");
    dir.run(&line).expect(2, &["2 as expected, 1 refused", "Broken.m:1:13: error"]);
    dir.write("Sources/Broken.m", b"int value = ;\n");
    dir.run(&line).expect(2, &["Sources/Broken.m:1:13: error"]);
}

#[test]
fn a_test_that_lists_protocols_sees_those_of_other_test_files() {
    require_clang!();
    let listing = "@import XCTest;\n#import <objc/runtime.h>\n\
        @interface Listing : XCTestCase\n@end\n@implementation Listing\n- (void)testListing {\n\
        unsigned count; Protocol *__unsafe_unretained *list = objc_copyProtocolList(&count);\n\
        while (count && strcmp(protocol_getName(list[count - 1]), \"Marker\")) count--;\n\
        free(list); XCTAssert(count); }\n@end\n";
    let other = "@import XCTest;\n@protocol Marker\n@end\n@interface Other : XCTestCase <Marker>\n\
        @end\n@implementation Other\n- (void)testOther {}\n@end\n";
    let dir = Sandbox::with(&[("Tests/Listing.m", listing), ("Tests/Other.m", other)]);
    dir.run("archeck check Tests --time 60").expect(0, &["testListing]: clean"]);
}

/// A file with one test case, whose methods are `methods`.
fn create_test_file(class: &str, superclass: &str, methods: &str) -> String {
    format!(
        "#import \"Base.h\"\n@interface {class} : {superclass}\n@end\n\
         @implementation {class}\n{methods}\n@end\n"
    )
}

#[test]
fn no_test_is_skipped_silently() {
    require_clang!();
    let failing = "- (void)testFailure { XCTFail(); }";
    let adding = "+ (void)load { class_addMethod(self, sel_registerName(\"testAdded\"), \
        imp_implementationWithBlock(^(id test) {}), \"v@:\"); }\n- (void)testListed {}";
    let reflective = "- (void)testClass { NSClassFromString(@\"Lost\"); }\n- (void)testOther {}\n\
        - (void)testMethod { [self respondsToSelector:sel_registerName(\"lost\")]; }";
    let dir = Sandbox::with(&[
        (
            "Sources/Base.h",
            "@import XCTest;\n#import <objc/runtime.h>\n@interface Base : XCTestCase\n@end\n",
        ),
        ("Sources/Base.m", &format!("#import \"Base.h\"\n@implementation Base\n{failing}\n@end\n")),
        (
            "Sources/Lost.m",
            "#import \"Base.h\"\nMissing *value;\n@implementation Lost\n@end\n\
             @implementation NSObject (Lost) - (void)lost {}\n@end\n",
        ),
        ("Tests/Inherited.m", &create_test_file("Inherited", "Base", "")),
        ("Tests/Main.m", &(create_test_file("Main", "XCTestCase", failing) + "int main(void) {}")),
        ("Shared/Linked.m", &create_test_file("Linked", "XCTestCase", failing)),
        ("Tests/Mixed.mm", &create_test_file("Mixed", "XCTestCase", failing)),
        ("Tests/Macro.m", &create_test_file("Macro", "XCTestCase", "Missing *value;")),
        ("Tests/Adding.m", &create_test_file("Adding", "XCTestCase", adding)),
        ("Tests/Reflective.m", &create_test_file("Reflective", "XCTestCase", reflective)),
    ]);
    dir.run(&format!("ln -s ../Shared Tests/Shared; {CHECK}")).expect(
        1,
        &[
            "UNSURE Tests/Adding.m: -[Adding testListed]",
            "FAILED Tests/Inherited.m: -[Inherited testFailure]",
            "UNSURE Tests/Macro.m: any tests",
            "FAILED Tests/Main.m: -[Main testFailure]",
            "UNSURE Tests/Reflective.m: -[Reflective testClass]",
            "UNSURE Tests/Reflective.m: -[Reflective testMethod]",
            "ok     Tests/Reflective.m: -[Reflective testOther]",
            "the files that were left out",
            "UNSURE Tests/Mixed.mm: -[Mixed testFailure]",
            "FAILED Tests/Shared/Linked.m: -[Linked testFailure]",
        ],
    );
    dir.run(&format!("{CHECK} --filter Reflective/testOther")).expect(0, &["testOther]: clean"]);
}

#[test]
fn each_library_gets_its_own_header_of_a_shared_name() {
    require_clang!();
    let test = "@import XCTest;\nint get_first(void), get_second(void);\n\
        @interface Values : XCTestCase\n@end\n@implementation Values\n\
        - (void)testValues { XCTAssert(get_first() == 1 && get_second() == 2); }\n@end\n";
    let dir = Sandbox::with(&[
        ("Sources/First/Headers/Value.h", "#define VALUE 1\n"),
        ("Sources/First/first.c", "#include \"Value.h\"\nint get_first(void) { return VALUE; }"),
        ("Sources/Second/Headers/Value.h", "#define VALUE 2\n"),
        ("Sources/Second/second.c", "#include \"Value.h\"\nint get_second(void) { return VALUE; }"),
        ("Tests/Values.m", test),
    ]);
    dir.run(CHECK).expect(0, &["testValues]: clean"]);
}
