// The locks behind @synchronized.
#pragma once
#include <objc/objc.h>

enum { OBJC_SYNC_SUCCESS = 0, OBJC_SYNC_NOT_OWNING_THREAD_ERROR = -1 };
int objc_sync_enter(id);
int objc_sync_exit(id);
