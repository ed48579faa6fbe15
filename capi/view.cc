#include "tenon/view.h"

#include "core/tensor/dtype.h"

size_t tenon_dtype_bits(tenon_dtype dtype) {
  return tenon::BitsOf(static_cast<tenon::DType>(dtype));
}

size_t tenon_dtype_size(tenon_dtype dtype) {
  return tenon::SizeOf(static_cast<tenon::DType>(dtype));
}

const char* tenon_dtype_name(tenon_dtype dtype) {
  return tenon::DTypeName(static_cast<tenon::DType>(dtype)).data();
}
