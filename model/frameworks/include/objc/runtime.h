// Introspection and modification of classes.
#pragma once
#include <objc/objc.h>
#include <stdarg.h>

#ifdef __OBJC__
@class Protocol;
#else
typedef struct objc_object Protocol;
#endif
#if __has_feature(objc_arc)
#define __OBJC_UNRETAINED __unsafe_unretained
#else
#define __OBJC_UNRETAINED
#endif
typedef struct objc_method *Method;
typedef struct objc_ivar *Ivar;
typedef struct objc_category *Category;
typedef struct objc_property *objc_property_t;
struct objc_method_description { SEL name; char *types; };
typedef struct { const char *name; const char *value; } objc_property_attribute_t;

Class object_getClass(id);
Class object_setClass(id, Class);
BOOL object_isClass(id);
id object_getIvar(id, Ivar);
void object_setIvar(id, Ivar, id value);
void object_setIvarWithStrongDefault(id, Ivar, id value);
Ivar object_getInstanceVariable(id, const char *name, void **value) OBJC_ARC_UNAVAILABLE;
Ivar object_setInstanceVariable(id, const char *name, void *value) OBJC_ARC_UNAVAILABLE;
id object_copy(id, size_t) OBJC_ARC_UNAVAILABLE;
id object_dispose(id) OBJC_ARC_UNAVAILABLE;
id objc_constructInstance(Class, void *bytes) OBJC_ARC_UNAVAILABLE;
void *objc_destructInstance(id) OBJC_ARC_UNAVAILABLE;

Class objc_getClass(const char *name);
Class objc_getMetaClass(const char *name);
Class objc_lookUpClass(const char *name);
Class objc_getRequiredClass(const char *name);
int objc_getClassList(Class *buffer, int count);
Class *objc_copyClassList(unsigned *count);
Class objc_allocateClassPair(Class superclass, const char *name, size_t extra_bytes);
void objc_registerClassPair(Class);
void objc_disposeClassPair(Class);

const char *class_getName(Class);
const char *class_getImageName(Class);
BOOL class_isMetaClass(Class);
Class class_getSuperclass(Class);
size_t class_getInstanceSize(Class);
Ivar class_getInstanceVariable(Class, const char *name);
Ivar *class_copyIvarList(Class, unsigned *count);
const uint8_t *class_getIvarLayout(Class);
const uint8_t *class_getWeakIvarLayout(Class);
Method class_getInstanceMethod(Class, SEL);
Method class_getClassMethod(Class, SEL);
IMP class_getMethodImplementation(Class, SEL);
BOOL class_respondsToSelector(Class, SEL);
Method *class_copyMethodList(Class, unsigned *count);
BOOL class_conformsToProtocol(Class, Protocol *);
Protocol *__OBJC_UNRETAINED *class_copyProtocolList(Class, unsigned *count);
objc_property_t class_getProperty(Class, const char *name);
objc_property_t *class_copyPropertyList(Class, unsigned *count);
BOOL class_addMethod(Class, SEL, IMP, const char *types);
IMP class_replaceMethod(Class, SEL, IMP, const char *types);
BOOL class_addIvar(Class, const char *name, size_t size, uint8_t alignment, const char *types);
BOOL class_addProtocol(Class, Protocol *);
BOOL class_addProperty(Class, const char *name, const objc_property_attribute_t *, unsigned count);
OBJC_RETURNS_RETAINED id class_createInstance(Class, size_t extra_bytes);

SEL method_getName(Method);
IMP method_getImplementation(Method);
const char *method_getTypeEncoding(Method);
unsigned method_getNumberOfArguments(Method);
char *method_copyReturnType(Method);
char *method_copyArgumentType(Method, unsigned index);
void method_getReturnType(Method, char *buffer, size_t size);
void method_getArgumentType(Method, unsigned index, char *buffer, size_t size);
struct objc_method_description *method_getDescription(Method);
IMP method_setImplementation(Method, IMP);
void method_exchangeImplementations(Method, Method);

const char *ivar_getName(Ivar);
const char *ivar_getTypeEncoding(Ivar);
ptrdiff_t ivar_getOffset(Ivar);
const char *property_getName(objc_property_t);
const char *property_getAttributes(objc_property_t);
objc_property_attribute_t *property_copyAttributeList(objc_property_t, unsigned *count);
char *property_copyAttributeValue(objc_property_t, const char *name);

Protocol *objc_getProtocol(const char *name);
Protocol *__OBJC_UNRETAINED *objc_copyProtocolList(unsigned *count);
const char *protocol_getName(Protocol *);
BOOL protocol_isEqual(Protocol *, Protocol *);
BOOL protocol_conformsToProtocol(Protocol *, Protocol *);
struct objc_method_description protocol_getMethodDescription(Protocol *, SEL, BOOL is_required, BOOL is_instance_method);
struct objc_method_description *protocol_copyMethodDescriptionList(Protocol *, BOOL is_required, BOOL is_instance_method, unsigned *count);
objc_property_t *protocol_copyPropertyList(Protocol *, unsigned *count);
Protocol *__OBJC_UNRETAINED *protocol_copyProtocolList(Protocol *, unsigned *count);

BOOL sel_isEqual(SEL, SEL);
IMP imp_implementationWithBlock(id block);
id imp_getBlock(IMP);
BOOL imp_removeBlock(IMP);
void objc_enumerationMutation(id);
id objc_loadWeak(id *location);
id objc_storeWeak(id *location, id object);

typedef enum : uintptr_t {
    OBJC_ASSOCIATION_ASSIGN = 0,
    OBJC_ASSOCIATION_RETAIN_NONATOMIC = 1,
    OBJC_ASSOCIATION_COPY_NONATOMIC = 3,
    OBJC_ASSOCIATION_RETAIN = 01401,
    OBJC_ASSOCIATION_COPY = 01403,
} objc_AssociationPolicy;
void objc_setAssociatedObject(id, const void *key, id value, objc_AssociationPolicy);
id objc_getAssociatedObject(id, const void *key);
void objc_removeAssociatedObjects(id);

#define _C_ID '@'
#define _C_CLASS '#'
#define _C_SEL ':'
#define _C_CHR 'c'
#define _C_UCHR 'C'
#define _C_SHT 's'
#define _C_USHT 'S'
#define _C_INT 'i'
#define _C_UINT 'I'
#define _C_LNG 'l'
#define _C_ULNG 'L'
#define _C_LNG_LNG 'q'
#define _C_ULNG_LNG 'Q'
#define _C_FLT 'f'
#define _C_DBL 'd'
#define _C_BFLD 'b'
#define _C_BOOL 'B'
#define _C_VOID 'v'
#define _C_UNDEF '?'
#define _C_PTR '^'
#define _C_CHARPTR '*'
#define _C_ARY_B '['
#define _C_ARY_E ']'
#define _C_UNION_B '('
#define _C_UNION_E ')'
#define _C_STRUCT_B '{'
#define _C_STRUCT_E '}'
#define _C_CONST 'r'
