// A model after its passes, in Graphviz's DOT language.
#ifndef TENON_CORE_REPORT_GRAPHVIZ_H_
#define TENON_CORE_REPORT_GRAPHVIZ_H_

#include <string>

#include "core/runtime/model.h"

namespace tenon::report {

// Constants are left out. Each subgraph is a cluster beside its node.
std::string Graphviz(const Model& model);

}  // namespace tenon::report

#endif  // TENON_CORE_REPORT_GRAPHVIZ_H_
