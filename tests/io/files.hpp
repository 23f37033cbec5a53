#pragma once

#include <nlohmann/json.hpp>

#include "io/open.hpp"
#include "tests/support/images.hpp"
#include "tests/support/places.hpp"

namespace tessera::test {

using Json = nlohmann::json;

inline Image open(const io::Path& path) {
  Context context;
  return io::open_image(path, context).image;
}

inline Json read_json(const io::Path& path) { return Json::parse(read_text(path)); }

}  // namespace tessera::test
