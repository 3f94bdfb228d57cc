// The assertion macros. Each evaluates its operands once, and its message only if it fails.
#pragma once
#import <Foundation/Foundation.h>

// Each `{}` in `detail` stands for a type encoding and the address of a value, which come before the format.
void __archeck_fail_test(const char *file, NSUInteger line, const char *text, const char *detail, ...);
void __archeck_skip_test(const char *text, NSString *format, ...) __attribute__((noreturn));
void __archeck_expect_exception(void);

#define __XCT_FAIL(text, detail, ...) __archeck_fail_test(__FILE__, __LINE__, text, detail, __VA_ARGS__)
// A copy is passed, so that the operand stays in a register. The encoding "!" asks for an object's description.
#define __XCT_VALUE(value) @encode(__typeof__(value)), (const void *)&value
#define __XCT_OBJECT(value) "!", (id)value

#define __XCT_CHECK(text, is_failure, ...) ({ if (is_failure) __XCT_FAIL(text, "", @"" __VA_ARGS__); })
#define __XCT_COMPARE(text, first, second, is_failure, relation, ...) ({ \
    __typeof__(first) __xct_first = (first); \
    __typeof__(second) __xct_second = (second); \
    if (is_failure) { \
        __typeof__(first) __xct_first_copy = __xct_first; \
        __typeof__(second) __xct_second_copy = __xct_second; \
        __XCT_FAIL(text, "{} " relation " {}", __XCT_VALUE(__xct_first_copy), __XCT_VALUE(__xct_second_copy), @"" __VA_ARGS__); \
    } \
})
#define __XCT_COMPARE_OBJECTS(text, first, second, is_failure, relation, ...) ({ \
    id __xct_first = (first), __xct_second = (second); \
    if (is_failure) __XCT_FAIL(text, "{} " relation " {}", __XCT_OBJECT(__xct_first), __XCT_OBJECT(__xct_second), @"" __VA_ARGS__); \
})
#define __XCT_ARE_EQUAL (__xct_first == __xct_second || [__xct_first isEqual:__xct_second])
#define __XCT_ARE_CLOSE(accuracy) \
    (__xct_first == __xct_second || (__xct_first > __xct_second ? __xct_first - __xct_second : __xct_second - __xct_first) <= (accuracy))
// `is_match` tests `__xct_exception`, which is nil if nothing was thrown.
#define __XCT_CATCH(text, expression, is_match, must_match, ...) ({ \
    id __xct_exception = nil; \
    @try { (void)(expression); } @catch (id __xct_caught) { __xct_exception = __xct_caught; } \
    if ((__xct_exception && (is_match)) == must_match) { \
        if (__xct_exception) __archeck_expect_exception(); \
    } else if (__xct_exception) { \
        __XCT_FAIL(text, "it throws {}", __XCT_OBJECT(__xct_exception), @"" __VA_ARGS__); \
    } else { \
        __XCT_FAIL(text, "it throws nothing", @"" __VA_ARGS__); \
    } \
})
#define __XCT_IS_KIND(type) [__xct_exception isKindOfClass:[type class]]
#define __XCT_IS_NAMED(type, expected) (__XCT_IS_KIND(type) && [[(NSException *)__xct_exception name] isEqualToString:(expected)])

#define XCTFail(...) __XCT_CHECK("XCTFail()", 1, __VA_ARGS__)
#define XCTAssert(value, ...) __XCT_CHECK("XCTAssert(" #value ")", !(value), __VA_ARGS__)
#define XCTAssertTrue(value, ...) __XCT_CHECK("XCTAssertTrue(" #value ")", !(value), __VA_ARGS__)
#define XCTAssertFalse(value, ...) __XCT_CHECK("XCTAssertFalse(" #value ")", !!(value), __VA_ARGS__)
#define XCTAssertNotNil(value, ...) __XCT_CHECK("XCTAssertNotNil(" #value ")", (value) == nil, __VA_ARGS__)
#define XCTAssertNil(value, ...) __XCT_COMPARE_OBJECTS("XCTAssertNil(" #value ")", value, nil, __xct_first != nil, "is not", __VA_ARGS__)

#define XCTAssertEqualObjects(a, b, ...) __XCT_COMPARE_OBJECTS("XCTAssertEqualObjects(" #a ", " #b ")", a, b, !__XCT_ARE_EQUAL, "is not equal to", __VA_ARGS__)
#define XCTAssertNotEqualObjects(a, b, ...) __XCT_COMPARE_OBJECTS("XCTAssertNotEqualObjects(" #a ", " #b ")", a, b, __XCT_ARE_EQUAL, "is equal to", __VA_ARGS__)
#define XCTAssertIdentical(a, b, ...) __XCT_COMPARE_OBJECTS("XCTAssertIdentical(" #a ", " #b ")", a, b, __xct_first != __xct_second, "is not the same object as", __VA_ARGS__)
#define XCTAssertNotIdentical(a, b, ...) __XCT_COMPARE_OBJECTS("XCTAssertNotIdentical(" #a ", " #b ")", a, b, __xct_first == __xct_second, "is the same object as", __VA_ARGS__)

#define XCTAssertEqual(a, b, ...) __XCT_COMPARE("XCTAssertEqual(" #a ", " #b ")", a, b, __xct_first != __xct_second, "is not equal to", __VA_ARGS__)
#define XCTAssertNotEqual(a, b, ...) __XCT_COMPARE("XCTAssertNotEqual(" #a ", " #b ")", a, b, __xct_first == __xct_second, "is equal to", __VA_ARGS__)
#define XCTAssertGreaterThan(a, b, ...) __XCT_COMPARE("XCTAssertGreaterThan(" #a ", " #b ")", a, b, !(__xct_first > __xct_second), "is not greater than", __VA_ARGS__)
#define XCTAssertGreaterThanOrEqual(a, b, ...) __XCT_COMPARE("XCTAssertGreaterThanOrEqual(" #a ", " #b ")", a, b, !(__xct_first >= __xct_second), "is not at least", __VA_ARGS__)
#define XCTAssertLessThan(a, b, ...) __XCT_COMPARE("XCTAssertLessThan(" #a ", " #b ")", a, b, !(__xct_first < __xct_second), "is not less than", __VA_ARGS__)
#define XCTAssertLessThanOrEqual(a, b, ...) __XCT_COMPARE("XCTAssertLessThanOrEqual(" #a ", " #b ")", a, b, !(__xct_first <= __xct_second), "is not at most", __VA_ARGS__)
#define XCTAssertEqualWithAccuracy(a, b, accuracy, ...) __XCT_COMPARE("XCTAssertEqualWithAccuracy(" #a ", " #b ", " #accuracy ")", a, b, !__XCT_ARE_CLOSE(accuracy), "is not within the accuracy of", __VA_ARGS__)
#define XCTAssertNotEqualWithAccuracy(a, b, accuracy, ...) __XCT_COMPARE("XCTAssertNotEqualWithAccuracy(" #a ", " #b ", " #accuracy ")", a, b, __XCT_ARE_CLOSE(accuracy), "is within the accuracy of", __VA_ARGS__)

#define XCTAssertThrows(code, ...) __XCT_CATCH("XCTAssertThrows(" #code ")", code, 1, 1, __VA_ARGS__)
#define XCTAssertThrowsSpecific(code, type, ...) __XCT_CATCH("XCTAssertThrowsSpecific(" #code ", " #type ")", code, __XCT_IS_KIND(type), 1, __VA_ARGS__)
#define XCTAssertThrowsSpecificNamed(code, type, expected, ...) __XCT_CATCH("XCTAssertThrowsSpecificNamed(" #code ", " #type ", " #expected ")", code, __XCT_IS_NAMED(type, expected), 1, __VA_ARGS__)
#define XCTAssertNoThrow(code, ...) __XCT_CATCH("XCTAssertNoThrow(" #code ")", code, 1, 0, __VA_ARGS__)
#define XCTAssertNoThrowSpecific(code, type, ...) __XCT_CATCH("XCTAssertNoThrowSpecific(" #code ", " #type ")", code, __XCT_IS_KIND(type), 0, __VA_ARGS__)
#define XCTAssertNoThrowSpecificNamed(code, type, expected, ...) __XCT_CATCH("XCTAssertNoThrowSpecificNamed(" #code ", " #type ", " #expected ")", code, __XCT_IS_NAMED(type, expected), 0, __VA_ARGS__)

#define XCTSkip(...) __archeck_skip_test("XCTSkip()", @"" __VA_ARGS__)
#define XCTSkipIf(value, ...) ({ if (value) __archeck_skip_test("XCTSkipIf(" #value ")", @"" __VA_ARGS__); })
#define XCTSkipUnless(value, ...) ({ if (!(value)) __archeck_skip_test("XCTSkipUnless(" #value ")", @"" __VA_ARGS__); })
