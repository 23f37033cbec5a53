#include "io/formats/raster/planes.hpp"

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"

namespace tessera::io::gdal {
namespace {

/// Puts planes one after another into an image.
class Pile {
 public:
  Pile(const Planes& planes, const Image& first) : first_(first) {
    const int count = static_cast<int>(planes.bands.size());
    require_memory(std::ssize(first.bytes()) * count, "open fewer frames");
    Geometry geometry = first.geometry();
    if (planes.slices > 1) {
      geometry = Geometry::patient(planes.voxel_mm);
      geometry.oriented = false;
    }
    const Extent size{first.size().x, first.size().y, planes.slices};
    image_ = Image(first.type(), size, geometry, first.channels(), count / planes.slices);
    image_.metadata() = first.metadata();
    image_.metadata().raster = planes.slices == 1;
  }

  bool takes(const Image& plane) const {
    return plane.size() == first_.size() && plane.type() == first_.type() && plane.channels() == first_.channels();
  }

  void put(std::size_t index, const Image& plane) {
    std::ranges::copy(plane.bytes(), &image_.writable_bytes()[index * plane.bytes().size()]);
    std::ranges::copy(*plane.metadata().files, std::back_inserter(files_));
    if (!plane.validity()) return;
    if (validity_.empty()) {
      validity_ = Image(SampleType::uint8, image_.size(), image_.geometry(), 1, image_.frames());
      std::ranges::fill(validity_.writable<std::uint8_t>(), 1);
    }
    std::ranges::copy(plane.validity()->bytes(), &validity_.writable_bytes()[index * plane.size().count()]);
  }

  Image finish() {
    if (!validity_.empty()) image_.set_validity(validity_);
    image_.metadata().files = std::make_shared<const std::vector<std::string>>(std::move(files_));
    return image_;
  }

 private:
  Image first_, image_, validity_;
  std::vector<std::string> files_;
};

Image read_planes(const Planes& planes, std::optional<double> no_data, Context& context) {
  if (planes.bands.size() == 1) return read_bands(planes.bands[0], no_data, context);
  Context quiet;
  const Image first = read_bands(planes.bands[0], no_data, quiet);
  Pile pile(planes, first);
  for (std::size_t i = 0; i < planes.bands.size(); ++i) {
    context.report("Reading", static_cast<double>(i) / static_cast<double>(planes.bands.size()));
    const Image plane = i == 0 ? first : read_bands(planes.bands[i], no_data, quiet);
    if (!pile.takes(plane)) {
      throw Error(text("frame {} ({}) differs from the first in size, bands or sample type", i + 1,
                       Path(planes.bands[i][0].file).filename().string()));
    }
    pile.put(i, plane);
  }
  return pile.finish();
}

}  // namespace

ImageEntry found_from(const Path& path, std::string name, const BandSources& offered, Planes planes,
                      std::optional<double> no_data) {
  ImageEntry found{std::move(name), {}, {}};
  if (planes.bands.size() == 1) {
    found.outline = [path, bands = planes.bands[0]] { return about_file(path, [&] { return outline_of(bands); }); };
    found.read_part = [path, planes, no_data](const ReadRegion& part, Context& context) {
      Image image = about_file(path, [&] { return read_bands(planes.bands[0], no_data, context, part); });
      std::ranges::copy(planes.warnings, std::back_inserter(image.metadata().warnings));
      return image;
    };
  }
  found.read = [path, planes = std::move(planes), no_data](Context& context) {
    Image image = about_file(path, [&] { return read_planes(planes, no_data, context); });
    std::ranges::copy(planes.warnings, std::back_inserter(image.metadata().warnings));
    return image;
  };
  for (const BandSource& band : offered) found.bands.push_back(band.name);
  return found;
}

}  // namespace tessera::io::gdal
