// A signal wakes any one waiter, or none if none waits, and a wait may end spuriously.
// variants: CORRECT NO_LOOP NO_PREDICATE ONE_SIGNAL NEWEST_WAKES
// expect(NO_LOOP): assertion
// expect(NO_PREDICATE): deadlock
// expect(ONE_SIGNAL): deadlock
// expect(NEWEST_WAKES): assertion
#include <assert.h>
#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER, arrival = PTHREAD_COND_INITIALIZER;
static int is_ready, waiter_count;

static void *wait_until_ready(void *argument) {
    pthread_mutex_lock(&mutex);
#if NO_LOOP
    if (!is_ready) pthread_cond_wait(&condition, &mutex);
    assert(is_ready); // fault(NO_LOOP)
#elif NO_PREDICATE
    pthread_cond_wait(&condition, &mutex);
#elif NEWEST_WAKES
    int index = waiter_count++;
    pthread_cond_signal(&arrival);
    // A wait with a timeout has no spurious wake-up.
    int error = pthread_cond_timedwait_relative_np(&condition, &mutex, &(struct timespec){1, 0});
    assert(error || index == 0); // fault(NEWEST_WAKES)
#else
    while (!is_ready) pthread_cond_wait(&condition, &mutex);
#endif
    pthread_mutex_unlock(&mutex);
    return NULL;
}

int main(void) {
    pthread_t threads[2];
    for (int index = 0; index < 2; index++) pthread_create(&threads[index], NULL, wait_until_ready, NULL);
    pthread_mutex_lock(&mutex);
#if NEWEST_WAKES
    while (waiter_count < 2) pthread_cond_wait(&arrival, &mutex);
#endif
    is_ready = 1;
#if ONE_SIGNAL || NEWEST_WAKES
    pthread_cond_signal(&condition);
#else
    pthread_cond_broadcast(&condition);
#endif
    pthread_mutex_unlock(&mutex);
    for (int index = 0; index < 2; index++) pthread_join(threads[index], NULL);
}
