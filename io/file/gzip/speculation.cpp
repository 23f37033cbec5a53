// A stream is cut where a block seems to begin. A stretch refers to the 32 KB before it, which are not known yet, so it
// is unpacked twice, after two made-up windows. Where the two results differ, they spell the place in the true window
// that the byte comes from.
#include "io/file/gzip/speculation.hpp"

#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <unistd.h>
#include <zlib-ng.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <optional>

#include "core/base/host_device.hpp"
#include "core/compute/buffer.hpp"
#include "core/cpu/parallel.hpp"
#include "core/cpu/vectorised.hpp"
#include "io/file/descriptor.hpp"
#include "io/file/gzip/blocks.hpp"

namespace tessera::io {

namespace {

constexpr std::int64_t window_bytes = 1 << 15;
/// What a stretch should unpack to.
constexpr std::int64_t stretch_bytes = 1 << 21;
/// The header of a block is shorter than this.
constexpr std::int64_t longest_header = 512;

using Deflated = std::span<std::uint8_t>;
using Window = std::array<std::uint8_t, window_bytes>;

/// The two differ in every place.
const std::array<Window, 2>& made_up_windows() {
  static const auto windows = [] {
    std::array<Window, 2> both{};
    for (int place = 0; place < window_bytes; ++place) {
      both[0][place] = static_cast<std::uint8_t>(place);
      both[1][place] = static_cast<std::uint8_t>(place + 1 + (place >> 8));
    }
    return both;
  }();
  return windows;
}

TESSERA_VECTORISED void resolve(const std::uint8_t* first, const std::uint8_t* second, std::int64_t count,
                                const Window& window, std::uint8_t* to) {
  for (std::int64_t i = 0; i < count; ++i) {
    const std::uint8_t gap = second[i] - first[i];
    const std::uint8_t copied = window[(first[i] + (gap - 1) * 256) & (window_bytes - 1)];
    to[i] = gap == 0 ? first[i] : copied;
  }
}

/// At least the next 57 bits.
std::uint64_t bits_from(Deflated stream, std::int64_t bit) {
  std::uint64_t word = 0;
  std::memcpy(&word, &stream[bit / 8], sizeof word);
  return word >> bit % 8;
}

/// A quick test: not the last block, with codes of its own, and a complete code for their lengths (RFC 1951, 3.2.7).
bool may_begin_block(Deflated stream, std::int64_t bit) {
  const std::uint64_t start = bits_from(stream, bit);
  if ((start & 7) != 4 || (start >> 3 & 31) > 29 || (start >> 8 & 31) > 29) return false;
  std::uint64_t lengths = bits_from(stream, bit + 17);
  int taken = 0;
  for (auto left = (start >> 13 & 15) + 4; left > 0; --left, lengths >>= 3) taken += (128 >> (lengths & 7)) & 127;
  return taken == 128;
}

/// zlib is strict about a block's codes, and can stop after them.
bool has_sound_codes(Deflated stream, std::int64_t bit) {
  zng_stream state{};
  if (zng_inflateInit2(&state, -MAX_WBITS) != Z_OK) return false;
  const int used = static_cast<int>(bit % 8);
  std::uint8_t unused = 0;
  zng_inflatePrime(&state, 8 - used, stream[bit / 8] >> used);
  state.next_in = &stream[bit / 8 + 1];
  state.avail_in = longest_header - 1;
  state.next_out = &unused;
  constexpr int after_codes = 256;
  const bool sound = zng_inflate(&state, Z_TREES) == Z_OK && (state.data_type & after_codes) != 0;
  zng_inflateEnd(&state);
  return sound;
}

/// The bits at which the stretches begin, and then the stream's end.
std::vector<std::int64_t> cuts_of(Deflated stream, std::int64_t spacing) {
  std::vector<std::int64_t> cuts(ceil_div(std::ssize(stream), spacing), -1);
  cuts[0] = 0;
  parallel_each(std::ssize(cuts), 1, [&](std::int64_t i) {
    const std::int64_t end = 8 * std::min((i + 1) * spacing, std::ssize(stream) - longest_header);
    for (std::int64_t bit = 8 * i * spacing; bit < end && cuts[i] < 0; ++bit) {
      if (may_begin_block(stream, bit) && has_sound_codes(stream, bit)) cuts[i] = bit;
    }
  });
  std::erase(cuts, -1);
  cuts.push_back(8 * std::ssize(stream));
  return cuts;
}

/// A stretch as it is after one of the made-up windows. Its room serves one stretch after another.
struct Guess {
  Scratch<std::uint8_t> room;
  std::int64_t size = 0;

  /// Returns false if the bits are no blocks, or give more than `most` bytes.
  bool unpack(Deflated stream, std::int64_t first_bit, std::int64_t end_bit, const Window& window, std::int64_t most) {
    inflate_state state;
    isal_inflate_init(&state);
    isal_inflate_set_dict(&state, const_cast<std::uint8_t*>(window.data()), window_bytes);
    state.read_in = stream[first_bit / 8] >> first_bit % 8;
    state.read_in_length = static_cast<int>(8 - first_bit % 8);
    state.next_in = &stream[first_bit / 8] + 1;
    state.avail_in = ceil_div<std::int64_t>(end_bit, 8) - first_bit / 8 - 1;
    size = 0;
    do {
      if (size == room.size()) enlarge();
      state.next_out = room.data() + size;
      state.avail_out = std::min<std::int64_t>(room.size() - size, 1 << 30);
      if (isal_inflate(&state) != ISAL_DECOMP_OK) return false;
      size = state.next_out - room.data();
    } while (state.avail_out == 0 && size <= most);
    return size <= most && (state.block_state != ISAL_BLOCK_FINISH || end_bit == 8 * std::ssize(stream));
  }

  void enlarge() {
    Scratch<std::uint8_t> larger(std::max(2 * size, stretch_bytes * 3 / 2));
    std::copy_n(room.data(), size, larger.data());
    room = std::move(larger);
  }
};

struct Stretch {
  std::array<Guess, 2> guesses;
  Window window{};
  std::int64_t start = 0;  ///< In the unpacked stream.
  std::uint32_t checksum = 0;

  std::int64_t size() const { return guesses[0].size; }

  Window window_after() const {
    Window next{};
    const std::int64_t own = std::min(size(), window_bytes);
    std::uint8_t* rest = std::copy(window.begin() + own, window.end(), next.data());
    resolve(guesses[0].room.data() + size() - own, guesses[1].room.data() + size() - own, own, window, rest);
    return next;
  }

  void deliver(std::int64_t skipped, std::span<std::byte> to) {
    std::uint8_t* bytes = guesses[0].room.data();
    resolve(bytes, guesses[1].room.data(), size(), window, bytes);
    checksum = checksum_of(std::as_bytes(std::span(bytes, size())));
    const std::int64_t first = std::max<std::int64_t>(skipped - start, 0);
    if (first < size()) std::memcpy(&to[start + first - skipped], bytes + first, size() - first);
  }
};

/// Returns the checksum, if the stream gives just the bytes that are expected.
std::optional<std::uint32_t> unpack_stretches(Deflated stream, std::int64_t skipped, std::span<std::byte> to) {
  const std::int64_t total = skipped + std::ssize(to);
  const std::int64_t spacing = std::max<std::int64_t>(std::ssize(stream) / (total / stretch_bytes + 1), 1 << 16);
  const std::vector<std::int64_t> cuts = cuts_of(stream, spacing);
  std::vector<Stretch> stretches(threads_in_use());
  Window window{};
  std::int64_t done = 0;
  std::uint32_t checksum = 0;
  for (std::int64_t first = 0; first + 1 < std::ssize(cuts); first += std::ssize(stretches)) {
    const auto round = std::span(stretches).first(std::min(std::ssize(stretches), std::ssize(cuts) - 1 - first));
    std::atomic<bool> sound = true;
    parallel_each(2 * std::ssize(round), 1, [&](std::int64_t i) {
      const std::int64_t* cut = &cuts[first + i / 2];
      if (!round[i / 2].guesses.at(i % 2).unpack(stream, cut[0], cut[1], made_up_windows().at(i % 2), total - done))
        sound = false;
    });
    for (Stretch& stretch : round) {
      if (!sound || stretch.size() != stretch.guesses[1].size || stretch.size() > total - done) return {};
      stretch.window = window;
      stretch.start = done;
      window = stretch.window_after();
      done += stretch.size();
    }
    parallel_each(std::ssize(round), 1, [&](std::int64_t i) { round[i].deliver(skipped, to); });
    for (const Stretch& stretch : round) checksum = zng_crc32_combine(checksum, stretch.checksum, stretch.size());
  }
  return done == total ? std::optional(checksum) : std::nullopt;
}

/// Empty if it cannot be read.
Scratch<std::uint8_t> contents_of_file(const Path& path) {
  const Descriptor file(path, O_RDONLY);
  Scratch<std::uint8_t> contents(static_cast<std::int64_t>(std::filesystem::file_size(path)));
  std::atomic<bool> whole = true;
  parallel_for(contents.size(), stretch_bytes, [&](std::int64_t begin, std::int64_t end) {
    if (pread(file.number(), &contents[begin], end - begin, begin) != end - begin) whole = false;
  });
  return whole ? std::move(contents) : Scratch<std::uint8_t>();
}

}  // namespace

bool unpack_speculatively(const Path& path, std::size_t skipped, std::span<std::byte> to) try {
  const Scratch<std::uint8_t> file = contents_of_file(path);
  inflate_state state;
  isal_gzip_header header;
  isal_inflate_init(&state);
  isal_gzip_header_init(&header);
  state.next_in = file.data();
  state.avail_in = file.size();
  std::array<std::uint32_t, 2> trailer{};  // The checksum and the length.
  if (file.size() > UINT32_MAX || isal_read_gzip_header(&state, &header) != ISAL_DECOMP_OK ||
      state.avail_in <= sizeof trailer)
    return false;
  const Deflated stream(state.next_in, state.avail_in - sizeof trailer);
  std::memcpy(trailer.data(), stream.data() + stream.size(), sizeof trailer);
  return trailer[1] == static_cast<std::uint32_t>(skipped + to.size()) &&
         unpack_stretches(stream, static_cast<std::int64_t>(skipped), to) == trailer[0];
} catch (const OutOfMemory&) {
  return false;
}

}  // namespace tessera::io
