#include "client.h"

/* Not static, so that the optimizer must really copy the blocks. */
int (^count)(void);
void (^replace)(char);
char (^peek)(void);

static NOINLINE void share_variables(void) {
  __block int calls = 10;
  __block id object = new_probe('a');
  __block __weak id observer = object;
  int *on_stack = &calls;

  count = ^{ return ++calls; };
  replace = ^(char name) {
    calls = 0;
    object = new_probe(name);
  };
  peek = ^{ return name_of(observer); };

  CHECK(&calls != on_stack);
  CHECK(count() == 11 && calls == 11);
}

static NOINLINE void a_variable_that_never_moves_ends_with_its_scope(void) {
  __block id object = new_probe('s');
  ^{ object = new_probe('t'); }();
  CHECK_DEALLOCS("s");
}

int main(void) {
  share_variables();
  CHECK(count() == 12 && peek() == 'a');
  replace('b');
  CHECK_DEALLOCS("a");
  CHECK(count() == 1 && peek() == 0);
  replace = 0;
  CHECK_DEALLOCS("b");
  count = 0;
  peek = 0;

  a_variable_that_never_moves_ends_with_its_scope();
  CHECK_DEALLOCS("t");
}
