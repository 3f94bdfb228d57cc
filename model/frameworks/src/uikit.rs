//! UIKit's notification names. Nothing posts them, unless the program does.

use archeck_llvm::{Library, Variable};

const NOTIFICATION_NAMES: [&str; 11] = [
    "UIApplicationDidBecomeActiveNotification",
    "UIApplicationDidEnterBackgroundNotification",
    "UIApplicationDidFinishLaunchingNotification",
    "UIApplicationDidReceiveMemoryWarningNotification",
    "UIApplicationProtectedDataDidBecomeAvailable",
    "UIApplicationProtectedDataWillBecomeUnavailable",
    "UIApplicationSignificantTimeChangeNotification",
    "UIApplicationWillEnterForegroundNotification",
    "UIApplicationWillResignActiveNotification",
    "UIApplicationWillTerminateNotification",
    "UIDeviceOrientationDidChangeNotification",
];

pub fn define(library: &mut Library) {
    for name in NOTIFICATION_NAMES {
        library.variable(name, Variable::String(name));
    }
    library.variable("UIBackgroundTaskInvalid", Variable::Bits(0));
}
