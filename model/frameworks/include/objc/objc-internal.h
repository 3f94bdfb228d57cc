// The entry points that Clang calls for ARC and properties, and those that implement a root class.
#pragma once
#include <objc/NSObject.h>
#include <objc/message.h>

id objc_retain(id);
void objc_release(id);
id objc_autorelease(id);
id objc_retainAutorelease(id);
id objc_retainBlock(id);
id objc_autoreleaseReturnValue(id);
id objc_retainAutoreleaseReturnValue(id);
id objc_retainAutoreleasedReturnValue(id);
id objc_unsafeClaimAutoreleasedReturnValue(id);
void objc_storeStrong(id *location, id object);
BOOL objc_isUniquelyReferenced(id);
id objc_retainedObject(const void *) OBJC_ARC_UNAVAILABLE;
id objc_unretainedObject(const void *) OBJC_ARC_UNAVAILABLE;
const void *objc_unretainedPointer(id) OBJC_ARC_UNAVAILABLE;

id objc_initWeak(id *location, id object);
id objc_initWeakOrNil(id *location, id object);
id objc_storeWeakOrNil(id *location, id object);
id objc_loadWeakRetained(id *location);
void objc_copyWeak(id *to, id *from);
void objc_moveWeak(id *to, id *from);
void objc_destroyWeak(id *location);

void *objc_autoreleasePoolPush(void);
void objc_autoreleasePoolPop(void *token);
void *_objc_autoreleasePoolPush(void);
void _objc_autoreleasePoolPop(void *token);

id objc_getProperty(id, SEL, ptrdiff_t offset, BOOL is_atomic);
void objc_setProperty(id, SEL, ptrdiff_t offset, id value, BOOL is_atomic, signed char copy_mode);
void objc_setProperty_atomic(id, SEL, id value, ptrdiff_t offset);
void objc_setProperty_nonatomic(id, SEL, id value, ptrdiff_t offset);
void objc_setProperty_atomic_copy(id, SEL, id value, ptrdiff_t offset);
void objc_setProperty_nonatomic_copy(id, SEL, id value, ptrdiff_t offset);
void objc_copyStruct(void *to, const void *from, ptrdiff_t size, BOOL is_atomic, BOOL has_strong);

id _objc_rootAlloc(Class);
id _objc_rootAllocWithZone(Class, void *zone);
id _objc_rootInit(id);
id _objc_rootRetain(id);
void _objc_rootRelease(id);
id _objc_rootAutorelease(id);
uintptr_t _objc_rootRetainCount(id);
bool _objc_rootTryRetain(id);
bool _objc_rootIsDeallocating(id);
void _objc_rootDealloc(id);

#ifdef __OBJC__
@interface NSObject (Counting)
- (BOOL)_tryRetain;
- (BOOL)_isDeallocating;
@end
#endif
