#pragma once

#include <memory>
#include <span>
#include <stop_token>
#include <vector>

#include "io/file/path.hpp"

namespace tessera::io {

using Bytes = std::span<const std::byte>;

/// Deflate shrinks nothing by more than this to 1.
constexpr unsigned most_shrinkage = 1032;

/// Writes `plain` into a staged file as it is, and then the `packed` parts, if there are any, as one ordinary gzip
/// stream.
///
/// The stream is made of pieces that are compressed side by side and refer to nothing before them. Their sizes are
/// listed in the header's extra field, which other readers skip, so that GzipReader can unpack them side by side too.
/// The packed bytes may differ from run to run, here and in `zlib_stream_of`: ISA-L 2.32 hashes an address among its
/// first matches. What they unpack to does not.
void write_gzip(const Path& path, const std::vector<Bytes>& plain, const std::vector<Bytes>& packed,
                const std::stop_token& stop = {});

/// The bytes as one zlib stream, as TIFF and PNG hold them. It favours speed over size.
std::vector<std::uint8_t> zlib_stream_of(Bytes plain);

/// Unpacks the gzip or zlib stream that starts at an offset of a file, and throws Error unless its checksum is right.
/// It is for libraries that stop reading before they come to that.
void verify_checksum(const Path& path, std::size_t offset);

/// Reads a file from start to end, unpacking it if it is gzip. Throws Error if it is damaged or cut short.
class GzipReader {
 public:
  explicit GzipReader(const Path& path);
  ~GzipReader();
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;

  bool compressed() const;
  /// Returns how many bytes there were.
  std::size_t read(std::span<std::byte> to);
  /// Tries to read all that is left, which must be just as much as `to` holds, on all threads. Returns false, and stays
  /// where it was, if that would gain nothing or has not worked. After true nothing more may be read.
  bool read_rest_in_parallel(std::span<std::byte> to);
  /// Passes over this many bytes, or all that are left. The checksum is tested at the end.
  void skip(std::size_t count = SIZE_MAX);

  class Source;

 private:
  std::unique_ptr<Source> source_;
};

}  // namespace tessera::io
