#include "io/jobs/batch/input_stamps.hpp"

#include <ranges>

#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "io/formats/dicom/dicom.hpp"

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

std::string first_stem(const Path& file) {
  return file.filename().string().substr(0, file.filename().string().find('.'));
}

bool may_be_dicom(const Path& file) {
  return !file.has_extension() || has_extension(file, ".dcm") || has_dicom_marker(file);
}

}  // namespace

std::vector<Path> InputStamps::files_under(const Path& folder) const {
  std::vector<Path> files;
  std::error_code ignored;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, ignored);
       entry != fs::end(entry); ++entry) {
    fs::equivalent(*entry, results_, ignored) ? entry.disable_recursion_pending() : files.push_back(*entry);
  }
  return files;
}

std::vector<Path> InputStamps::files_beside(const Path& input) const {
  const bool series = may_be_dicom(input);
  const Path folder = fs::absolute(input).parent_path();
  std::error_code ignored;
  const fs::file_time_type changed = fs::last_write_time(folder, ignored);
  const std::scoped_lock lock(mutex_);
  Listing& listing = listings_[folder];
  // The results of earlier cases may appear within one tick of the folder's clock.
  const bool may_be_result = !fs::relative(folder, results_, ignored).string().starts_with("..");
  if (listing.changed != changed || listing.files.empty() || may_be_result) {
    listing = {changed, {}};
    for (const Path& file : fs::directory_iterator(folder, ignored)) listing.files.emplace(first_stem(file), file);
  }
  const auto [first, end] =
      series ? std::pair(listing.files.begin(), listing.files.end()) : listing.files.equal_range(first_stem(input));
  std::vector<Path> files;
  for (const auto& [stem, file] : std::ranges::subrange(first, end)) {
    if (file.filename() == input.filename() ||
        (series ? may_be_dicom(file) : !fs::equivalent(file, manifest_, ignored)))
      files.push_back(file);
  }
  return files;
}

std::string InputStamps::of(const std::vector<Path>& inputs) const {
  std::uint64_t stamp = 0;
  std::error_code ignored;
  for (const Path& input : inputs) {
    for (const Path& file : fs::is_directory(input, ignored) ? files_under(input) : files_beside(input)) {
      if (!fs::is_regular_file(file, ignored)) continue;
      stamp += scramble(fs::last_write_time(file, ignored).time_since_epoch().count() +
                        scramble(fs::file_size(file, ignored)));
    }
    stamp = scramble(stamp);
  }
  return text("{:016x}", stamp);
}

}  // namespace tessera::io
