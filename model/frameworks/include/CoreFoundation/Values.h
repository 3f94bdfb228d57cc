// Core Foundation's strings, numbers, data, dates and identifiers.
#pragma once
#include <CoreFoundation/Collections.h>

typedef const struct CF_BRIDGED_TYPE(NSNumber) __CFNumber *CFNumberRef;
typedef const struct CF_BRIDGED_TYPE(NSNumber) __CFBoolean *CFBooleanRef;
typedef const struct CF_BRIDGED_TYPE(NSData) __CFData *CFDataRef;
typedef struct CF_BRIDGED_MUTABLE_TYPE(NSMutableData) __CFData *CFMutableDataRef;
typedef const struct CF_BRIDGED_TYPE(NSDate) __CFDate *CFDateRef;
typedef const struct CF_BRIDGED_TYPE(id) __CFUUID *CFUUIDRef;

#define CFSTR(text) ((CFStringRef)__builtin___CFStringMakeConstantString("" text ""))
typedef UInt32 CFStringEncoding;
enum : CFStringEncoding { kCFStringEncodingMacRoman = 0, kCFStringEncodingUnicode = 0x100, kCFStringEncodingUTF16 = 0x100, kCFStringEncodingISOLatin1 = 0x201, kCFStringEncodingASCII = 0x600, kCFStringEncodingUTF8 = 0x08000100 };
typedef enum : CFOptionFlags { kCFCompareCaseInsensitive = 1, kCFCompareBackwards = 4, kCFCompareAnchored = 8, kCFCompareNumerically = 64 } CFStringCompareFlags;
typedef enum : CFIndex {
    kCFNumberSInt8Type = 1,
    kCFNumberSInt16Type,
    kCFNumberSInt32Type,
    kCFNumberSInt64Type,
    kCFNumberFloat32Type,
    kCFNumberFloat64Type,
    kCFNumberCharType,
    kCFNumberShortType,
    kCFNumberIntType,
    kCFNumberLongType,
    kCFNumberLongLongType,
    kCFNumberFloatType,
    kCFNumberDoubleType,
    kCFNumberCFIndexType,
    kCFNumberNSIntegerType,
    kCFNumberCGFloatType,
} CFNumberType;
extern const CFBooleanRef kCFBooleanTrue;
extern const CFBooleanRef kCFBooleanFalse;
extern const CFTimeInterval kCFAbsoluteTimeIntervalSince1970;
extern const CFStringRef kCFBundleExecutableKey;
extern const CFStringRef kCFBundleIdentifierKey;
extern const CFStringRef kCFBundleNameKey;
extern const CFStringRef kCFBundleVersionKey;

CF_IMPLICIT_BRIDGING_ENABLED
CFTypeID CFStringGetTypeID(void);
CFStringRef CFStringCreateWithCString(CFAllocatorRef, const char *, CFStringEncoding);
CFStringRef CFStringCreateWithBytes(CFAllocatorRef, const UInt8 *, CFIndex length, CFStringEncoding, Boolean isExternal);
CFStringRef CFStringCreateWithCharacters(CFAllocatorRef, const UniChar *, CFIndex length);
CFStringRef CFStringCreateWithFormat(CFAllocatorRef, CFDictionaryRef options, CFStringRef format, ...) CF_FORMAT_FUNCTION(3, 4);
CFStringRef CFStringCreateWithSubstring(CFAllocatorRef, CFStringRef, CFRange);
CFStringRef CFStringCreateCopy(CFAllocatorRef, CFStringRef);
CFMutableStringRef CFStringCreateMutable(CFAllocatorRef, CFIndex capacity);
CFMutableStringRef CFStringCreateMutableCopy(CFAllocatorRef, CFIndex capacity, CFStringRef);
CFIndex CFStringGetLength(CFStringRef);
UniChar CFStringGetCharacterAtIndex(CFStringRef, CFIndex);
void CFStringGetCharacters(CFStringRef, CFRange, UniChar *buffer);
Boolean CFStringGetCString(CFStringRef, char *buffer, CFIndex size, CFStringEncoding);
const char *CFStringGetCStringPtr(CFStringRef, CFStringEncoding);
CFIndex CFStringGetMaximumSizeForEncoding(CFIndex length, CFStringEncoding);
CFComparisonResult CFStringCompare(CFStringRef, CFStringRef, CFStringCompareFlags);
Boolean CFStringHasPrefix(CFStringRef, CFStringRef prefix);
Boolean CFStringHasSuffix(CFStringRef, CFStringRef suffix);
Boolean CFStringTransform(CFMutableStringRef, CFRange *, CFStringRef transform, Boolean isReversed);
void CFStringAppend(CFMutableStringRef, CFStringRef);
void CFStringAppendCString(CFMutableStringRef, const char *, CFStringEncoding);
void CFStringAppendCharacters(CFMutableStringRef, const UniChar *, CFIndex length);
CFStringEncoding CFStringConvertNSStringEncodingToEncoding(unsigned long);
unsigned long CFStringConvertEncodingToNSStringEncoding(CFStringEncoding);
CFStringRef CFURLCreateStringByAddingPercentEscapes(CFAllocatorRef, CFStringRef, CFStringRef unescaped, CFStringRef escaped, CFStringEncoding);
CFStringRef CFURLCreateStringByReplacingPercentEscapes(CFAllocatorRef, CFStringRef, CFStringRef escaped);
CFStringRef CFURLCreateStringByReplacingPercentEscapesUsingEncoding(CFAllocatorRef, CFStringRef, CFStringRef escaped, CFStringEncoding);

CFTypeID CFNumberGetTypeID(void);
CFNumberRef CFNumberCreate(CFAllocatorRef, CFNumberType, const void *value);
CFNumberType CFNumberGetType(CFNumberRef);
Boolean CFNumberGetValue(CFNumberRef, CFNumberType, void *value);
Boolean CFNumberIsFloatType(CFNumberRef);
CFTypeID CFBooleanGetTypeID(void);
Boolean CFBooleanGetValue(CFBooleanRef);

CFTypeID CFDataGetTypeID(void);
CFDataRef CFDataCreate(CFAllocatorRef, const UInt8 *, CFIndex length);
CFDataRef CFDataCreateCopy(CFAllocatorRef, CFDataRef);
CFMutableDataRef CFDataCreateMutable(CFAllocatorRef, CFIndex capacity);
CFIndex CFDataGetLength(CFDataRef);
const UInt8 *CFDataGetBytePtr(CFDataRef);
UInt8 *CFDataGetMutableBytePtr(CFMutableDataRef);
void CFDataGetBytes(CFDataRef, CFRange, UInt8 *buffer);
CFMutableDataRef CFDataCreateMutableCopy(CFAllocatorRef, CFIndex capacity, CFDataRef);
void CFDataSetLength(CFMutableDataRef, CFIndex length);
void CFDataIncreaseLength(CFMutableDataRef, CFIndex count);
void CFDataReplaceBytes(CFMutableDataRef, CFRange, const UInt8 *, CFIndex length);
void CFDataDeleteBytes(CFMutableDataRef, CFRange);
void CFDataAppendBytes(CFMutableDataRef, const UInt8 *, CFIndex length);

CFTypeID CFDateGetTypeID(void);
CFAbsoluteTime CFAbsoluteTimeGetCurrent(void);
CFDateRef CFDateCreate(CFAllocatorRef, CFAbsoluteTime);
CFAbsoluteTime CFDateGetAbsoluteTime(CFDateRef);
CFComparisonResult CFDateCompare(CFDateRef, CFDateRef, void *context);

CFUUIDRef CFUUIDCreate(CFAllocatorRef);
CFUUIDRef CFUUIDCreateFromString(CFAllocatorRef, CFStringRef);
CFStringRef CFUUIDCreateString(CFAllocatorRef, CFUUIDRef);
CF_IMPLICIT_BRIDGING_DISABLED
