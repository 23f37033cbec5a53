#include "io/formats/raster/rasterising.hpp"

#include <gdal_alg.h>

#include <numeric>

#include "core/cpu/parallel.hpp"
#include "core/image/resample.hpp"
#include "core/labels/layering.hpp"
#include "io/formats/raster/georeference.hpp"

namespace tessera::io::gdal {
namespace {

/// Where the polygons of an image that is no map lie: in its pixels, with y negative.
Vec3 world_of(Vec3 place, const Image& like) {
  if (like.geometry().space == Space::map) return place;
  const Voxel corner = like.metadata().window_in ? like.metadata().window_in->corner : Voxel();
  return like.geometry().to_world({place.x - 0.5 - corner.x, -place.y - 0.5 - corner.y, 0});
}

/// The geotransform from a box of `like` to the coordinates of the shapes.
std::array<double, 6> place_of(Box box, const Image& like) {
  Voxel corner = box.corner;
  if (const auto& scene = like.metadata().window_in; scene && like.geometry().space != Space::map)
    corner = box.outer(scene->corner);
  return geotransform_at(like.geometry(), corner);
}

struct Burning {
  std::vector<OGRGeometryH> shapes{};
  std::vector<double> values{};
  bool adds = false;  ///< The values add up where shapes overlap.
};

/// From the coordinates of the shapes to the pixels of a band of a canvas.
struct BandPlace {
  std::array<double, 6> to_canvas{};
  int top = 0;

  static int transform(void* self, int /*inverse*/, int count, double* x, double* y, double* /*z*/, int* done) {
    auto& place = *static_cast<BandPlace*>(self);
    for (int i = 0; i < count; ++i) {
      GDALApplyGeoTransform(place.to_canvas.data(), x[i], y[i], &x[i], &y[i]);
      y[i] -= place.top;
      done[i] = TRUE;
    }
    return TRUE;
  }

  /// The rows of the canvas that a shape may touch.
  Interval rows_of(OGRGeometryH shape) const {
    OGREnvelope box;
    OGR_G_GetEnvelope(shape, &box);
    const auto [left, right] = std::minmax({box.MinX * to_canvas[4], box.MaxX * to_canvas[4]});
    const auto [low, high] = std::minmax({box.MinY * to_canvas[5], box.MaxY * to_canvas[5]});
    return {to_canvas[3] + left + low - 1, to_canvas[3] + right + high + 1};
  }
};

void burn(Burning burning, const Image& band, BandPlace place) {
  const int number = 1;
  const std::array<const char*, 2> options{burning.adds ? "MERGE_ALG=ADD" : nullptr, nullptr};
  require(GDALRasterizeGeometries(wrap(band).get(), 1, &number, static_cast<int>(burning.shapes.size()),
                                  burning.shapes.data(), BandPlace::transform, &place, burning.values.data(),
                                  options.data(), nullptr, nullptr) == CE_None,
          "its features cannot be drawn");
}

/// GDAL copies all that it draws on out and back, so it gets only the bands of rows that have shapes, side by side.
Image burnt(const Burning& burning, SampleType type, Box box, const Image& like) {
  Image canvas = Image::zeros(type, box.size);
  BandPlace whole;
  require(GDALInvGeoTransform(place_of(box, like).data(), whole.to_canvas.data()) != 0, "its features cannot be drawn");
  std::vector<Interval> rows;
  for (OGRGeometryH shape : burning.shapes) rows.push_back(whole.rows_of(shape));
  const std::int64_t row_bytes = std::int64_t{box.size.x} * sample_size(type);
  parallel_for(box.size.y, 1 + (1 << 22) / row_bytes, [&](std::int64_t begin, std::int64_t end) {
    const auto top = static_cast<int>(begin);
    const auto bottom = static_cast<int>(end);
    Burning own{.adds = burning.adds};
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i].high < top || rows[i].low > bottom) continue;
      own.shapes.push_back(burning.shapes[i]);
      own.values.push_back(burning.values[i]);
    }
    if (own.shapes.empty()) return;
    const auto bytes =
        std::make_shared<Buffer>(canvas.bytes().subspan(begin * row_bytes, (end - begin) * row_bytes), nullptr);
    burn(std::move(own), Image::over(bytes, type, {box.size.x, bottom - top, 1}), {whole.to_canvas, top});
  });
  return canvas;
}

Burning those_on(const Image& like, const std::vector<Shape>& shapes, const std::vector<double>& values) {
  Burning burning;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (!box_around(shapes[i], like)) continue;
    burning.shapes.push_back(shapes[i].get());
    burning.values.push_back(values[i]);
  }
  return burning;
}

/// The pixels of a shape in which `depth`, the number of shapes, is over 1.
Runs shared_pixels(const Shape& shape, Label label, Box box, const Image& depth, const Image& like) {
  const auto counts = depth.samples<std::uint8_t>();
  const auto row_of = [&](int y) { return counts.subspan(like.size().offset(box.outer({0, y, 0})), box.size.x); };
  bool any = false;
  for (int y = 0; y < box.size.y && !any; ++y) any = std::ranges::max(row_of(y)) > 1;
  if (!any) return {};
  Image own = burnt({{shape.get()}, {1}}, SampleType::uint8, box, like);
  const auto inside = own.writable<std::uint8_t>();
  for (std::int64_t i = 0; i < std::ssize(inside); ++i) {
    if (row_of(static_cast<int>(i / box.size.x))[i % box.size.x] < 2) inside[i] = 0;
  }
  Runs runs = runs_by_label(own, box.corner, like.size())[1];
  for (LabelRun& run : runs) run.label = label;
  return runs;
}

std::optional<Voxel> pixel_under(const Shape& shape, const Image& like) {
  const Shape point(OGR_G_PointOnSurface(shape.get()));
  if (!point || OGR_G_IsEmpty(point.get())) return {};
  return voxel_at(like, world_of({OGR_G_GetX(point.get(), 0), OGR_G_GetY(point.get(), 0), 0}, like));
}

}  // namespace

std::optional<Box> box_around(const Shape& shape, const Image& like) {
  if (!shape) return {};
  OGREnvelope box;
  OGR_G_GetEnvelope(shape.get(), &box);
  // A point's envelope has no size.
  const double rim = like.geometry().space == Space::map ? like.geometry().spacing().x : 1;
  std::vector<Vec3> corners;
  for (const double x : {box.MinX - rim, box.MaxX + rim}) {
    for (const double y : {box.MinY - rim, box.MaxY + rim}) corners.push_back(world_of({x, y, 0}, like));
  }
  const std::optional<Rectangle> area = area_around(corners, like);
  return area ? std::optional(box_of(*area, like.size())) : std::nullopt;
}

Image rasterised(const std::vector<Shape>& shapes, const std::vector<double>& numbers, const Image& like) {
  Image labels = burnt(those_on(like, shapes, numbers), SampleType::uint32, {{}, like.size()}, like);
  labels.set_geometry(like.geometry());
  return labels;
}

Image rasterised_whole(const std::vector<Shape>& shapes, const Image& like) {
  std::vector<double> numbers(shapes.size());
  std::iota(numbers.begin(), numbers.end(), 1);
  Image labels = rasterised(shapes, numbers, like);
  Burning ones = those_on(like, shapes, std::vector<double>(shapes.size(), 1));
  ones.adds = true;
  const Image depth = burnt(ones, SampleType::uint8, {{}, like.size()}, like);

  std::vector<bool> shown(shapes.size() + 1);
  for (const LabelRun& run : runs_of(labels)) shown[run.label] = true;
  const auto pixels = labels.writable<Label>();
  RunsByLabel shared;
  for (Label label = 1; label <= shapes.size(); ++label) {
    const Shape& shape = shapes[label - 1];
    const std::optional<Box> box = box_around(shape, like);
    if (!box) continue;
    Runs runs = shared_pixels(shape, label, *box, depth, like);
    if (const auto under = runs.empty() && !shown[label] ? pixel_under(shape, like) : std::nullopt) {
      runs = {{like.size().offset(*under), 1, label}};
      if (pixels[runs[0].first] == 0) pixels[runs[0].first] = label;
    }
    if (!runs.empty()) shared[label] = std::move(runs);
  }
  keep_covered(labels, shared);
  return labels;
}

}  // namespace tessera::io::gdal
