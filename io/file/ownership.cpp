#include "io/file/ownership.hpp"

#include <sys/stat.h>

#include <optional>
#include <utility>

#include "core/base/text.hpp"
#include "io/file/placing.hpp"

namespace tessera::io {
namespace {

/// Nothing if there is no such file.
std::optional<Ownership::Inode> inode_of(const Path& path) {
  struct stat state{};
  if (stat(path.c_str(), &state) != 0) return {};
  return Ownership::Inode(state.st_dev, state.st_ino);
}

[[noreturn]] void refuse_input(const Path& path) {
  throw FileError(path, "this is an input, and will not be overwritten; choose another place for the output");
}

std::string state_of_file(const Path& path) {
  struct stat state{};
  stat(path.c_str(), &state);
  return text("{} {} {} {}.{}", state.st_dev, state.st_ino, state.st_size, state.st_ctim.tv_sec, state.st_ctim.tv_nsec);
}

}  // namespace

void require_no_input(const Path& output, const std::vector<Path>& inputs) {
  Ownership ownership(output.parent_path(), {});
  ownership.spare(inputs);
  if (ownership.is_input(output.filename())) refuse_input(output);
}

void Ownership::spare(const std::vector<Path>& inputs) {
  const std::scoped_lock lock(mutex_);
  unseen_inputs_.insert(unseen_inputs_.end(), inputs.begin(), inputs.end());
}

std::string Ownership::checksum_of(const std::string& name) const {
  const std::string state = name + "/" + state_of_file(folder_ / name);
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = checksums_.find(state); known != checksums_.end()) return known->second;
  }
  const std::string checksum = checksum_of_file(folder_ / name);
  const std::scoped_lock lock(mutex_);
  return checksums_.emplace(state, checksum).first->second;
}

Ownership::Owner Ownership::owner_of(const std::string& name) const {
  std::error_code ignored;
  if (!std::filesystem::exists(folder_ / name, ignored)) return Owner::nobody;
  const auto [first, end] = record_.equal_range(name);
  if (first == end) return Owner::user;
  const std::string checksum = checksum_of(name);
  const auto is_its = [&](const auto& entry) { return entry.second == checksum; };
  return !checksum.empty() && std::any_of(first, end, is_its) ? Owner::tessera : Owner::edited;
}

bool Ownership::is_input(const std::string& name) const {
  const std::optional<Inode> own = inode_of(folder_ / name);
  if (!own) return false;
  const std::scoped_lock lock(mutex_);
  for (const Path& input : std::exchange(unseen_inputs_, {})) {
    if (const auto inode = inode_of(input)) inputs_.insert(*inode);
  }
  return inputs_.contains(*own);
}

bool Ownership::is_expendable(const std::string& name) const {
  if (is_input(name)) return false;
  if (is_permitted(name)) return true;
  const Owner owner = owner_of(name);
  return owner == Owner::nobody || owner == Owner::tessera;
}

void Ownership::require_changeable(const std::string& name) const {
  if (is_input(name)) refuse_input(folder_ / name);
  about_file(folder_ / name, [&] { require_writable(folder_ / name); });
}

void Ownership::require_replaceable(const std::string& name) const {
  require_changeable(name);
  if (is_expendable(name)) return;
  const char* reason = owner_of(name) == Owner::edited ? "it has been changed since Tessera wrote it"
                                                       : "Tessera has no record of writing this file";
  throw FileError(folder_ / name,
                  text("{}, so it will not be overwritten; move it, or choose another place for the output", reason));
}

}  // namespace tessera::io
