/* Runs each scenario of a batch in a process of its own, and prints a line of kind it did.
 *
 * No message is sent. The methods that Clang compiles, synthesized accessors and .cxx_destruct
 * included, are found in the class records that it emits, and called as functions. */
#include <archeck.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The records of Clang's ObjFW ABI, as far as they are read here. */
struct method { const char *name, *types; IMP code; };
struct methods { struct methods *next; int count; struct method each[]; };
struct ivars { int count; };
struct record {
  void *metaclass;
  const char *super_name, *name;
  long version, info, size;
  struct ivars *ivars;
  struct methods *methods;
  void *unread[6];
  int **offsets;
};
struct symbols {
  long selector_count;
  void *selectors;
  short count, categories;
  struct record *each[];
};
struct module { long version, size; const char *name; struct symbols *symbols; };

struct instance { void *isa; long serial; };

enum { INSTANCE_BYTES = 512 };
extern void (*scenarios[])(void);
static struct symbols *symbols;
static long instance_count, event_count;

static void print_event(const char *kind, long number) {
  event_count++;
  printf("%s%ld ", kind, number);
}

static struct record *find_record(const char *name) {
  for (int i = 0; name && i < symbols->count; i++)
    if (!strcmp(symbols->each[i]->name, name)) return symbols->each[i];
  return NULL;
}

static struct record *get_record(id object) {
  return find_record(class_getName(object_getClass(object)));
}

static IMP find_own_method(struct record *class, const char *name) {
  for (int i = 0; class->methods && i < class->methods->count; i++)
    if (!strcmp(class->methods->each[i].name, name)) return class->methods->each[i].code;
  return NULL;
}

static long return_zero(void) { return 0; }

static IMP find_method(id object, const char *name) {
  if (!object) return (IMP)return_zero;
  struct record *class = get_record(object);
  while (!find_own_method(class, name)) class = find_record(class->super_name);
  return find_own_method(class, name);
}

static void dealloc(id self, SEL selector) {
  print_event("dealloc:", ((struct instance *)self)->serial);
  for (struct record *class = get_record(self); class; class = find_record(class->super_name)) {
    IMP body = find_own_method(class, "body");
    if (body) ((void (*)(id, SEL))body)(self, selector);
  }
  object_dispose(self);
}

id copy_of(id value) { return objc_retainBlock(value); }

/* Registers a class on first use. Its size and offsets come relative to its superclass's end. */
static Class get_class(const char *name) {
  if (objc_getClass(name)) return objc_getClass(name);
  struct record *class = find_record(name), *super = find_record(class->super_name);
  Class registered = objc_allocateClassPair(super ? get_class(super->name) : Nil, name, 0);
  long start = super ? super->size : 0;
  class->size = start - class->size;
  if (class->size > INSTANCE_BYTES) abort();
  for (int i = 0; class->ivars && i < class->ivars->count; i++) *class->offsets[i] += start;
  IMP destruct = find_own_method(class, ".cxx_destruct");
  if (destruct) class_addMethod(registered, sel_registerName(".cxx_destruct"), destruct, "");
  class_addMethod(registered, sel_registerName("dealloc"), (IMP)dealloc, "");
  class_addMethod(registered, sel_registerName("copy"), (IMP)copy_of, "");
  objc_registerClassPair(registered);
  return registered;
}

void __objc_exec_class(struct module *module) { symbols = module->symbols; }

id create_instance(const char *class_name) {
  id object = class_createInstance(get_class(class_name), INSTANCE_BYTES);
  print_event("new:", ((struct instance *)object)->serial = ++instance_count);
  return object;
}

/* A tail call, so that the getter's handshake sees its true caller. */
id get(id receiver, const char *name) {
  __attribute__((musttail))
  return ((id (*)(id, const char *))find_method(receiver, name))(receiver, name);
}
void set(id receiver, const char *name, id value) {
  ((void (*)(id, const char *, id))find_method(receiver, name))(receiver, name, value);
}
long get_scalar(id receiver, const char *name) {
  return ((long (*)(id, const char *))find_method(receiver, name))(receiver, name);
}
void set_scalar(id receiver, const char *name, long value) {
  ((void (*)(id, const char *, long))find_method(receiver, name))(receiver, name, value);
}

/* The instance variables of nil, which a scenario may read. */
static long nil_ivars[INSTANCE_BYTES];

void *get_read_base(id receiver) { return receiver ? (void *)receiver : nil_ivars; }

/* A scenario may write to an instance variable of nil, which Objective-C cannot. */
void *get_write_base(id receiver) {
  if (receiver) return receiver;
  printf("inexpressible");
  exit(0);
}

/* Prints 0 for nil, -1 for a block, and otherwise the instance's serial number. */
static id print_weak_load(void *slot, id value) {
  if ((uintptr_t)slot - (uintptr_t)nil_ivars < sizeof nil_ivars) return value;
  struct instance *instance = (struct instance *)value;
  print_event("weak:", !value ? 0 : get_record(value) ? instance->serial : -1);
  return value;
}
id __real_objc_loadWeakRetained(id *slot);
id __wrap_objc_loadWeakRetained(id *slot) {
  return print_weak_load(slot, __real_objc_loadWeakRetained(slot));
}
void *load_weak(void *slot) { return print_weak_load(slot, objc_loadWeak(slot)); }

void *pointer(id value) { return value; }
void *autorelease(id value) { return objc_autorelease(value); }
void retain(id value) { objc_retain(value); }
void release(id value) { objc_release(value); }

unsigned long count(id value) {
  if (!value) return 0;
  unsigned long count = _objc_rootRetainCount(value);
  print_event("count:", count);
  return count;
}

void check(int condition) {
  if (!condition) print_event("assertion:", 0);
}

/* Whether there has been no event since the last call. */
int is_quiescent(void) {
  static long seen = -1;
  long before = seen;
  seen = event_count;
  return before == event_count;
}

int main(void) {
  setvbuf(stdout, NULL, _IONBF, 0);
  for (int i = 0; scenarios[i]; i++) {
    int status = 1;
    pid_t child = fork();
    if (!child) {
      alarm(10);
      scenarios[i]();
      exit(0);
    }
    if (child > 0) waitpid(child, &status, 0);
    puts(status ? "crash" : "");
  }
}
