#include "core/formats/tflite/flatbuffer.h"

#include "core/formats/common/text.h"

namespace tenon::tflite {

std::string_view PartOf(const Source& source, uint64_t offset, uint64_t size) {
  const std::string_view all = source.bytes();
  if (offset > all.size() || size > all.size() - offset) {
    throw Stopped(InvalidError("it is cut off or damaged: it has ", all.size(),
                               " bytes, but refers to ", size, " at offset ", offset));
  }
  return all.substr(offset, size);
}

Table::Table(Source& source, uint64_t start) : source_(&source), start_(start) {
  constexpr uint16_t kHeaderBytes = 4;
  source.CountMessages(1);
  int32_t distance = 0;
  Read(start, &distance, sizeof(distance));
  const uint64_t directory = start - distance;
  uint16_t size = 0;
  Read(directory, &size, sizeof(size));
  if (size < kHeaderBytes || size % 2 != 0)
    throw Stopped(InvalidError("it is damaged: there is no table at offset ", start));
  offsets_ = PartOf(source, directory + kHeaderBytes, size - kHeaderBytes);
  source.Load(offsets_);
}

Table Table::Root(Source& source) {
  Table file;
  file.source_ = &source;
  return {source, file.Follow(0)};
}

void Table::Read(uint64_t at, void* destination, size_t size) const {
  const std::string_view part = PartOf(*source_, at, size);
  source_->Load(part);
  std::memcpy(destination, part.data(), size);
}

uint64_t Table::Find(int field) const {
  uint16_t offset = 0;
  const size_t place = field * sizeof(offset);
  if (place < offsets_.size()) std::memcpy(&offset, &offsets_[place], sizeof(offset));
  return offset != 0 ? start_ + offset : 0;
}

uint64_t Table::Follow(uint64_t at) const {
  uint32_t distance = 0;
  Read(at, &distance, sizeof(distance));
  return at + distance;
}

Table Table::Child(int field) const {
  const uint64_t at = Find(field);
  return at != 0 ? Table(*source_, Follow(at)) : Table();
}

std::vector<Table> Table::Children(int field) const {
  const std::string_view links = Bytes(field, sizeof(uint32_t));
  std::vector<Table> children;
  for (size_t i = 0; i < links.size(); i += sizeof(uint32_t))
    children.push_back({*source_, Follow(&links[i] - source_->bytes().data())});
  return children;
}

std::string_view Table::Bytes(int field, size_t element_size) const {
  const uint64_t at = Find(field);
  if (at == 0) return {};
  const uint64_t vector = Follow(at);
  uint32_t length = 0;
  Read(vector, &length, sizeof(length));
  return PartOf(*source_, vector + sizeof(length), uint64_t{length} * element_size);
}

std::string_view Table::LoadedBytes(int field, size_t element_size) const {
  const std::string_view bytes = Bytes(field, element_size);
  if (bytes.empty()) return bytes;
  // Any number of tables may share one long vector, and each makes its own copy.
  source_->CountMessages(bytes.size() / Source::kMessageBytes);
  source_->Load(bytes);
  return bytes;
}

std::string Table::Text(int field) const { return Printable(LoadedBytes(field)); }

}  // namespace tenon::tflite
