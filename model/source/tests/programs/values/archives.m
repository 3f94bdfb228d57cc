// variants: VALID NOT_CODING FOREIGN NOT_ALLOWED
// expect(VALID): clean
// expect(NOT_CODING): unrecognized-selector
// unsupported(FOREIGN): an archive that the program did not create
// unsupported(NOT_ALLOWED): which is not allowed
#import <Foundation/Foundation.h>

@interface Node : NSObject <NSSecureCoding>
@property (weak) Node *parent;
@property NSArray<Node *> *children;
@property int depth;
@property float weight;
@end

@implementation Node
+ (BOOL)supportsSecureCoding { return YES; }
- (void)encodeWithCoder:(NSCoder *)coder {
    [coder encodeObject:_parent forKey:@"parent"];
    [coder encodeObject:_children forKey:@"children"];
    [coder encodeInt:_depth forKey:@"depth"];
    [coder encodeFloat:_weight forKey:@"weight"];
}
- (instancetype)initWithCoder:(NSCoder *)coder {
    self = [super init];
    _parent = [coder decodeObjectOfClass:Node.class forKey:@"parent"];
    NSSet *classes = [NSSet setWithObjects:NSArray.class, Node.class, nil];
    _children = [coder decodeObjectOfClasses:classes forKey:@"children"];
    _depth = [coder decodeIntForKey:@"depth"];
    _weight = [coder decodeFloatForKey:@"weight"];
    assert(![coder containsValueForKey:@"absent"] && ![coder decodeBoolForKey:@"absent"]);
    return self;
}
@end

static id copy_through_archive(id object) {
    return [NSKeyedUnarchiver unarchiveObjectWithData:[NSKeyedArchiver archivedDataWithRootObject:object]];
}

int main(void) {
    @autoreleasepool {
        NSData *bytes = [NSData dataWithBytes:"bplist00" length:8];
#if NOT_CODING
        copy_through_archive(@[ [NSObject new] ]);
#elif FOREIGN
        [NSKeyedUnarchiver unarchiveObjectWithData:bytes];
#elif NOT_ALLOWED
        NSData *array = [NSKeyedArchiver archivedDataWithRootObject:@[ @1 ]];
        [NSKeyedUnarchiver unarchivedObjectOfClass:Node.class fromData:array error:NULL];
#endif
        NSArray *values = @[
            @"", @"a string that is not tagged", @-1, @UINT64_MAX, @0.25, @YES, bytes, NSNull.null,
            [NSDate dateWithTimeIntervalSince1970:1.5], @[], @{@"key" : @[ @1 ]},
            [NSSet setWithObject:@2], [NSOrderedSet orderedSetWithArray:@[ @4, @3 ]]
        ];
        assert([copy_through_archive(values) isEqual:values]);
        assert(copy_through_archive(nil) == nil);
        [copy_through_archive([NSMutableArray array]) addObject:@1];
        [copy_through_archive([NSMutableString string]) appendString:@"text"];
        assert([copy_through_archive([NSCountedSet setWithArray:@[ @1, @1 ]]) countForObject:@1] == 2);

        Node *root = [Node new], *child = [Node new];
        root.children = @[ child, child ];
        child.parent = root;
        child.depth = -1;
        child.weight = 1.5;
        NSData *data = [NSKeyedArchiver archivedDataWithRootObject:root requiringSecureCoding:YES error:NULL];
        Node *copy = [NSKeyedUnarchiver unarchivedObjectOfClass:Node.class fromData:data error:NULL];
        Node *first = copy.children[0];
        assert(copy != root && first == copy.children[1] && first.parent == copy);
        assert(first.depth == -1 && first.weight == 1.5);

        NSMutableData *output = [NSMutableData data];
        NSKeyedArchiver *archiver = [[NSKeyedArchiver alloc] initForWritingWithMutableData:output];
        [archiver encodeInteger:NSIntegerMin forKey:@"minimum"];
        [archiver finishEncoding];
        NSKeyedUnarchiver *unarchiver = [[NSKeyedUnarchiver alloc] initForReadingWithData:output];
        assert([unarchiver decodeIntegerForKey:@"minimum"] == NSIntegerMin);
    }
}
