// Unified logging. os_log_with_type is a variadic function here, where Apple's is a macro that packs a buffer.
#pragma once
#include <os/object.h>

OS_OBJECT_DECL(os_log);
typedef enum : uint8_t { OS_LOG_TYPE_DEFAULT = 0, OS_LOG_TYPE_INFO = 1, OS_LOG_TYPE_DEBUG = 2, OS_LOG_TYPE_ERROR = 0x10, OS_LOG_TYPE_FAULT = 0x11 } os_log_type_t;
extern const os_log_t _os_log_default;
extern const os_log_t _os_log_disabled;
#define OS_LOG_DEFAULT _os_log_default
#define OS_LOG_DISABLED _os_log_disabled

OS_OBJECT_RETURNS_RETAINED os_log_t os_log_create(const char *subsystem, const char *category);
bool os_log_type_enabled(os_log_t, os_log_type_t);
void os_log_with_type(os_log_t, os_log_type_t, const char *format, ...);
#define os_log(log, ...) os_log_with_type(log, OS_LOG_TYPE_DEFAULT, __VA_ARGS__)
#define os_log_info(log, ...) os_log_with_type(log, OS_LOG_TYPE_INFO, __VA_ARGS__)
#define os_log_debug(log, ...) os_log_with_type(log, OS_LOG_TYPE_DEBUG, __VA_ARGS__)
#define os_log_error(log, ...) os_log_with_type(log, OS_LOG_TYPE_ERROR, __VA_ARGS__)
#define os_log_fault(log, ...) os_log_with_type(log, OS_LOG_TYPE_FAULT, __VA_ARGS__)
