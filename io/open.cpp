#include "io/open.hpp"

#include "core/base/text.hpp"
#include "io/dicom/dicom.hpp"
#include "io/nifti/nifti.hpp"
#include "io/raw/raw.hpp"

namespace tessera::io {

std::vector<Found> find_images(const Path& path, Context& context) {
  return about_file(path, [&]() -> std::vector<Found> {
    const auto status = std::filesystem::status(path);
    if (!std::filesystem::exists(status)) throw Error("there is no such file or folder");
    if (std::filesystem::is_directory(status)) return find_dicom(path, context);
    if (!std::filesystem::is_regular_file(status)) throw Error("this is not a file or a folder");
    if (std::filesystem::file_size(path) == 0) throw Error("the file is empty");

    const std::string name = (has_ending(path, ".gz") ? path.stem() : path).stem().string();
    if (is_nifti_name(path) && !has_dicom_marker(path)) {
      return {{name, {}, [path](Context& reading) { return read_nifti(path, reading); }}};
    }
    if (has_ending(path, ".raw")) return {{name, {}, [path](Context&) { return read_raw(path); }}};
    return find_dicom(path, context);
  });
}

std::vector<Found> of_series(std::vector<Found> found, const Path& path, const std::string& series_uid) {
  std::erase_if(found, [&](const Found& one) { return !series_uid.empty() && one.series_uid != series_uid; });
  if (found.empty()) throw FileError(path, "there is no series " + series_uid + "; `info` lists those there are");
  return found;
}

NamedImage open_image(const Path& path, Context& context, const std::string& series_uid) {
  const std::vector<Found> found = of_series(find_images(path, context), path, series_uid);
  if (found.size() > 1) {
    throw FileError(path, series_uid.empty()
                              ? text("it holds {} images; choose with --series UID, as `info` lists them", found.size())
                              : text("that series holds {} separate images; give a file of one", found.size()));
  }
  return {found[0].name, found[0].read(context)};
}

}  // namespace tessera::io
