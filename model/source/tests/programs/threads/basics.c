// The results and error codes of threads, locks, atomics and clocks.
// variants: THREADS KEYS LOCKS ATOMICS CLOCKS SEMAPHORES
#include <assert.h>
#include <dispatch/dispatch.h>
#include <errno.h>
#include <libkern/OSAtomic.h>
#include <mach/mach.h>
#include <os/lock.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_key_t key;
static int count;

static void exit_with(void *result) { pthread_exit(result); }
static void *run_named(void *argument) {
    char name[4];
    assert(!pthread_main_np() && pthread_setname_np("worker") == 0);
    assert(pthread_getname_np(pthread_self(), name, sizeof name) == 0 && strcmp(name, "wor") == 0);
    exit_with(pthread_self());
    abort();
}
static void *set_key(void *value) {
    assert(!pthread_getspecific(key) && pthread_setspecific(key, value) == 0 && pthread_getspecific(key) == value);
    return NULL;
}
static void destroy_value(void *value) {
    assert(!pthread_getspecific(key));
    if (++count == 1) pthread_setspecific(key, value);
    else free(value);
}
static void increment(void) { count++; }
static void *post(void *semaphore) {
    count++;
    sem_post(semaphore);
    return NULL;
}

int main(void) {
    pthread_t thread;
#if THREADS
    void *result;
    assert(pthread_create(&thread, NULL, run_named, NULL) == 0 && pthread_join(thread, &result) == 0);
    assert(pthread_equal(result, thread) && !pthread_equal(thread, pthread_self()));
    assert(pthread_join(thread, NULL) == ESRCH && pthread_join(pthread_self(), NULL) == EDEADLK);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    assert(pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED) == 0);
    assert(pthread_attr_setstacksize(&attributes, 100) == EINVAL);
    pthread_create(&thread, &attributes, run_named, NULL);
    assert(pthread_join(thread, NULL) != 0);
    pthread_create(&thread, NULL, run_named, NULL);
    assert(pthread_detach(thread) == 0 && pthread_detach(thread) != 0);
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, increment);
    pthread_once(&once, increment);
    assert(count == 1);
    pthread_exit(NULL);
#elif KEYS
    assert(pthread_setspecific(key, &count) == EINVAL && pthread_key_create(&key, destroy_value) == 0);
    set_key(malloc(1));
    pthread_create(&thread, NULL, set_key, malloc(1));
    pthread_join(thread, NULL);
    assert(count == 2);
    pthread_t main_thread = pthread_self();
    dispatch_async(dispatch_get_global_queue(0, 0), ^{
        set_key(malloc(1));
        assert(pthread_self() == pthread_self() && pthread_self() != main_thread);
        assert(mach_thread_self() == pthread_mach_thread_np(pthread_self()));
        assert(mach_thread_self() != pthread_mach_thread_np(main_thread));
    });
#elif LOCKS
    pthread_mutex_t normal = PTHREAD_MUTEX_INITIALIZER, checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER, recursive;
    assert(pthread_mutex_trylock(&normal) == 0 && pthread_mutex_trylock(&normal) == EBUSY);
    assert(pthread_mutex_destroy(&normal) == EBUSY && pthread_mutex_unlock(&normal) == 0);
    assert(pthread_mutex_destroy(&normal) == 0 && pthread_mutex_lock(&normal) == EINVAL);
    assert(pthread_mutex_unlock(&checked) == EPERM && pthread_mutex_lock(&checked) == 0);
    assert(pthread_mutex_lock(&checked) == EDEADLK);
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    struct timespec deadline = {time(NULL) + 2, 0};
    assert(pthread_cond_signal(&condition) == 0 && pthread_cond_timedwait(&condition, &checked, &deadline) == ETIMEDOUT);
    assert(time(NULL) == deadline.tv_sec && pthread_mutex_unlock(&checked) == 0);
    assert(pthread_cond_wait(&condition, &checked) == EPERM && pthread_cond_destroy(&condition) == 0);
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&recursive, &attributes);
    assert(pthread_mutex_lock(&recursive) + pthread_mutex_lock(&recursive) + pthread_mutex_trylock(&recursive) == 0);
    for (int index = 0; index < 3; index++) assert(pthread_mutex_unlock(&recursive) == 0);
    pthread_rwlock_t shared = PTHREAD_RWLOCK_INITIALIZER;
    assert(pthread_rwlock_rdlock(&shared) + pthread_rwlock_tryrdlock(&shared) == 0 && pthread_rwlock_trywrlock(&shared) == EBUSY);
    assert(pthread_rwlock_unlock(&shared) + pthread_rwlock_unlock(&shared) + pthread_rwlock_wrlock(&shared) == 0);
    assert(pthread_rwlock_rdlock(&shared) == EDEADLK && pthread_rwlock_destroy(&shared) == EBUSY);
    // A lock that is freed while it is held leaves nothing at its address.
    for (int index = 0; index < 2; index++) {
        os_unfair_lock *lock = calloc(1, sizeof *lock);
        os_unfair_lock_assert_not_owner(lock);
        os_unfair_lock_lock(lock);
        assert(!os_unfair_lock_trylock(lock));
        free(lock);
    }
    OSSpinLock spin_lock = OS_SPINLOCK_INIT;
    assert(OSSpinLockTry(&spin_lock) && !OSSpinLockTry(&spin_lock));
    OSSpinLockUnlock(&spin_lock);
#elif ATOMICS
    int32_t small = 0;
    int64_t large = INT32_MAX;
    uint32_t bits = 6;
    assert(OSAtomicDecrement32(&small) == -1 && OSAtomicAdd32Barrier(-2, &small) == -3 && OSAtomicIncrement64(&large) == 1ll << 31);
    assert(!OSAtomicCompareAndSwap32(3, 0, &small) && OSAtomicCompareAndSwapIntBarrier(-3, 5, &small) && small == 5);
    assert(OSAtomicOr32Orig(1, &bits) == 6 && OSAtomicAnd32(5, &bits) == 5 && OSAtomicXor32Barrier(5, &bits) == 0);
    assert(!OSAtomicTestAndSet(9, &bits) && bits == 0x4000 && OSAtomicTestAndClearBarrier(9, &bits) && bits == 0);
    OSMemoryBarrier();
    OSQueueHead head = OS_ATOMIC_QUEUE_INIT;
    void *links[2];
    OSAtomicEnqueue(&head, &links[0], 0);
    OSAtomicEnqueue(&head, &links[1], 0);
    assert(OSAtomicDequeue(&head, 0) == &links[1] && OSAtomicDequeue(&head, 0) == &links[0] && !OSAtomicDequeue(&head, 0));
#elif CLOCKS
    mach_timebase_info_data_t timebase;
    mach_timebase_info(&timebase);
    uint64_t start = mach_absolute_time();
    sleep(1);
    usleep(500000);
    nanosleep(&(struct timespec){1, 0}, NULL);
    assert((mach_absolute_time() - start) * timebase.numer / timebase.denom / NSEC_PER_MSEC == 2500);
    assert(nanosleep(&(struct timespec){0, -1}, NULL) == -1 && errno == EINVAL);
    struct timeval coarse;
    struct timespec fine;
    gettimeofday(&coarse, NULL);
    clock_gettime(CLOCK_REALTIME, &fine);
    assert(coarse.tv_sec == time(NULL) && coarse.tv_sec == fine.tv_sec && coarse.tv_usec / 1000 == fine.tv_nsec / NSEC_PER_MSEC);
#elif SEMAPHORES
    assert(sem_open("name", 0) == SEM_FAILED && errno == ENOENT);
    sem_t *named = sem_open("name", O_CREAT, 0600, 1), unnamed;
    assert(sem_open("name", 0) == named && sem_trywait(named) == 0 && sem_trywait(named) == -1 && errno == EAGAIN);
    pthread_create(&thread, NULL, post, named);
    assert(sem_wait(named) == 0 && count == 1 && sem_close(named) + sem_unlink("name") == 0);
    assert(sem_init(&unnamed, 0, 1) == -1 && errno == ENOSYS && sem_wait(&unnamed) == -1 && errno == EBADF);
#endif
}
