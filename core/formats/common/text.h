// A file's strings are arbitrary bytes, but names and messages reach users as C strings in UTF-8.
#ifndef TENON_CORE_FORMATS_COMMON_TEXT_H_
#define TENON_CORE_FORMATS_COMMON_TEXT_H_

#include <string>
#include <string_view>

namespace tenon {

// Leaves valid UTF-8 alone, and spells NUL and each invalid byte as in "\xff".
std::string Printable(std::string_view bytes);

}  // namespace tenon

#endif  // TENON_CORE_FORMATS_COMMON_TEXT_H_
