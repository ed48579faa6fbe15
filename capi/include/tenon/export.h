// Marks the functions that the library exports.
#ifndef TENON_EXPORT_H_
#define TENON_EXPORT_H_

// On Windows, a program that links the DLL may define TENON_SHARED, which spares each call a jump.
#if defined(_WIN32) && defined(TENON_SHARED)
#define TENON_API __declspec(dllimport)
#elif defined(_WIN32) || !defined(__GNUC__)
#define TENON_API
#else
#define TENON_API __attribute__((visibility("default")))
#endif

#endif  // TENON_EXPORT_H_
