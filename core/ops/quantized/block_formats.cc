// The numbers in each decoder are the offsets of its block's fields, in bytes.
#include "core/ops/quantized/block_formats.h"

#include <array>
#include <cmath>
#include <cstring>

#include "core/tensor/small_float.h"
#include "core/tensor/storage_float.h"

namespace tenon {
namespace {

using Bytes = const uint8_t*;

float Half(Bytes field) {
  return static_cast<float>(SmallFloatValue(field[0] | field[1] << 8, 5, 10));
}

float Times(float scale, int code) { return scale * static_cast<float>(code); }

int SignedByte(Bytes field, int i) { return (field[i] ^ 0x80) - 0x80; }

// Code i of a field that is laid out for vectors of `lanes` bytes: the lowest `bits` of each of
// those bytes come first, then their next ones, and so on, before the next vector begins.
int Code(Bytes field, int i, int bits, int lanes) {
  const int planes = 8 / bits;
  const int plane = i / lanes % planes;
  return (field[i / (lanes * planes) * lanes + i % lanes] >> plane * bits) & ((1 << bits) - 1);
}

int FiveBitCode(Bytes fields, int i) {
  return Code(fields, i, 1, 1) << 4 | Code(fields + 4, i, 4, 16);
}

float Q1(Bytes block, int i) { return Times(Half(block), 2 * Code(block + 2, i, 1, 1) - 1); }
float Q2(Bytes block, int i) { return Times(Half(block), Code(block + 2, i, 2, 1) - 1); }
float Q4Symmetric(Bytes block, int i) { return Times(Half(block), Code(block + 2, i, 4, 16) - 8); }
float Q5Symmetric(Bytes block, int i) { return Times(Half(block), FiveBitCode(block + 2, i) - 16); }

float Q4Affine(Bytes block, int i) {
  return Times(Half(block), Code(block + 4, i, 4, 16)) + Half(block + 2);
}

float Q5Affine(Bytes block, int i) {
  return Times(Half(block), FiveBitCode(block + 4, i)) + Half(block + 2);
}

template <int kCodes>
float Q8(Bytes block, int i) {
  return Times(Half(block), SignedByte(block + kCodes, i));
}

// The K formats cut a block into parts, whose own scales are codes of the block's.
float Q2K(Bytes block, int i) {
  const int part = block[i / 16];
  return Times(Times(Half(block + 80), part & 15), Code(block + 16, i, 2, 32)) -
         Times(Half(block + 82), part >> 4);
}

float Q3K(Bytes block, int i) {
  const int scale = Code(block + 104, i / 16, 2, 4) << 4 | Code(block + 96, i / 16, 4, 8);
  const int code = Code(block, i, 1, 32) << 2 | Code(block + 32, i, 2, 32);
  return Times(Times(Half(block + 108), scale - 32), code - 4);
}

// Eight parts have a scale and a minimum of six bits each. The first four of each kind lie in bytes
// of their own, whose spare bits are the high ones of the last four.
float ScaleAndShift(Bytes block, int part, int code) {
  const auto six_bits = [&](int kind) {
    const int own = block[4 + 4 * kind + part % 4];
    return part < 4 ? own & 63 : own >> 6 << 4 | Code(block + 12, 4 * kind + part % 4, 4, 4);
  };
  return Times(Times(Half(block), six_bits(0)), code) - Times(Half(block + 2), six_bits(1));
}

float Q4K(Bytes block, int i) { return ScaleAndShift(block, i / 32, Code(block + 16, i, 4, 32)); }

float Q5K(Bytes block, int i) {
  return ScaleAndShift(block, i / 32, Code(block + 16, i, 1, 32) << 4 | Code(block + 48, i, 4, 32));
}

float Q6K(Bytes block, int i) {
  const int code = Code(block + 128, i, 2, 32) << 4 | Code(block, i, 4, 64);
  return Times(Times(Half(block + 208), SignedByte(block + 192, i / 16)), code - 32);
}

float Q8K(Bytes block, int i) {
  float scale = 0;
  std::memcpy(&scale, block, sizeof(scale));
  return Times(scale, SignedByte(block + 4, i));
}

constexpr std::array kUnevenLevels = {-127, -104, -83, -65, -49, -35, -22, -10,
                                      1,    13,   25,  38,  53,  69,  89,  113};

float Iq4Nl(Bytes block, int i) {
  return Times(Half(block), kUnevenLevels[Code(block + 2, i, 4, 16)]);
}

float Iq4Xs(Bytes block, int i) {
  const int scale = Code(block + 2, i / 32, 2, 1) << 4 | Code(block + 4, i / 32, 4, 1);
  return Times(Times(Half(block), scale - 32), kUnevenLevels[Code(block + 8, i, 4, 16)]);
}

// A byte is a fraction of 256, whose digits in base 3 are the codes. Runs of 32, 16 and 4 bytes
// each give all their first digits, then all their second ones, and so on.
float TernaryBase3(Bytes block, int i) {
  constexpr std::array kPowers = {1, 3, 9, 27, 81};
  const int first = i < 160 ? 0 : i < 240 ? 32 : 48;
  const int lanes = i < 160 ? 32 : i < 240 ? 16 : 4;
  const int within = i - 5 * first;
  const int fraction = block[first + within % lanes] * kPowers[within / lanes] % 256;
  return Times(Half(block + 52), fraction * 3 / 256 - 1);
}

float TernaryBase4(Bytes block, int i) {
  return Times(Half(block + 64), Code(block, i, 2, 32) - 1);
}

// Twice an f4e2m1 is a whole number, so the scales below are halved.
int DoubledFloat4(int code) {
  return static_cast<int>(2 * StorageFloatValue(DType::kF4E2M1, code));
}

float MxFp4(Bytes block, int i) {
  return Times(std::ldexp(1.0F, block[0] - 128), DoubledFloat4(Code(block + 1, i, 4, 16)));
}

// Each part's scale is an f8e4m3fn without a sign. Its NaN stands for 0, and with the unused bit
// set, for the number that would be there.
float NvFp4(Bytes block, int i) {
  const int bits = block[i / 16];
  double scale = StorageFloatValue(DType::kF8E4M3FN, bits & 0x7f);
  if (std::isnan(scale)) scale = bits == 0x7f ? 0 : 480;
  return Times(static_cast<float>(scale / 2), DoubledFloat4(Code(block + 4, i, 4, 8)));
}

constexpr BlockFormat kFormats[] = {
    {"gguf:q4_0", 32, 18, Q4Symmetric},
    {"gguf:q4_1", 32, 20, Q4Affine},
    {"gguf:q5_0", 32, 22, Q5Symmetric},
    {"gguf:q5_1", 32, 24, Q5Affine},
    {"gguf:q8_0", 32, 34, Q8<2>},
    {"gguf:q8_1", 32, 36, Q8<4>},
    {"gguf:q2_k", 256, 84, Q2K},
    {"gguf:q3_k", 256, 110, Q3K},
    {"gguf:q4_k", 256, 144, Q4K},
    {"gguf:q5_k", 256, 176, Q5K},
    {"gguf:q6_k", 256, 210, Q6K},
    {"gguf:q8_k", 256, 292, Q8K},
    {"gguf:iq4_nl", 32, 18, Iq4Nl},
    {"gguf:iq4_xs", 256, 136, Iq4Xs},
    {"gguf:tq1_0", 256, 54, TernaryBase3},
    {"gguf:tq2_0", 256, 66, TernaryBase4},
    {"gguf:mxfp4", 32, 17, MxFp4},
    {"gguf:nvfp4", 64, 36, NvFp4},
    {"gguf:q1_0", 128, 18, Q1},
    {"gguf:q2_0", 64, 18, Q2},
};

}  // namespace

std::span<const BlockFormat> BlockFormats() { return kFormats; }

}  // namespace tenon
