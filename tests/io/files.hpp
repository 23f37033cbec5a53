#pragma once

#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "io/formats/open.hpp"
#include "tests/support/images.hpp"
#include "tests/support/places.hpp"

namespace tessera::test {

using Json = nlohmann::json;

inline Image open(const io::Path& path, const OpenOptions& options = {}) {
  Context context;
  return io::open_image(path, context, options);
}

inline bool has_data(const Image& image, Voxel at) { return has_value(image.view().at(image.size().offset(at))); }

inline std::string warnings_of(const Image& image) { return Json(image.metadata().warnings).dump(); }

inline Json read_json(const io::Path& path) { return Json::parse(read_text(path)); }

}  // namespace tessera::test
