#include "core/formats/common/other_formats.h"

#include <array>

namespace tenon {
namespace {

using std::string_view_literals::operator""sv;

struct Signature {
  size_t offset;
  std::string_view bytes;
  std::string_view description;
};

constexpr std::string_view kPickle = "a Python pickle, as older PyTorch saves; export it to ONNX";
constexpr std::string_view kZip =
    "a zip archive; unpack a MediaPipe .task bundle, or export a PyTorch checkpoint to ONNX";
constexpr std::string_view kWebPage = "a web page; download the file itself";

constexpr auto kSignatures = std::to_array<Signature>({
    {0, kLfsSignature, "a Git LFS pointer; fetch the real file with `git lfs pull`"},
    {4, "ORTM", "in ONNX Runtime's own (.ort) format; use the .onnx file that it was made from"},
    // The top half of the header's length, and the start of the header.
    {4, "\0\0\0\0{"sv,
     "a .safetensors file, which has weights but no graph; export the model to ONNX"},
    {0, "PK\3\4", kZip},
    {2, "PK\3\4", kZip},  // MediaPipe aligns the files in a bundle.
    {0, "\x80\2", kPickle},
    {0, "\x80\3", kPickle},
    {0, "\x80\4", kPickle},
    {0, "\x80\5", kPickle},
    {0, "GGUF", "a GGUF model; use an ONNX export"},
    {0, "\x89HDF", "an HDF5 file, such as a Keras model; convert it to ONNX"},
    {0, "\x1f\x8b", "compressed with gzip; unpack it"},
    {0, "<!DOCTYPE", kWebPage},
    {0, "<!doctype", kWebPage},
    {0, "<html", kWebPage},
});

}  // namespace

std::string_view DescribeOtherFormat(std::string_view start) {
  for (const auto& [offset, bytes, description] : kSignatures) {
    if (start.size() > offset && start.substr(offset).starts_with(bytes)) return description;
  }
  return "";
}

}  // namespace tenon
