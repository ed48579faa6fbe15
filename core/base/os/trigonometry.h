// The C library's circular functions, right for angles of any size.
#ifndef TENON_CORE_BASE_OS_TRIGONOMETRY_H_
#define TENON_CORE_BASE_OS_TRIGONOMETRY_H_

#include <cmath>

#ifdef __MINGW64__
// MinGW's own use the x87's instructions, which know pi to only 66 bits. These are the system's.
extern "C" double (*__imp_sin)(double), (*__imp_cos)(double), (*__imp_tan)(double);
#endif

namespace tenon::os {

#ifdef __MINGW64__
inline double Sin(double x) { return __imp_sin(x); }
inline double Cos(double x) { return __imp_cos(x); }
inline double Tan(double x) { return __imp_tan(x); }
#else
inline double Sin(double x) { return std::sin(x); }
inline double Cos(double x) { return std::cos(x); }
inline double Tan(double x) { return std::tan(x); }
#endif

}  // namespace tenon::os

#endif  // TENON_CORE_BASE_OS_TRIGONOMETRY_H_
