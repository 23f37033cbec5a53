#include "io/formats/raster/planes.hpp"

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/image/spectral.hpp"
#include "core/methods/calculate/names.hpp"

namespace tessera::io::gdal {
namespace {

/// Puts planes one after another into an image.
class Pile {
 public:
  Pile(const Planes& planes, const Image& first) : first_(first) {
    const int count = static_cast<int>(planes.planes.size());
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
  if (planes.planes.size() == 1) return read_bands(planes.planes[0], no_data, context);
  Context quiet;
  const Image first = read_bands(planes.planes[0], no_data, quiet);
  Pile pile(planes, first);
  for (std::size_t i = 0; i < planes.planes.size(); ++i) {
    context.report("Reading", static_cast<double>(i) / static_cast<double>(planes.planes.size()));
    const Image plane = i == 0 ? first : read_bands(planes.planes[i], no_data, quiet);
    if (!pile.takes(plane)) {
      throw Error(text("frame {} ({}) differs from the first in size, bands or sample type", i + 1,
                       Path(planes.planes[i].bands[0].file).filename().string()));
    }
    pile.put(i, plane);
  }
  return pile.finish();
}

}  // namespace

Plane plane_from(const BandSources& offered, const OpenOptions& options, const BandSources& usual) {
  Plane plane{options.bands.empty() && !usual.empty() ? usual : choose_bands(offered, options.bands)};
  const Image all = described(offered);
  // Whoever opens only the flags wants to see the clouds.
  const bool has_own_use = options.as_labels || std::ranges::all_of(plane.bands, is_quality_band, &BandSource::name);
  plane.by_default = options.clear.empty();
  const auto words = !plane.by_default ? options.clear
                     : has_own_use     ? std::nullopt
                                       : calculate::usual_cloud_mask(all.metadata().band_names);
  if (words) plane.clear = calculate::condition_on(*words, all);
  std::map<int, int> places;
  for (ExpressionStep& step : plane.clear) {
    if (step.operation != Operation::variable) continue;
    if (places.try_emplace(step.variable, places.size()).second) plane.flags.push_back(offered[step.variable]);
    step.variable = places.at(step.variable);
  }
  return plane;
}

ImageEntry found_from(const Path& path, std::string name, const BandSources& offered, Planes planes,
                      std::optional<double> no_data) {
  ImageEntry found{std::move(name), {}, {}};
  found.has_palette = offered.at(0).component > 0;
  if (planes.planes.size() == 1) {
    found.outline = [path, plane = planes.planes[0]] { return about_file(path, [&] { return outline_of(plane); }); };
    found.read_part = [path, planes, no_data](const ReadRegion& part, Context& context) {
      Image image = about_file(path, [&] { return read_bands(planes.planes[0], no_data, context, part); });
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
