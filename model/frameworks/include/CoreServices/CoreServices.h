// Uniform type identifiers. None of this is implemented.
#pragma once
#include <CoreFoundation/CoreFoundation.h>

extern const CFStringRef kUTTagClassFilenameExtension;
extern const CFStringRef kUTTagClassMIMEType;

CF_IMPLICIT_BRIDGING_ENABLED
Boolean UTTypeConformsTo(CFStringRef identifier, CFStringRef supertype);
CFStringRef UTTypeCopyPreferredTagWithClass(CFStringRef identifier, CFStringRef tagClass);
CFStringRef UTTypeCreatePreferredIdentifierForTag(CFStringRef tagClass, CFStringRef tag, CFStringRef supertype);
CF_IMPLICIT_BRIDGING_DISABLED
