// What a model says about itself. None of it affects a run.
#ifndef TENON_CORE_FORMATS_COMMON_METADATA_H_
#define TENON_CORE_FORMATS_COMMON_METADATA_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace tenon {

struct Metadata {
  std::string producer;
  std::string producer_version;
  std::string description;
  int64_t version = 0;
  std::string domain;
  std::string graph_name;
  std::string graph_description;
  std::vector<std::pair<std::string, std::string>> entries;  // In the file's order.
};

}  // namespace tenon

#endif  // TENON_CORE_FORMATS_COMMON_METADATA_H_
