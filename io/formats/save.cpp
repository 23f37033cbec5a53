#include "io/formats/save.hpp"

#include "core/base/text.hpp"
#include "io/formats/tables/statistics.hpp"
#include "io/formats/transform/transform.hpp"

namespace tessera::io {

void save(const NamedData& named, const Setting& setting, const Destination& to, const std::stop_token& stop) {
  const Path& path = to.path();
  const Kind kind = kind_of(named.data);
  if (kind == Kind::transform && is_linear_transform_name(path))
    return write_linear_transform(std::get<Transform>(named.data), to);
  if (kind == Kind::text) return write_file(to, {std::get<Text>(named.data).content});
  const Writer& writer = writer_for(path);
  if (kind == Kind::table) {
    if (writer.family != Family::table) throw FileError(path, "a table can only be written as .csv");
    return write_table(std::get<Table>(named.data), to);
  }
  const bool are_labels = kind == Kind::labels || kind == Kind::regions;
  if (!writer.takes(are_labels)) throw FileError(path, "only labels can be written in this format");
  const Data plain = converted(named.data, are_labels ? Kind::labels : Kind::image);
  const int frames = grid_of(plain).frames();
  if (frames > 1 && writer.one_frame && writer.family != Family::picture)
    throw FileError(
        path, text("this format holds one frame, and there are {}; choose one, or write .nii.gz or .nrrd", frames));
  writer.write({named.name, grid_of(plain), std::get_if<Labels>(&plain), setting, stop}, to);
}

std::vector<Path> files_behind(const NamedData& input) {
  std::vector<Path> files{input.name};
  if (const auto& read = input.image().metadata().files) files.insert(files.end(), read->begin(), read->end());
  return files;
}

}  // namespace tessera::io
