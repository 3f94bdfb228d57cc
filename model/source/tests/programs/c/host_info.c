// `host_info` describes the same device as `sysconf`, and writes at most `count` words.
#include <assert.h>
#include <mach/host_info.h>
#include <mach/mach_host.h>
#include <unistd.h>

int main(void) {
    host_basic_info_data_t info = {0};
    mach_msg_type_number_t count = 4;
    assert(host_info(mach_host_self(), HOST_BASIC_INFO, (host_info_t)&info, &count) == KERN_FAILURE);
    count = 6;
    assert(host_info(mach_host_self(), HOST_BASIC_INFO, (host_info_t)&info, &count) == KERN_SUCCESS);
    assert(count == 5 && info.max_cpus == sysconf(_SC_NPROCESSORS_CONF) && info.logical_cpu == 0);
    count = HOST_BASIC_INFO_COUNT;
    assert(host_info(MACH_PORT_NULL, HOST_BASIC_INFO, (host_info_t)&info, &count) == KERN_INVALID_ARGUMENT);
    assert(host_info(mach_host_self(), HOST_BASIC_INFO, (host_info_t)&info, &count) == KERN_SUCCESS);
    assert(count == 12 && info.logical_cpu == info.max_cpus && info.max_mem == 4ull << 30);
}
