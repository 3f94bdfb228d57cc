/* What a printed scenario may call. All of it is in harness.c, which ARC does not touch. */
#define RETAINED __attribute__((ns_returns_retained))
#define nil ((id)0)

__attribute__((objc_root_class))
@interface Object { void *isa; long serial; }
@end
@implementation Object
@end

RETAINED id create_instance(const char *class_name);
RETAINED id copy_of(id value);
id get(id receiver, const char *property);
void set(id receiver, const char *property, id value);
long get_scalar(id receiver, const char *property);
void set_scalar(id receiver, const char *property, long value);
void *get_read_base(id receiver);
void *get_write_base(id receiver);
void *pointer(id value);
void *load_weak(void *slot);
void *autorelease(id value);
void retain(id value);
void release(id value);
unsigned long count(id value);
void check(int condition);
int is_quiescent(void);

void *_Block_copy(void *block);
void objc_setAssociatedObject(id owner, long key, id value, long policy);
id objc_getAssociatedObject(id owner, long key);
void objc_removeAssociatedObjects(id owner);
