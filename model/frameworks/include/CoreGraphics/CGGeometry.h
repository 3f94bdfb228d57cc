// Points, sizes and rectangles.
#pragma once
#include <CoreFoundation/CFBase.h>
#include <float.h>

#define CG_EXTERN extern
#define CG_INLINE static __inline__
#define CGFLOAT_DEFINED 1
#define CGFLOAT_IS_DOUBLE 1
#define CGFLOAT_MIN DBL_MIN
#define CGFLOAT_MAX DBL_MAX
#define CGFLOAT_EPSILON DBL_EPSILON
typedef double CGFloat;
typedef struct __attribute__((objc_boxable)) CGPoint { CGFloat x, y; } CGPoint;
typedef struct __attribute__((objc_boxable)) CGSize { CGFloat width, height; } CGSize;
typedef struct __attribute__((objc_boxable)) CGVector { CGFloat dx, dy; } CGVector;
typedef struct __attribute__((objc_boxable)) CGRect { CGPoint origin; CGSize size; } CGRect;
typedef struct CGAffineTransform { CGFloat a, b, c, d, tx, ty; } CGAffineTransform;
extern const CGPoint CGPointZero;
extern const CGSize CGSizeZero;
extern const CGRect CGRectZero;
extern const CGRect CGRectNull;
extern const CGRect CGRectInfinite;
extern const CGAffineTransform CGAffineTransformIdentity;

CG_INLINE CGPoint CGPointMake(CGFloat x, CGFloat y) { return (CGPoint){x, y}; }
CG_INLINE CGSize CGSizeMake(CGFloat width, CGFloat height) { return (CGSize){width, height}; }
CG_INLINE CGVector CGVectorMake(CGFloat dx, CGFloat dy) { return (CGVector){dx, dy}; }
CG_INLINE CGRect CGRectMake(CGFloat x, CGFloat y, CGFloat width, CGFloat height) { return (CGRect){{x, y}, {width, height}}; }
CG_INLINE bool CGPointEqualToPoint(CGPoint first, CGPoint second) { return first.x == second.x && first.y == second.y; }
CG_INLINE bool CGSizeEqualToSize(CGSize first, CGSize second) { return first.width == second.width && first.height == second.height; }
CGFloat CGRectGetMinX(CGRect);
CGFloat CGRectGetMidX(CGRect);
CGFloat CGRectGetMaxX(CGRect);
CGFloat CGRectGetMinY(CGRect);
CGFloat CGRectGetMidY(CGRect);
CGFloat CGRectGetMaxY(CGRect);
CGFloat CGRectGetWidth(CGRect);
CGFloat CGRectGetHeight(CGRect);
bool CGRectEqualToRect(CGRect, CGRect);
bool CGRectIsEmpty(CGRect);
bool CGRectIsNull(CGRect);
bool CGRectContainsPoint(CGRect, CGPoint);
bool CGRectContainsRect(CGRect, CGRect);
bool CGRectIntersectsRect(CGRect, CGRect);
CGRect CGRectStandardize(CGRect);
CGRect CGRectIntegral(CGRect);
CGRect CGRectInset(CGRect, CGFloat dx, CGFloat dy);
CGRect CGRectOffset(CGRect, CGFloat dx, CGFloat dy);
CGRect CGRectUnion(CGRect, CGRect);
CGRect CGRectIntersection(CGRect, CGRect);
