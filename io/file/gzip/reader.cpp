#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <unistd.h>
#include <zlib-ng.h>

#include <algorithm>

#include "core/cpu/parallel.hpp"
#include "io/file/descriptor.hpp"
#include "io/file/gzip/blocks.hpp"
#include "io/file/gzip/speculation.hpp"

namespace tessera::io {

class GzipReader::Source {
 public:
  virtual ~Source() = default;
  virtual bool compressed() const { return true; }
  virtual std::size_t read(std::span<std::byte> to) = 0;
  virtual bool read_rest_in_parallel(std::span<std::byte> /*to*/) { return false; }
};

namespace {

constexpr const char* cut_short = "the file is cut short: its compressed data ends early";
constexpr const char* corrupt = "the file is damaged: its compressed data is corrupt";

class File {
 public:
  explicit File(const Path& path) : handle_(path, O_RDONLY) {
    if (!handle_) throw last_system_error();
  }

  /// Returns how many bytes there were.
  std::size_t read(std::size_t offset, std::span<std::byte> to) const {
    std::size_t done = 0;
    while (done < to.size()) {
      const ssize_t count = pread(handle_.number(), &to[done], to.size() - done, static_cast<off_t>(offset + done));
      if (count < 0) throw last_system_error();
      if (count == 0) break;
      done += count;
    }
    return done;
  }

  template <class T>
  bool read_all(std::size_t offset, std::span<T> to) const {
    return read(offset, std::as_writable_bytes(to)) == to.size_bytes();
  }

 private:
  Descriptor handle_;
};

class PlainSource : public GzipReader::Source {
 public:
  explicit PlainSource(const Path& path) : file_(path) {}
  bool compressed() const override { return false; }
  std::size_t read(std::span<std::byte> to) override {
    const std::size_t count = file_.read(offset_, to);
    offset_ += count;
    return count;
  }

 private:
  File file_;
  std::size_t offset_ = 0;
};

/// Any gzip stream, with one member or several, or one of zlib.
class StreamSource : public GzipReader::Source {
 public:
  explicit StreamSource(const Path& path, std::size_t offset = 0) : path_(path), file_(path), offset_(offset) {
    isal_inflate_init(&state_);
    state_.crc_flag = refill() && *state_.next_in != 0x1F ? ISAL_ZLIB : ISAL_GZIP;
  }

  std::size_t read(std::span<std::byte> to) override {
    std::size_t done = 0;
    while (done < to.size() && (state_.block_state != ISAL_BLOCK_FINISH || start_next_member())) {
      const bool has_input = state_.avail_in > 0 || refill();
      state_.next_out = as_uint8(&to[done]);
      state_.avail_out = std::min<std::size_t>(to.size() - done, 1 << 30);
      if (isal_inflate(&state_) != ISAL_DECOMP_OK) throw Error(corrupt);
      const std::size_t made = state_.next_out - as_uint8(&to[done]);
      if (made == 0 && !has_input && state_.block_state != ISAL_BLOCK_FINISH) throw Error(cut_short);
      done += made;
    }
    given_ += done;
    return done;
  }

  bool read_rest_in_parallel(std::span<std::byte> to) override {
    const bool gains = threads_in_use() >= 6 && std::filesystem::file_size(path_) >= 2 << 20;
    return gains && unpack_speculatively(path_, given_, to);
  }

 private:
  bool refill() {
    state_.next_in = as_uint8(input_.data());
    state_.avail_in = file_.read(offset_, input_);
    offset_ += state_.avail_in;
    return state_.avail_in > 0;
  }

  /// Anything else that follows a member is padding.
  bool start_next_member() {
    if ((state_.avail_in == 0 && !refill()) || *state_.next_in != 0x1F) return false;
    isal_inflate_reset(&state_);
    state_.crc_flag = ISAL_GZIP;
    return true;
  }

  Path path_;
  File file_;
  std::size_t offset_, given_ = 0;
  std::vector<std::byte> input_ = std::vector<std::byte>(1 << 18);
  inflate_state state_{};
};

/// A file of `write_gzip`.
class ListedSource : public GzipReader::Source {
 public:
  ListedSource(const Path& path, const ListingHeader& header)
      : file_(path), sizes_(header.list_bytes / sizeof(PieceSize)) {
    if (!file_.read_all(sizeof header, std::span(sizes_))) throw Error(cut_short);
    offsets_.push_back(sizeof header + header.list_bytes);
    for (const PieceSize size : sizes_) {
      if (size.plain / most_shrinkage > size.packed) throw Error(corrupt);
      offsets_.push_back(offsets_.back() + size.packed);
    }
    if (!file_.read_all(offsets_.back(), std::span(&stated_checksum_, 1))) throw Error(cut_short);
  }

  std::size_t read(std::span<std::byte> to) override {
    std::size_t done = take_spare(to);
    done += unpack_whole_pieces(to.subspan(done));
    if (done == to.size() || next_ == sizes_.size()) return done;
    held_.resize(sizes_[next_].plain);
    spare_ = Bytes(held_).first(unpack_whole_pieces(held_));
    return done + take_spare(to.subspan(done));
  }

 private:
  std::size_t take_spare(std::span<std::byte> to) {
    const std::size_t count = std::min(to.size(), spare_.size());
    std::copy_n(spare_.begin(), count, to.begin());
    spare_ = spare_.subspan(count);
    return count;
  }

  /// As many as fit. Returns their bytes.
  std::size_t unpack_whole_pieces(std::span<std::byte> to) {
    std::vector<std::span<std::byte>> places;
    std::size_t done = 0;
    for (std::size_t i = next_; i < sizes_.size() && sizes_[i].plain <= to.size() - done; ++i) {
      places.push_back(to.subspan(done, sizes_[i].plain));
      done += sizes_[i].plain;
    }
    std::vector<std::uint32_t> checksums(places.size());
    parallel_for(std::ssize(places), 1,
                 [&](std::int64_t i, std::int64_t) { checksums[i] = unpack(next_ + i, places[i]); });
    for (std::size_t i = 0; i < places.size(); ++i)
      checksum_ = zng_crc32_combine(checksum_, checksums[i], static_cast<z_off64_t>(places[i].size()));
    next_ += places.size();
    if (next_ == sizes_.size() && checksum_ != stated_checksum_) throw Error(corrupt);
    return done;
  }

  std::uint32_t unpack(std::size_t piece, std::span<std::byte> to) const {
    std::vector<std::byte> packed(sizes_[piece].packed);
    if (!file_.read_all(offsets_[piece], std::span(packed))) throw Error(cut_short);
    inflate_state state;
    isal_inflate_init(&state);
    state.next_in = as_uint8(packed.data());
    state.avail_in = packed.size();
    state.next_out = as_uint8(to.data());
    state.avail_out = to.size();
    if (isal_inflate(&state) != ISAL_DECOMP_OK || state.avail_out != 0) throw Error(corrupt);
    return checksum_of(to);
  }

  File file_;
  std::vector<PieceSize> sizes_;
  std::vector<std::size_t> offsets_;
  std::size_t next_ = 0;
  std::vector<std::byte> held_;
  Bytes spare_;  ///< What is left of the last piece.
  std::uint32_t checksum_ = 0, stated_checksum_ = 0;
};

}  // namespace

void verify_checksum(const Path& path, std::size_t offset) {
  StreamSource stream(path, offset);
  std::vector<std::byte> ignored(1 << 18);
  while (stream.read(ignored) > 0) continue;
}

GzipReader::GzipReader(const Path& path) {
  ListingHeader header{.start = {}};
  File(path).read_all(0, std::span(&header, 1));
  if (header.start[0] != 0x1F || header.start[1] != 0x8B) {
    source_ = std::make_unique<PlainSource>(path);
  } else if (header.start == ListingHeader().start && header.subfield == ListingHeader().subfield &&
             header.list_bytes > 0) {
    source_ = std::make_unique<ListedSource>(path, header);
  } else {
    source_ = std::make_unique<StreamSource>(path);
  }
}

GzipReader::~GzipReader() = default;

bool GzipReader::compressed() const { return source_->compressed(); }

std::size_t GzipReader::read(std::span<std::byte> to) { return source_->read(to); }

bool GzipReader::read_rest_in_parallel(std::span<std::byte> to) { return source_->read_rest_in_parallel(to); }

void GzipReader::skip(std::size_t count) {
  std::array<std::byte, 4096> ignored{};
  for (std::size_t passed = 1; count > 0 && passed > 0; count -= passed)
    passed = read(std::span(ignored).first(std::min(count, ignored.size())));
}

}  // namespace tessera::io
