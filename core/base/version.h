// The library's version. The C header repeats it, and the two are compared at compile time.
#ifndef TENON_CORE_BASE_VERSION_H_
#define TENON_CORE_BASE_VERSION_H_

namespace tenon {

inline constexpr int kVersionMajor = 0;
inline constexpr int kVersionMinor = 1;
inline constexpr int kVersionPatch = 0;

}  // namespace tenon

#endif  // TENON_CORE_BASE_VERSION_H_
