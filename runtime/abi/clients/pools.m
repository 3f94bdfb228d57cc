#include <pthread.h>

#include "client.h"

static NOINLINE void make_into(__autoreleasing id *out, char name) { *out = new_probe(name); }

static void autorelease_new(char name) {
  __autoreleasing id object;
  make_into(&object, name);
}

static void *leave_without_a_pool(void *unused) {
  autorelease_new('t');
  return unused;
}

int main(void) {
  @autoreleasepool {
    autorelease_new('a');
    @autoreleasepool {
      autorelease_new('b');
      autorelease_new('c');
      CHECK_DEALLOCS("");
    }
    CHECK_DEALLOCS("cb");
  }
  CHECK_DEALLOCS("a");

  {
    PRECISE id written_back;
    @autoreleasepool {
      make_into(&written_back, 'w');
    }
    CHECK(name_of(written_back) == 'w');
  }
  CHECK_DEALLOCS("w");

  @autoreleasepool {
    autorelease_new('p');
    for (int index = 0; index < 2000; index++) autorelease_new(0);
  }
  CHECK_DEALLOCS("p");

  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, leave_without_a_pool, NULL) == 0);
  CHECK(pthread_join(thread, NULL) == 0);
  CHECK_DEALLOCS("t");
}
