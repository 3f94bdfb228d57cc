#include "client.h"

typedef char (^Namer)(void);

static NOINLINE Namer capture_strong(id object) {
  return ^{ return name_of(object); };
}

static NOINLINE Namer capture_weak(id object) {
  __weak id observer = object;
  return ^{ return name_of(observer); };
}

static NOINLINE Namer capture_block(Namer inner) {
  return ^{ return inner(); };
}

static void a_block_owns_its_strong_captures(void) {
  @autoreleasepool {
    PRECISE Namer outer = capture_block(capture_strong(new_probe('a')));
    CHECK(outer() == 'a');
    CHECK_DEALLOCS("");
  }
  CHECK_DEALLOCS("a");
}

static void a_weak_capture_is_zeroed(void) {
  @autoreleasepool {
    PRECISE Namer namer;
    {
      PRECISE id object = new_probe('a');
      namer = capture_weak(object);
      CHECK(namer() == 'a');
    }
    CHECK_DEALLOCS("a");
    CHECK(namer() == 0);
  }
}

static void a_weak_reference_to_a_block_is_zeroed_unless_it_is_global(void) {
  __weak Namer on_heap, global;
  @autoreleasepool {
    PRECISE Namer first = capture_strong(new_probe('a'));
    PRECISE Namer second = ^{ return (char)'g'; };
    on_heap = first;
    global = second;
    CHECK(on_heap() == 'a');
  }
  CHECK_DEALLOCS("a");
  CHECK(!on_heap && global() == 'g');
}

static void a_block_reports_its_size_and_signature_with_or_without_helpers(void) {
  PRECISE Namer with_helpers = capture_strong(nil);
  PRECISE int (^without_helpers)(int) = ^(int number) { return number; };
  CHECK(Block_size((__bridge void *)with_helpers) == 40);
  CHECK(Block_size((__bridge void *)without_helpers) == 32);
  CHECK(strcmp(_Block_signature((__bridge void *)with_helpers), "c8@?0") == 0);
  CHECK(strcmp(_Block_signature((__bridge void *)without_helpers), "i12@?0i8") == 0);
}

int main(void) {
  a_block_reports_its_size_and_signature_with_or_without_helpers();
  a_block_owns_its_strong_captures();
  a_weak_capture_is_zeroed();
  a_weak_reference_to_a_block_is_zeroed_unless_it_is_global();
}
