#include "tenon/algorithm.h"

#include <array>

#include "capi/internal/boundary.h"
#include "core/kernels/algorithm_attributes.h"

const char* tenon_algorithm_attributes_text(tenon_algorithm_attributes attributes) {
  thread_local std::array<char, 512> text;  // All 32 bits take under 400.
  text = {};
  tenon::capi::Call([&] {
    tenon::AttributesText(attributes).copy(text.data(), text.size() - 1);
    return absl::OkStatus();
  });
  return text.data();
}
