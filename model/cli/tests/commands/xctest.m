// Each test's comment has its status, and part of its finding's message or of what is unsupported.
@import XCTest;

@interface Counter : NSObject
@property (atomic) NSInteger value;
@end
@implementation Counter
@end

static NSMutableString *events;

static void run_async(dispatch_block_t block) { dispatch_async(dispatch_get_global_queue(0, 0), block); }
static void raise_exception(void) { [NSException raise:@"Custom" format:@"the reason"]; }

@interface LifecycleTests : XCTestCase
@end
@implementation LifecycleTests { Counter *_counter; }
+ (void)setUp { events = [NSMutableString stringWithString:@"A"]; }
+ (void)tearDown { XCTAssertEqualObjects(events, @"ABCDEFGHIJ"); }
- (void)invokeTest { [events appendString:@"B"]; [super invokeTest]; [events appendString:@"J"]; }
- (BOOL)setUpWithError:(NSError **)error { [events appendString:@"C"]; return [super setUpWithError:error]; }
- (void)setUp {
    [super setUp];
    _counter = [Counter new];
    [events appendString:@"D"];
    [self addTeardownBlock:^{ [events appendString:@"G"]; }];
    [self addTeardownBlock:^{ [events appendString:@"F"]; }];
}
- (void)tearDown { [events appendString:@"H"]; [super tearDown]; }
- (BOOL)tearDownWithError:(NSError **)error { [events appendString:@"I"]; return YES; }
- (void)testOrder { // passed:
    XCTAssertEqualObjects(self.name, ([NSString stringWithFormat:@"-[%@ testOrder]", self.class]));
    self.continueAfterFailure = NO;
    XCTAssertFalse(self.continueAfterFailure);
    [self measureBlock:^{ [events appendString:@"E"]; }];
}
- (void)testSkip { // skipped:
    [events appendString:@"E"];
    XCTSkipIf(NO);
    XCTSkipUnless(NO, @"not on %@", @"this device");
    XCTFail();
}
- (void)testWithArgument:(id)argument { XCTFail(); }
- (int)testWithResult { XCTFail(); return 0; }
@end

@interface InheritingTests : LifecycleTests
@end
@implementation InheritingTests
@end

@interface AssertionTests : XCTestCase
@end
@implementation AssertionTests
- (void)testTrueAssertions { // passed:
    __block int count = 0;
    id object = [NSObject new];
    XCTAssert(++count);
    XCTAssertTrue(object, "a C string");
    XCTAssertFalse(0, @"%d", ++count);
    XCTAssertEqual(count++, 1);
    XCTAssertNotEqual(count, 1);
    XCTAssertEqual(object, object);
    XCTAssertNotEqual(object, nil);
    XCTAssertEqual(_cmd, @selector(testTrueAssertions));
    XCTAssertNil(nil);
    XCTAssertNotNil(object);
    XCTAssertEqualObjects(nil, nil);
    XCTAssertEqualObjects(@[@1], @[@1]);
    XCTAssertNotEqualObjects(nil, @1);
    XCTAssertIdentical(object, object);
    XCTAssertNotIdentical(object, self);
    XCTAssertGreaterThan(2, 1);
    XCTAssertGreaterThanOrEqual(2, 2);
    XCTAssertLessThan(1.5, 2);
    XCTAssertLessThanOrEqual(2u, 2u);
    XCTAssertEqualWithAccuracy(1u, 2u, 1);
    XCTAssertNotEqualWithAccuracy(1.0, 2.0, 0.5);
    XCTAssertNoThrow([object description]);
}
- (void)testExpectedExceptions { // passed:
    XCTAssertThrows(({ Counter *leaked = [Counter new]; raise_exception(); leaked; }));
    XCTAssertThrowsSpecific(raise_exception(), NSException);
    XCTAssertThrowsSpecificNamed(raise_exception(), NSException, @"Custom");
    XCTAssertNoThrowSpecific(raise_exception(), NSString);
    XCTAssertNoThrowSpecificNamed(raise_exception(), NSException, @"Other");
}
- (void)testFail { XCTFail(@"code %d", 7); } // failed: `XCTFail()` fails: code 7
- (void)testFalse { XCTAssertFalse(YES); } // failed: `XCTAssertFalse(YES)` fails
- (void)testIntegers { XCTAssertEqual((short)-1, 2ul, @"why"); } // failed: -1 is not equal to 2: why
- (void)testAccuracy { XCTAssertEqualWithAccuracy(1.5f, 2.5, 0.5); } // failed: 1.5 is not within the accuracy of 2.5
- (void)testNotANumber { XCTAssertLessThan(NAN, 1); } // failed: NaN is not less than 1
- (void)testObjects { XCTAssertEqualObjects(@"a", nil); } // failed: "a" is not equal to nil
- (void)testNil { XCTAssertNil(@3); } // failed: "3" is not nil
- (void)testThrows { XCTAssertThrows([self name]); } // failed: it throws nothing
- (void)testThrowsOther { XCTAssertThrowsSpecificNamed(raise_exception(), NSException, @"Other"); } // failed: it throws "the reason"
- (void)testNoThrow { XCTAssertNoThrow(raise_exception()); } // failed: it throws "the reason"
- (void)testUncaught { raise_exception(); } // failed: Custom: the reason
- (void)testRecord { [self recordFailureWithDescription:@"recorded" inFile:@"a.m" atLine:1 expected:YES]; } // failed: recorded
- (void)testLeak { CFRetain((__bridge CFTypeRef)[Counter new]); } // failed: leaks
- (void)testExpectFailure { XCTExpectFailure(@"known"); } // inconclusive: XCTExpectFailure
- (void)testLostUpdate { // failed: 1 is not equal to 2
    Counter *counter = [Counter new];
    dispatch_apply(2, dispatch_get_global_queue(0, 0), ^(size_t index) { counter.value += 1; });
    XCTAssertEqual(counter.value, 2);
}
@end

@interface InterceptingTests : XCTestCase
@property NSString *failure;
@end
@implementation InterceptingTests
- (void)recordFailureWithDescription:(NSString *)description inFile:(NSString *)path atLine:(NSUInteger)line expected:(BOOL)isExpected {
    self.failure = description;
}
- (void)testInterceptedTimeout { // passed:
    __block NSError *received;
    [self expectationWithDescription:@"never"];
    [self waitForExpectationsWithTimeout:1 handler:^(NSError *error) { received = error; }];
    assert([self.failure containsString:@"never"] && [received.domain isEqual:XCTestErrorDomain]);
}
@end

@interface FailingSetUpTests : XCTestCase
@end
@implementation FailingSetUpTests
- (BOOL)setUpWithError:(NSError **)error { return NO; }
- (void)testNeverRuns {} // failed: `setUpWithError:` fails
@end

@interface GeneratedTests : XCTestCase
@end
@implementation GeneratedTests
+ (NSArray *)testInvocations { return @[]; } // inconclusive: testInvocations
@end

@interface ExpectationTests : XCTestCase
@end
@implementation ExpectationTests
- (void)testMainQueue { // passed:
    __block BOOL isHandled = NO;
    XCTestExpectation *expectation = [self expectationWithDescription:@"done"];
    expectation.expectedFulfillmentCount = 2;
    run_async(^{ [expectation fulfill]; });
    dispatch_async(dispatch_get_main_queue(), ^{ [expectation fulfill]; });
    [self waitForExpectationsWithTimeout:1 handler:^(NSError *error) { isHandled = !error; }];
    XCTAssertTrue(isHandled);
}
- (void)testWaiterResults { // passed:
    XCTestExpectation *(^create)(void) = ^{ return [[XCTestExpectation alloc] initWithDescription:@"any"]; };
    XCTestExpectation *first = create(), *second = create(), *inverted = create(), *unused = create();
    inverted.inverted = unused.inverted = YES;
    for (XCTestExpectation *expectation in @[second, first, first, inverted]) [expectation fulfill];
    XCTAssertEqual([XCTWaiter waitForExpectations:@[create()] timeout:1], XCTWaiterResultTimedOut);
    XCTAssertEqual(([XCTWaiter waitForExpectations:@[first, second] timeout:1 enforceOrder:YES]), XCTWaiterResultIncorrectOrder);
    XCTAssertEqual([[XCTWaiter new] waitForExpectations:@[inverted] timeout:1], XCTWaiterResultInvertedFulfillment);
    NSDate *start = [NSDate date];
    XCTAssertEqual([XCTWaiter waitForExpectations:@[unused] timeout:3], XCTWaiterResultCompleted);
    XCTAssertEqualWithAccuracy(-start.timeIntervalSinceNow, 3, 0.1);
}
- (void)testObservations { // passed:
    Counter *counter = [Counter new];
    NSString *name = UIApplicationDidEnterBackgroundNotification;
    [self keyValueObservingExpectationForObject:counter keyPath:@"value" expectedValue:@0];
    [self keyValueObservingExpectationForObject:counter keyPath:@"value" handler:^BOOL(Counter *object, NSDictionary *change) { return object.value == 2; }];
    [self expectationForNotification:name object:counter handler:nil];
    dispatch_async(dispatch_get_main_queue(), ^{
        counter.value = 2;
        [NSNotificationCenter.defaultCenter postNotificationName:name object:counter];
    });
    [self waitForExpectationsWithTimeout:1 handler:nil];
}
- (void)testRejectedObservations { // failed: "a change of value", "the notification Name" times out
    Counter *counter = [Counter new];
    [self keyValueObservingExpectationForObject:counter keyPath:@"value" expectedValue:@2];
    [self expectationForNotification:@"Name" object:nil handler:^BOOL(NSNotification *notification) { return NO; }];
    counter.value = 1;
    [NSNotificationCenter.defaultCenter postNotificationName:@"Name" object:nil];
    [self waitForExpectationsWithTimeout:1 handler:nil];
}
- (void)testTimeout { // failed: the wait for the expectation "late" times out after 1 s
    XCTestExpectation *expectation = [self expectationWithDescription:@"late"];
    dispatch_after(dispatch_time(DISPATCH_TIME_NOW, 2 * NSEC_PER_SEC), dispatch_get_main_queue(), ^{ [expectation fulfill]; });
    [self waitForExpectations:@[expectation] timeout:1];
}
- (void)testTimerAfterTimeout { // passed:
    XCTestExpectation *expectation = [self expectationWithDescription:@"soon"];
    dispatch_after(dispatch_time(DISPATCH_TIME_NOW, 5 * NSEC_PER_SEC), dispatch_get_main_queue(), ^{});
    run_async(^{ [expectation fulfill]; });
    [self waitForExpectations:@[expectation] timeout:1];
}
- (void)testRacingOrder { // failed: "second" is fulfilled before the expectation "first"
    NSArray *expectations = @[[self expectationWithDescription:@"first"], [self expectationWithDescription:@"second"]];
    for (XCTestExpectation *expectation in expectations) run_async(^{ [expectation fulfill]; });
    [self waitForExpectations:expectations timeout:1 enforceOrder:YES];
}
- (void)testInverted { // failed: "early" is inverted, and is fulfilled
    XCTestExpectation *expectation = [self expectationWithDescription:@"early"];
    expectation.inverted = YES;
    run_async(^{ [expectation fulfill]; });
    [[[XCTWaiter alloc] initWithDelegate:self] waitForExpectations:@[expectation] timeout:1];
}
- (void)testUnwaited { [[self expectationWithDescription:@"lost"] fulfill]; } // failed: without waiting for the expectation "lost"
- (void)testNoExpectations { [self waitForExpectationsWithTimeout:1 handler:nil]; } // failed: no expectations
- (void)testOverFulfillment { // failed: "once" is fulfilled too often
    XCTestExpectation *expectation = [self expectationWithDescription:@"once"];
    for (int index = 0; index < 2; index++) run_async(^{ [expectation fulfill]; });
    [self waitForExpectationsWithTimeout:1 handler:nil];
}
- (void)testRepeatedWait { // failed: "once" is waited for twice
    XCTestExpectation *expectation = [self expectationWithDescription:@"once"];
    [expectation fulfill];
    for (int index = 0; index < 2; index++) [self waitForExpectations:@[expectation] timeout:1];
}
@end

@interface ActivityTests : XCTestCase
@end
@implementation ActivityTests
- (void)testActivity { // failed: inner step
    [XCTContext runActivityNamed:@"inner step" block:^(id<XCTActivity> activity) { XCTFail(@"%@", activity.name); }];
}
@end

@interface FormTests : XCTestCase
@end
@implementation FormTests
- (void)testMissingStop { CFRunLoopRun(); } // failed: waits for ever
- (void)testEndlessRun { [NSRunLoop.currentRunLoop run]; } // failed: waits for ever
- (void)testDispatchMain { dispatch_main(); } // failed: never returns
- (void)testExit { exit(0); } // failed: exits with status 0
- (oneway void)testOneway { XCTFail(@"oneway"); } // failed: oneway
- (BOOL)testFallibleAndReturnError: (NSError **)error { return NO; } // failed: fails with the error
- (void)testLaterWithCompletionHandler: (void (^)(NSError *))handler {} // inconclusive: completion handler
#if DEBUG
- (void)testDebugBuild { XCTFail(@"debug"); } // failed: debug
#endif
@end
