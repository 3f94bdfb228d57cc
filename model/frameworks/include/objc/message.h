// The messaging functions, which a caller casts to the method's type.
#pragma once
#include <objc/runtime.h>

struct objc_super { __OBJC_UNRETAINED id receiver; __OBJC_UNRETAINED Class super_class; };

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wincompatible-library-redeclaration"
void objc_msgSend(void);
void objc_msgSendSuper(void);
#pragma clang diagnostic pop
void method_invoke(void);
void _objc_msgForward(void);
