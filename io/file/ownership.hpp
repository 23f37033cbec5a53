// Whose each file in a folder is, and so whether Tessera may replace or remove it.
#pragma once

#include <mutex>
#include <set>
#include <vector>

#include "io/file/record.hpp"

namespace tessera::io {

/// Throws Error if `output` is one of `inputs`.
void require_no_input(const Path& output, const std::vector<Path>& inputs);

/// The questions may be asked from several threads at once.
class Ownership {
 public:
  enum class Owner : std::uint8_t {
    nobody,   ///< There is no such file.
    tessera,  ///< It is as the record has it.
    edited,   ///< Tessera wrote it, and it has changed since.
    user,
  };

  /// What a file is known by under all its names: its device, and its number there.
  using Inode = std::pair<std::uint64_t, std::uint64_t>;

  /// The folder may be empty, for the current one.
  Ownership(Path folder, Record record) : folder_(std::move(folder)), record_(std::move(record)) {}

  const Path& folder() const { return folder_; }
  const Record& record() const { return record_; }

  /// These files were read, and are never replaced or removed.
  void spare(const std::vector<Path>& inputs);
  /// The user has asked for a file of this name, and so for any that is there to be replaced.
  void permit(const std::string& name) { permitted_.insert(name); }
  bool is_permitted(const std::string& name) const { return permitted_.contains(name); }

  Owner owner_of(const std::string& name) const;
  bool is_input(const std::string& name) const;
  /// Whether nothing of the user's would go with it: it is no input, and is missing, Tessera's own or permitted.
  bool is_expendable(const std::string& name) const;
  /// Throws an Error that names the file and the reason, unless it is expendable and can be written.
  void require_replaceable(const std::string& name) const;
  /// The same for a file that is to be added to, which may be anybody's.
  void require_changeable(const std::string& name) const;

 private:
  /// The file is read again only if the system says that it has been touched.
  std::string checksum_of(const std::string& name) const;

  Path folder_;
  Record record_;
  std::set<std::string> permitted_;
  mutable std::mutex mutex_;
  /// A series has thousands of files, so they are looked up once, and only when something is in the way.
  mutable std::vector<Path> unseen_inputs_;
  mutable std::set<Inode> inputs_;
  mutable std::map<std::string, std::string> checksums_;  ///< By the state of a file as the system gives it.
};

}  // namespace tessera::io
