// variants: SUCCESS FAILURE IMMEDIATE
// expect(SUCCESS): clean
// expect(FAILURE): crash
// message(FAILURE): exits with status 1
// expect(IMMEDIATE): crash
// message(IMMEDIATE): exits with status -3
#include <stdlib.h>

int main(void) {
#if SUCCESS
    exit(EXIT_SUCCESS);
#elif FAILURE
    exit(EXIT_FAILURE); // fault(FAILURE)
#else
    _Exit(-3); // fault(IMMEDIATE)
#endif
}
