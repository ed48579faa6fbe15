// Changes one field of a message and mends the lengths around it, which plain mutations break.

#include <cstddef>
#include <cstring>
#include <iterator>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_join.h"
#include "core/ops/catalog.h"
#include "protozero/pbf_reader.hpp"
#include "protozero/pbf_writer.hpp"
#include "tests/fuzz/extremes.h"
#include "tests/fuzz/targets.h"

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t max_size);

namespace tenon::test {
namespace {

// Each encoded field; none if the bytes are no message.
std::vector<std::string> SplitFields(std::string_view message) {
  std::vector<std::string> fields;
  try {
    protozero::pbf_reader reader(message.data(), message.size());
    for (const char* begin = message.data(); reader.next(); begin = reader.data().data()) {
      reader.skip();
      fields.emplace_back(begin, reader.data().data());
    }
  } catch (const protozero::exception&) {
    fields.clear();
  }
  return fields;
}

std::string MutateBytes(std::string bytes, std::minstd_rand& random) {
  if (!bytes.empty() && bytes.size() % 8 == 0 && random() % 2 == 0) {
    const int64_t number = SmallOrExtreme(random);
    std::memcpy(&bytes[random() % bytes.size() / 8 * 8], &number, 8);
    return bytes;
  }
  if (FindOpDef(bytes) != nullptr)
    return std::string(AllOpDefs()[random() % AllOpDefs().size()]->name);
  const size_t size = bytes.size();
  bytes.resize(size + (random() % 4 == 0 || size == 0 ? 8 : 0));
  bytes.resize(LLVMFuzzerMutate(bytes.data(), size, bytes.size()));
  return bytes;
}

std::string Mutate(std::string_view message, std::minstd_rand& random);

std::string MutateField(const std::string& field, std::minstd_rand& random) {
  protozero::pbf_reader reader(field);
  reader.next();
  std::string changed;
  protozero::pbf_writer writer(changed);
  if (reader.wire_type() == protozero::pbf_wire_type::varint) {
    writer.add_int64(reader.tag(), SmallOrExtreme(random));
  } else if (reader.wire_type() == protozero::pbf_wire_type::length_delimited) {
    const uint32_t number = reader.tag();
    writer.add_bytes(number, Mutate(reader.get_bytes(), random));
  } else {
    writer.add_float(reader.tag(),
                     static_cast<float>(SmallOrExtreme(random)) / static_cast<float>(random() % 3));
  }
  return changed;
}

std::string Mutate(std::string_view message, std::minstd_rand& random) {
  std::vector<std::string> fields = SplitFields(message);
  if (fields.empty() || random() % 32 == 0) return MutateBytes(std::string(message), random);
  // The larger of two, which leads to the graph more often than to the producer's name.
  std::string& one = fields[random() % fields.size()];
  std::string& other = fields[random() % fields.size()];
  std::string& field = one.size() > other.size() ? one : other;
  switch (random() % 24) {
    case 0:
      one.clear();
      break;
    case 1:
      one += std::string(one);
      break;
    case 2:
      one.swap(other);
      break;
    default:
      field = MutateField(field, random);
  }
  return absl::StrJoin(fields, "");
}

}  // namespace
}  // namespace tenon::test

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t max_size, unsigned seed) {
  std::minstd_rand random(seed);
  return tenon::test::Mutate({data, size}, random).copy(data, max_size);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  tenon::test::FuzzModel({data, size}).IgnoreError();
  return 0;
}
