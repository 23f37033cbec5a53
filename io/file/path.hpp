#pragma once

#include <algorithm>
#include <filesystem>
#include <string_view>

#include "core/base/error.hpp"

namespace tessera::io {

using Path = std::filesystem::path;

/// Whether a file's name ends in `extension`, which is in lower case, whatever the case of the name.
inline bool has_extension(const Path& path, std::string_view extension) {
  std::string name = path.filename().string();
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return name.ends_with(extension);
}

inline bool has_any_extension(const Path& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::any_of(extensions, [&](std::string_view extension) { return has_extension(path, extension); });
}

/// An Error whose message starts with the file that it is about.
class FileError : public Error {
 public:
  FileError(const Path& path, const std::string& cause)
      : Error(path.string() + ": " + cause), path_length_(path.string().size()) {}
  /// The message without the file.
  const char* cause() const { return what() + path_length_ + 2; }

 private:
  std::size_t path_length_;
};

/// A FileError that was an OutOfMemory.
class FileTooLarge : public FileError {
 public:
  using FileError::FileError;
  bool lacks_memory() const override { return true; }
};

/// Runs `work`, and names `path` in any failure that does not name a file already.
template <class Work>
decltype(auto) about_file(const Path& path, Work&& work) {
  try {
    return work();
  } catch (const FileError&) {
    throw;
  } catch (const UsageError&) {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const OutOfMemory& error) {
    throw FileTooLarge(path, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    throw FileError(path, error.code().message());
  } catch (const std::exception& error) {
    throw FileError(path, user_message(error));
  }
}

/// The failure that the C library has just reported.
inline Error last_system_error() { return Error(std::generic_category().message(errno)); }

}  // namespace tessera::io
