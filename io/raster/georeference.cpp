#include "io/raster/georeference.hpp"

#include <cpl_conv.h>

#include <numbers>

#include "core/base/text.hpp"

namespace tessera::io::gdal {
namespace {

/// The pixel at an index, measured on the ellipsoid; nothing where the projection does not reach.
std::optional<PixelSize> size_on_ground(const Affine& to_world, Vec3 index, OGRCoordinateTransformationH to_angles,
                                        OGRSpatialReferenceH angles) {
  // A small step, so that the rim of a map of the world is not overstepped.
  constexpr double step = 0.25;
  std::array<Vec3, 3> points{to_world(index), to_world(index + Vec3{step, 0, 0}), to_world(index + Vec3{0, step, 0})};
  for (Vec3& point : points) {
    if (!OCTTransform(to_angles, 1, &point.x, &point.y, nullptr)) return {};
    point = point * OSRGetAngularUnits(angles, nullptr);
  }
  const double major = OSRGetSemiMajor(angles, nullptr), flat = std::pow(OSRGetSemiMinor(angles, nullptr) / major, 2);
  const double squeeze = 1 - (1 - flat) * std::pow(std::sin(points[0].y), 2), radius = major / std::sqrt(squeeze);
  const auto metres = [&](Vec3 to) {
    return Vec3{std::remainder(to.x - points[0].x, 2 * std::numbers::pi) * radius * std::cos(points[0].y),
                (to.y - points[0].y) * radius * flat / squeeze, 0} *
           (1 / step);
  };
  const Vec3 across = metres(points[1]), down = metres(points[2]);
  return PixelSize{length(across), length(down), length(cross(across, down))};
}

/// Where the projection is true to 1%, as UTM is, the map's own metres count; elsewhere, those on the ellipsoid.
std::shared_ptr<const Ground> ground_of(const Geometry& geometry, OGRSpatialReferenceH crs, Extent size) {
  const double unit = OSRIsGeographic(crs) ? 0 : OSRGetLinearUnits(crs, nullptr);
  const PixelSize flat{geometry.spacing().x * unit, geometry.spacing().y * unit, geometry.pixel_area() * unit * unit};
  const Crs angles(OSRIsLocal(crs) ? nullptr : OSRCloneGeogCS(crs));
  if (angles) OSRSetAxisMappingStrategy(angles.get(), OAMS_TRADITIONAL_GIS_ORDER);
  const Transformation to_angles(angles ? OCTNewCoordinateTransformation(crs, angles.get()) : nullptr);
  constexpr int side = 33;
  const Affine to_index{{{{size.x / (side - 1.0), 0, 0}, {0, size.y / (side - 1.0), 0}, {0, 0, 1}}}, {-0.5, -0.5, 0}};
  Ground ground{(geometry.to_world * to_index).inverse(), side, {}};
  bool distorted = false;
  for (int i = 0; to_angles && i < side * side; ++i) {
    const Vec3 index = to_index(centre_of({i % side, i / side}));
    const PixelSize& here = ground.lattice.emplace_back(
        size_on_ground(geometry.to_world, index, to_angles.get(), angles.get()).value_or(flat));
    distorted = distorted || std::abs(here.area - flat.area) > 0.01 * flat.area;
  }
  if (!distorted && unit == 0) return nullptr;
  return std::make_shared<const Ground>(distorted ? ground : Ground{{}, 1, {flat}});
}

}  // namespace

Geometry geometry_of(GDALDatasetH dataset) {
  std::array<double, 6> t{};
  if (GDALGetGeoTransform(dataset, t.data()) != CE_None) return {};
  Geometry geometry{
      {{{{t[1], t[4], 0}, {t[2], t[5], 0}, {0, 0, 1}}}, {t[0], t[3], 0}}, Space::map, {}, {}, {t[0], t[3], 0}};
  if (!geometry.to_world.invertible()) throw Error("its geotransform gives the pixels no size");
  geometry.to_world.origin = geometry.to_world({0.5, 0.5, 0});
  if (OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset)) {
    char* wkt = nullptr;
    OSRExportToWktEx(crs, &wkt, std::array<const char*, 2>{"FORMAT=WKT2_2019", nullptr}.data());
    geometry.crs = wkt ? wkt : "";
    CPLFree(wkt);
    geometry.ground = ground_of(geometry, crs, {GDALGetRasterXSize(dataset), GDALGetRasterYSize(dataset), 1});
  }
  return geometry;
}

Crs crs_of(const Geometry& geometry) {
  if (geometry.crs.empty()) return nullptr;
  start();
  Crs crs(OSRNewSpatialReference(nullptr));
  const std::array<const char*, 3> only_text{"ALLOW_NETWORK_ACCESS=NO", "ALLOW_FILE_ACCESS=NO", nullptr};
  require(OSRSetFromUserInputEx(crs.get(), geometry.crs.c_str(), only_text.data()) == OGRERR_NONE,
          "its coordinate system is not valid");
  OSRSetAxisMappingStrategy(crs.get(), OAMS_TRADITIONAL_GIS_ORDER);
  return crs;
}

std::optional<int> epsg_of(const Geometry& geometry) {
  const Crs crs = crs_of(geometry);
  const char* authority = crs ? OSRGetAuthorityName(crs.get(), nullptr) : nullptr;
  if (!authority || std::string_view(authority) != "EPSG") return {};
  return std::stoi(OSRGetAuthorityCode(crs.get(), nullptr));
}

std::array<double, 6> geotransform_of(const Geometry& geometry) {
  if (geometry.space != Space::map) return {0, 1, 0, 0, 0, -1};
  const auto& axes = geometry.to_world.axes;
  Vec3 corner = geometry.to_world({-0.5, -0.5, 0});
  if (length(corner - geometry.corner) < 1e-6 * length(axes[0])) corner = geometry.corner;
  return {corner.x, axes[0].x, axes[1].x, corner.y, axes[0].y, axes[1].y};
}

GDALDataType type_of(SampleType type) {
  return std::array{GDT_Byte, GDT_Int8, GDT_UInt16, GDT_Int16, GDT_UInt32, GDT_Int32, GDT_Float32, GDT_Float64}.at(
      static_cast<int>(type));
}

Dataset wrap(const Image& image) {
  Dataset dataset = create("MEM", "", image.size().x, image.size().y);
  const std::int64_t sample = sample_size(image.type()), pixel = sample * image.channels();
  for (int channel = 0; channel < image.channels(); ++channel) {
    const std::array options{text("DATAPOINTER={}", static_cast<const void*>(image.bytes().data() + channel * sample)),
                             text("PIXELOFFSET={}", pixel), text("LINEOFFSET={}", pixel * image.size().x)};
    const std::array<const char*, 4> list{options[0].c_str(), options[1].c_str(), options[2].c_str(), nullptr};
    require(GDALAddBand(dataset.get(), type_of(image.type()), list.data()) == CE_None, "GDAL cannot take the image");
  }
  GDALSetGeoTransform(dataset.get(), geotransform_of(image.geometry()).data());
  GDALSetSpatialRef(dataset.get(), crs_of(image.geometry()).get());
  return dataset;
}

}  // namespace tessera::io::gdal
