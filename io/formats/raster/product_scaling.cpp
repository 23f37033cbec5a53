#include "io/formats/raster/product_scaling.hpp"

#include <cpl_json.h>
#include <cpl_minixml.h>
#include <cplkeywordparser.h>

#include <functional>
#include <regex>

#include "core/base/text.hpp"
#include "core/image/spectral.hpp"
#include "io/formats/raster/gdal.hpp"

namespace tessera::io::gdal {
namespace {

bool is_there(const std::string& file) {
  VSIStatBufL status{};
  return VSIStatExL(file.c_str(), &status, VSI_STAT_EXISTS_FLAG) == 0;
}

void require_readable(bool success, const Path& description) {
  require(success, text("its description {} is damaged or cut short", description.filename().string()));
}

std::shared_ptr<CPLXMLNode> xml_in(const std::string& file) {
  std::shared_ptr<CPLXMLNode> root(CPLParseXMLFile(file.c_str()), CPLDestroyXMLNode);
  require_readable(root != nullptr, file);
  return root;
}

/// Reflectance is (stored + offset) / quantification. Products before baseline 04.00 have no offsets.
Scaling sentinel_scaling(const std::string& description, const std::string& band) {
  // The description counts the bands from 0 in this order.
  constexpr std::array order{"B1", "B2", "B3", "B4", "B5", "B6", "B7", "B8", "B8A", "B9", "B10", "B11", "B12"};
  const std::string band_id = std::to_string(std::ranges::find(order, satellite_band(band)) - order.begin());
  const std::shared_ptr<CPLXMLNode> root = xml_in(description);
  double quantification = 0;
  for (const char* name : {"=BOA_QUANTIFICATION_VALUE", "=L2A_BOA_QUANTIFICATION_VALUE", "=QUANTIFICATION_VALUE"}) {
    if (const CPLXMLNode* node = CPLSearchXMLNode(root.get(), name))
      quantification = CPLAtof(CPLGetXMLValue(node, "", ""));
  }
  require_readable(quantification > 0, description);
  double offset = 0;
  for (const char* name : {"=BOA_ADD_OFFSET", "=RADIO_ADD_OFFSET"}) {
    for (const CPLXMLNode* node = CPLSearchXMLNode(root.get(), name); node; node = node->psNext) {
      if (CPLGetXMLValue(node, "band_id", "") == band_id) offset = CPLAtof(CPLGetXMLValue(node, "", ""));
    }
  }
  return {1 / quantification, offset / quantification, true, true};
}

/// The value of GROUP.SUBGROUP.KEY, or nothing.
using Keywords = std::function<std::string(std::string)>;

/// Landsat's description comes in three forms. Null if none is there.
Keywords landsat_description(const std::string& scene) {
  if (const std::string file = scene + "_MTL.txt"; is_there(file)) {
    const auto parser = std::make_shared<CPLKeywordParser>();
    const Owned<VSILFILE*, VSIFCloseL> stream(VSIFOpenL(file.c_str(), "rb"));
    require_readable(stream && parser->Ingest(stream.get()) != 0, file);
    return [parser](const std::string& key) { return parser->GetKeyword(key.c_str(), ""); };
  }
  if (const std::string file = scene + "_MTL.xml"; is_there(file))
    return
        [root = xml_in(file)](const std::string& key) { return CPLGetXMLValue(root.get(), ("=" + key).c_str(), ""); };
  const std::string file = scene + "_MTL.json";
  if (!is_there(file)) return nullptr;
  CPLJSONDocument document;
  require_readable(document.Load(file), file);
  return [document](std::string key) {
    std::ranges::replace(key, '.', '/');
    return document.GetRoot().GetString(key);
  };
}

/// `level_2` is SR for surface reflectance, ST for surface temperature, or empty for level 1. The description of a
/// level 2 product also has the numbers of the level 1 product that it was made from.
std::optional<Scaling> landsat_scaling(const std::string& scene, const std::string& level_2, const std::string& band) {
  const Keywords value_of = landsat_description(scene);
  std::vector<std::string> keys;
  if (level_2 == "SR") keys = {"LANDSAT_METADATA_FILE.LEVEL2_SURFACE_REFLECTANCE_PARAMETERS.REFLECTANCE"};
  if (level_2 == "ST") keys = {"LANDSAT_METADATA_FILE.LEVEL2_SURFACE_TEMPERATURE_PARAMETERS.TEMPERATURE"};
  if (level_2.empty()) {
    for (const std::string group :
         {"LANDSAT_METADATA_FILE.LEVEL1_RADIOMETRIC_RESCALING.", "L1_METADATA_FILE.RADIOMETRIC_RESCALING."})
      keys.insert(keys.end(), {group + "REFLECTANCE", group + "RADIANCE"});
  }
  const std::string name = level_2 == "ST" ? "ST_B" + band : band;
  for (const std::string& key : value_of ? keys : std::vector<std::string>()) {
    const double scale = CPLAtof(value_of(text("{}_MULT_BAND_{}", key, name)).c_str());
    if (scale > 0) return Scaling{scale, CPLAtof(value_of(text("{}_ADD_BAND_{}", key, name)).c_str()), true, true};
  }
  // Every level 2 product of collection 2 has these.
  static const std::regex collection_2(R"(L[COET]0\d_L2S[PR]_\d{6}_\d{8}_\d{8}_02_\w\w)");
  if (level_2.empty() || !std::regex_match(Path(scene).filename().string(), collection_2)) return {};
  return level_2 == "SR" ? Scaling{2.75e-5, -0.2, true, true} : Scaling{0.00341802, 149, true, true};
}

}  // namespace

std::optional<Scaling> product_scaling(const std::string& file) {
  static const std::regex landsat(R"((L[COETM]0?\d\w*?)_(?:(S[RT])_)?B(\d\d?(?:_VCID_\d)?)\.(?:TIF|tif))");
  static const std::regex sentinel(R"((?:(?:L2A_)?T\d\d[A-Z]{3}_\d{8}T\d{6}_)?(B\d\d|B8A)(?:_\d+m)?\.(?:jp2|tiff?))");
  const std::string name = Path(file).filename();
  Path folder = Path(file).parent_path();
  std::smatch parts;
  if (name.size() > 200) return {};
  if (std::regex_match(name, parts, landsat)) return landsat_scaling(folder / parts.str(1), parts[2], parts[3]);
  if (!std::regex_match(name, parts, sentinel)) return {};
  // The bands lie as deep as GRANULE/TILE/IMG_DATA/R10m.
  for (int level = 0; level <= 4; ++level, folder = folder.parent_path()) {
    for (const char* description : {"MTD_MSIL2A.xml", "MTD_MSIL1C.xml"}) {
      if (is_there(folder / description)) return sentinel_scaling(folder / description, parts[1]);
    }
  }
  return {};
}

}  // namespace tessera::io::gdal
