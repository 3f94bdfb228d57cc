// Runs a script of operations on three threads, and prints all that they observed.
#import <Foundation/Foundation.h>
#import <os/lock.h>
#import <stdatomic.h>

@interface Box : NSObject
@property (nonatomic, strong) id plain;
@property (atomic, strong) id guarded;
@property (nonatomic) int count;
@end

static int deallocCount;

@implementation Box
- (void)dealloc {
    deallocCount++;
}
@end

static Box *shared, *owner;
static __weak Box *weakBox;
static __unsafe_unretained Box *unownedBox;
static NSMutableArray *array;
static atomic_int flag;
static os_unfair_lock lock;
static dispatch_once_t once;
static dispatch_queue_t serial, concurrent;
static dispatch_semaphore_t semaphore;
static dispatch_group_t group;
static int results[3], *buffer;
static char bytes[2];

static int runOperation(int operation, int thread) {
    __block int result = 0;
    dispatch_time_t later = dispatch_time(DISPATCH_TIME_NOW, NSEC_PER_SEC);
    switch (operation) {
    case 0: shared.plain = [Box new]; break;
    case 1: return shared.plain != nil;
    case 2: shared.guarded = [Box new]; break;
    case 3: return shared.guarded != nil;
    case 4: return weakBox != nil;
    case 5: owner = nil; break;
    case 6: return unownedBox.count;
    case 7: return ++shared.count;
    case 8: return atomic_fetch_add(&flag, 1);
    case 9: while (!atomic_load(&flag)) {} break;
    case 10: os_unfair_lock_lock(&lock); result = ++shared.count; os_unfair_lock_unlock(&lock); break;
    case 11: if ((result = os_unfair_lock_trylock(&lock))) os_unfair_lock_unlock(&lock); break;
    case 12: dispatch_semaphore_signal(semaphore); break;
    case 13: return dispatch_semaphore_wait(semaphore, later) != 0;
    case 14: return dispatch_semaphore_wait(semaphore, DISPATCH_TIME_NOW) != 0;
    case 15: { dispatch_sync(serial, ^{ result = ++shared.count; }); } break;
    case 16: { dispatch_group_async(group, serial, ^{ bytes[0] = (char)(bytes[0] * 3 + thread); }); } break;
    case 17: { dispatch_barrier_async(concurrent, ^{ [array addObject:@1]; }); } break;
    case 18: { dispatch_sync(concurrent, ^{ result = (int)array.count; }); } break;
    case 19: @synchronized (array) { [array addObject:@2]; } break;
    case 20: { dispatch_once(&once, ^{ result = 1; }); } break;
    case 21: usleep(1000); break;
    case 22: { dispatch_after(later, serial, ^{ atomic_fetch_add(&flag, 1); }); } break;
    case 23: return dispatch_group_wait(group, DISPATCH_TIME_NOW) != 0;
    case 24: return ++bytes[thread % 2];
    case 25: { int *old = buffer; buffer = NULL; free(old); } break;
    case 26: { int *current = buffer; return current ? *current : -1; }
    case 27: return deallocCount;
    case 28: { dispatch_async(dispatch_get_main_queue(), ^{ bytes[1] = (char)(bytes[1] * 3 + thread); }); } break;
    case 29: weakBox = shared; break;
    }
    return result;
}

// Each byte of `script` is an operation.
static void runThread(int thread, uint64_t script) {
    for (; script; script >>= 8) {
        results[thread] = results[thread] * 8 + runOperation((int)(script & 0xff) - 1, thread);
    }
}

void run_scripts(uint64_t first, uint64_t second, uint64_t third) {
    shared = [Box new];
    weakBox = unownedBox = owner = [Box new];
    array = [NSMutableArray new];
    buffer = calloc(1, sizeof(int));
    serial = dispatch_queue_create("serial", DISPATCH_QUEUE_SERIAL);
    concurrent = dispatch_queue_create("concurrent", DISPATCH_QUEUE_CONCURRENT);
    semaphore = dispatch_semaphore_create(0);
    group = dispatch_group_create();
    dispatch_async(dispatch_get_global_queue(0, 0), ^{ runThread(1, second); });
    if (third) dispatch_async(dispatch_get_global_queue(0, 0), ^{ runThread(2, third); });
    runThread(0, first);
    // A timeout that no other thread can outlast.
    dispatch_semaphore_wait(dispatch_semaphore_create(0), dispatch_time(DISPATCH_TIME_NOW, 100 * NSEC_PER_SEC));
    [NSRunLoop.mainRunLoop runUntilDate:[NSDate dateWithTimeIntervalSinceNow:1]];
    printf("%d %d %d %d %d %d %d", results[0], results[1], results[2], shared.count, bytes[0], bytes[1], deallocCount);
}
