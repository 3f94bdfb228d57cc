// The umbrella header of Foundation.
#pragma once
#include <assert.h>
#include <dispatch/dispatch.h>
#include <stdio.h>

#import <Foundation/Temporary.h>
