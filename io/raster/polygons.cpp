#include "io/atomic_file.hpp"
#include "io/raster/polygon_file.hpp"

namespace tessera::io {

bool has_other_layers(const Path& path, const std::string& name) {
  if (!std::filesystem::is_regular_file(path) || gdal::driver_for(path, GDAL_OF_VECTOR | GDAL_OF_RASTER) != "GPKG")
    return false;
  const gdal::Dataset file(
      GDALOpenEx(std::filesystem::absolute(path).c_str(), GDAL_OF_VECTOR | GDAL_OF_RASTER, nullptr, nullptr, nullptr));
  // Rasters are listed there too.
  OGRLayerH tables =
      file ? GDALDatasetExecuteSQL(file.get(), "SELECT table_name FROM gpkg_contents", nullptr, nullptr) : nullptr;
  if (!tables) return false;
  bool found = false;
  while (const gdal::Feature table{OGR_L_GetNextFeature(tables)})
    found = found || !gdal::PolygonFile::is_layer_of(name, OGR_F_GetFieldAsString(table.get(), 0));
  GDALDatasetReleaseResultSet(file.get(), tables);
  return found;
}

void write_polygons(const std::vector<Labels>& layers, const Image& image, const Path& path,
                    const std::stop_token& stop, const std::string& name, Generalisation how) {
  const Image& first = layers.at(0).image;
  if (first.size().z > 1) throw FileError(path, "only 2D labels can be written as polygons");
  const auto& scene = image.metadata().excerpt_of;
  const Excerpt whole = scene && !scene->reduced ? *scene : Excerpt{first.size(), first.geometry()};
  const auto write = [&](const Path& to) {
    gdal::PolygonFile file(to, name, whole.geometry);
    if (how.dissolve) file.add_patches(layers[0], whole.corner, how, stop);
    for (std::size_t level = 0; !how.dissolve && level < layers.size(); ++level)
      file.add_labels(level, layers[level].image, {layers[level], image}, whole.corner, how, stop);
    file.finish();
  };
  // In place, since a GIS may have the file open, and SQLite keeps the two apart.
  if (has_ending(path, ".gpkg") && has_other_layers(path, name)) return about_file(path, [&] { write(path); });
  write_files_atomically(path, write);
  if (has_ending(path, ".shp") && first.geometry().crs.empty())
    std::filesystem::remove(Path(path).replace_extension(".prj"));
}

}  // namespace tessera::io
