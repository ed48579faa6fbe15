// From a name and C attributes to an Operator.
#ifndef TENON_CAPI_INTERNAL_ATTRIBUTES_H_
#define TENON_CAPI_INTERNAL_ATTRIBUTES_H_

#include <cstddef>
#include <vector>

#include "core/ops/schema/operator.h"
#include "core/select/context.h"
#include "tenon/attribute.h"

namespace tenon::capi {

// `name` is the operator's.
absl::StatusOr<std::vector<Attribute>> ReadAttributes(const char* name,
                                                      const tenon_attribute* attributes,
                                                      size_t count, const AllocatorPtr& allocator);
absl::StatusOr<Operator> ReadOperator(const char* name, const tenon_attribute* attributes,
                                      size_t count, Context& context);

}  // namespace tenon::capi

#endif  // TENON_CAPI_INTERNAL_ATTRIBUTES_H_
