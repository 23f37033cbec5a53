#include "io/formats/open.hpp"
#include "io/formats/transform/itk_files.hpp"
#include "io/formats/transform/transform.hpp"

namespace tessera::io {
namespace {

Image field_at(const Path& path, Context& context) {
  Image field = open_image(path, context);
  if (field.frames() != 1 || (field.channels() != 3 && (field.channels() != 2 || field.size().z > 1)))
    throw FileError(path,
                    "it is no displacement field as ITK writes them, with a vector for each voxel; convert one of FSL, "
                    "which has them as frames, with wb_command -convert-warpfield -from-fnirt -to-itk");
  return field;
}

}  // namespace

Transform read_transform(const Path& path, Context& context) {
  if (is_itk_transform(path)) return read_itk_transform(path);
  if (has_any_extension(path, {".1d", ".lta", ".xfm", ".m3z"})) throw FileError(path, foreign_transform);
  if (!std::filesystem::is_directory(path)) {
    const Image field = field_at(path, context);
    return {{}, field, field.channels() == 2};
  }
  for (const char* name : {"displacement.nii.gz", "displacement.tif"}) {
    if (!std::filesystem::exists(path / name)) continue;
    Transform whole = read_transform(path / name, context);
    if (!std::filesystem::exists(path / "linear.tfm")) return whole;
    whole.linear = read_itk_transform(path / "linear.tfm").linear;
    note_file(whole.displacement.metadata(), path / "linear.tfm");
    return whole;
  }
  throw FileError(path, "it holds no results of `register`");
}

}  // namespace tessera::io
