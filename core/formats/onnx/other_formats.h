// Recognises the files that people most often take for ONNX models.
#ifndef TENON_CORE_FORMATS_ONNX_OTHER_FORMATS_H_
#define TENON_CORE_FORMATS_ONNX_OTHER_FORMATS_H_

#include <cstddef>
#include <string_view>

namespace tenon::onnx {

inline constexpr std::string_view kLfsSignature = "version https://git-lfs";

inline constexpr size_t kSignatureBytes = 64;

// What a file that starts with these bytes is, and what to do about it. Empty if it is none known.
std::string_view DescribeOtherFormat(std::string_view start);

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_OTHER_FORMATS_H_
