// Classes, categories, protocols, properties and messages.
// expect: clean
#import <Foundation/Foundation.h>
#include <assert.h>
#include <string.h>

typedef struct { double x, y, width, height; } Frame;
typedef struct { long first, second, third; } Triple;
typedef struct { int number; char letter; } Small;
typedef struct { float red, green, blue; } Color;

static char events[32];
static int liveCount;
static void recordEvent(char event) { events[strlen(events)] = event; }

@protocol Named <NSObject>
@property (readonly) int identifier;
@optional
- (void)rename;
@end
@protocol Titled <Named>
@end
@protocol Unrelated
@end

@interface Base : NSObject <NSCopying>
@property (class) int sharedCount;
@property int generation;
+ (int)getDepth;
- (int)getDepth;
@end

@interface Derived : Base <Titled> {
@public
    char publicLetter;
}
@property (strong) id atomicObject;
@property (nonatomic, strong) id strongObject;
@property (copy) Base *atomicCopy;
@property (nonatomic, copy) Base *plainCopy;
@property (weak) id weakObject;
@property (unsafe_unretained) id unsafeObject;
@property (copy) int (^block)(void);
@property Frame frame;
@property Triple triple;
@property Small small;
@property Color color;
@property NSRange range;
@property float ratio;
@property double weight;
@property short level;
@property (getter=isEnabled, setter=enable:) BOOL enabled;
@property (readonly) long total;
@property SEL action;
@property Class kind;
@end

@interface Derived () {
    unsigned flag : 1, mode : 3;
}
@property (readwrite) long total;
@end

// The subclass is compiled before the variables of its superclass are known.
@implementation Derived {
    long numbers[3];
}
@synthesize identifier = storedIdentifier;
+ (void)load { recordEvent('d'); }
+ (int)getDepth { return [super getDepth] + 1; }
- (instancetype)init {
    if ((self = [super init])) {
        storedIdentifier = 7;
        numbers[2] = 5;
        flag = 1;
        mode = 6;
    }
    return self;
}
- (int)getDepth { return [super getDepth] + (int)numbers[2] + flag + mode; }
- (double)addValues:(int)count, ... {
    va_list list;
    va_start(list, count);
    double sum = 0;
    while (count--) sum += va_arg(list, int) * va_arg(list, Color).green + va_arg(list, Triple).third;
    va_end(list);
    return sum;
}
- (long)add:(char)a :(short)b :(int)c :(long)d :(float)e :(double)f :(long)g :(long)h :(long)i :(char)j {
    return a + b + c + d + e + f + g + h + i + j;
}
- (BOOL)createObject:(Base **)result {
    *result = [Base new];
    return YES;
}
- (id)objectAtIndexedSubscript:(int)index { return index ? self : nil; }
- (void)setObject:(id)object forKeyedSubscript:(id)key { self.strongObject = object; }
- (NSUInteger)countByEnumeratingWithState:(NSFastEnumerationState *)state objects:(id __unsafe_unretained[])buffer count:(NSUInteger)count {
    state->mutationsPtr = state->extra;
    state->itemsPtr = buffer;
    buffer[0] = buffer[1] = self;
    return state->state++ < 2 ? 2 : 0;
}
@end

@implementation Base {
    long padding[5];
    id hidden;
}
static int sharedCount;
+ (void)load { recordEvent('b'); }
+ (void)initialize { recordEvent(self == [Base class] ? 'B' : 'D'); }
+ (int)sharedCount { return sharedCount; }
+ (void)setSharedCount:(int)count { sharedCount = count; }
+ (int)getDepth { return 1; }
- (instancetype)init {
    self = [super init];
    memset(padding, 1, sizeof padding);
    hidden = [NSObject new];
    liveCount++;
    return self;
}
- (int)getDepth { return padding[4] == 0x0101010101010101 && hidden; }
- (id)copyWithZone:(NSZone *)zone {
    Base *copy = [[[self class] allocWithZone:zone] init];
    copy.generation = self.generation + 1;
    return copy;
}
- (void)dealloc { liveCount--; }
@end

@implementation Derived (Extras)
+ (void)load { recordEvent('c'); }
+ (int)getInheritedDepth { return [super getDepth]; }
- (int)getInheritedDepth { return [super getDepth]; }
@end

@implementation NSObject (Extras)
- (int)getAnswer { return 42; }
@end

@interface Failing : Base
@end
@implementation Failing
+ (void)initialize {}
- (instancetype)init { self = [super init]; return nil; }
@end

__attribute__((constructor)) static void construct(void) { recordEvent('!'); }

static void testProperties(void) {
    Derived *object = [Derived new];
    Base *value = [Base new];
    object.atomicObject = object.strongObject = object.weakObject = object.unsafeObject = value;
    object.atomicCopy = value;
    object.plainCopy = object.atomicCopy;
    assert(object.plainCopy.generation == 2 && object.weakObject == value && object.unsafeObject == value);
    @autoreleasepool {
        Base *temporary = [Base new];
        object.weakObject = temporary;
    }
    assert(!object.weakObject);
    object.block = ^{ return value.generation + 3; };
    assert(object.block() == 3);
    object.frame = (Frame){1, 2, 3, 4};
    object.triple = (Triple){5, 6, 7};
    object.small = (Small){8, 'x'};
    object.color = (Color){.25f, .5f, .75f};
    object.range = NSMakeRange(9, 10);
    object.ratio = 1.5f;
    object.weight = -2.5;
    object.level = -3;
    object.enabled = YES;
    object.total += 4;
    object.action = @selector(init);
    object.kind = [Base class];
    object->publicLetter = 'p';
    assert(object.frame.height == 4 && object.triple.third == 7 && object.small.letter == 'x');
    assert(object.color.blue == .75f && object.range.length == 10 && object.ratio == 1.5f);
    assert(object.weight == -2.5 && object.level == -3 && object.isEnabled && object.total == 4);
    assert(object.action == @selector(init) && object.kind == Base.class && object.identifier == 7);
    Base.sharedCount++;
    assert(Derived.sharedCount == 1 && object->publicLetter == 'p');
}

static void testMessages(void) {
    Derived *object = [[Derived alloc] init], *none = nil;
    assert([Derived getDepth] == 2 && [object getDepth] == 13);
    assert([Derived getInheritedDepth] == 1 && [object getInheritedDepth] == 1);
    assert([object getAnswer] == 42 && [Derived getAnswer] == 42 && [^{} getAnswer] == 42);
    assert(([object addValues:2, 2, (Color){0, .5f, 0}, (Triple){0, 0, 3}, 4, (Color){0, 2, 0}, (Triple){0, 0, 1}]) == 13);
    assert([object add:-1 :-2 :-3 :4 :5 :6 :7 :8 :9 :-10] == 23);
    assert(none.frame.height == 0 && none.triple.third == 0 && none.small.letter == 0 && none.color.blue == 0);
    assert(none.ratio == 0 && none.weight == 0 && none.range.length == 0 && !none.strongObject);
    Base *result;
    assert([object createObject:&result] && result.generation == 0);
    assert(object[1] == object && !object[0]);
    object[result] = result;
    assert(object.strongObject == result);
    int count = 0;
    for (id item in object) count += item == object;
    for (id item in none) count++;
    assert(count == 4 && ![Failing new]);
}

static void testIntrospection(void) {
    Derived *object = [Derived new];
    assert([object isKindOfClass:Base.class] && ![object isMemberOfClass:Base.class] && object.superclass == Base.class);
    assert([Derived isSubclassOfClass:Base.class] && ![Derived isKindOfClass:Base.class] && [Derived isKindOfClass:NSObject.class]);
    assert([object conformsToProtocol:@protocol(Named)] && [Derived conformsToProtocol:@protocol(NSCopying)]);
    assert(![object conformsToProtocol:@protocol(Unrelated)] && ![Base conformsToProtocol:@protocol(Named)]);
    assert([object respondsToSelector:@selector(enable:)] && ![object respondsToSelector:@selector(rename)]);
    assert([Derived respondsToSelector:@selector(sharedCount)] && ![Derived respondsToSelector:@selector(enable:)]);
    assert([Derived instancesRespondToSelector:@selector(enable:)] && !NSObject.superclass);
    assert(((int (*)(id, SEL))[object methodForSelector:@selector(getDepth)])(object, @selector(getDepth)) == 13);
    assert([object performSelector:@selector(self)] == object && [object isEqual:object] && object.hash == (NSUInteger)object);
}

static void testBridging(void) {
    __weak id weak;
    void *pointer;
    @autoreleasepool {
        Base *object = [Base new];
        weak = object;
        pointer = (__bridge_retained void *)object;
    }
    @autoreleasepool { assert(weak == (__bridge id)pointer); }
    @autoreleasepool { (void)(__bridge_transfer id)pointer; }
    assert(!weak);
}

typedef struct { id strong; __weak id weak; int number; } Holder;
static Holder passHolder(Holder holder) { holder.number++; return holder; }

static void testStructs(void) {
    Base *object = [Base new];
    Holder first = {object, object, 1}, copies[2];
    copies[1] = passHolder(first);
    Holder (^getHolder)(void) = ^{ return first; };
    assert(copies[1].weak == object && copies[1].number == 2 && !copies[0].strong && getHolder().strong == object);
    id objects[3] = {object, [Base new]};
    __strong id *buffer = (__strong id *)calloc(2, sizeof(id));
    buffer[1] = objects[1];
    buffer[1] = nil;
    free(buffer);
}

static Base *createUnowned(void) { return [Base new]; }
static Base *forwardUnowned(void) { return createUnowned(); }

/// The return-value handshake keeps a result out of the pool.
static void testHandshake(void) {
    { Base *object = createUnowned(); }
    createUnowned();
    assert(liveCount == 0);
    { __autoreleasing Base *object = forwardUnowned(); }
    assert(liveCount == 1);
}

int main(void) {
    assert(!strcmp(events, "bdc!"));
    [Derived class];
    assert(!strcmp(events, "bdc!BD"));
    void (*tests[])(void) = {testProperties, testMessages, testIntrospection, testBridging, testStructs, testHandshake};
    for (int index = 0; index < 6; index++) {
        @autoreleasepool { tests[index](); }
        assert(liveCount == 0);
    }
}
