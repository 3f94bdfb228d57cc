// Core Animation. Only its clock is implemented.
#pragma once
#include <CoreFoundation/CoreFoundation.h>
#include <CoreGraphics/CGGeometry.h>

CFTimeInterval CACurrentMediaTime(void);

#ifdef __OBJC__
#import <Foundation/Foundation.h>

@interface CALayer : NSObject <NSSecureCoding>
+ (instancetype)layer;
@property (copy) NSString *name;
@property CGRect bounds;
@property CGRect frame;
@property CGPoint position;
@property CGPoint anchorPoint;
@property CGFloat cornerRadius;
@property CGFloat borderWidth;
@property CGFloat contentsScale;
@property float opacity;
@property BOOL masksToBounds;
@property (getter=isHidden) BOOL hidden;
@property (strong) id contents;
@property (readonly) CALayer *superlayer;
@property (copy) NSArray<CALayer *> *sublayers;
- (void)addSublayer:(CALayer *)layer;
- (void)removeFromSuperlayer;
- (void)setNeedsDisplay;
- (void)setNeedsLayout;
- (void)removeAllAnimations;
@end

@interface CATransaction : NSObject
+ (void)begin;
+ (void)commit;
+ (void)flush;
+ (void)setDisableActions:(BOOL)disablesActions;
+ (void)setCompletionBlock:(void (^)(void))block;
@end
#endif
