// The order in which queues start operations, and how operations finish.
// variants: STATES ORDER DEPENDENCY UNORDERED BARRIER MANUAL AUTOMATIC SILENT OBSERVED TWICE MAIN CYCLE COUNT
// expect: clean
// expect(UNORDERED): assertion
// expect(SILENT): deadlock
// expect(TWICE): uncaught-exception
// message(TWICE): already enqueued
// expect(CYCLE): deadlock
// unsupported(COUNT): observing `operationCount`
#import <Foundation/Foundation.h>

static int digits;

static NSOperation *createOperation(int digit) {
    return [NSBlockOperation blockOperationWithBlock:^{ digits = digits * 10 + digit; }];
}

@interface Download : NSOperation
@property (getter=isFinished) BOOL finished;
@end

@implementation Download
@synthesize finished = _finished;
- (void)start {
    dispatch_async(dispatch_get_global_queue(0, 0), ^{
        digits = 1;
#if AUTOMATIC
        self.finished = YES;
#elif MANUAL
        [self willChangeValueForKey:@"isFinished"];
        _finished = YES;
        [self didChangeValueForKey:@"isFinished"];
#else
        _finished = YES;
#endif
    });
}
@end

@interface Helper : NSObject
@end

@implementation Helper
- (id)echo:(id)argument {
    return argument;
}
- (void)observeValueForKeyPath:(NSString *)path ofObject:(NSOperation *)object change:(id)change context:(void *)context {
    digits = digits * 10 + (object.finished ? 9 : 8);
}
@end

int main(void) {
    @autoreleasepool {
        NSOperationQueue *queue = [NSOperationQueue new];
        NSOperation *first = createOperation(1), *second = createOperation(2);
#if STATES
        [second addDependency:first];
        assert(first.ready && !second.ready && second.dependencies.firstObject == first);
        [first start];
        assert(first.finished && !first.executing && second.ready);
        [second cancel];
        [second start];
        assert(second.cancelled && second.finished && digits == 1);
        NSInvocationOperation *call = [[NSInvocationOperation alloc] initWithTarget:[Helper new] selector:@selector(echo:) object:queue];
        assert(!call.result);
        [call start];
        assert(call.result == queue && queue.maxConcurrentOperationCount == -1);
        NSBlockOperation *pair = (id)createOperation(3);
        __block BOOL hasRun = NO;
        [pair addExecutionBlock:^{ hasRun = YES; }];
        [pair start];
        assert(digits == 13 && hasRun && pair.executionBlocks.count == 2);
#elif ORDER
        queue.suspended = YES;
        queue.maxConcurrentOperationCount = 1;
        [queue addOperation:createOperation(7)];
        [queue cancelAllOperations];
        [queue addOperations:@[ first, second, createOperation(3) ] waitUntilFinished:NO];
        second.queuePriority = NSOperationQueuePriorityHigh;
        assert(queue.operationCount == 4 && queue.operations[1] == first && digits == 0);
        queue.suspended = NO;
        [queue waitUntilAllOperationsAreFinished];
        assert(digits == 213 && queue.operationCount == 0);
#elif DEPENDENCY || UNORDERED
#if DEPENDENCY
        [second addDependency:first];
#endif
        [queue addOperations:@[ first, second ] waitUntilFinished:YES];
        assert(digits == 12);
#elif BARRIER
        [queue addOperation:first];
        [queue addBarrierBlock:^{ assert(digits == 1 && NSOperationQueue.currentQueue == queue); }];
        [queue addOperation:second];
        // The operation releases its completion block, which breaks this cycle.
        NSOperation *last = createOperation(3);
        [last addDependency:second];
        last.completionBlock = ^{ assert(last.finished && digits == 123); };
        [queue addOperation:last];
#elif MANUAL || AUTOMATIC || SILENT
        queue.maxConcurrentOperationCount = 1;
        [queue addOperations:@[ [Download new], second ] waitUntilFinished:YES];
        assert(digits == 12);
#elif OBSERVED
        Helper *observer = [Helper new];
        [first addObserver:observer forKeyPath:@"isFinished" options:0 context:NULL];
        [second addObserver:observer forKeyPath:@"executing" options:0 context:NULL];
        [first start];
        [second start];
        assert(digits == 19829);
        [first removeObserver:observer forKeyPath:@"isFinished"];
        [second removeObserver:observer forKeyPath:@"executing"];
#elif TWICE
        queue.suspended = YES;
        [queue addOperation:first];
        [queue addOperation:first];
#elif MAIN
        queue.underlyingQueue = dispatch_get_main_queue();
        [queue addOperationWithBlock:^{ assert(NSThread.isMainThread && digits++ == 1); }];
        [NSOperationQueue.mainQueue addOperationWithBlock:^{ assert(NSThread.isMainThread && digits == 2); }];
        assert(NSOperationQueue.currentQueue == NSOperationQueue.mainQueue && digits++ == 0);
#elif COUNT
        [queue addObserver:[Helper new] forKeyPath:@"operationCount" options:0 context:NULL];
#elif CYCLE
        [first addDependency:second];
        [second addDependency:first];
        [queue addOperations:@[ first, second ] waitUntilFinished:YES];
#endif
    }
}
