#include "client.h"

id shared;

NOINLINE id fresh(char name) { return new_probe(name); }
NOINLINE id get_shared(void) { return shared; }
NOINLINE id forwarded(char name) {
  PRECISE id result = fresh(name);
  return result;
}

int main(void) {
  @autoreleasepool {
    /* A result that the caller claims never enters the pool. */
    { PRECISE id claimed = fresh('a'); }
    CHECK_DEALLOCS("a");
    fresh('b');
    CHECK_DEALLOCS("b");
    { PRECISE id claimed = forwarded('c'); }
    CHECK_DEALLOCS("c");

    shared = new_probe('d');
    { PRECISE id claimed = get_shared(); }
    shared = nil;
    CHECK_DEALLOCS("d");

    /* A caller without ARC claims nothing, and a later claim must not take its object away. */
    void *unclaimed = ((void *(*)(char))fresh)('e');
    CHECK(name_of((__bridge id)unclaimed) == 'e');
    { PRECISE id claimed = fresh('f'); }
    CHECK_DEALLOCS("f");
  }
  CHECK_DEALLOCS("e");
}
