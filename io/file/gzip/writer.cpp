#include <isa-l/igzip_lib.h>
#include <zlib-ng.h>

#include <algorithm>

#include "core/cpu/parallel.hpp"
#include "io/file/gzip/blocks.hpp"
#include "io/file/output_stream.hpp"

namespace tessera::io {
namespace {

/// So many sizes fit into the header's extra field.
constexpr std::size_t most_listed = 8000;

std::vector<Bytes> cut_into_pieces(const std::vector<Bytes>& parts) {
  std::size_t total = 0;
  for (const Bytes part : parts) total += part.size();
  const std::size_t size = std::max<std::size_t>(1 << 18, total / (most_listed / 2));
  std::vector<Bytes> pieces;
  for (const Bytes part : parts) {
    for (std::size_t at = 0; at < part.size(); at += size)
      pieces.push_back(part.subspan(at, std::min(size, part.size() - at)));
  }
  return pieces;
}

struct Packed {
  std::vector<std::uint8_t> bytes;
  std::uint32_t checksum = 0;
};

/// `wrapper` is one of ISA-L's kinds of header and trailer.
std::vector<std::uint8_t> deflated(Bytes piece, bool last, int wrapper) {
  thread_local std::vector<std::uint8_t> work(ISAL_DEF_LVL1_DEFAULT);
  thread_local std::vector<std::uint8_t> room;
  room.resize(std::max(room.size(), piece.size() + piece.size() / 8 + 1024));
  isal_zstream stream;
  isal_deflate_stateless_init(&stream);
  stream.gzip_flag = wrapper;
  stream.level = 1;
  stream.level_buf = work.data();
  stream.level_buf_size = work.size();
  stream.flush = last ? NO_FLUSH : FULL_FLUSH;
  stream.end_of_stream = last ? 1 : 0;
  stream.next_in = as_uint8(piece.data());
  stream.avail_in = piece.size();
  stream.next_out = room.data();
  stream.avail_out = room.size();
  if (isal_deflate_stateless(&stream) != COMP_OK) throw Error("it cannot be compressed");
  return {room.data(), stream.next_out};
}

template <class T>
void put(std::ostream& file, std::span<T> items) {
  file.write(reinterpret_cast<const char*>(items.data()), static_cast<std::streamsize>(items.size_bytes()));
}

void put_stream(std::ostream& file, const std::vector<Bytes>& pieces, const std::stop_token& stop) {
  std::vector<PieceSize> sizes(pieces.size());
  const std::span listed = std::span(sizes).first(sizes.size() <= most_listed ? sizes.size() : 0);
  ListingHeader header;
  header.list_bytes = listed.size_bytes();
  header.extra_bytes = header.list_bytes + 4;
  put(file, std::span(&header, 1));
  const auto list_place = file.tellp();
  put(file, listed);

  std::array<std::uint32_t, 2> trailer{};  // The checksum and the length.
  std::vector<Packed> batch(std::size_t{16} * threads_in_use());
  for (std::size_t first = 0; first < pieces.size() && file; first += batch.size()) {
    const std::size_t count = std::min(batch.size(), pieces.size() - first);
    const auto pack_one = [&](std::int64_t i, std::int64_t) {
      const Bytes piece = pieces[first + i];
      batch[i] = {deflated(piece, first + i + 1 == pieces.size(), IGZIP_DEFLATE), checksum_of(piece)};
    };
    parallel_for(static_cast<std::int64_t>(count), 1, pack_one, stop);
    for (std::size_t i = 0; i < count; ++i) {
      const auto plain = static_cast<std::uint32_t>(pieces[first + i].size());
      put(file, std::span(batch[i].bytes));
      sizes[first + i] = {plain, static_cast<std::uint32_t>(batch[i].bytes.size())};
      trailer = {zng_crc32_combine(trailer[0], batch[i].checksum, plain), trailer[1] + plain};
    }
  }
  put(file, std::span<std::uint32_t>(trailer));
  file.seekp(list_place);
  put(file, listed);
}

}  // namespace

std::vector<std::uint8_t> zlib_stream_of(Bytes plain) { return deflated(plain, true, IGZIP_ZLIB); }

void write_gzip(const Path& path, const std::vector<Bytes>& plain, const std::vector<Bytes>& packed,
                const std::stop_token& stop) {
  OutputStream file(path);
  for (const Bytes piece : cut_into_pieces(plain)) {
    if (stop.stop_requested()) throw Cancelled();
    put(file, piece);
  }
  if (file && !packed.empty()) put_stream(file, cut_into_pieces(packed), stop);
  file.finish();
}

}  // namespace tessera::io
