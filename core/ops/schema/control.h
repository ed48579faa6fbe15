// Control flow, sequences and optionals. They work on subgraphs, or on values that are no tensors,
// so they have no `infer` and no kernel: runtime/ interprets them, and only within a model.
#ifndef TENON_CORE_OPS_SCHEMA_CONTROL_H_
#define TENON_CORE_OPS_SCHEMA_CONTROL_H_

#include <span>
#include <string_view>
#include <vector>

#include "core/ops/schema/op_def.h"

namespace tenon {

std::span<const OpDef> ControlOps();

inline bool IsInterpreted(const OpDef& def) { return def.infer == nullptr; }

// The names of the operator's subgraphs, in the order in which a node holds them.
std::vector<std::string_view> BodyNames(std::string_view op_name);

}  // namespace tenon

#endif  // TENON_CORE_OPS_SCHEMA_CONTROL_H_
