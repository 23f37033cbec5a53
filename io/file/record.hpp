// What Tessera has written into a folder, by which it knows its own files and whether they have been edited since.
#pragma once

#include <map>
#include <span>
#include <string>

#include "io/file/path.hpp"

namespace tessera::io {

/// Checksums by the names of files. A file that was being replaced has two.
using Record = std::multimap<std::string, std::string>;

/// In place of a checksum: Tessera wrote the file, but it holds something of the user's too.
inline constexpr const char* shared_file = "shared";

/// CRC-64 (ECMA-182), carried on from `so_far`.
std::uint64_t crc_of(std::span<const std::byte> bytes, std::uint64_t so_far = 0);

/// Its length and a CRC of its contents, which a copy keeps. Empty if it is no ordinary file that can be read.
std::string checksum_of_file(const Path& path);

/// Whether a record may name this: a file directly in its folder.
bool is_plain_name(const std::string& name);

/// The hidden file that records the companions of an exported file.
Path hidden_record_of(const Path& exported);
bool is_hidden_record(const Path& path);

/// The note that lies in a folder, or beside an exported file, while several files are being replaced.
inline constexpr const char* unfinished_name = "UNFINISHED.txt";
Path unfinished_note_of(const Path& exported);

/// The text of such a hidden file, or of such a note.
std::string record_text(const Record& record);
std::string unfinished_text(const Record& record);

/// Reads either. Empty if there is no such file; throws Error if another file has its name.
Record read_record(const Path& path);

/// Throws Error if a note says that the replacement of one of these files was cut off.
void require_finished(std::span<const std::string> files);

}  // namespace tessera::io
