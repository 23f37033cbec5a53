#pragma once

// How `write_gzip` lists its pieces, for the writer and the reader.

#include <isa-l/crc.h>

#include <array>
#include <cstdint>

#include "io/file/gzip/gzip.hpp"

namespace tessera::io {

/// A gzip header whose extra field has one subfield, the list of pieces.
struct ListingHeader {
  std::array<std::uint8_t, 10> start{0x1F, 0x8B, 8, 4, 0, 0, 0, 0, 4, 3};
  std::uint16_t extra_bytes = 0;
  std::array<char, 2> subfield{'T', 's'};
  std::uint16_t list_bytes = 0;
};

struct PieceSize {
  std::uint32_t plain = 0, packed = 0;
};

/// As ISA-L wants its bytes, even those that it only reads.
inline std::uint8_t* as_uint8(const std::byte* bytes) {
  return reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(bytes));
}

inline std::uint32_t checksum_of(Bytes bytes) { return crc32_gzip_refl(0, as_uint8(bytes.data()), bytes.size()); }

}  // namespace tessera::io
