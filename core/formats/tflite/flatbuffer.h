// Reads FlatBuffers' tables. Every offset is verified as it is followed, and a bad one throws
// Stopped.
#ifndef TENON_CORE_FORMATS_TFLITE_FLATBUFFER_H_
#define TENON_CORE_FORMATS_TFLITE_FLATBUFFER_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/common/source.h"

namespace tenon::tflite {

// The part is not loaded.
std::string_view PartOf(const Source& source, uint64_t offset, uint64_t size);

// A field is known by its position in the schema.
class Table {
 public:
  Table() = default;  // One that the file leaves out, whose fields are all absent.
  static Table Root(Source& source);

  bool present() const { return source_ != nullptr; }

  template <typename T>
  T Get(int field, T if_absent = {}) const {
    if (const uint64_t at = Find(field); at != 0) Read(at, &if_absent, sizeof(T));
    return if_absent;
  }
  int64_t Int(int field, int32_t if_absent = 0) const { return Get(field, if_absent); }
  int Byte(int field) const { return Get<uint8_t>(field); }
  bool Flag(int field) const { return Byte(field) != 0; }
  float Float(int field) const { return Get<float>(field); }

  Table Child(int field) const;
  std::vector<Table> Children(int field) const;
  // A vector's elements, which are not loaded.
  std::string_view Bytes(int field, size_t element_size = 1) const;
  std::string_view LoadedBytes(int field, size_t element_size = 1) const;
  std::string Text(int field) const;

  template <typename T>
  std::vector<T> List(int field) const {
    const std::string_view bytes = LoadedBytes(field, sizeof(T));
    std::vector<T> list(bytes.size() / sizeof(T));
    if (!list.empty()) std::memcpy(list.data(), bytes.data(), bytes.size());
    return list;
  }

 private:
  Table(Source& source, uint64_t start);

  // The field's place in the file, or 0.
  uint64_t Find(int field) const;
  uint64_t Follow(uint64_t at) const;
  void Read(uint64_t at, void* destination, size_t size) const;

  Source* source_ = nullptr;
  uint64_t start_ = 0;
  std::string_view offsets_;  // Of the fields, in two bytes each.
};

}  // namespace tenon::tflite

#endif  // TENON_CORE_FORMATS_TFLITE_FLATBUFFER_H_
