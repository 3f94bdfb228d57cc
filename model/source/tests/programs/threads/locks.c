// Locks exclude each other's holders, and each misuse is a finding.
// variants: EXCLUSION READERS_OVERLAP READ_BEHIND_WRITER INVERSION RELOCK FOREIGN_UNLOCK EXTRA_UNLOCK FREED_BEFORE_UNLOCK FREED_BEFORE_LOCK TRYLOCK_FAILS UNINITIALIZED
#include <assert.h>
#include <dispatch/dispatch.h>
#include <os/lock.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t shared = PTHREAD_RWLOCK_INITIALIZER;
static os_unfair_lock unfair = OS_UNFAIR_LOCK_INIT;
static int counts[3];
static atomic_int flag;

static void run_both(dispatch_block_t first, dispatch_block_t second) {
    dispatch_apply(2, DISPATCH_APPLY_AUTO, ^(size_t index) { (index ? second : first)(); });
}

int main(void) {
#if EXCLUSION
    dispatch_block_t increment = ^{
        pthread_mutex_lock(&mutex), counts[0]++, pthread_mutex_unlock(&mutex);
        pthread_rwlock_wrlock(&shared), counts[1]++, pthread_rwlock_unlock(&shared);
        os_unfair_lock_lock(&unfair), counts[2]++, os_unfair_lock_unlock(&unfair);
    };
    run_both(increment, increment);
    assert(counts[0] + counts[1] + counts[2] == 6);
#elif READERS_OVERLAP
    // expect(READERS_OVERLAP): assertion
    dispatch_block_t increment = ^{ pthread_rwlock_rdlock(&shared), counts[0]++, pthread_rwlock_unlock(&shared); };
    run_both(increment, increment);
    assert(counts[0] == 2);
#elif READ_BEHIND_WRITER
    // expect(READ_BEHIND_WRITER): deadlock
    run_both(^{ pthread_rwlock_rdlock(&shared), pthread_rwlock_rdlock(&shared), pthread_rwlock_unlock(&shared), pthread_rwlock_unlock(&shared); },
             ^{ pthread_rwlock_wrlock(&shared), pthread_rwlock_unlock(&shared); });
#elif INVERSION
    // expect(INVERSION): deadlock
    // message(INVERSION): the lock `unfair`
    run_both(^{ pthread_mutex_lock(&mutex), os_unfair_lock_lock(&unfair), os_unfair_lock_unlock(&unfair), pthread_mutex_unlock(&mutex); },
             ^{ os_unfair_lock_lock(&unfair), pthread_mutex_lock(&mutex), pthread_mutex_unlock(&mutex), os_unfair_lock_unlock(&unfair); });
#elif RELOCK
    // expect(RELOCK): deadlock
    os_unfair_lock_lock(&unfair);
    os_unfair_lock_lock(&unfair); // fault(RELOCK)
#elif FOREIGN_UNLOCK
    // expect(FOREIGN_UNLOCK): bad-unlock
    os_unfair_lock_lock(&unfair);
    run_both(^{}, ^{ os_unfair_lock_unlock(&unfair); });
#elif EXTRA_UNLOCK
    // expect(EXTRA_UNLOCK): bad-unlock
    pthread_rwlock_unlock(&shared);
#elif FREED_BEFORE_UNLOCK
    // expect(FREED_BEFORE_UNLOCK): use-after-free
    os_unfair_lock *lock = calloc(1, sizeof *lock);
    run_both(^{ os_unfair_lock_lock(lock), flag = 1, os_unfair_lock_unlock(lock); }, ^{ while (!flag) {} free(lock); });
#elif FREED_BEFORE_LOCK
    // expect(FREED_BEFORE_LOCK): use-after-free
    pthread_mutex_t *lock = malloc(sizeof *lock);
    pthread_mutex_init(lock, NULL);
    run_both(^{ pthread_mutex_lock(lock), pthread_mutex_unlock(lock); }, ^{ free(lock); });
#elif TRYLOCK_FAILS
    // expect(TRYLOCK_FAILS): assertion
    run_both(^{ pthread_mutex_lock(&mutex), pthread_mutex_unlock(&mutex); },
             ^{ assert(pthread_mutex_trylock(&mutex) == 0), pthread_mutex_unlock(&mutex); });
#elif UNINITIALIZED
    // expect(UNINITIALIZED): crash
    os_unfair_lock_lock(malloc(sizeof unfair));
#endif
}
