/* A small runtime with Clang's ARC entry points and no blocks, for testing the checker.
 *
 * It is correct unless it is compiled with -DDEFECT=NAME. It uses the variations that the contract
 * allows: pools drain oldest first, the handshake always misses, and associations go before
 * instance variables. It waits in three ways: by a mutex, by a spin lock and by a futex. A test can
 * also define the macros under "Overrides". */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum defect {
  NONE,
  /* Any build shows these. */
  WEAK_SLOTS_DANGLE,
  WEAK_LOAD_RESURRECTS,
  DESTROYED_SLOT_STAYS_REGISTERED,
  DRAIN_MISSES_NEW_ENTRIES,
  GETTER_RETAINS_AFTER_UNLOCK,
  SETTER_RELEASES_UNDER_LOCK,
  ASSOCIATION_RELEASED_UNDER_LOCK,
  DISPOSE_FREES_TWICE,
  WEAK_COPY_CRASHES,
  WEAK_COPY_ABORTS,
  WEAK_COPY_LOOPS,
  /* Only an instrumented build shows these. */
  RETAIN_IS_LOAD_AND_STORE,
  RELEASE_IS_NOT_ATOMIC,
  RELEASE_IS_RELAXED,
  DEALLOC_SKIPS_ACQUIRE,
  RELEASE_READS_AFTER_DEALLOC,
  UNLOCK_SKIPS_WAKE,
  /* This one stops it from loading. */
  CONSTRUCTOR_ABORTS,
};
#ifndef DEFECT
#define DEFECT NONE
#endif
#define HAS(name) ((enum defect)DEFECT == name)

/* Overrides. */

#ifndef WRITE_LOCK
static pthread_mutex_t property_lock = PTHREAD_MUTEX_INITIALIZER;
#define WRITE_LOCK pthread_mutex_lock(&property_lock)
#define UNLOCK pthread_mutex_unlock(&property_lock)
#endif
#ifndef READ_LOCK
#define READ_LOCK WRITE_LOCK
#endif
#ifndef ON_LOAD
#define ON_LOAD
#endif
#ifndef ON_RETAIN
#define ON_RETAIN
#endif
#ifndef ON_THREAD_EXIT
#define ON_THREAD_EXIT
#endif
/* These two surround the decrement of a count. */
#ifndef BEFORE_RELEASE
#define BEFORE_RELEASE
#define AFTER_RELEASE
#endif

typedef struct object *id;
typedef const char *SEL;

typedef struct class {
  struct class *superclass;
  void (*dealloc)(id, SEL);
  void (*destruct)(id, SEL);
  id (*copy)(id, SEL);
} *Class;

struct association {
  struct association *next;
  const void *key;
  id value;
  bool owned;
};

struct referrer {
  struct referrer *next;
  id *slot;
};

struct object {
  Class isa;
  /* It is DEALLOCATING from the last release on, plus dealloc's own retains. */
  _Atomic long count;
  struct referrer *referrers;
  struct association *associations;
};
#define DEALLOCATING (-(1L << 40))

__attribute__((constructor)) static void run_constructor(void) {
  if (HAS(CONSTRUCTOR_ABORTS)) abort();
  ON_LOAD;
}

/* Classes. */

SEL sel_registerName(const char *name) { return name; }
void objc_registerClassPair(Class class) {}
size_t class_getInstanceSize(Class class) { return sizeof(struct object); }

Class objc_allocateClassPair(Class superclass, const char *name, size_t extra) {
  Class class = calloc(1, sizeof *class);
  if (superclass) *class = (struct class){superclass, superclass->dealloc, NULL, superclass->copy};
  return class;
}

bool class_addMethod(Class class, SEL name, void *method, const char *types) {
  if (!strcmp(name, "dealloc")) class->dealloc = method;
  if (!strcmp(name, ".cxx_destruct")) class->destruct = method;
  if (!strcmp(name, "copy")) class->copy = method;
  return true;
}

id class_createInstance(Class class, size_t extra) {
  id object = calloc(1, sizeof *object + extra);
  object->isa = class;
  atomic_init(&object->count, 1);
  return object;
}

/* Counts. */

id objc_retain(id object) {
  if (!object) return NULL;
  ON_RETAIN;
  if (HAS(RETAIN_IS_LOAD_AND_STORE)) {
    atomic_store(&object->count, atomic_load(&object->count) + 1);
  } else {
    atomic_fetch_add(&object->count, 1);
  }
  return object;
}

static bool try_retain(id object) {
  long count = atomic_load(&object->count);
  while (count > 0 || HAS(WEAK_LOAD_RESURRECTS)) {
    if (atomic_compare_exchange_weak(&object->count, &count, count + 1)) return true;
  }
  return false;
}

void objc_release(id object) {
  if (!object) return;
  memory_order order = HAS(RELEASE_IS_RELAXED) ? memory_order_relaxed : memory_order_release;
  BEFORE_RELEASE;
  long before = HAS(RELEASE_IS_NOT_ATOMIC) ? (*(volatile long *)&object->count)--
                                           : atomic_fetch_sub_explicit(&object->count, 1, order);
  AFTER_RELEASE;
  if (before != 1) return;
  if (!HAS(DEALLOC_SKIPS_ACQUIRE)) atomic_thread_fence(memory_order_acquire);
  atomic_store(&object->count, DEALLOCATING);
  object->isa->dealloc(object, "dealloc");
  if (HAS(RELEASE_READS_AFTER_DEALLOC)) (void)atomic_load(&object->count);
}

uintptr_t _objc_rootRetainCount(id object) { return atomic_load(&object->count); }

static id copy_object(id object) { return object ? object->isa->copy(object, "copy") : NULL; }

void objc_storeStrong(id *slot, id value) {
  id old = *slot;
  *slot = objc_retain(value);
  objc_release(old);
}

/* Pools. A token is a position. */

static _Thread_local struct {
  id *entries;
  size_t length, capacity;
} pool;
static pthread_key_t exit_key;
static pthread_once_t exit_key_once = PTHREAD_ONCE_INIT;

void *objc_autoreleasePoolPush(void) { return (void *)pool.length; }

void objc_autoreleasePoolPop(void *token) {
  size_t end = pool.length;
  for (size_t i = (size_t)token; i < (HAS(DRAIN_MISSES_NEW_ENTRIES) ? end : pool.length); i++) {
    objc_release(pool.entries[i]);
  }
  pool.length = (size_t)token;
}

static void drain_at_exit(void *unused) {
  ON_THREAD_EXIT;
  objc_autoreleasePoolPop(NULL);
  free(pool.entries);
  pool.entries = NULL, pool.capacity = 0;
}

static void create_exit_key(void) { pthread_key_create(&exit_key, drain_at_exit); }

id objc_autorelease(id object) {
  if (!object) return NULL;
  if (pool.length == pool.capacity) {
    pthread_once(&exit_key_once, create_exit_key);
    pthread_setspecific(exit_key, &pool);
    pool.capacity = 2 * pool.capacity + 2;
    pool.entries = realloc(pool.entries, pool.capacity * sizeof(id));
  }
  return pool.entries[pool.length++] = object;
}

/* Weak references, under a spin lock. */

static atomic_bool weak_lock;

static void lock_weak(void) {
  while (atomic_exchange(&weak_lock, true)) sched_yield();
}

static void unlock_weak(void) { atomic_store(&weak_lock, false); }

static void unregister_slot(id *slot) {
  if (!*slot) return;
  struct referrer **link = &(*slot)->referrers;
  while ((*link)->slot != slot) link = &(*link)->next;
  struct referrer *found = *link;
  *link = found->next;
  free(found);
}

id objc_storeWeak(id *slot, id value) {
  lock_weak();
  unregister_slot(slot);
  if (value && atomic_load(&value->count) <= 0) value = NULL;
  if (value) {
    struct referrer *referrer = malloc(sizeof *referrer);
    *referrer = (struct referrer){value->referrers, slot};
    value->referrers = referrer;
  }
  *slot = value;
  unlock_weak();
  return value;
}

id objc_initWeak(id *slot, id value) {
  *slot = NULL;
  return objc_storeWeak(slot, value);
}

void objc_destroyWeak(id *slot) {
  if (!HAS(DESTROYED_SLOT_STAYS_REGISTERED)) objc_storeWeak(slot, NULL);
}

id objc_loadWeakRetained(id *slot) {
  lock_weak();
  id value = *slot && try_retain(*slot) ? *slot : NULL;
  unlock_weak();
  return value;
}

id objc_loadWeak(id *slot) { return objc_autorelease(objc_loadWeakRetained(slot)); }

void objc_copyWeak(id *to, id *from) {
  id value = objc_loadWeakRetained(from);
  if (value && HAS(WEAK_COPY_CRASHES)) *(volatile int *)sizeof(id) = 0;
  if (value && HAS(WEAK_COPY_ABORTS)) fputs("cannot copy\n", stderr), abort();
  while (value && HAS(WEAK_COPY_LOOPS)) (void)*(id volatile *)from;
  objc_initWeak(to, value);
  objc_release(value);
}

static void zero_weak_slots(id object) {
  lock_weak();
  while (object->referrers) {
    struct referrer *first = object->referrers;
    if (!HAS(WEAK_SLOTS_DANGLE)) *first->slot = NULL;
    object->referrers = first->next;
    free(first);
  }
  unlock_weak();
}

/* Properties, under a mutex. */

id objc_getProperty(id owner, SEL selector, ptrdiff_t offset, bool atomic) {
  READ_LOCK;
  id value = *(id *)((char *)owner + offset);
  if (!HAS(GETTER_RETAINS_AFTER_UNLOCK)) objc_retain(value);
  UNLOCK;
  if (HAS(GETTER_RETAINS_AFTER_UNLOCK)) objc_retain(value);
  return objc_autorelease(value);
}

void objc_setProperty(id owner, SEL selector, ptrdiff_t offset, id value, bool atomic,
                      bool copies) {
  id *slot = (id *)((char *)owner + offset);
  value = copies ? copy_object(value) : objc_retain(value);
  WRITE_LOCK;
  id old = *slot;
  *slot = value;
  if (HAS(SETTER_RELEASES_UNDER_LOCK)) objc_release(old);
  UNLOCK;
  if (!HAS(SETTER_RELEASES_UNDER_LOCK)) objc_release(old);
}

/* Associations, under a futex. */

enum { UNLOCKED, LOCKED, CONTENDED };
static atomic_int association_lock;

static void lock_associations(void) {
  int expected = UNLOCKED;
  if (atomic_compare_exchange_strong(&association_lock, &expected, LOCKED)) return;
  while (atomic_exchange(&association_lock, CONTENDED) != UNLOCKED) {
    syscall(SYS_futex, &association_lock, FUTEX_WAIT_PRIVATE, CONTENDED, NULL);
  }
}

static void unlock_associations(void) {
  if (atomic_exchange(&association_lock, UNLOCKED) == CONTENDED && !HAS(UNLOCK_SKIPS_WAKE)) {
    syscall(SYS_futex, &association_lock, FUTEX_WAKE_PRIVATE, 1);
  }
}

static struct association **find_association(id owner, const void *key) {
  struct association **link = &owner->associations;
  while (*link && (*link)->key != key) link = &(*link)->next;
  return link;
}

static void free_associations(struct association *list) {
  while (list) {
    struct association first = *list;
    free(list);
    if (first.owned) objc_release(first.value);
    list = first.next;
  }
}

void objc_setAssociatedObject(id owner, const void *key, id value, uintptr_t policy) {
  value = policy & 2 ? copy_object(value) : policy & 1 ? objc_retain(value) : value;
  lock_associations();
  struct association **link = find_association(owner, key), *old = *link;
  if (old) *link = old->next, old->next = NULL;
  if (value) {
    struct association *new = malloc(sizeof *new);
    *new = (struct association){owner->associations, key, value, policy & 1};
    owner->associations = new;
  }
  if (HAS(ASSOCIATION_RELEASED_UNDER_LOCK)) free_associations(old), old = NULL;
  unlock_associations();
  free_associations(old);
}

id objc_getAssociatedObject(id owner, const void *key) {
  lock_associations();
  struct association *found = *find_association(owner, key);
  id value = found ? found->value : NULL;
  if (found && found->owned) objc_autorelease(objc_retain(value));
  unlock_associations();
  return value;
}

static bool remove_associations(id owner) {
  lock_associations();
  struct association *all = owner->associations;
  owner->associations = NULL;
  unlock_associations();
  free_associations(all);
  return all != NULL;
}

void objc_removeAssociatedObjects(id owner) { remove_associations(owner); }

id object_dispose(id object) {
  remove_associations(object);
  for (Class class = object->isa; class; class = class->superclass) {
    if (class->destruct) class->destruct(object, ".cxx_destruct");
  }
  while (remove_associations(object)) {}
  zero_weak_slots(object);
  void *volatile second_pointer = object;
  free(object);
  if (HAS(DISPOSE_FREES_TWICE)) free(second_pointer);
  return NULL;
}
