// variants: VALUES THREADS OBSERVED
// expect(VALUES): clean
// expect(THREADS): clean
// unsupported(OBSERVED): observing a key of `NSUserDefaults`
#import <Foundation/Foundation.h>

int main(void) {
    @autoreleasepool {
        NSUserDefaults *defaults = NSUserDefaults.standardUserDefaults;
#if defined(VALUES)
        assert(![defaults objectForKey:@"key"] && [defaults doubleForKey:@"key"] == 0);
        __block int changeCount = 0;
        id token = [NSNotificationCenter.defaultCenter addObserverForName:NSUserDefaultsDidChangeNotification object:defaults queue:nil usingBlock:^(NSNotification *notification) { changeCount++; }];
        [defaults setInteger:7 forKey:@"key"];
        [NSNotificationCenter.defaultCenter removeObserver:token];
        assert(changeCount == 1);
        [defaults registerDefaults:@{@"key": @"2.5"}];
        assert([[defaults stringForKey:@"key"] isEqual:@"7"] && ![defaults arrayForKey:@"key"]);
        [defaults removeObjectForKey:@"key"];
        assert([defaults floatForKey:@"key"] == 2.5f);

        NSMutableArray *items = [NSMutableArray arrayWithObject:[NSData data]];
        [defaults setObject:@{@"items": items} forKey:@"nested"];
        [items removeAllObjects];
        assert([[defaults dictionaryForKey:@"nested"][@"items"] count] == 1);

        [[[NSUserDefaults alloc] initWithSuiteName:@"suite"] setBool:YES forKey:@"flag"];
        assert([[[NSUserDefaults alloc] initWithSuiteName:@"suite"] boolForKey:@"flag"]);
        assert(![defaults boolForKey:@"flag"]);
        NSArray *invalidValue = @[NSNull.null];
        @try {
            [defaults setObject:invalidValue forKey:@"key"];
            assert(0);
        } @catch (NSException *exception) {
            assert([exception.name isEqual:NSInvalidArgumentException]);
        }
#elif defined(THREADS)
        [defaults setObject:@[@1] forKey:@"key"];
        dispatch_async(dispatch_get_global_queue(0, 0), ^{ [defaults setObject:@[@2] forKey:@"key"]; });
        assert([defaults arrayForKey:@"key"].count == 1);
#else
        [[NSUserDefaults new] addObserver:defaults forKeyPath:@"key" options:0 context:NULL];
#endif
    }
}
