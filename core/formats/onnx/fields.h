// Walks the fields of one protobuf message, loading the source as it goes.
//
// protozero checks wire types only by assert, so callers switch on key(), which holds the field's
// number and wire type together. Everything here throws on bytes that are no protobuf.
#ifndef TENON_CORE_FORMATS_ONNX_FIELDS_H_
#define TENON_CORE_FORMATS_ONNX_FIELDS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/common/source.h"
#include "protozero/pbf_reader.hpp"

namespace tenon::onnx {

constexpr uint32_t Varint(uint32_t number) { return number << 3U; }
constexpr uint32_t Fixed64(uint32_t number) { return number << 3U | 1U; }
constexpr uint32_t Delimited(uint32_t number) { return number << 3U | 2U; }
constexpr uint32_t Fixed32(uint32_t number) { return number << 3U | 5U; }

class Fields {
 public:
  Fields(Source& source, std::string_view message)
      : source_(source), reader_(message.data(), message.size()) {}

  // Steps to the next field. Each must be used up by exactly one of the calls below.
  bool Next();
  uint32_t key() const { return reader_.tag_and_type(); }
  uint32_t number() const { return reader_.tag(); }

  void Skip();
  int64_t Int();
  std::string_view Bytes();
  std::string Text();  // Made Printable.
  Fields Message();
  // These three take a repeated field, packed or not.
  void Append(std::vector<int64_t>& values);
  void Append(std::vector<float>& values);
  // The encoded values, for Source::Copy alone.
  std::string_view Deferred();

 private:
  bool delimited() const { return key() == Delimited(number()); }
  std::string_view Payload();

  Source& source_;
  protozero::pbf_reader reader_;
};

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_FIELDS_H_
