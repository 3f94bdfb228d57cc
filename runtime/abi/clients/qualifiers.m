#include "client.h"

static void strong_variables_end_in_reverse_order(void) {
  {
    PRECISE id first = new_probe('a');
    PRECISE id second = new_probe('b');
    PRECISE id alias = first;
    first = new_probe('c');
    CHECK_DEALLOCS("");
  }
  CHECK_DEALLOCS("abc");
}

static void weak_variables_are_zeroed(void) {
  __weak id observer;
  {
    PRECISE id owner = new_probe('a');
    observer = owner;
    __weak id copy = observer;
    CHECK(name_of(copy) == 'a');
  }
  CHECK_DEALLOCS("a");
  CHECK(observer == nil);
}

static void unsafe_variables_are_not_counted(void) {
  PRECISE id owner = new_probe('a');
  __unsafe_unretained id plain = owner;
  CHECK(_objc_rootRetainCount(plain) == 1);
}

struct pair {
  id owner;
  __weak id observer;
};

static NOINLINE struct pair make_pair(void) {
  struct pair pair = {new_probe('s'), nil};
  pair.observer = pair.owner;
  return pair;
}

static void structs_copy_and_move_their_fields(void) {
  struct pair original = make_pair();
  struct pair copy = original;
  original.owner = nil;
  CHECK(name_of(original.observer) == 's');
  copy.owner = nil;
  CHECK(original.observer == nil && copy.observer == nil);
}

int main(void) {
  strong_variables_end_in_reverse_order();
  weak_variables_are_zeroed();
  unsafe_variables_are_not_counted();
  CHECK_DEALLOCS("a");
  structs_copy_and_move_their_fields();
  CHECK_DEALLOCS("s");
}
