#include "io/file/destination.hpp"
#include "io/formats/raster/polygon_file.hpp"

namespace tessera::io {

void write_polygons(const std::vector<Labels>& layers, const Image& image, const Destination& to,
                    const std::stop_token& stop, const std::string& name, Generalisation how) {
  const Image& first = layers.at(0).image;
  if (first.size().z > 1) throw FileError(to.path(), "only 2D labels can be written as polygons");
  const auto& scene = image.metadata().window_in;
  const RasterWindow whole = scene && !scene->reduced ? *scene : RasterWindow{first.size(), first.geometry()};
  const auto write = [&](const Destination& joined) {
    gdal::PolygonFile file(joined, name, whole.geometry);
    if (how.dissolve) file.add_patches(layers[0], whole.corner, how, stop);
    for (std::size_t level = 0; !how.dissolve && level < layers.size(); ++level)
      file.add_labels(level, layers[level].image, {layers[level], image}, whole.corner, how, stop);
    file.finish();
  };
  to.together([&](const Destination& joined) { joined.write([&](const Path&) { write(joined); }); });
}

}  // namespace tessera::io
