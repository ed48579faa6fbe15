#include "core/formats/onnx/fields.h"

#include <cstddef>
#include <cstring>

#include "core/formats/common/text.h"

namespace tenon::onnx {

bool Fields::Next() {
  constexpr size_t kTwoVarints = 20;  // A key, and a number or length.
  source_.budget().Poll();
  source_.Load(std::string_view(reader_.data().data(), reader_.length()).substr(0, kTwoVarints));
  return reader_.next();
}

void Fields::Skip() { reader_.skip(); }

int64_t Fields::Int() { return reader_.get_int64(); }

std::string_view Fields::Payload() {
  if (delimited()) {
    const protozero::data_view view = reader_.get_view();
    return {view.data(), view.size()};
  }
  const char* begin = reader_.data().data();
  reader_.skip();
  return {begin, reader_.data().data()};
}

std::string_view Fields::Bytes() {
  const std::string_view bytes = Payload();
  source_.Load(bytes);
  return bytes;
}

std::string Fields::Text() {
  const std::string_view bytes = Bytes();
  source_.budget().Spend(sizeof(std::string) + bytes.size());
  return Printable(bytes);
}

Fields Fields::Message() {
  source_.CountMessages(1);
  return {source_, Payload()};
}

std::string_view Fields::Deferred() {
  const std::string_view bytes = Payload();
  source_.budget().Spend(4 * sizeof(size_t));  // The view, with the field's number.
  source_.Defer(bytes);
  return bytes;
}

void Fields::Append(std::vector<int64_t>& values) {
  const std::string_view bytes = Bytes();
  const char* end = bytes.data() + bytes.size();
  for (const char* next = bytes.data(); next != end;) {
    source_.budget().Spend(sizeof(int64_t));
    values.push_back(static_cast<int64_t>(protozero::decode_varint(&next, end)));
  }
}

void Fields::Append(std::vector<float>& values) {
  std::string_view bytes = Bytes();
  if (bytes.size() % sizeof(float) != 0) throw protozero::invalid_length_exception();
  for (; !bytes.empty(); bytes.remove_prefix(sizeof(float))) {
    source_.budget().Spend(sizeof(float));
    std::memcpy(&values.emplace_back(), bytes.data(), sizeof(float));
  }
}

}  // namespace tenon::onnx
