/* What the client programs share: objects that log their dealloc, and assertions on that log. */
#include <archeck.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))
/* Keeps ARC from ending a variable early when it optimizes. */
#define PRECISE __attribute__((objc_precise_lifetime))

#define CHECK(condition) \
  ((condition) ? (void)0 : (printf("%s:%d: not %s\n", __FILE__, __LINE__, #condition), exit(1)))

/* Checks which objects were deallocated since the last check, in order. */
#define CHECK_DEALLOCS(names) check_deallocs(names, __FILE__, __LINE__)

static char dealloc_log[256];

static void check_deallocs(const char *names, const char *file, int line) {
  if (strcmp(dealloc_log, names) != 0) {
    printf("%s:%d: expected deallocs \"%s\", but got \"%s\"\n", file, line, names, dealloc_log);
    exit(1);
  }
  dealloc_log[0] = 0;
}

/* A probe's extra bytes. */
struct fields {
  void *property;
  char name;
};

static struct fields *fields_of(__unsafe_unretained id object) {
  return object_getIndexedIvars(object);
}

static char name_of(__unsafe_unretained id object) { return object ? fields_of(object)->name : 0; }

static void probe_dealloc(__unsafe_unretained id self, SEL selector) {
  (void)selector;
  strncat(dealloc_log, &fields_of(self)->name, 1);
  object_dispose(self);
}

static Class probe_class(void) {
  Class cls = objc_getClass("Probe");
  if (!cls) {
    cls = objc_allocateClassPair(Nil, "Probe", 0);
    class_addMethod(cls, sel_registerName("dealloc"), (IMP)probe_dealloc, "v@:");
    objc_registerClassPair(cls);
  }
  return cls;
}

static NOINLINE ARCHECK_RETAINED id new_instance(Class cls, char name) {
  id object = class_createInstance(cls, sizeof(struct fields));
  fields_of(object)->name = name;
  return object;
}

#define new_probe(name) new_instance(probe_class(), name)
