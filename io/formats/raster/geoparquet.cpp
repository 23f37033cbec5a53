#include "io/formats/raster/geoparquet.hpp"

#include <cpl_json.h>

#include <map>

#include "io/formats/raster/georeference.hpp"

namespace tessera::io::gdal {

namespace {

/// Null for another format.
const char* geo_record_of(OGRLayerH layer) { return GDALGetMetadataItem(layer, "geo", "_PARQUET_METADATA_"); }

/// No entry means longitude and latitude, and null that it is unknown (GeoParquet 1.1, "crs").
Crs crs_in(const CPLJSONObject& column) {
  const CPLJSONObject stated = column["crs"];
  Geometry place;
  place.crs = !stated.IsValid() ? "OGC:CRS84" : stated.GetType() == CPLJSONObject::Type::Null ? "" : stated.ToString();
  return crs_of(place);
}

}  // namespace

ShapeColumn shape_column_of(OGRLayerH layer) {
  CPLJSONDocument record;
  if (const char* words = geo_record_of(layer); words && record.LoadMemory(words)) {
    for (const CPLJSONObject& column : record.GetRoot()["columns"].GetChildren()) {
      const int index = OGR_FD_GetGeomFieldIndex(OGR_L_GetLayerDefn(layer), column.GetName().c_str());
      if (index >= 0 && column.GetName() == record.GetRoot().GetString("primary_column"))
        return {index, crs_in(column)};
    }
  }
  OGRSpatialReferenceH own = OGR_L_GetSpatialRef(layer);
  return {0, Crs(own ? OSRClone(own) : nullptr)};
}

void spell_out_categories(GDALDatasetH file, OGRLayerH layer, Table& fields) {
  if (!geo_record_of(layer)) return;
  for (int i = 0; Column& field : fields.columns) {
    const char* list = OGR_Fld_GetDomainName(OGR_FD_GetFieldDefn(OGR_L_GetLayerDefn(layer), i++));
    OGRFieldDomainH categories = GDALDatasetGetFieldDomain(file, list);
    if (!categories || OGR_FldDomain_GetDomainType(categories) != OFDT_CODED) continue;
    std::map<double, std::string> words;
    for (const OGRCodedValue* one = OGR_CodedFldDomain_GetEnumeration(categories); one->pszCode; ++one)
      words[CPLAtof(one->pszCode)] = one->pszValue ? one->pszValue : "";
    for (const double place : std::exchange(field.values, {}))
      field.words.push_back(std::isnan(place) ? "" : words[place]);
  }
}

}  // namespace tessera::io::gdal
