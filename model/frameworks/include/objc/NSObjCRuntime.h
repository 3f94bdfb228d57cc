// NSInteger and NSUInteger.
#pragma once
#include <TargetConditionals.h>
#include <objc/objc.h>

typedef long NSInteger;
typedef unsigned long NSUInteger;
#define NSIntegerMax __LONG_MAX__
#define NSIntegerMin (-__LONG_MAX__ - 1L)
#define NSUIntegerMax (__LONG_MAX__ * 2UL + 1UL)
#define NSINTEGER_DEFINED 1
#define NS_DESIGNATED_INITIALIZER __attribute__((objc_designated_initializer))
