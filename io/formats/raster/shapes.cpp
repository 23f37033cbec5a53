#include "io/formats/raster/shapes.hpp"

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>
#include <utility>

#include "core/cpu/parallel.hpp"
#include "core/labels/label_sums.hpp"
#include "core/labels/smooth_outlines.hpp"

namespace tessera::io::gdal {
namespace {

/// A shell and then its holes, in pixels.
using Lines = std::vector<Line>;

Shape placed(const Lines& rings, const std::array<double, 6>& place) {
  Shape shape(OGR_G_CreateGeometry(wkbPolygon));
  for (const Line& ring : rings) {
    OGRGeometryH line = OGR_G_CreateGeometry(wkbLinearRing);
    OGR_G_AddGeometryDirectly(shape.get(), line);
    Line points;
    points.reserve(ring.size() + 1);
    for (const auto [x, y] : ring)
      points.push_back({place[0] + x * place[1] + y * place[2], place[3] + x * place[4] + y * place[5]});
    points.push_back(points.front());
    OGR_G_SetPoints(line, static_cast<int>(points.size()), points[0].data(), sizeof points[0], &points[0][1],
                    sizeof points[0], nullptr, 0);
  }
  return shape;
}

Lines lines_of(const Polygon& polygon, const Image& labels, bool with_all_junctions, Generalisation how) {
  Lines lines;
  for (const Ring& ring : polygon) {
    Line& line = lines.emplace_back();
    if (how.smooth) {
      line = smoothed(ring, labels);
    } else if (how.simplify > 0 || how.dissolve || with_all_junctions) {
      line = with_junctions(ring, labels);
    } else {
      for (const auto [x, y] : ring) line.push_back({1.0 * x, 1.0 * y});
    }
  }
  return lines;
}

/// GEOS's simplifier of coverages, which treats each shared line once and lets none cross another.
class CoverageSimplifier {
 public:
  void simplify(std::vector<Lines>& polygons, double tolerance) const {
    std::vector<GEOSGeometry*> parts;
    for (const Lines& polygon : polygons) parts.push_back(polygon_of(polygon));
    const Held coverage =
        held(GEOSGeom_createCollection_r(geos(), GEOS_GEOMETRYCOLLECTION, parts.data(), parts.size()));
    const Held simpler = held(GEOSCoverageSimplifyVW_r(geos(), coverage.get(), tolerance, 0));
    for (int i = 0; i < std::ssize(polygons); ++i) polygons[i] = rings_of(GEOSGetGeometryN_r(geos(), simpler.get(), i));
  }

 private:
  using Held = std::shared_ptr<GEOSGeometry>;

  GEOSContextHandle_t geos() const { return context_.get(); }

  Held held(GEOSGeometry* made) const {
    if (!made) throw Error("its outlines cannot be simplified");
    return {made, [this](GEOSGeometry* geometry) { GEOSGeom_destroy_r(geos(), geometry); }};
  }

  GEOSGeometry* polygon_of(const Lines& lines) const {
    std::vector<GEOSGeometry*> rings;
    for (Line line : lines) {
      line.push_back(line.front());
      rings.push_back(GEOSGeom_createLinearRing_r(
          geos(), GEOSCoordSeq_copyFromBuffer_r(geos(), line[0].data(), line.size(), 0, 0)));
    }
    return GEOSGeom_createPolygon_r(geos(), rings[0], rings.data() + 1, rings.size() - 1);
  }

  Lines rings_of(const GEOSGeometry* polygon) const {
    Lines lines;
    for (int i = -1; i < GEOSGetNumInteriorRings_r(geos(), polygon); ++i) {
      const GEOSGeometry* ring =
          i < 0 ? GEOSGetExteriorRing_r(geos(), polygon) : GEOSGetInteriorRingN_r(geos(), polygon, i);
      Line& line = lines.emplace_back(GEOSGetNumCoordinates_r(geos(), ring));
      GEOSCoordSeq_copyToBuffer_r(geos(), GEOSGeom_getCoordSeq_r(geos(), ring), line.at(0).data(), 0, 0);
      line.pop_back();
    }
    return lines;
  }

  Owned<GEOSContextHandle_t, GEOS_finish_r> context_{GEOS_init_r()};
};

}  // namespace

std::vector<std::vector<Shape>> shapes_of_labels(const Image& labels, const std::vector<Label>& present,
                                                 const std::array<double, 6>& place, bool to_be_reprojected,
                                                 Generalisation how, const std::stop_token& stop) {
  const auto outlines = trace_outlines(labels, present, stop);
  std::vector<const Polygon*> parts;
  for (const std::vector<Polygon>& of_label : outlines) {
    for (const Polygon& part : of_label) parts.push_back(&part);
  }
  std::vector<Lines> polygons(parts.size());
  const auto draw_some = [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) polygons[i] = lines_of(*parts[i], labels, to_be_reprojected, how);
  };
  parallel_for(std::ssize(parts), 256, draw_some, stop);
  // Smoothing leaves a point at every pixel, most of which say nothing.
  const double tolerance = std::max(how.simplify / voxel_sides(labels).lengths.x, how.smooth ? 0.25 : 0);
  if (tolerance > 0 && !polygons.empty()) CoverageSimplifier().simplify(polygons, tolerance);

  std::vector<std::vector<Shape>> shapes(present.size());
  auto next = polygons.begin();
  for (std::size_t i = 0; i < present.size(); ++i) {
    for (std::size_t part = 0; part < outlines[i].size(); ++part)
      shapes[i].push_back(placed(std::exchange(*next++, {}), place));
    // A long straight edge would bend away from its pixels.
    for (const Shape& part : to_be_reprojected ? std::span(shapes[i]) : std::span<Shape>())
      OGR_G_Segmentize(part.get(), 200 * std::hypot(place[1], place[4]));
  }
  return shapes;
}

}  // namespace tessera::io::gdal
