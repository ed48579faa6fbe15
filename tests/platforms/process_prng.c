// Built as bcryptprimitives.dll, which Rust's standard library needs and Wine 8 lacks.
#include <stddef.h>

// RtlGenRandom, under the name that advapi32 exports.
unsigned char SystemFunction036(void* bytes, unsigned long size);

int ProcessPrng(void* bytes, size_t size) { return SystemFunction036(bytes, (unsigned long)size); }
