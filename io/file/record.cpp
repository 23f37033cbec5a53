#include "io/file/record.hpp"

#include <isa-l/crc64.h>

#include <atomic>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <vector>

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "io/file/descriptor.hpp"

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view record_start = "# Tessera ", hidden_ending = ".checksums";

/// Pieces are summed side by side. Their size is part of what a checksum means.
constexpr std::int64_t bytes_in_piece = 1 << 22;

std::optional<std::uint64_t> crc_of_piece(const Descriptor& file, std::int64_t begin, std::int64_t end) {
  std::vector<std::byte> room(std::min<std::int64_t>(end - begin, 1 << 17));
  std::uint64_t crc = 0;
  while (begin < end) {
    const ssize_t count = pread(file.number(), room.data(), std::min(std::ssize(room), end - begin), begin);
    if (count <= 0) return {};
    crc = crc_of(std::span(room).first(count), crc);
    begin += count;
  }
  return crc;
}

std::string lines_of(const Record& record) {
  std::ostringstream lines;
  for (const auto& [name, checksum] : record) lines << checksum << ' ' << std::quoted(name) << '\n';
  return lines.str();
}

/// Nothing if it is no record.
std::optional<Record> record_in(const Path& path) {
  std::error_code missing;
  if (!fs::is_regular_file(path, missing)) return {};
  std::ifstream file(path, std::ios::binary);
  std::string heading;
  if (!std::getline(file, heading) || !heading.starts_with(record_start)) return {};
  Record record;
  std::string checksum;
  for (std::string name; file >> checksum >> std::quoted(name);) {
    if (is_plain_name(name)) record.emplace(name, checksum);
  }
  return record;
}

}  // namespace

std::uint64_t crc_of(std::span<const std::byte> bytes, std::uint64_t so_far) {
  return crc64_ecma_refl(so_far, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

std::string checksum_of_file(const Path& path) {
  std::error_code failure;
  const auto size = static_cast<std::int64_t>(fs::file_size(path, failure));
  if (failure) return {};
  const Descriptor file(path, O_RDONLY);
  std::vector<std::uint64_t> pieces((size + bytes_in_piece - 1) / bytes_in_piece);
  std::atomic<bool> whole = true;
  parallel_for(size, bytes_in_piece, [&](std::int64_t begin, std::int64_t end) {
    const std::optional<std::uint64_t> crc = crc_of_piece(file, begin, end);
    pieces[begin / bytes_in_piece] = crc.value_or(0);
    if (!crc) whole = false;
  });
  return whole ? text("{}-{:016x}", size, crc_of(std::as_bytes(std::span(pieces)))) : "";
}

bool is_plain_name(const std::string& name) {
  return !name.empty() && name.find('/') == std::string::npos && name != "." && name != "..";
}

Path hidden_record_of(const Path& exported) {
  return Path(exported).replace_filename(text(".{}{}", exported.filename().string(), hidden_ending));
}

bool is_hidden_record(const Path& path) {
  return path.filename().string().starts_with('.') && has_extension(path, hidden_ending);
}

Path unfinished_note_of(const Path& exported) { return text("{}.{}", exported.string(), unfinished_name); }

std::string record_text(const Record& record) {
  return text("{}wrote these files, and replaces them only while they have these checksums.\n{}", record_start,
              lines_of(record));
}

std::string unfinished_text(const Record& record) {
  return text("{}was stopped while it replaced these files, so they may be of two runs. Run the command again.\n{}",
              record_start, lines_of(record));
}

Record read_record(const Path& path) {
  std::error_code missing;
  const std::optional<Record> record = record_in(path);
  if (!record && fs::exists(path, missing))
    throw FileError(path, "Tessera keeps a record of its own under this name; move this file");
  return record.value_or(Record());
}

void require_finished(std::span<const std::string> files) {
  std::map<Path, Record> by_folder;
  for (const Path file : files) {
    const Path note = file.parent_path() / unfinished_name;
    const auto [known, is_new] = by_folder.try_emplace(note);
    if (is_new) known->second = record_in(note).value_or(Record());
    const Path own_note = unfinished_note_of(file);
    const bool listed_in_folder = known->second.contains(file.filename());
    if (listed_in_folder || record_in(own_note))
      throw FileError(file,
                      text("the command that wrote it did not finish; run that again, or delete {} to use it as it is",
                           (listed_in_folder ? note : own_note).string()));
  }
}

}  // namespace tessera::io
