// Throwing and catching exceptions.
#pragma once
#include <objc/objc.h>

typedef void (*objc_uncaught_exception_handler)(id);
void objc_exception_throw(id) __dead2;
void objc_exception_rethrow(void) __dead2;
id objc_begin_catch(void *);
void objc_end_catch(void);
void objc_terminate(void) __dead2;
objc_uncaught_exception_handler objc_setUncaughtExceptionHandler(objc_uncaught_exception_handler);
