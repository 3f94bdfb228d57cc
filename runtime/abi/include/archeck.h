/* The C interface of libarcheck_abi.so. It can be included from C, C++ and Objective-C. */
#ifndef ARCHECK_H
#define ARCHECK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef __OBJC__
typedef struct objc_class *Class;
typedef struct objc_object *id;
typedef const struct objc_selector *SEL;
#endif
typedef void (*IMP)(void);

#ifndef nil
#define nil ((id)0)
#define Nil ((Class)0)
#endif

#define ARCHECK_RETAINED
#if defined(__OBJC__) && defined(__has_feature)
#if __has_feature(objc_arc)
#define ARCHECK_ARC
#undef ARCHECK_RETAINED
#define ARCHECK_RETAINED __attribute__((ns_returns_retained))
#endif
#endif

/* Classes. The runtime calls four methods, with a null selector:
 *   dealloc        void (id, SEL); it must end with object_dispose
 *   .cxx_destruct  void (id, SEL); each class's own, from subclass to root
 *   copyWithZone:  id (id, SEL, void *); for properties; it returns +1
 *   copy           id (id, SEL); for associations; it returns +1
 * Either copy method is the fallback for the other.
 * Add methods before other threads use the class. */
SEL sel_registerName(const char *name);
const char *sel_getName(SEL selector);
Class objc_allocateClassPair(Class superclass, const char *name, size_t ignored);
void objc_registerClassPair(Class cls);
Class objc_getClass(const char *name);
bool class_addMethod(Class cls, SEL selector, IMP method, const char *types);
const char *class_getName(Class cls);
Class class_getSuperclass(Class cls);
size_t class_getInstanceSize(Class cls);

/* Where instances keep their count. Choose before the class is registered or subclassed. */
enum archeck_counting { ARCHECK_COUNTS_IN_ISA, ARCHECK_COUNTS_IN_TABLE, ARCHECK_COUNTS_IN_HEADER };
bool archeck_class_setCounting(Class cls, enum archeck_counting counting);

/* Instances. */
id class_createInstance(Class cls, size_t extra_bytes) ARCHECK_RETAINED;
void *object_getIndexedIvars(id object);
id object_dispose(id object);
Class object_getClass(id object);
Class object_setClass(id object, Class cls);
uintptr_t _objc_rootRetainCount(id object);

/* Properties. */
id objc_getProperty(id owner, SEL selector, ptrdiff_t offset, bool atomic);
void objc_setProperty(id owner, SEL selector, ptrdiff_t offset, id value, bool atomic,
                      signed char copy);
void objc_setProperty_atomic(id owner, SEL selector, id value, ptrdiff_t offset);
void objc_setProperty_nonatomic(id owner, SEL selector, id value, ptrdiff_t offset);
void objc_setProperty_atomic_copy(id owner, SEL selector, id value, ptrdiff_t offset);
void objc_setProperty_nonatomic_copy(id owner, SEL selector, id value, ptrdiff_t offset);

/* Associated objects. */
typedef uintptr_t objc_AssociationPolicy;
enum {
  OBJC_ASSOCIATION_ASSIGN = 0,
  OBJC_ASSOCIATION_RETAIN_NONATOMIC = 1,
  OBJC_ASSOCIATION_COPY_NONATOMIC = 3,
  OBJC_ASSOCIATION_RETAIN = 0x301,
  OBJC_ASSOCIATION_COPY = 0x303
};
void objc_setAssociatedObject(id owner, const void *key, id value, objc_AssociationPolicy policy);
id objc_getAssociatedObject(id owner, const void *key);
void objc_removeAssociatedObjects(id owner);

/* Pools. */
void *objc_autoreleasePoolPush(void);
void objc_autoreleasePoolPop(void *token);

/* Blocks. */
void *_Block_copy(const void *block);
void _Block_release(const void *block);
size_t Block_size(void *block);
const char *_Block_signature(void *block);
void _Block_object_assign(void *slot, const void *value, int capture);
void _Block_object_dispose(const void *value, int capture);
extern void *_NSConcreteStackBlock[];
extern void *_NSConcreteGlobalBlock[];

/* What ARC calls for itself, and what code without it may call by hand. */
#ifndef ARCHECK_ARC
id objc_retain(id value);
void objc_release(id value);
id objc_autorelease(id value);
id objc_retainAutorelease(id value);
id objc_retainBlock(id value);
void objc_storeStrong(id *slot, id value);

id objc_autoreleaseReturnValue(id value);
id objc_retainAutoreleaseReturnValue(id value);
id objc_retainAutoreleasedReturnValue(id value);
id objc_claimAutoreleasedReturnValue(id value);
id objc_unsafeClaimAutoreleasedReturnValue(id value);

id objc_initWeak(id *slot, id value);
id objc_initWeakOrNil(id *slot, id value);
id objc_storeWeak(id *slot, id value);
id objc_storeWeakOrNil(id *slot, id value);
id objc_loadWeak(id *slot);
id objc_loadWeakRetained(id *slot);
void objc_copyWeak(id *to, id *from);
void objc_moveWeak(id *to, id *from);
void objc_destroyWeak(id *slot);
#endif

#ifdef __cplusplus
}
#endif

#endif
