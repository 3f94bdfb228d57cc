// Copying and releasing blocks.
#pragma once
void *_Block_copy(const void *);
void _Block_release(const void *);
void _Block_object_assign(void *destination, const void *object, int flags);
void _Block_object_dispose(const void *object, int flags);
const char *_Block_signature(void *);
extern void *_NSConcreteGlobalBlock[32];
extern void *_NSConcreteStackBlock[32];
#define Block_copy(...) ((__typeof__(__VA_ARGS__))_Block_copy((const void *)(__VA_ARGS__)))
#define Block_release(...) _Block_release((const void *)(__VA_ARGS__))
