// From a name and C attributes to an Operator.
#ifndef TENON_CAPI_INTERNAL_ATTRIBUTES_H_
#define TENON_CAPI_INTERNAL_ATTRIBUTES_H_

#include <cstddef>

#include "core/ops/operator.h"
#include "tenon/attribute.h"

namespace tenon::capi {

absl::StatusOr<Operator> ReadOperator(const char* name, const tenon_attribute* attributes,
                                      size_t count, const AllocatorPtr& allocator);

}  // namespace tenon::capi

#endif  // TENON_CAPI_INTERNAL_ATTRIBUTES_H_
