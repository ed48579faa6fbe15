// Every operator definition, by name.
#ifndef TENON_CORE_OPS_CATALOG_H_
#define TENON_CORE_OPS_CATALOG_H_

#include <span>
#include <string_view>

#include "core/ops/schema/operator.h"

namespace tenon {

// In alphabetical order, private ones included.
std::span<const OpDef* const> AllOpDefs();

// Null if there is none. Finds private ones too.
const OpDef* FindOpDef(std::string_view name);

// Users' way to an operator: an unknown or private name is "unsupported".
absl::StatusOr<const OpDef*> FindPublicOpDef(std::string_view name);
absl::StatusOr<Operator> MakeOperator(std::string_view name,
                                      std::span<const Attribute> attributes = {});

}  // namespace tenon

#endif  // TENON_CORE_OPS_CATALOG_H_
