// A file's strings are arbitrary bytes, but names and messages reach users as C strings in UTF-8.
#ifndef TENON_CORE_FORMATS_ONNX_TEXT_H_
#define TENON_CORE_FORMATS_ONNX_TEXT_H_

#include <string>
#include <string_view>

namespace tenon::onnx {

// Leaves valid UTF-8 alone, and spells NUL and each invalid byte as in "\xff".
std::string Printable(std::string_view bytes);

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_TEXT_H_
