// Recognises the files that people most often take for models that Tenon reads.
#ifndef TENON_CORE_FORMATS_COMMON_OTHER_FORMATS_H_
#define TENON_CORE_FORMATS_COMMON_OTHER_FORMATS_H_

#include <cstddef>
#include <string_view>

namespace tenon {

inline constexpr std::string_view kLfsSignature = "version https://git-lfs";

inline constexpr size_t kSignatureBytes = 64;

// What a file that starts with these bytes is, and what to do about it. Empty if it is none known.
std::string_view DescribeOtherFormat(std::string_view start);

}  // namespace tenon

#endif  // TENON_CORE_FORMATS_COMMON_OTHER_FORMATS_H_
