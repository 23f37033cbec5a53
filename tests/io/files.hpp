#pragma once

#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "io/formats/open.hpp"
#include "io/formats/tables/rows.hpp"
#include "io/formats/workspace/workspace.hpp"
#include "tests/support/images.hpp"
#include "tests/support/places.hpp"

namespace tessera::test {

using Json = nlohmann::json;

inline Image open(const io::Path& path, const OpenOptions& options = {}) {
  Context context;
  return io::open_image(path, context, options);
}

/// Labels or polygons, for the image `like`.
inline Image open_for(const Image& like, const io::Path& path) {
  Context context;
  return io::open_labels(path, like, context).image();
}

inline Workspace open_saved_work(const io::Path& path) {
  Context context;
  return io::read_workspace(path, context);
}

/// An image as labels, with the names and colours that its file gave them.
inline Labels named_labels(const Image& image) { return std::get<Labels>(converted(image, Kind::labels)); }

inline bool has_data(const Image& image, Voxel at) { return has_value(image.view().at(image.size().offset(at))); }

inline std::string warnings_of(const Image& image) { return Json(image.metadata().warnings).dump(); }

inline Json read_json(const io::Path& path) { return Json::parse(read_text(path)); }

/// The cells under a title, in a table whose first row has the titles.
inline std::vector<std::string> column_in(const io::Path& path, const std::string& title) {
  const io::Rows table = io::read_rows(path, [](const io::Row&) { return true; }).value();
  const auto column = std::ranges::find(table.header, title) - table.header.begin();
  std::vector<std::string> cells;
  for (const io::Row& row : table.body) cells.push_back(row.at(column));
  return cells;
}

}  // namespace tessera::test
