#include "io/file/ownership.hpp"

#include <sys/stat.h>

#include "core/base/text.hpp"
#include "io/file/placing.hpp"

namespace tessera::io {
namespace {

bool is_among(const Path& file, const std::vector<Path>& others) {
  std::error_code ignored;
  const auto is_same = [&](const Path& other) { return std::filesystem::equivalent(file, other, ignored); };
  return std::filesystem::exists(file, ignored) && std::ranges::any_of(others, is_same);
}

std::string state_of_file(const Path& path) {
  struct stat state{};
  stat(path.c_str(), &state);
  return text("{} {} {} {}.{}", state.st_dev, state.st_ino, state.st_size, state.st_ctim.tv_sec, state.st_ctim.tv_nsec);
}

}  // namespace

void require_no_input(const Path& output, const std::vector<Path>& inputs) {
  if (is_among(output, inputs))
    throw FileError(output, "this is an input, and will not be overwritten; choose another place for the output");
}

void Ownership::spare(const std::vector<Path>& inputs) { inputs_.insert(inputs_.end(), inputs.begin(), inputs.end()); }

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

bool Ownership::is_input(const std::string& name) const { return is_among(folder_ / name, inputs_); }

bool Ownership::is_expendable(const std::string& name) const {
  if (is_input(name)) return false;
  if (is_permitted(name)) return true;
  const Owner owner = owner_of(name);
  return owner == Owner::nobody || owner == Owner::tessera;
}

void Ownership::require_changeable(const std::string& name) const {
  require_no_input(folder_ / name, inputs_);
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
