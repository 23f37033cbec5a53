#include "io/formats/volumes/side_tables.hpp"

#include "core/base/error.hpp"
#include "core/labels/label_image.hpp"
#include "io/file/side_files.hpp"
#include "io/formats/volumes/gradient_files.hpp"
#include "io/formats/volumes/label_names.hpp"

namespace tessera::io {
namespace {

bool are_labels_in_floats(const Image& image) try {
  return !looks_like_intensities(as_labels(image));
} catch (const Error&) {
  return false;
}

Image with_what_lies_beside(Image image, const Path& path) {
  read_gradients(image, path);
  if (!image.metadata().segments.empty()) return image;
  NamesBeside names = label_names_beside(path, image);
  if (names.tables.empty() && names.warnings.empty()) return image;
  if (!is_integer(image.type()) && !are_labels_in_floats(image)) return image;
  image.metadata().segments = std::move(names.segments);
  for (const Path& table : names.tables) note_file(image.metadata(), table);
  std::ranges::move(names.warnings, std::back_inserter(image.metadata().warnings));
  return image;
}

}  // namespace

ImageEntry with_side_tables(const Path& path, const std::function<Image(Context&)>& read) {
  const auto read_all = [=](Context& context) {
    return about_file(path, [&] { return with_what_lies_beside(read(context), path); });
  };
  return {without_gz(path).stem(), {}, read_all};
}

void write_with_side_tables(const Image& image, const Labels* labels, const Destination& to,
                            const std::function<void(const Destination&)>& write) {
  to.together([&](const Destination& volume) {
    if (labels) write_label_names(*labels, volume);
    if (!labels && is_integer(image.type())) shut_out_label_names(image, volume);
    if (!labels && has_gradients(image)) write_gradients(image, volume);
    write(volume);
  });
}

}  // namespace tessera::io
