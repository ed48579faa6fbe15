// Which types of value an attribute takes besides its own.
#ifndef TENON_CORE_OPS_SCHEMA_ATTRIBUTE_TYPES_H_
#define TENON_CORE_OPS_SCHEMA_ATTRIBUTE_TYPES_H_

#include "core/ops/schema/operator.h"

namespace tenon {

// Makes a list of one value, and floats of ints, where that gives the type. Otherwise the value
// stays as it is.
AttributeValue Widened(AttributeValue value, AttributeType type);

}  // namespace tenon

#endif  // TENON_CORE_OPS_SCHEMA_ATTRIBUTE_TYPES_H_
