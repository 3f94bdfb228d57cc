// Key-value observing.
// expect: clean
#import <Foundation/Foundation.h>
#include <assert.h>
#include <objc/runtime.h>

typedef struct { long first, second, third; } Triple;

@interface Person : NSObject { id _hidden; }
@property (copy) NSString *name;
@property Person *parent;
@property double height;
@property Triple triple;
@property (nonatomic) int manual;
@property (readonly) NSString *parentName;
@end
@implementation Person
+ (BOOL)automaticallyNotifiesObserversOfManual { return NO; }
+ (NSSet *)keyPathsForValuesAffectingParentName { return [NSSet setWithObject:@"parent.name"]; }
- (NSString *)parentName { return self.parent.name; }
@end

@interface Recorder : NSObject
@property NSMutableArray<NSDictionary *> *changes;
@property void *lastContext;
@property BOOL removesItself;
@end
@implementation Recorder
- (void)observeValueForKeyPath:(NSString *)path ofObject:(id)object change:(NSDictionary *)change context:(void *)context {
    [_changes addObject:change];
    _lastContext = context;
    if (_removesItself) [object removeObserver:self forKeyPath:path];
}
- (NSArray *)takeValues:(NSString *)key {
    NSArray *values = [_changes valueForKey:key];
    _changes = [NSMutableArray new];
    return values;
}
@end

static const NSKeyValueObservingOptions New = NSKeyValueObservingOptionNew, Old = NSKeyValueObservingOptionOld;

static void testOptions(Person *person, Recorder *recorder) {
    [person addObserver:recorder forKeyPath:@"name" options:New | Old | NSKeyValueObservingOptionInitial | NSKeyValueObservingOptionPrior context:NULL];
    assert(person.class == Person.class && [person isMemberOfClass:Person.class] && object_getClass(person) != Person.class);
    person.name = @"first";
    NSNull *null = NSNull.null;
    assert(([recorder.changes isEqual:@[
        @{@"kind": @1, @"new": null}, @{@"kind": @1, @"old": null, @"notificationIsPrior": @YES}, @{@"kind": @1, @"old": null, @"new": @"first"}]]));
    [person removeObserver:recorder forKeyPath:@"name"];
    person.name = @"second";
    assert(recorder.changes.count == 3 && object_getClass(person) == Person.class);
}

static void testKeys(Person *person, Recorder *recorder) {
    for (NSString *key in @[@"height", @"triple", @"manual", @"hidden"]) [person addObserver:recorder forKeyPath:key options:New context:NULL];
    person.height = 1.5;
    person.manual = 1;
    [person willChangeValueForKey:@"manual"];
    person.manual = 2;
    [person didChangeValueForKey:@"manual"];
    [person didChangeValueForKey:@"manual"];
    [person setValue:@"value" forKey:@"hidden"];
    [person setValue:@3 forKey:@"height"];
    assert(([[recorder takeValues:@"new"] isEqual:@[@1.5, @2, @"value", @3]]));
    person.triple = (Triple){1, 2, 3};
    assert(recorder.changes.count == 1 && person.triple.third == 3);
}

static void testPaths(Person *person, Recorder *recorder) {
    for (NSString *path in @[@"parent.name", @"parentName"]) {
        Person *first = [Person new], *second = [Person new];
        second.name = @"b";
        person.parent = first;
        [person addObserver:recorder forKeyPath:path options:New context:NULL];
        first.name = @"a";
        person.parent = second;
        first.name = @"ignored";
        second.name = @"c";
        person.parent = nil;
        [person removeObserver:recorder forKeyPath:path];
        assert(([[recorder takeValues:@"new"] isEqual:@[@"a", @"b", @"c", NSNull.null]]));
    }
}

static void testContexts(Person *person, Recorder *recorder) {
    static char first, second;
    [person addObserver:recorder forKeyPath:@"name" options:0 context:&first];
    [person addObserver:recorder forKeyPath:@"name" options:0 context:&second];
    [person removeObserver:recorder forKeyPath:@"name" context:&first];
    recorder.removesItself = YES;
    person.name = person.name = nil;
    assert(recorder.changes.count == 1 && recorder.lastContext == &second);
}

int main(void) {
    void (*tests[])(Person *, Recorder *) = {testOptions, testKeys, testPaths, testContexts};
    for (int index = 0; index < 4; index++) @autoreleasepool {
        Recorder *recorder = [Recorder new];
        recorder.changes = [NSMutableArray new];
        tests[index]([Person new], recorder);
    }
}
