#include "io/dicom/dicom.hpp"

#include <mutex>

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "io/dicom/stack.hpp"

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

struct Scan {
  std::vector<Slice> slices;
  std::vector<std::string> failures;
};

template <class Iterator>
std::vector<Path> files_in(const Path& folder) {
  std::vector<Path> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : Iterator(folder, fs::directory_options::skip_permission_denied)) {
    if (entry.is_regular_file(ignored)) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

Scan scan(const std::vector<Path>& files, Context& context) {
  std::vector<std::optional<Slice>> slices(files.size());
  Scan result;
  std::mutex mutex;
  double done = 0;
  parallel_for(std::ssize(files), 1, [&](std::int64_t i, std::int64_t) {
    std::string failure;
    try {
      slices[i] = read_slice_header(files[i]);
    } catch (const Error& error) {
      failure = error.what();
    }
    const std::scoped_lock lock(mutex);
    if (!failure.empty()) result.failures.push_back(failure);
    context.report("Looking for images", ++done / static_cast<double>(files.size()));
  });
  std::ranges::sort(result.failures);
  for (auto& slice : slices) {
    if (slice) result.slices.push_back(std::move(*slice));
  }
  return result;
}

Found describe(Stack stack, const Path& path, const std::vector<std::string>& failures) {
  const Slice& first = stack[0];
  std::string name = first.metadata.description;
  if (name.empty()) name = text("{} series {}", first.metadata.modality, first.series_number);
  std::string uid = first.metadata.series_uid;
  return {std::move(name), std::move(uid), [stack = std::move(stack), path, failures](Context& context) {
            Image image = about_file(path, [&] { return read_stack(stack, context); });
            // A skipped file may have been one of this series' slices.
            for (const auto& failure : failures) image.metadata().warnings.push_back("Skipped " + failure + ".");
            return image;
          }};
}

Found series_of_file(const Path& path, Context& context) {
  const std::optional<Slice> own = read_slice_header(path);
  if (!own) throw Error(has_dicom_marker(path) ? "this DICOM file holds no image" : "this is not DICOM or NIfTI");
  if (!own->position || !own->unsupported.empty()) return describe({*own}, path, {});

  Scan around = scan(files_in<fs::directory_iterator>(fs::absolute(path).parent_path()), context);
  std::erase_if(around.slices, [&](const Slice& slice) { return slice.path.filename() == path.filename(); });
  around.slices.insert(around.slices.begin(), *own);
  Stack stack = group_into_stacks(std::move(around.slices)).front();
  // Files that all lie at one place are versions of the slice, and the user has picked one.
  if (by_position(stack).size() == 1) stack = {*own};
  return describe(std::move(stack), path, around.failures);
}

}  // namespace

std::vector<Found> find_dicom(const Path& path, Context& context) {
  if (!fs::is_directory(path)) return {series_of_file(path, context)};
  Scan all = scan(files_in<fs::recursive_directory_iterator>(path), context);
  if (all.slices.empty()) {
    throw Error(all.failures.empty() ? "there are no DICOM images in this folder"
                                     : "no image opens: " + all.failures[0]);
  }
  std::vector<Found> found;
  for (Stack& stack : group_into_stacks(std::move(all.slices))) {
    found.push_back(describe(std::move(stack), path, all.failures));
  }
  return found;
}

}  // namespace tessera::io
