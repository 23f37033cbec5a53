#include "io/formats/dicom/dicom.hpp"

#include <mutex>

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "io/formats/dicom/stack.hpp"

namespace tessera::io {
namespace {

struct Scan {
  std::vector<Slice> slices;
  std::vector<Path> structure_sets;
  std::vector<std::string> skipped, damaged;
};

std::string why_no_image(const Path& path) {
  return has_dicom_marker(path) ? "this DICOM file holds no image"
                                : "this is not an image in a format that Tessera knows";
}

Scan scan(const std::vector<Path>& files, Context& context) {
  std::vector<Scan> each(files.size());
  std::mutex progress;
  double done = 0;
  parallel_for(std::ssize(files), 1, [&](std::int64_t i, std::int64_t) {
    try {
      each[i].slices = read_slices(files[i]);
      if (each[i].slices.empty() && is_structure_set(files[i])) {
        each[i].structure_sets = {files[i]};
      } else if (each[i].slices.empty()) {
        each[i].skipped = {files[i].string() +
                           (has_dicom_marker(files[i]) ? ": it holds no image" : ": it is not DICOM")};
      }
    } catch (const Error& error) {
      each[i].damaged = {error.what()};
      each[i].skipped = each[i].damaged;
    }
    const std::scoped_lock lock(progress);
    context.report("Looking for images", ++done / static_cast<double>(files.size()));
  });
  Scan all;
  for (Scan& one : each) {
    std::ranges::move(one.slices, std::back_inserter(all.slices));
    std::ranges::move(one.structure_sets, std::back_inserter(all.structure_sets));
    std::ranges::move(one.skipped, std::back_inserter(all.skipped));
    std::ranges::move(one.damaged, std::back_inserter(all.damaged));
  }
  return all;
}

ImageEntry describe(Stack given, const std::vector<std::string>& damaged) {
  const auto stack = std::make_shared<const Stack>(std::move(given));
  const ImageFile& file = *stack->first().file;
  ImageEntry found{file.metadata.description, file.metadata.series_uid, {}};
  if (found.name.empty()) found.name = text("{} series {}", file.metadata.modality, file.series_number);
  if (stack->echo > 1) found.name += text(", echo {}", stack->echo);
  found.about = stack->metadata();
  found.file = file.path;
  // A damaged file may have been one of this image's slices.
  for (const std::string& failure : damaged) {
    if (failure.starts_with(file.path.parent_path().string()) && found.about.warnings.size() < 20)
      found.about.warnings.push_back("Skipped " + failure + ".");
  }
  found.size = size_text(stack->size()) + (stack->frames() > 1 ? text(", {} frames", stack->frames()) : "");
  found.read = [stack, known = found.about.warnings, own = stack->metadata().warnings.size()](Context& context) {
    Image image = about_file(stack->first().file->path, [&] { return read_stack(*stack, context); });
    std::ranges::copy(std::span(known).subspan(own), std::back_inserter(image.metadata().warnings));
    return image;
  };
  found.read_middle = [stack](Context& context) {
    return read_stack({{{stack->positions[stack->positions.size() / 2][0]}}}, context);
  };
  return found;
}

}  // namespace

std::vector<ImageEntry> find_dicom(const std::vector<Path>& files, std::vector<std::string>& skipped,
                                   Context& context) {
  Scan all = scan(files, context);
  skipped = all.slices.empty() ? all.damaged : all.skipped;
  std::vector<ImageEntry> found;
  for (Stack& stack : group_into_stacks(std::move(all.slices)))
    found.push_back(describe(std::move(stack), all.damaged));
  std::ranges::transform(all.structure_sets, std::back_inserter(found), find_structure_set);
  return found;
}

std::vector<ImageEntry> find_dicom_series(const Path& path, Context& context) {
  const auto neighbours = [&] {
    std::vector<Path> others = files_in_folder(std::filesystem::absolute(path).parent_path(), false);
    std::erase_if(others, [&](const Path& other) { return other.filename() == path.filename(); });
    return others;
  };
  const std::vector<Slice> own = read_slices(path);
  if (own.empty() && is_structure_set(path)) return {find_structure_set(path)};
  if (own.empty()) throw Error(why_no_image(path));
  const ImageFile* file = own[0].file.get();
  Scan around = own[0].position && file->metadata.segments.empty() ? scan(neighbours(), context) : Scan();
  // Copies are dropped in favour of the first, which must be the file that the user picked.
  around.slices.insert(around.slices.begin(), own.begin(), own.end());
  std::vector<ImageEntry> found;
  for (Stack& stack : group_into_stacks(std::move(around.slices))) {
    const auto picked = [&](const Slice& slice) { return slice.file.get() == file; };
    if (std::ranges::none_of(stack.positions,
                             [&](const auto& repeats) { return std::ranges::any_of(repeats, picked); }))
      continue;
    // Files of one number that all lie at one place are versions of a slice.
    const auto version = [&](const Slice& slice) {
      return !picked(slice) && slice.file->instance_number == file->instance_number;
    };
    if (stack.positions.size() == 1) std::erase_if(stack.positions[0], version);
    found.push_back(describe(std::move(stack), around.damaged));
  }
  return found;
}

}  // namespace tessera::io
