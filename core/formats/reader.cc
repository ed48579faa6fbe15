#include "core/formats/reader.h"

#include <new>
#include <type_traits>

#include "core/formats/common/other_formats.h"
#include "core/formats/common/text.h"
#include "core/formats/onnx/reader.h"
#include "core/formats/tflite/reader.h"

namespace tenon {
namespace {

template <typename Read>
auto Catching(std::string_view subject, const AllocatorPtr& allocator, const Read& read)
    -> std::invoke_result_t<Read, Budget&> {
  try {
    Budget budget(allocator);
    return read(budget);
  } catch (const Stopped& stopped) {
    return Within(subject, stopped.status);
  } catch (const PastLimit& limit) {
    return LimitError(subject, " ", limit.what());
  } catch (const std::bad_alloc&) {
    return OutOfMemoryError("out of memory while reading ", subject);
  }
}

absl::StatusOr<Graph> ReadSource(Source& source, const std::string& path, std::string_view subject,
                                 const AllocatorPtr& allocator, const ReadOptions& options) {
  const std::string_view start = source.bytes().substr(0, kSignatureBytes);
  source.Load(start);
  if (tflite::HasSignature(start)) return tflite::ReadModel(source, allocator, options);
  return onnx::ReadModel(source, path, subject, allocator, options);
}

}  // namespace

absl::StatusOr<Graph> ReadModelFile(const std::string& path, const AllocatorPtr& allocator,
                                    const ReadOptions& options) {
  const std::string subject = absl::StrCat("'", path, "'");
  absl::StatusOr<Graph> graph =
      Catching(subject, allocator, [&](Budget& budget) -> absl::StatusOr<Graph> {
        TENON_ASSIGN_OR_RETURN(Source source, Source::Open(path, budget));
        return ReadSource(source, path, subject, allocator, options);
      });
  if (graph.ok()) return graph;
  return absl::Status(graph.status().code(), Printable(graph.status().message()));
}

absl::StatusOr<Graph> ReadModelBytes(std::string_view bytes, const AllocatorPtr& allocator,
                                     const ReadOptions& options) {
  constexpr std::string_view kSubject = "the model in memory";
  return Catching(kSubject, allocator, [&](Budget& budget) {
    Source source(bytes, budget);
    return ReadSource(source, "", kSubject, allocator, options);
  });
}

absl::StatusOr<Tensor> ReadOnnxTensor(std::string_view bytes, const AllocatorPtr& allocator) {
  constexpr std::string_view kSubject = "the ONNX tensor";
  return Catching(kSubject, allocator, [&](Budget& budget) {
    Source source(bytes, budget);
    return onnx::ReadTensor(source, kSubject, allocator);
  });
}

}  // namespace tenon
