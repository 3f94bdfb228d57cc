// A setter that assigns to its own property never returns.
// expect: crash
// message: the stack of main overflows
#import <Foundation/Foundation.h>

@interface Counter : NSObject
@property (nonatomic) int count;
@end

@implementation Counter
- (void)setCount:(int)count {
    self.count = count; // fault
}
@end

int main(void) {
    [Counter new].count = 1;
}
