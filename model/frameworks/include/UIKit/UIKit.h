// The parts of UIKit that libraries commonly mention. Only the notification names, UIDevice and the screen's scale are implemented.
#pragma once
#include <CoreGraphics/CGGeometry.h>
#import <Foundation/Foundation.h>
#include <QuartzCore/QuartzCore.h>

#define UIKIT_EXTERN extern
#define UIKIT_STATIC_INLINE static __inline__
#define UI_APPEARANCE_SELECTOR
@class UIEvent, UITouch, UITraitCollection, UIViewController, UIWindow;

extern NSNotificationName const UIApplicationDidBecomeActiveNotification;
extern NSNotificationName const UIApplicationDidEnterBackgroundNotification;
extern NSNotificationName const UIApplicationDidFinishLaunchingNotification;
extern NSNotificationName const UIApplicationDidReceiveMemoryWarningNotification;
extern NSNotificationName const UIApplicationProtectedDataDidBecomeAvailable;
extern NSNotificationName const UIApplicationProtectedDataWillBecomeUnavailable;
extern NSNotificationName const UIApplicationSignificantTimeChangeNotification;
extern NSNotificationName const UIApplicationWillEnterForegroundNotification;
extern NSNotificationName const UIApplicationWillResignActiveNotification;
extern NSNotificationName const UIApplicationWillTerminateNotification;
extern NSNotificationName const UIDeviceOrientationDidChangeNotification;

typedef struct CGColor *CGColorRef;
typedef struct CGContext *CGContextRef;
typedef struct CGImage *CGImageRef;
typedef struct __attribute__((objc_boxable)) UIEdgeInsets { CGFloat top, left, bottom, right; } UIEdgeInsets;
typedef struct __attribute__((objc_boxable)) UIOffset { CGFloat horizontal, vertical; } UIOffset;
typedef NSUInteger UIBackgroundTaskIdentifier;
typedef NSString *UIApplicationLaunchOptionsKey;
typedef NS_ENUM(NSInteger, UIApplicationState) { UIApplicationStateActive, UIApplicationStateInactive, UIApplicationStateBackground };
typedef NS_ENUM(NSInteger, UIUserInterfaceIdiom) { UIUserInterfaceIdiomUnspecified = -1, UIUserInterfaceIdiomPhone, UIUserInterfaceIdiomPad, UIUserInterfaceIdiomTV, UIUserInterfaceIdiomCarPlay };
typedef NS_ENUM(NSInteger, UIImageOrientation) { UIImageOrientationUp, UIImageOrientationDown, UIImageOrientationLeft, UIImageOrientationRight, UIImageOrientationUpMirrored, UIImageOrientationDownMirrored, UIImageOrientationLeftMirrored, UIImageOrientationRightMirrored };
extern const UIBackgroundTaskIdentifier UIBackgroundTaskInvalid;
extern const UIEdgeInsets UIEdgeInsetsZero;
UIKIT_STATIC_INLINE UIEdgeInsets UIEdgeInsetsMake(CGFloat top, CGFloat left, CGFloat bottom, CGFloat right) { return (UIEdgeInsets){top, left, bottom, right}; }

@interface UIColor : NSObject <NSCopying>
+ (UIColor *)colorWithRed:(CGFloat)red green:(CGFloat)green blue:(CGFloat)blue alpha:(CGFloat)alpha;
+ (UIColor *)colorWithWhite:(CGFloat)white alpha:(CGFloat)alpha;
- (void)set;
- (void)setFill;
@property (class, readonly) UIColor *blackColor;
@property (class, readonly) UIColor *blueColor;
@property (class, readonly) UIColor *clearColor;
@property (class, readonly) UIColor *greenColor;
@property (class, readonly) UIColor *redColor;
@property (class, readonly) UIColor *whiteColor;
@property (readonly) CGColorRef CGColor;
@end

@interface UIFont : NSObject <NSCopying>
+ (UIFont *)systemFontOfSize:(CGFloat)size;
@end

@interface UIImage : NSObject <NSSecureCoding>
+ (UIImage *)imageNamed:(NSString *)name;
+ (UIImage *)imageWithCGImage:(CGImageRef)image;
+ (UIImage *)imageWithContentsOfFile:(NSString *)path;
+ (UIImage *)imageWithData:(NSData *)data;
+ (UIImage *)imageWithData:(NSData *)data scale:(CGFloat)scale;
- (instancetype)initWithContentsOfFile:(NSString *)path;
- (instancetype)initWithData:(NSData *)data;
- (instancetype)initWithData:(NSData *)data scale:(CGFloat)scale;
@property (readonly) CGImageRef CGImage;
@property (readonly) UIImageOrientation imageOrientation;
@property (readonly) NSArray<UIImage *> *images;
@property (readonly) CGFloat scale;
@property (readonly) CGSize size;
@end
NSData *UIImagePNGRepresentation(UIImage *image);
NSData *UIImageJPEGRepresentation(UIImage *image, CGFloat quality);

@interface UIDevice : NSObject
@property (class, readonly) UIDevice *currentDevice;
@property (readonly) NSString *model;
@property (readonly) NSString *name;
@property (readonly) NSString *systemName;
@property (readonly) NSString *systemVersion;
@property (readonly) UIUserInterfaceIdiom userInterfaceIdiom;
@end

#define UI_USER_INTERFACE_IDIOM() UIDevice.currentDevice.userInterfaceIdiom

@interface UIScreen : NSObject
@property (class, readonly) UIScreen *mainScreen;
@property (readonly) CGRect bounds;
@property (readonly) CGFloat scale;
@end

@interface UIResponder : NSObject
@end

@interface UIView : UIResponder
+ (void)animateWithDuration:(NSTimeInterval)duration animations:(void (^)(void))animations;
+ (void)animateWithDuration:(NSTimeInterval)duration animations:(void (^)(void))animations completion:(void (^)(BOOL))completion;
- (instancetype)initWithFrame:(CGRect)frame;
- (void)addSubview:(UIView *)view;
- (void)layoutSubviews;
- (void)removeFromSuperview;
- (void)setNeedsDisplay;
- (void)setNeedsLayout;
@property (nonatomic) CGFloat alpha;
@property (nonatomic, copy) UIColor *backgroundColor;
@property (nonatomic) CGRect bounds;
@property (nonatomic) CGRect frame;
@property (nonatomic, getter=isHidden) BOOL hidden;
@property (nonatomic, readonly) CALayer *layer;
@property (nonatomic, readonly, copy) NSArray<__kindof UIView *> *subviews;
@property (nonatomic, readonly) UIView *superview;
@property (nonatomic) NSInteger tag;
@property (nonatomic, readonly) UIWindow *window;
@end

@interface UIControl : UIView
@property (nonatomic, getter=isEnabled) BOOL enabled;
@end

@interface UIButton : UIControl
@end

@interface UIActivityIndicatorView : UIView
@end

@interface UIImageView : UIView
@property (nonatomic, strong) UIImage *image;
@end

@interface UILabel : UIView
@property (nonatomic, copy) NSString *text;
@end

@interface UIScrollView : UIView
@end

@interface UITableView : UIScrollView
@end

@interface UITableViewCell : UIView
@end

@interface UIWindow : UIView
- (void)makeKeyAndVisible;
@property (nonatomic, strong) UIViewController *rootViewController;
@end

@interface UIViewController : UIResponder
- (void)didReceiveMemoryWarning;
- (void)viewDidLoad;
@property (nonatomic, strong) UIView *view;
@end

@interface UINavigationController : UIViewController
@end

@protocol UIApplicationDelegate <NSObject>
@optional
@property (nonatomic, strong) UIWindow *window;
@end

@interface UIApplication : UIResponder
- (UIBackgroundTaskIdentifier)beginBackgroundTaskWithExpirationHandler:(void (^)(void))handler;
- (UIBackgroundTaskIdentifier)beginBackgroundTaskWithName:(NSString *)name expirationHandler:(void (^)(void))handler;
- (void)endBackgroundTask:(UIBackgroundTaskIdentifier)identifier;
- (BOOL)canOpenURL:(NSURL *)url;
- (BOOL)openURL:(NSURL *)url;
@property (class, readonly) UIApplication *sharedApplication;
@property (readonly) UIApplicationState applicationState;
@property (readonly) NSTimeInterval backgroundTimeRemaining;
@property (nonatomic, assign) id<UIApplicationDelegate> delegate;
@property (readonly) UIWindow *keyWindow;
@property (nonatomic, getter=isNetworkActivityIndicatorVisible) BOOL networkActivityIndicatorVisible;
@property (readonly) NSArray<__kindof UIWindow *> *windows;
@end
int UIApplicationMain(int argc, char *argv[], NSString *principalClassName, NSString *delegateClassName);
