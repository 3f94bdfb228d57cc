// expect: clean
#import <Foundation/Foundation.h>

static NSString *const kPath = @"numberOfNotifications";

@interface Model : NSObject
@property int numberOfNotifications;
@property BOOL isSamePath;
@end

@implementation Model
- (void)observeValueForKeyPath:(NSString *)path ofObject:(id)object change:(NSDictionary *)change context:(void *)context {
    _isSamePath = path == kPath;
}
@end

int main(void) {
    @autoreleasepool {
        Model *model = [Model new];
        [model addObserver:model forKeyPath:kPath options:0 context:NULL];
        model.numberOfNotifications = 1;
        [model removeObserver:model forKeyPath:kPath];
        assert(model.isSamePath);
    }
}
