//! Correct uses of each synchronization primitive pass, and incorrect ones are found.

use archeck_foreign::Depth;

use crate::{DEPTHS, assert_clean, assert_diverges, build_variant, expect_divergence};

/// Setters and getters contend for the lock, and any of three threads may release `a` last.
const CONTENTION: &str = "class A { property p: strong atomic }
    strong a = new A
    a.p = new Object
    repeat 2 { thread { repeat 2 { a.p = new Object; use a.p } } }
    a = nil";
/// Either thread may release the object last.
const SHARED_RELEASE: &str = "strong a = new Object\nrepeat 2 { thread { use a } }\na = nil";

const DECLARATIONS: &str = "
    static pthread_mutex_t mutex, second;
    static pthread_cond_t condition;
    static pthread_rwlock_t rwlock;
    static pthread_spinlock_t spin;
    static mtx_t mtx;
    static cnd_t cnd;
    static sem_t sem;
    static atomic_int flag;
    static int is_held;
    #define ON_LOAD mtx_init(&mtx, mtx_timed), cnd_init(&cnd), sem_init(&sem, 0, 1), \\
        pthread_spin_init(&spin, 0)";

/// C statements that take and release the property lock.
struct Lock {
    read: &'static str,
    write: &'static str,
    unlock: &'static str,
}

impl Lock {
    const fn exclusive(lock: &'static str, unlock: &'static str) -> Self {
        Self { read: lock, write: lock, unlock }
    }

    fn to_overrides(&self) -> String {
        let [read, write, unlock] =
            [self.read, self.write, self.unlock].map(|it| it.replace('\n', " "));
        format!(
            "{DECLARATIONS}
            #define READ_LOCK {read}
            #define WRITE_LOCK {write}
            #define UNLOCK {unlock}\n"
        )
    }
}

const UNLOCK_MUTEX: &str = "pthread_mutex_unlock(&mutex)";
const UNLOCK_RWLOCK: &str = "pthread_rwlock_unlock(&rwlock)";
const READ_LOCK: &str = "pthread_rwlock_rdlock(&rwlock)";

/// With `lock`, the runtime is clean even if only the lock orders its releases, and a getter that
/// retains outside the lock is still found.
fn assert_lock_is_modelled(lock: &Lock) {
    let overrides = lock.to_overrides();
    assert_clean(&build_variant("NONE", &overrides, Depth::Calls), CONTENTION, "ordinary build");
    let locked =
        overrides.clone() + "#define BEFORE_RELEASE WRITE_LOCK\n#define AFTER_RELEASE UNLOCK";
    let relaxed = build_variant("RELEASE_IS_RELAXED", &locked, Depth::Accesses);
    assert_clean(&relaxed, CONTENTION, "instrumented build");
    let broken = build_variant("GETTER_RETAINS_AFTER_UNLOCK", &overrides, Depth::Accesses);
    expect_divergence(&broken, CONTENTION);
}

macro_rules! locks {
    ($($test:ident: $lock:expr;)*) => {$(
        #[test]
        fn $test() {
            assert_lock_is_modelled(&$lock);
        }
    )*};
}

locks! {
    mtx_trylock_is_modelled: Lock::exclusive(
        "for (int status; (status = mtx_trylock(&mtx));) if (status != thrd_busy) abort()",
        "mtx_unlock(&mtx)",
    );
    mtx_timedlock_is_modelled: Lock::exclusive(
        "for (int status; (status = mtx_timedlock(&mtx, get_deadline(1)));)
            if (status != thrd_timedout) abort()",
        "mtx_unlock(&mtx)",
    );
    a_long_timeout_outlasts_a_sleeping_holder: Lock::exclusive(
        "if (pthread_mutex_timedlock(&mutex, get_deadline(5000))) abort(); usleep(10)",
        UNLOCK_MUTEX,
    );
    a_trylock_never_blocks: Lock {
        read: "pthread_mutex_lock(&mutex), pthread_mutex_lock(&second)",
        write: "while (pthread_mutex_lock(&second), pthread_mutex_trylock(&mutex))
            pthread_mutex_unlock(&second), sched_yield()",
        unlock: "pthread_mutex_unlock(&second), pthread_mutex_unlock(&mutex)",
    };
    a_long_timeout_breaks_a_deadlock: Lock {
        read: "pthread_mutex_lock(&mutex), pthread_mutex_lock(&second)",
        write: "while (pthread_mutex_lock(&second),
                pthread_mutex_timedlock(&mutex, get_deadline(5000)))
            pthread_mutex_unlock(&second), sched_yield()",
        unlock: "pthread_mutex_unlock(&second), pthread_mutex_unlock(&mutex)",
    };
    a_spin_lock_is_modelled: Lock::exclusive(
        "if (pthread_spin_trylock(&spin)) pthread_spin_lock(&spin)",
        "pthread_spin_unlock(&spin)",
    );
    a_read_write_lock_is_modelled: Lock {
        read: READ_LOCK,
        write: "pthread_rwlock_wrlock(&rwlock)",
        unlock: UNLOCK_RWLOCK,
    };
    a_tried_read_write_lock_is_modelled: Lock {
        read: "while (pthread_rwlock_tryrdlock(&rwlock)) {}",
        write: "while (pthread_rwlock_trywrlock(&rwlock)) {}",
        unlock: UNLOCK_RWLOCK,
    };
    a_timed_read_write_lock_is_modelled: Lock {
        read: "while (pthread_rwlock_timedrdlock(&rwlock, get_deadline(1))) {}",
        write: "if (pthread_rwlock_timedwrlock(&rwlock, get_deadline(5000))) abort()",
        unlock: UNLOCK_RWLOCK,
    };
    a_semaphore_is_modelled: Lock {
        read: "while (sem_timedwait(&sem, get_deadline(1))) if (errno != ETIMEDOUT) abort()",
        write: "if (sem_trywait(&sem) && (errno != EAGAIN || sem_wait(&sem))) abort()",
        unlock: "sem_post(&sem)",
    };
    a_c11_condition_is_modelled: Lock {
        read: "mtx_lock(&mtx); while (is_held) cnd_timedwait(&cnd, &mtx, get_deadline(1));
            is_held = 1; mtx_unlock(&mtx)",
        write: "mtx_lock(&mtx); while (is_held) cnd_wait(&cnd, &mtx);
            is_held = 1; mtx_unlock(&mtx)",
        unlock: "mtx_lock(&mtx); is_held = 0; cnd_signal(&cnd); mtx_unlock(&mtx)",
    };
    a_posix_condition_is_modelled: Lock::exclusive(
        "pthread_mutex_lock(&mutex);
        for (struct timespec *deadline = get_deadline(5000); is_held;)
            if (pthread_cond_timedwait(&condition, &mutex, deadline)) abort();
        is_held = 1; pthread_mutex_unlock(&mutex)",
        "pthread_mutex_lock(&mutex); is_held = 0; pthread_mutex_unlock(&mutex);
        pthread_cond_broadcast(&condition)",
    );
    an_annotated_mutex_is_modelled: Lock::exclusive(
        "__tsan_mutex_pre_lock(&flag, 0);
        while (atomic_exchange_explicit(&flag, 1, memory_order_relaxed)) sched_yield();
        __tsan_mutex_post_lock(&flag, 0, 0)",
        "__tsan_mutex_pre_unlock(&flag, 0); atomic_store_explicit(&flag, 0, memory_order_relaxed);
        __tsan_mutex_post_unlock(&flag, 0)",
    );
}

#[test]
fn a_lock_that_does_not_exclude_is_found() {
    for lock in [
        Lock::exclusive(READ_LOCK, UNLOCK_RWLOCK),
        Lock::exclusive("sem_post(&sem), sem_wait(&sem)", ""),
        Lock::exclusive("int error = mtx_trylock(&mtx)", "if (!error) mtx_unlock(&mtx)"),
        Lock::exclusive(
            "int error = pthread_mutex_timedlock(&mutex, get_deadline(1))",
            "if (!error) pthread_mutex_unlock(&mutex)",
        ),
    ] {
        let runtime = build_variant("NONE", &lock.to_overrides(), Depth::Accesses);
        expect_divergence(&runtime, CONTENTION);
    }
}

fn override_release(before: &str, after: &str) -> String {
    format!("{DECLARATIONS}\n#define BEFORE_RELEASE {before}\n#define AFTER_RELEASE {after}")
}

#[test]
fn readers_share_a_lock_and_are_not_ordered_by_it() {
    let overrides =
        override_release("if (pthread_rwlock_tryrdlock(&rwlock)) abort()", UNLOCK_RWLOCK);
    for depth in DEPTHS {
        assert_clean(&build_variant("NONE", &overrides, depth), SHARED_RELEASE, "shared");
    }
    let runtime = build_variant("DEALLOC_SKIPS_ACQUIRE", &overrides, Depth::Accesses);
    assert_diverges(&runtime, SHARED_RELEASE, "with no order after its release");
}

#[test]
fn a_recursive_read_lock_deadlocks_only_if_writers_are_preferred() {
    let build = |initializer| {
        let overrides = format!(
            "static pthread_rwlock_t it = {initializer};
            #define READ_LOCK pthread_rwlock_rdlock(&it), pthread_rwlock_rdlock(&it), \\
                pthread_rwlock_unlock(&it)
            #define WRITE_LOCK pthread_rwlock_wrlock(&it)
            #define UNLOCK pthread_rwlock_unlock(&it)"
        );
        build_variant("NONE", &overrides, Depth::Calls)
    };
    assert_clean(&build("PTHREAD_RWLOCK_INITIALIZER"), CONTENTION, "readers preferred");
    let runtime = build("PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP");
    assert_diverges(&runtime, CONTENTION, "waits for ever");
}

#[test]
fn annotations_order_a_dealloc_only_if_their_addresses_match() {
    let build = |defect, before, after| {
        build_variant(defect, &override_release(before, after), Depth::Accesses)
    };
    let acquire = "if (before == 1) __tsan_acquire(&object->count)";
    assert_clean(&build("DEALLOC_SKIPS_ACQUIRE", "", acquire), SHARED_RELEASE, "acquire");
    let paired = build("RELEASE_IS_RELAXED", "__tsan_release(&flag)", "__tsan_acquire(&flag)");
    assert_clean(&paired, SHARED_RELEASE, "release");
    for runtime in [
        build("DEALLOC_SKIPS_ACQUIRE", "__tsan_release(&flag)", "__tsan_acquire(&is_held)"),
        build("RELEASE_IS_RELAXED", "", acquire),
    ] {
        assert_diverges(&runtime, SHARED_RELEASE, "with no order after its release");
    }
}

#[test]
fn a_signal_wakes_only_one_waiter() {
    // Each retain waits for the third.
    let build = |notify| {
        let overrides = format!(
            "{DECLARATIONS}
            #define ON_RETAIN pthread_mutex_lock(&mutex); \\
                if (++is_held == 3) pthread_cond_{notify}(&condition); \\
                while (is_held < 3) pthread_cond_wait(&condition, &mutex); \\
                pthread_mutex_unlock(&mutex)"
        );
        build_variant("NONE", &overrides, Depth::Calls)
    };
    let source = "repeat 3 { thread { manual a = new Object; retain a; release a; release a } }";
    assert_clean(&build("broadcast"), source, "broadcast");
    assert_diverges(&build("signal"), source, "a wake-up that no thread will send");
}

#[test]
fn a_sleep_advances_the_clock() {
    let overrides = "#define ON_RETAIN for (time_t end = time(0) + 60; time(0) < end;) sleep(1)";
    assert_clean(&build_variant("NONE", overrides, Depth::Calls), SHARED_RELEASE, "sleep");
}
