// Key-value coding.
// expect: clean
#import <Foundation/Foundation.h>
#include <assert.h>

typedef struct { long first, second, third; } Triple;

@interface Account : NSObject {
    id _hidden;
    __weak id weakHidden;
    BOOL _isLocked;
    NSRange _span;
}
@property (copy) NSString *name;
@property Account *parent;
@property (getter=isActive) BOOL active;
@property short level;
@property float ratio;
@property Triple triple;
@end
@implementation Account
- (int)getPreferred { return 1; }
- (int)preferred { return 2; }
@end

@interface Closed : Account
@end
@implementation Closed
+ (BOOL)accessInstanceVariablesDirectly { return NO; }
- (id)valueForUndefinedKey:(NSString *)key { return key; }
- (void)setNilValueForKey:(NSString *)key { self.level = -1; }
@end

static BOOL raises(NSString *name, void (^block)(void)) {
    @try { block(); } @catch (NSException *exception) { return [exception.name isEqual:name]; }
    return NO;
}

static void testKeys(void) {
    Account *account = [Account new];
    [account setValuesForKeysWithDictionary:@{@"name": @"first", @"active": @YES, @"level": @-3, @"ratio": @0.5, @"parent": NSNull.null}];
    assert([account.name isEqual:@"first"] && account.isActive && account.level == -3 && account.ratio == 0.5f);
    assert([[account valueForKey:@"level"] isEqual:@-3] && [[account valueForKey:@"ratio"] isEqual:@0.5]);
    assert([[account valueForKey:@"active"] boolValue] && [[account valueForKey:@"preferred"] isEqual:@1]);
    Triple triple = {1, 2, 3};
    [account setValue:[NSValue valueWithBytes:&triple objCType:@encode(Triple)] forKey:@"triple"];
    account.triple = (Triple){0, 0, account.triple.third + 1};
    [[account valueForKey:@"triple"] getValue:&triple];
    assert(triple.third == 4);
    @autoreleasepool {
        [account setValue:[NSObject new] forKey:@"hidden"];
        [account setValue:[NSObject new] forKey:@"weakHidden"];
    }
    [account setValue:@YES forKey:@"locked"];
    [account setValue:[NSValue valueWithRange:NSMakeRange(1, 2)] forKey:@"span"];
    assert([account valueForKey:@"hidden"] && ![account valueForKey:@"weakHidden"] && [[account valueForKey:@"locked"] boolValue]);
    assert([[account valueForKey:@"span"] isEqual:[NSValue valueWithRange:NSMakeRange(1, 2)]]);
    assert(![account valueForKeyPath:@"parent.name"]);
    account.parent = [Closed new];
    [account setValue:@"second" forKeyPath:@"parent.name"];
    [account setValue:nil forKeyPath:@"parent.level"];
    assert([[account valueForKeyPath:@"parent.name.length"] isEqual:@6] && account.parent.level == -1);
    assert([[account.parent valueForKey:@"hidden"] isEqual:@"hidden"]);
    assert(([[account.parent dictionaryWithValuesForKeys:@[@"name", @"parent"]] isEqual:@{@"name": @"second", @"parent": NSNull.null}]));
    __unsafe_unretained Account *unretained = account;
    assert(raises(NSUndefinedKeyException, ^{ [unretained valueForKey:@"absent"]; }));
    assert(raises(NSUndefinedKeyException, ^{ [unretained setValue:@1 forKey:@"absent"]; }));
    assert(raises(NSInvalidArgumentException, ^{ [unretained setValue:nil forKey:@"level"]; }));
}

static void testCollections(void) {
    NSArray<Account *> *accounts = @[[Account new], [Account new], [Account new]];
    [accounts setValue:@4 forKey:@"level"];
    accounts[1].level = 1;
    accounts[1].name = @"name";
    assert(([[accounts valueForKey:@"name"] isEqual:@[NSNull.null, @"name", NSNull.null]]));
    assert([[accounts valueForKeyPath:@"@count"] isEqual:@3] && [[accounts valueForKeyPath:@"@sum.level"] isEqual:@9]);
    assert([[accounts valueForKeyPath:@"@avg.level"] isEqual:@3] && [[accounts valueForKeyPath:@"@min.level"] isEqual:@1]);
    assert([[@{@"all": accounts} valueForKeyPath:@"all.@max.level"] isEqual:@4]);
    assert([[accounts valueForKeyPath:@"@distinctUnionOfObjects.level"] count] == 2);
    assert(([[@[accounts, accounts] valueForKeyPath:@"@unionOfArrays.level"] count] == 6));
    assert(([[[NSSet setWithArray:accounts] valueForKey:@"level"] isEqual:[NSSet setWithObjects:@1, @4, nil]]));
}

int main(void) {
    @autoreleasepool {
        testKeys();
        testCollections();
    }
}
