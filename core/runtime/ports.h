// Finding a model's inputs and outputs by name, and holding inputs to their declarations.
#ifndef TENON_CORE_RUNTIME_PORTS_H_
#define TENON_CORE_RUNTIME_PORTS_H_

#include <span>
#include <string_view>

#include "core/graph/ir/graph.h"
#include "core/runtime/datum.h"

namespace tenon {

// `noun` is such as "input" or "output". The error lists the names that there are.
absl::StatusOr<size_t> FindPort(std::span<const Port> ports, std::string_view noun,
                                std::string_view name);

// For an initializer that could have been an input, the error says how to make it one.
absl::StatusOr<size_t> FindInput(const Graph& graph, std::string_view name);

// Programs often feed a scalar in the shape [1]. This gives such a view the declared rank.
View AsDeclared(const Port& port, View view);

// Holds an input to its declared kind, dtype and fixed dimensions.
absl::Status CheckAgainstPort(const Port& port, const View& view, const Sequence* sequence);

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_PORTS_H_
