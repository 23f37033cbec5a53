#include "io/formats/raster/microscopy.hpp"

#include <cpl_conv.h>
#include <cpl_minixml.h>
#include <cpl_string.h>

#include "io/formats/common/length_units.hpp"

namespace tessera::io::gdal {
namespace {

int count_in(const char* words) { return static_cast<int>(std::clamp(CPLAtof(words), 1.0, 1e6)); }

PageLayout imagej_layout(GDALDatasetH tiff, const char* description) {
  const CPLStringList lines(CSLTokenizeString2(description, "\n", 0));
  const auto pixel = [&](const char* tag) {
    const char* resolution = GDALGetMetadataItem(tiff, tag, nullptr);
    return resolution ? 1 / CPLAtof(resolution) : 0;
  };
  const char* unit = lines.FetchNameValueDef("unit", "");
  const auto scale = [&](const char* key) { return millimetres_in(lines.FetchNameValueDef(key, unit)); };
  return {.channels = count_in(lines.FetchNameValueDef("channels", "1")),
          .slices = count_in(lines.FetchNameValueDef("slices", "1")),
          .frames = count_in(lines.FetchNameValueDef("frames", "1")),
          .voxel_mm = {pixel("TIFFTAG_XRESOLUTION") * scale("unit"), pixel("TIFFTAG_YRESOLUTION") * scale("yunit"),
                       CPLAtof(lines.FetchNameValueDef("spacing", "1")) * scale("zunit")}};
}

PageLayout ome_layout(GDALDatasetH tiff, const char* description) {
  const CPLXMLTreeCloser tree(CPLParseXMLString(description));
  CPLStripXMLNamespace(tree.get(), nullptr, TRUE);
  const CPLXMLNode* pixels = CPLSearchXMLNode(tree.get(), "=Pixels");
  if (!pixels) return {};
  const auto size = [&](const std::string& key) {
    return CPLAtof(CPLGetXMLValue(pixels, key.c_str(), "0")) *
           millimetres_in(CPLGetXMLValue(pixels, (key + "Unit").c_str(), "um"));
  };
  std::string order = CPLGetXMLValue(pixels, "DimensionOrder", "XYCZT");
  std::erase_if(order, [](char axis) { return axis == 'X' || axis == 'Y'; });
  // SizeC counts the samples of a colour page too.
  return {.channels = std::max(1, count_in(CPLGetXMLValue(pixels, "SizeC", "1")) / GDALGetRasterCount(tiff)),
          .slices = count_in(CPLGetXMLValue(pixels, "SizeZ", "1")),
          .frames = count_in(CPLGetXMLValue(pixels, "SizeT", "1")),
          .order = order,
          .voxel_mm = {size("PhysicalSizeX"), size("PhysicalSizeY"), size("PhysicalSizeZ")}};
}

}  // namespace

int PageLayout::page(int channel, int slice, int frame) const {
  int index = 0;
  int stride = 1;
  for (const char axis : order) {
    index += stride * (axis == 'C' ? channel : axis == 'Z' ? slice : frame);
    stride *= axis == 'C' ? channels : axis == 'Z' ? slices : frames;
  }
  return index;
}

std::optional<PageLayout> page_layout(GDALDatasetH tiff) {
  const char* description = GDALGetMetadataItem(tiff, "TIFFTAG_IMAGEDESCRIPTION", nullptr);
  const std::string_view words = description ? description : "";
  PageLayout layout;
  if (words.starts_with("ImageJ=")) layout = imagej_layout(tiff, description);
  if (words.find("<OME") != std::string_view::npos) layout = ome_layout(tiff, description);
  const Vec3 voxel = layout.voxel_mm;
  const bool sized = std::min({voxel.x, voxel.y, voxel.z}) > 0 && std::isfinite(length(voxel));
  if (layout.slices == 1 || !sized || !std::ranges::is_permutation(layout.order, std::string_view("CZT"))) return {};
  return layout;
}

}  // namespace tessera::io::gdal
