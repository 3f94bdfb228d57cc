// Mach time, threads, host information and semaphores.
#pragma once
#include <sys/types.h>

typedef int kern_return_t, boolean_t, integer_t;
typedef unsigned natural_t, mach_msg_type_number_t;
typedef uintptr_t vm_size_t, vm_offset_t, vm_address_t;
typedef mach_port_t host_t, task_t, thread_t, semaphore_t;
typedef struct mach_timebase_info { uint32_t numer, denom; } mach_timebase_info_data_t, *mach_timebase_info_t;
typedef integer_t *host_info_t, host_flavor_t, cpu_type_t, cpu_subtype_t, cpu_threadtype_t;
typedef struct __attribute__((packed, aligned(4))) host_basic_info {
    integer_t max_cpus, avail_cpus;
    natural_t memory_size;
    cpu_type_t cpu_type;
    cpu_subtype_t cpu_subtype;
    cpu_threadtype_t cpu_threadtype;
    integer_t physical_cpu, physical_cpu_max, logical_cpu, logical_cpu_max;
    uint64_t max_mem;
} host_basic_info_data_t, *host_basic_info_t;
#define HOST_BASIC_INFO 1
#define HOST_BASIC_INFO_COUNT ((mach_msg_type_number_t)(sizeof(host_basic_info_data_t) / sizeof(integer_t)))
#define KERN_SUCCESS 0
#define KERN_INVALID_ARGUMENT 4
#define KERN_FAILURE 5
#define MACH_PORT_NULL 0
#define SYNC_POLICY_FIFO 0
#define PAGE_SIZE vm_page_size
#define NSEC_PER_SEC 1000000000ull
#define NSEC_PER_MSEC 1000000ull
#define NSEC_PER_USEC 1000ull
#define USEC_PER_SEC 1000000ull
extern vm_size_t vm_page_size;

uint64_t mach_absolute_time(void);
uint64_t mach_approximate_time(void);
uint64_t mach_continuous_time(void);
kern_return_t mach_timebase_info(mach_timebase_info_t);
kern_return_t mach_wait_until(uint64_t deadline);
host_t mach_host_self(void);
kern_return_t host_info(host_t, host_flavor_t, host_info_t, mach_msg_type_number_t *);
mach_port_t mach_task_self(void);
mach_port_t mach_thread_self(void);
kern_return_t mach_port_deallocate(task_t, mach_port_t);
kern_return_t semaphore_create(task_t, semaphore_t *, int policy, int value);
kern_return_t semaphore_destroy(task_t, semaphore_t);
kern_return_t semaphore_signal(semaphore_t);
kern_return_t semaphore_wait(semaphore_t);
