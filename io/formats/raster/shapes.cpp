#include "io/formats/raster/shapes.hpp"

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>
#include <ogr_geometry.h>

#include <atomic>
#include <utility>

#include "core/cpu/parallel.hpp"
#include "core/labels/label_sums.hpp"
#include "core/labels/layering.hpp"
#include "core/labels/smooth_outlines.hpp"
#include "io/formats/raster/gdal.hpp"

namespace tessera::io::gdal {
namespace {

/// A long straight edge would bend away from its pixels when it is reprojected.
void divide_long_edges(Line& ring, double longest) {
  OGRLineString line;
  static_assert(sizeof(OGRRawPoint) == sizeof ring[0]);
  line.setPoints(static_cast<int>(ring.size()), reinterpret_cast<const OGRRawPoint*>(ring.data()));
  line.segmentize(longest);
  ring.resize(line.getNumPoints());
  line.getPoints(reinterpret_cast<OGRRawPoint*>(ring.data()));
}

/// From pixels, and closed.
Rings placed(Rings rings, const OutlineStyle& style) {
  const auto& place = style.place;
  for (Line& ring : rings) {
    for (auto& point : ring) {
      const auto [x, y] = point;
      point = {place[0] + x * place[1] + y * place[2], place[3] + x * place[4] + y * place[5]};
    }
    ring.push_back(ring.front());
    if (style.to_be_reprojected) divide_long_edges(ring, 200 * std::hypot(place[1], place[4]));
  }
  return rings;
}

Rings lines_of(const Polygon& polygon, const Image& labels, const OutlineStyle& style) {
  const Generalisation how = style.how;
  Rings lines;
  for (const Ring& ring : polygon) {
    Line& line = lines.emplace_back();
    if (how.smooth) {
      line = smoothed(ring, labels);
    } else if (how.simplify > 0 || how.dissolve || style.to_be_reprojected) {
      line = with_junctions(ring, labels);
    } else {
      line.reserve(ring.size() + 1);
      for (const auto [x, y] : ring) line.push_back({1.0 * x, 1.0 * y});
    }
  }
  return lines;
}

/// GEOS's simplifier of coverages, which treats each shared line once and lets none cross another.
class CoverageSimplifier {
 public:
  void simplify(std::vector<Rings>& polygons, double tolerance) const {
    std::vector<GEOSGeometry*> parts;
    for (const Rings& polygon : polygons) parts.push_back(polygon_of(polygon));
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

  GEOSGeometry* polygon_of(const Rings& lines) const {
    std::vector<GEOSGeometry*> rings;
    for (Line line : lines) {
      line.push_back(line.front());
      rings.push_back(GEOSGeom_createLinearRing_r(
          geos(), GEOSCoordSeq_copyFromBuffer_r(geos(), line[0].data(), line.size(), 0, 0)));
    }
    return GEOSGeom_createPolygon_r(geos(), rings[0], rings.data() + 1, rings.size() - 1);
  }

  Rings rings_of(const GEOSGeometry* polygon) const {
    Rings lines;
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

/// In pixels, or 0 if nothing is to be simplified.
double tolerance_for(const Image& labels, Generalisation how) {
  // Smoothing leaves a point at every pixel, most of which say nothing.
  return std::max(how.simplify / voxel_sides(labels).lengths.x, how.smooth ? 0.25 : 0);
}

}  // namespace

Outlines outlines_of_patches(const Image& labels, const OutlineStyle& style, const std::stop_token& stop) {
  const GroupedRuns runs(labels, stop);
  std::vector<std::vector<Polygon>> by_label(runs.labels().size());
  runs.for_each([&](std::int64_t i) { by_label[i] = trace_outlines(labels, runs.runs(i)); }, stop);
  Outlines outlines;
  const auto patches = std::make_shared<std::vector<Polygon>>();
  for (std::size_t i = 0; i < by_label.size(); ++i) {
    outlines.labels.insert(outlines.labels.end(), by_label[i].size(), runs.labels()[i]);
    std::ranges::move(std::exchange(by_label[i], {}), std::back_inserter(*patches));
  }

  const double tolerance = tolerance_for(labels, style.how);
  if (tolerance == 0 || patches->empty()) {
    outlines.polygons_of = [=](std::size_t i) {
      return std::vector<Rings>{placed(lines_of((*patches)[i], labels, style), style)};
    };
    return outlines;
  }
  const auto simpler = std::make_shared<std::vector<Rings>>(patches->size());
  const auto draw = [&](std::int64_t i) { (*simpler)[i] = lines_of((*patches)[i], labels, style); };
  parallel_each(std::ssize(*patches), 256, draw, stop);
  CoverageSimplifier().simplify(*simpler, tolerance);
  outlines.polygons_of = [=](std::size_t i) { return std::vector<Rings>{placed((*simpler)[i], style)}; };
  return outlines;
}

Outlines outlines_of_labels(const Image& labels, const GroupedRuns& runs, const OutlineStyle& style,
                            const std::stop_token& stop) {
  std::atomic<bool> in_one_part = true;
  const auto test = [&](std::int64_t i) {
    if (in_one_part && !is_one_part(runs.runs(i), labels.size().x)) in_one_part = false;
  };
  runs.for_each(test, stop);
  Outlines outlines{runs.labels(), in_one_part, {}};
  if (tolerance_for(labels, style.how) == 0) {
    outlines.polygons_of = [=, &runs](std::size_t i) {
      std::vector<Rings> parts;
      for (const Polygon& part : trace_outlines(labels, runs.runs(i)))
        parts.push_back(placed(lines_of(part, labels, style), style));
      return parts;
    };
    return outlines;
  }
  // Outlines can only be simplified all together.
  outlines.polygons_of = [&runs, patches = outlines_of_patches(labels, style, stop)](std::size_t i) {
    std::vector<Rings> parts;
    for (const Label& own : std::ranges::equal_range(patches.labels, runs.labels()[i]))
      parts.push_back(std::move(patches.polygons_of(&own - patches.labels.data()).at(0)));
    return parts;
  };
  return outlines;
}

Outlines outlines_of_overlapping(const Image& labels, const std::vector<Label>& present, const OutlineStyle& style,
                                 const std::stop_token& stop) {
  const auto polygons = std::make_shared<std::vector<std::vector<Rings>>>(present.size());
  for (const Image& layer : whole_layers(labels)) {
    const GroupedRuns runs(layer, stop);
    const Outlines own = outlines_of_labels(layer, runs, style, stop);
    const auto take = [&](std::int64_t i) {
      const auto row = std::ranges::lower_bound(present, own.labels[i]);
      if (row != present.end() && *row == own.labels[i]) (*polygons)[row - present.begin()] = own.polygons_of(i);
    };
    runs.for_each(take, stop);
  }
  const bool in_one_part = std::ranges::all_of(*polygons, [](const auto& parts) { return parts.size() == 1; });
  return {present, in_one_part, [=](std::size_t i) { return (*polygons)[i]; }};
}

}  // namespace tessera::io::gdal
