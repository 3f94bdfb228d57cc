// The device and the main bundle are fixed, and what they lack is inconclusive.
// variants: SUPPORTED RESOURCE LOCALE TYPE_IDENTIFIER
// unsupported(RESOURCE): pathForResource:ofType:
// unsupported(LOCALE): systemLocale
// unsupported(TYPE_IDENTIFIER): UTTypeConformsTo
#import <MobileCoreServices/MobileCoreServices.h>
#import <UIKit/UIKit.h>

int main(void) {
    @autoreleasepool {
        NSBundle *bundle = NSBundle.mainBundle;
#if RESOURCE
        [bundle pathForResource:@"image" ofType:@"png"];
#elif LOCALE
        (void)NSLocale.systemLocale;
#elif TYPE_IDENTIFIER
        UTTypeConformsTo(CFSTR("public.png"), CFSTR("public.image"));
#endif
        assert([bundle.infoDictionary[(id)kCFBundleIdentifierKey] isEqual:bundle.bundleIdentifier]);
        assert([[bundle objectForInfoDictionaryKey:@"CFBundleExecutable"] isEqual:NSProcessInfo.processInfo.processName]);
        assert([NSLocalizedString(@"key", nil) isEqual:@"key"]);
        assert([[bundle localizedStringForKey:@"key" value:@"default" table:nil] isEqual:@"default"]);
        assert([[bundle localizedStringForKey:nil value:nil table:nil] isEqual:@""]);
        assert(UIDevice.currentDevice.systemVersion.integerValue == NSProcessInfo.processInfo.operatingSystemVersion.majorVersion);
        assert(UI_USER_INTERFACE_IDIOM() == UIUserInterfaceIdiomPhone && UIScreen.mainScreen.scale == 3);
        assert([NSLocale.preferredLanguages isEqual:@[ @"en-US" ]]);
        assert([NSThread.callStackSymbols isEqual:@[]] && [NSThread.callStackReturnAddresses isEqual:@[]]);
    }
}
