// The umbrella header of Core Foundation, with the C headers that programs expect it to include.
#pragma once
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include <Block.h>
#include <CoreFoundation/CFBase.h>
#include <CoreFoundation/Collections.h>
#include <CoreFoundation/RunLoops.h>
#include <CoreFoundation/Values.h>
#include <dispatch/dispatch.h>
