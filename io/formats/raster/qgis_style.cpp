#include "io/formats/raster/qgis_style.hpp"

#include <cpl_string.h>

#include "core/base/text.hpp"
#include "io/file/transaction.hpp"

namespace tessera::io::gdal {
namespace {

std::string qml_for(const LabelStyles& legend) {
  std::string categories;
  std::string symbols;
  for (int symbol = 0; const auto& [number, style] : legend) {
    const Owned<char*, VSIFree> name(CPLEscapeString(style.name.c_str(), -1, CPLES_XML));
    categories += text(R"(<category value="{}" label="{}" symbol="{}" render="true"/>)", number, name.get(), symbol);
    symbols += text(
        R"(<symbol name="{}" type="fill" alpha="1"><layer class="SimpleFill" enabled="1"><Option type="Map">)"
        R"(<Option name="color" type="QString" value="{},{},{},255"/><Option name="style" type="QString" value="solid"/>)"
        R"(<Option name="outline_style" type="QString" value="no"/></Option></layer></symbol>)",
        symbol, style.colour >> 16 & 255, style.colour >> 8 & 255, style.colour & 255);
    ++symbol;
  }
  return text(
      R"(<!DOCTYPE qgis><qgis version="3.22.0" styleCategories="Symbology"><renderer-v2 type="categorizedSymbol" attr="class">)"
      R"(<categories>{}</categories><symbols>{}</symbols></renderer-v2></qgis>)",
      categories, symbols);
}

OGRLayerH styles_of_package(GDALDatasetH package) {
  if (OGRLayerH known = GDALDatasetGetLayerByName(package, style_table)) return known;
  OGRLayerH table = GDALDatasetCreateLayer(package, style_table, nullptr, wkbNone,
                                           std::array<const char*, 2>{"FID=id", nullptr}.data());
  require(table != nullptr, "its style cannot be written");
  for (const char* name :
       {"f_table_catalog", "f_table_schema", "f_table_name", "f_geometry_column", "styleName", "styleQML", "styleSLD"})
    add_field(table, name, OFTString);
  add_field(table, "useAsDefault", OFTInteger);
  for (const char* name : {"description", "owner", "ui"}) add_field(table, name, OFTString);
  add_field(table, "update_time", OFTDateTime);
  return table;
}

}  // namespace

void set_default_style(GDALDatasetH package, const std::string& layer, const LabelStyles& legend) {
  OGRLayerH table = styles_of_package(package);
  const auto field = [&](const char* name) { return OGR_L_FindFieldIndex(table, name, FALSE); };
  std::vector<GIntBig> outdated;
  bool has_default = false;
  OGR_L_ResetReading(table);
  while (const Feature row{OGR_L_GetNextFeature(table)}) {
    if (OGR_F_GetFieldAsString(row.get(), field("f_table_name")) != layer) continue;
    if (std::string_view(OGR_F_GetFieldAsString(row.get(), field("styleName"))) == our_style) {
      outdated.push_back(OGR_F_GetFID(row.get()));
    } else if (OGR_F_GetFieldAsInteger(row.get(), field("useAsDefault")) != 0) {
      has_default = true;
    }
  }
  for (const GIntBig row : outdated)
    require(OGR_L_DeleteFeature(table, row) == OGRERR_NONE, "its style cannot be written");
  const Feature row(OGR_F_Create(OGR_L_GetLayerDefn(table)));
  const std::map<std::string, std::string> cells{{"f_table_catalog", ""},
                                                 {"f_table_schema", ""},
                                                 {"f_table_name", layer},
                                                 {"f_geometry_column", "geom"},
                                                 {"styleName", our_style},
                                                 {"styleQML", qml_for(legend)},
                                                 {"useAsDefault", has_default ? "0" : "1"}};
  for (const auto& [name, value] : cells) OGR_F_SetFieldString(row.get(), field(name.c_str()), value.c_str());
  require(OGR_L_CreateFeature(table, row.get()) == OGRERR_NONE, "its style cannot be written");
}

void write_raster_style(const Destination& raster, const LabelStyles& legend) {
  const Path path = Path(raster.path()).replace_extension(".qml");
  if (!raster.transaction().ownership().is_expendable(path.filename())) return;
  std::string entries;
  for (const auto& [number, style] : legend) {
    const Owned<char*, VSIFree> name(CPLEscapeString(style.name.c_str(), -1, CPLES_XML));
    entries +=
        text(R"(<paletteEntry value="{}" color="#{:06x}" alpha="255" label="{}"/>)", number, style.colour, name.get());
  }
  write_file(raster.companion(path),
             {R"(<!DOCTYPE qgis><qgis version="3.22.0" styleCategories="Symbology"><pipe>)"
              R"(<rasterrenderer type="paletted" band="1" opacity="1" alphaBand="-1"><colorPalette>)",
              entries, "</colorPalette></rasterrenderer></pipe></qgis>\n"});
}

}  // namespace tessera::io::gdal
