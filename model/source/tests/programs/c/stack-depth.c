// Code that guards its recursion sees the stack shrink.
#include <assert.h>
#include <pthread.h>

static size_t get_remaining_size(int depth) {
    if (depth > 0) return get_remaining_size(depth - 1);
    char *top = pthread_get_stackaddr_np(pthread_self());
    return pthread_get_stacksize_np(pthread_self()) - (top - (char *)__builtin_frame_address(0));
}

int main(void) {
    assert(get_remaining_size(10) < get_remaining_size(0));
    assert(get_remaining_size(10) > 256 * 1024 && get_remaining_size(0) < 512 * 1024);
}
