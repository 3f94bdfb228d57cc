#include "client.h"

static const ptrdiff_t PROPERTY = sizeof(Class);
static char key;

static ARCHECK_RETAINED id copy_in_upper_case(__unsafe_unretained id self, SEL selector) {
  (void)selector;
  return new_probe(name_of(self) - 'a' + 'A');
}

static void release_property(__unsafe_unretained id self, SEL selector) {
  objc_setProperty_nonatomic(self, selector, nil, PROPERTY);
}

static void exercise(Class cls) {
  PRECISE id owner = new_instance(cls, 'o');

  objc_setProperty_atomic(owner, 0, new_probe('a'), PROPERTY);
  CHECK(name_of(objc_getProperty(owner, 0, PROPERTY, true)) == 'a');
  objc_setProperty(owner, 0, PROPERTY, new_probe('b'), false, false);
  CHECK_DEALLOCS("a");

  PRECISE id original = new_instance(cls, 'c');
  objc_setProperty_atomic_copy(owner, 0, original, PROPERTY);
  CHECK_DEALLOCS("b");
  objc_setAssociatedObject(owner, &key, original, OBJC_ASSOCIATION_COPY_NONATOMIC);
  CHECK(name_of(objc_getAssociatedObject(owner, &key)) == 'C');
  objc_setAssociatedObject(owner, &key, new_probe('d'), OBJC_ASSOCIATION_RETAIN);
  CHECK_DEALLOCS("C");
}

int main(void) {
  const char *names[] = {"InIsa", "InTable", "InHeader"};
  for (int counting = 0; counting < 3; counting++) {
    Class cls = objc_allocateClassPair(probe_class(), names[counting], 0);
    CHECK(archeck_class_setCounting(cls, counting));
    class_addMethod(cls, sel_registerName("copy"), (IMP)copy_in_upper_case, "@@:");
    class_addMethod(cls, sel_registerName(".cxx_destruct"), (IMP)release_property, "v@:");
    objc_registerClassPair(cls);

    @autoreleasepool {
      exercise(cls);
    }
    /* The owner's dealloc, then its property, then its association. */
    CHECK_DEALLOCS("coCd");
  }
}
