#include "io/formats/raster/georeference.hpp"

#include <cpl_conv.h>
#include <cpl_string.h>

#include <numbers>
#include <sstream>

#include "core/base/text.hpp"

namespace tessera::io::gdal {
namespace {

/// The pixel at an index, measured on the ellipsoid; nothing where the projection does not reach.
/// All in one call, which has a large cost of its own. A point that is off the globe becomes NaN.
void turn_into_radians(std::vector<Vec3>& points, OGRCoordinateTransformationH to_angles, OGRSpatialReferenceH angles) {
  std::vector<double> x;
  std::vector<double> y;
  for (const Vec3& point : points) {
    x.push_back(point.x);
    y.push_back(point.y);
  }
  std::vector<int> done(points.size());
  OCTTransformEx(to_angles, static_cast<int>(points.size()), x.data(), y.data(), nullptr, done.data());
  const double unit = OSRGetAngularUnits(angles, nullptr);
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = Vec3{done[i] != 0 ? x[i] : NAN, y[i], 0} * unit;
}

/// In pixels. It is small, so that the rim of a map of the world is not overstepped.
constexpr double ground_step = 0.25;

/// From a place and those a step across and down from it, in radians.
PixelSize size_on_ground(std::span<const Vec3> points, OGRSpatialReferenceH angles) {
  const double major = OSRGetSemiMajor(angles, nullptr);
  const double flat = std::pow(OSRGetSemiMinor(angles, nullptr) / major, 2);
  const double squeeze = 1 - (1 - flat) * std::pow(std::sin(points[0].y), 2);
  const double radius = major / std::sqrt(squeeze);
  const auto metres = [&](Vec3 to) {
    return Vec3{std::remainder(to.x - points[0].x, 2 * std::numbers::pi) * radius * std::cos(points[0].y),
                (to.y - points[0].y) * radius * flat / squeeze, 0} *
           (1 / ground_step);
  };
  const Vec3 across = metres(points[1]);
  const Vec3 down = metres(points[2]);
  return PixelSize{length(across), length(down), length(cross(across, down))};
}

/// Where the projection is true to 1% in lengths and areas, as UTM is, the map's own metres count; elsewhere, those on
/// the ellipsoid.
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
  std::vector<Vec3> points;
  for (int i = 0; to_angles && i < side * side; ++i) {
    for (const Vec3 step : {Vec3(), Vec3{ground_step, 0, 0}, Vec3{0, ground_step, 0}})
      points.push_back(geometry.to_world(to_index(centre_of({i % side, i / side})) + step));
  }
  if (to_angles) turn_into_radians(points, to_angles.get(), angles.get());
  for (std::size_t i = 0; i < points.size(); i += 3) {
    const auto three = std::span(points).subspan(i, 3);
    const bool on_globe = std::ranges::none_of(three, [](Vec3 point) { return std::isnan(point.x); });
    const PixelSize& here = ground.lattice.emplace_back(on_globe ? size_on_ground(three, angles.get()) : flat);
    const auto differs = [](double on_ground, double on_map) { return std::abs(on_ground - on_map) > 0.01 * on_map; };
    distorted = distorted || differs(here.area, flat.area) || differs(here.width, flat.width) ||
                differs(here.height, flat.height);
  }
  if (!distorted && unit == 0) return nullptr;
  return std::make_shared<const Ground>(distorted ? ground : Ground{{}, 1, {flat}});
}

std::string wkt_of(OGRSpatialReferenceH crs) {
  char* wkt = nullptr;
  if (crs) OSRExportToWktEx(crs, &wkt, std::array<const char*, 2>{"FORMAT=WKT2_2019", nullptr}.data());
  const Owned<char*, VSIFree> owned(wkt);
  return wkt ? wkt : "";
}

std::shared_ptr<const SensorModel> sensor_of(GDALDatasetH dataset) {
  SensorModel sensor;
  for (const GDAL_GCP& point : std::span(GDALGetGCPs(dataset), GDALGetGCPCount(dataset)))
    sensor.control_points.push_back({point.dfGCPPixel, point.dfGCPLine, point.dfGCPX, point.dfGCPY, point.dfGCPZ});
  sensor.control_crs = wkt_of(GDALGetGCPSpatialRef(dataset));
  sensor.rpc = strings_of(CSLDuplicate(GDALGetMetadata(dataset, "RPC")));
  if (sensor.control_points.empty() && sensor.rpc.empty()) return nullptr;
  return std::make_shared<const SensorModel>(std::move(sensor));
}

void set_sensor(GDALDatasetH dataset, const SensorModel& sensor) {
  std::string no_name;
  std::vector<GDAL_GCP> points;
  for (const auto& [column, row, x, y, z] : sensor.control_points)
    points.push_back({no_name.data(), no_name.data(), column, row, x, y, z});
  if (!points.empty())
    GDALSetGCPs2(dataset, static_cast<int>(points.size()), points.data(), crs_of({.crs = sensor.control_crs}).get());
  if (!sensor.rpc.empty()) GDALSetMetadata(dataset, CPLStringList(sensor.rpc).List(), "RPC");
}

/// GeoTIFF has no word for a place that is not on Earth. This item holds a name for the space, the three axes and the
/// origin.
constexpr const char* place_item = "INDEX_TO_WORLD";

Geometry geometry_off_the_map(GDALDatasetH dataset) {
  const char* item = GDALGetMetadataItem(dataset, place_item, nullptr);
  if (!item) return {.sensor = sensor_of(dataset)};
  std::istringstream words(item);
  std::string space;
  Geometry geometry;
  words >> space;
  for (Vec3& axis : geometry.to_world.axes) words >> axis.x >> axis.y >> axis.z;
  words >> geometry.to_world.origin.x >> geometry.to_world.origin.y >> geometry.to_world.origin.z;
  if (!words) throw Error(text("its {} is not a name and 12 numbers", place_item));
  geometry.space = space == "pixels" ? Space::pixels : Space::patient;
  geometry.oriented = space == "LPS";
  return geometry;
}

void place_off_the_map(GDALDatasetH dataset, const Geometry& geometry) {
  const bool in_mm = geometry.space == Space::patient;
  std::string item = !in_mm ? "pixels" : geometry.oriented ? "LPS" : "mm";
  const auto& [axes, origin] = geometry.to_world;
  for (const Vec3& vector : {axes[0], axes[1], axes[2], origin})
    item += text(" {} {} {}", vector.x, vector.y, vector.z);
  GDALSetMetadataItem(dataset, place_item, item.c_str(), nullptr);
  if (!in_mm) return;
  // Other programs take the spacing from TIFF's pixels to the centimetre.
  GDALSetMetadataItem(dataset, "TIFFTAG_RESOLUTIONUNIT", "3", nullptr);
  GDALSetMetadataItem(dataset, "TIFFTAG_XRESOLUTION", text("{}", 10 / geometry.spacing().x).c_str(), nullptr);
  GDALSetMetadataItem(dataset, "TIFFTAG_YRESOLUTION", text("{}", 10 / geometry.spacing().y).c_str(), nullptr);
}

}  // namespace

void place(GDALDatasetH dataset, const Geometry& geometry) {
  if (geometry.space == Space::map) {
    GDALSetGeoTransform(dataset, geotransform_of(geometry).data());
    GDALSetSpatialRef(dataset, crs_of(geometry).get());
  } else if (geometry.space == Space::patient || geometry.to_world != Affine()) {
    place_off_the_map(dataset, geometry);
  } else if (geometry.sensor) {
    set_sensor(dataset, *geometry.sensor);
  }
}

Geometry geometry_of(GDALDatasetH dataset) {
  std::array<double, 6> t{};
  if (GDALGetGeoTransform(dataset, t.data()) != CE_None) return geometry_off_the_map(dataset);
  Geometry geometry{
      {{{{t[1], t[4], 0}, {t[2], t[5], 0}, {0, 0, 1}}}, {t[0], t[3], 0}}, Space::map, {}, {}, {t[0], t[3], 0}};
  if (!geometry.to_world.invertible()) throw Error("its geotransform gives the pixels no size");
  geometry.to_world.origin = geometry.to_world({0.5, 0.5, 0});
  if (OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset)) {
    geometry.crs = wkt_of(crs);
    geometry.ground = ground_of(geometry, crs, size_of(dataset));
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

bool in_same_system(const Geometry& a, const Geometry& b) {
  return a.crs == b.crs || a.crs.empty() || b.crs.empty() || OSRIsSame(crs_of(a).get(), crs_of(b).get()) != 0;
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

std::array<double, 6> geotransform_at(const Geometry& geometry, Voxel corner) {
  std::array<double, 6> place = geotransform_of(geometry);
  place[0] += corner.x * place[1] + corner.y * place[2];
  place[3] += corner.x * place[4] + corner.y * place[5];
  return place;
}

GDALDataType type_of(SampleType type) {
  return std::array{GDT_Byte, GDT_Int8, GDT_UInt16, GDT_Int16, GDT_UInt32, GDT_Int32, GDT_Float32, GDT_Float64}.at(
      static_cast<int>(type));
}

Dataset wrap(const Image& image) {
  Dataset dataset = create("MEM", "", image.size().x, image.size().y);
  const std::int64_t sample = sample_size(image.type());
  const std::int64_t pixel = sample * image.channels();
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
