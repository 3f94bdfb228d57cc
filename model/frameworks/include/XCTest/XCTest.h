// Test cases, expectations and waiters.
#pragma once
#import <Foundation/Foundation.h>
#import <UIKit/UIKit.h>
#import <XCTest/Assertions.h>

#define XCT_EXPORT extern
@class XCTestCase, XCTestExpectation, XCTestRun, XCTWaiter, XCTIssue, XCTAttachment, XCTMeasureOptions, XCTExpectedFailureOptions;

extern NSErrorDomain const XCTestErrorDomain;
typedef NS_ENUM(NSInteger, XCTestErrorCode) { XCTestErrorCodeTimeoutWhileWaiting, XCTestErrorCodeFailureWhileWaiting };
typedef NS_ENUM(NSInteger, XCTWaiterResult) { XCTWaiterResultCompleted = 1, XCTWaiterResultTimedOut, XCTWaiterResultIncorrectOrder, XCTWaiterResultInvertedFulfillment, XCTWaiterResultInterrupted };
typedef NSString *XCTPerformanceMetric;
extern XCTPerformanceMetric const XCTPerformanceMetric_WallClockTime;
typedef void (^XCWaitCompletionHandler)(NSError *error);
typedef BOOL (^XCKeyValueObservingExpectationHandler)(id object, NSDictionary *change);
typedef BOOL (^XCNotificationExpectationHandler)(NSNotification *notification);
typedef BOOL (^XCPredicateExpectationHandler)(void);

void XCTExpectFailure(NSString *reason);
void XCTExpectFailureWithOptions(NSString *reason, XCTExpectedFailureOptions *options);
void XCTExpectFailureInBlock(NSString *reason, void (NS_NOESCAPE ^block)(void));
void XCTExpectFailureWithOptionsInBlock(NSString *reason, XCTExpectedFailureOptions *options, void (NS_NOESCAPE ^block)(void));

@interface XCTestExpectation : NSObject
- (instancetype)initWithDescription:(NSString *)description;
- (void)fulfill;
@property (copy) NSString *expectationDescription;
@property (getter=isInverted) BOOL inverted;
@property (nonatomic) NSUInteger expectedFulfillmentCount;
@property (nonatomic) BOOL assertForOverFulfill;
@end

@interface XCTNSNotificationExpectation : XCTestExpectation
- (instancetype)initWithName:(NSNotificationName)name;
- (instancetype)initWithName:(NSNotificationName)name object:(id)object;
- (instancetype)initWithName:(NSNotificationName)name object:(id)object notificationCenter:(NSNotificationCenter *)center;
@property (readonly, copy) NSNotificationName notificationName;
@property (readonly, strong) id observedObject;
@property (copy) XCNotificationExpectationHandler handler;
@end

@interface XCTKVOExpectation : XCTestExpectation
- (instancetype)initWithKeyPath:(NSString *)path object:(id)object;
- (instancetype)initWithKeyPath:(NSString *)path object:(id)object expectedValue:(id)value;
- (instancetype)initWithKeyPath:(NSString *)path object:(id)object expectedValue:(id)value options:(NSKeyValueObservingOptions)options;
@property (readonly, copy) NSString *keyPath;
@property (readonly, strong) id observedObject;
@property (readonly, strong) id expectedValue;
@property (copy) XCKeyValueObservingExpectationHandler handler;
@end

@interface XCTNSPredicateExpectation : XCTestExpectation
- (instancetype)initWithPredicate:(NSPredicate *)predicate object:(id)object;
@property (copy) XCPredicateExpectationHandler handler;
@end

@protocol XCTWaiterDelegate <NSObject>
@optional
- (void)waiter:(XCTWaiter *)waiter didTimeoutWithUnfulfilledExpectations:(NSArray<XCTestExpectation *> *)expectations;
- (void)waiter:(XCTWaiter *)waiter fulfillmentDidViolateOrderingConstraintsForExpectation:(XCTestExpectation *)expectation requiredExpectation:(XCTestExpectation *)required;
- (void)waiter:(XCTWaiter *)waiter didFulfillInvertedExpectation:(XCTestExpectation *)expectation;
@end

@interface XCTWaiter : NSObject
+ (XCTWaiterResult)waitForExpectations:(NSArray<XCTestExpectation *> *)expectations timeout:(NSTimeInterval)seconds;
+ (XCTWaiterResult)waitForExpectations:(NSArray<XCTestExpectation *> *)expectations timeout:(NSTimeInterval)seconds enforceOrder:(BOOL)isOrdered;
- (instancetype)initWithDelegate:(id<XCTWaiterDelegate>)delegate;
- (XCTWaiterResult)waitForExpectations:(NSArray<XCTestExpectation *> *)expectations timeout:(NSTimeInterval)seconds;
- (XCTWaiterResult)waitForExpectations:(NSArray<XCTestExpectation *> *)expectations timeout:(NSTimeInterval)seconds enforceOrder:(BOOL)isOrdered;
@property (weak) id<XCTWaiterDelegate> delegate;
@property (readonly) NSArray<XCTestExpectation *> *fulfilledExpectations;
@end

@interface XCTest : NSObject
- (void)setUp;
- (BOOL)setUpWithError:(NSError **)error;
- (void)tearDown;
- (BOOL)tearDownWithError:(NSError **)error;
- (void)performTest:(XCTestRun *)run;
- (void)runTest;
@property (readonly, copy) NSString *name;
@property (readonly) NSUInteger testCaseCount;
@property (readonly) XCTestRun *testRun;
@end

@interface XCTestRun : NSObject
@property (readonly) NSUInteger failureCount;
@property (readonly) NSUInteger totalFailureCount;
@property (readonly) BOOL hasSucceeded;
@end

@interface XCTestSuite : XCTest
+ (instancetype)testSuiteWithName:(NSString *)name;
+ (instancetype)testSuiteForTestCaseClass:(Class)testCaseClass;
- (instancetype)initWithName:(NSString *)name;
- (void)addTest:(XCTest *)test;
@property (readonly, copy) NSArray<__kindof XCTest *> *tests;
@end

@interface XCTestCase : XCTest <XCTWaiterDelegate>
+ (instancetype)testCaseWithInvocation:(NSInvocation *)invocation;
+ (instancetype)testCaseWithSelector:(SEL)selector;
+ (void)setUp;
+ (void)tearDown;
- (instancetype)initWithInvocation:(NSInvocation *)invocation;
- (instancetype)initWithSelector:(SEL)selector;
- (void)invokeTest;
- (void)addTeardownBlock:(void (^)(void))block;
- (void)addAttachment:(XCTAttachment *)attachment;
- (void)recordIssue:(XCTIssue *)issue;
- (void)recordFailureWithDescription:(NSString *)description inFile:(NSString *)path atLine:(NSUInteger)line expected:(BOOL)isExpected;
- (void)measureBlock:(void (NS_NOESCAPE ^)(void))block;
- (void)measureMetrics:(NSArray<XCTPerformanceMetric> *)metrics automaticallyStartMeasuring:(BOOL)startsAutomatically forBlock:(void (NS_NOESCAPE ^)(void))block;
- (void)measureWithMetrics:(NSArray *)metrics block:(void (NS_NOESCAPE ^)(void))block;
- (void)measureWithOptions:(XCTMeasureOptions *)options block:(void (NS_NOESCAPE ^)(void))block;
- (void)startMeasuring;
- (void)stopMeasuring;
- (XCTestExpectation *)expectationWithDescription:(NSString *)description;
- (XCTestExpectation *)expectationForNotification:(NSNotificationName)name object:(id)object handler:(XCNotificationExpectationHandler)handler;
- (XCTestExpectation *)expectationForNotification:(NSNotificationName)name object:(id)object notificationCenter:(NSNotificationCenter *)center handler:(XCNotificationExpectationHandler)handler;
- (XCTestExpectation *)expectationForPredicate:(NSPredicate *)predicate evaluatedWithObject:(id)object handler:(XCPredicateExpectationHandler)handler;
- (XCTestExpectation *)keyValueObservingExpectationForObject:(id)object keyPath:(NSString *)path expectedValue:(id)value;
- (XCTestExpectation *)keyValueObservingExpectationForObject:(id)object keyPath:(NSString *)path handler:(XCKeyValueObservingExpectationHandler)handler;
- (void)waitForExpectationsWithTimeout:(NSTimeInterval)seconds handler:(XCWaitCompletionHandler)handler;
- (void)waitForExpectations:(NSArray<XCTestExpectation *> *)expectations timeout:(NSTimeInterval)seconds;
- (void)waitForExpectations:(NSArray<XCTestExpectation *> *)expectations timeout:(NSTimeInterval)seconds enforceOrder:(BOOL)isOrdered;
@property (class, readonly, copy) NSArray<NSInvocation *> *testInvocations;
@property (class, readonly) XCTestSuite *defaultTestSuite;
@property (class, readonly, copy) NSArray<XCTPerformanceMetric> *defaultPerformanceMetrics;
@property (strong) NSInvocation *invocation;
@property BOOL continueAfterFailure;
@property NSTimeInterval executionTimeAllowance;
@end

@protocol XCTActivity <NSObject>
@property (readonly, copy) NSString *name;
@end

@interface XCTContext : NSObject
+ (void)runActivityNamed:(NSString *)name block:(void (NS_NOESCAPE ^)(id<XCTActivity> activity))block;
@end
