#include "client.h"

int main(void) {
  void *escaped;
  {
    PRECISE id object = new_probe('a');
    void *borrowed = (__bridge void *)object;
    CHECK(_objc_rootRetainCount((__bridge id)borrowed) == 1);
    escaped = (__bridge_retained void *)object;
  }
  CHECK_DEALLOCS("");
  CHECK(name_of((__bridge id)escaped) == 'a');
  {
    PRECISE id adopted = (__bridge_transfer id)escaped;
    CHECK(_objc_rootRetainCount(adopted) == 1);
  }
  CHECK_DEALLOCS("a");
}
