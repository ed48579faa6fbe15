// A model chooses its names, so each format must keep them from meaning anything but text.
#ifndef TENON_CORE_REPORT_ESCAPE_H_
#define TENON_CORE_REPORT_ESCAPE_H_

#include <string>
#include <string_view>

namespace tenon::report {

// Spells control characters as in "\x1b", so that they neither break a line nor reach a terminal.
std::string WithoutControls(std::string_view text);

// Both with their quotes.
std::string JsonString(std::string_view text);
std::string DotString(std::string_view text);

// A short name of letters, digits, '-' and '_'. Different texts may share one.
std::string FileStem(std::string_view text);

}  // namespace tenon::report

#endif  // TENON_CORE_REPORT_ESCAPE_H_
