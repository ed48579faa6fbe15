#include "tenon/algorithm.h"

#include "capi/internal/boundary.h"
#include "capi/internal/thread_text.h"
#include "core/kernels/algorithm_attributes.h"

const char* tenon_algorithm_attributes_text(tenon_algorithm_attributes attributes) {
  const char* text = "";
  tenon::capi::Call([&] {
    text = (tenon::capi::TextOfThisThread().attributes = tenon::AttributesText(attributes)).c_str();
    return absl::OkStatus();
  });
  return text;
}
