#include "io/formats/raster/gdal.hpp"
#include "io/file/installation.hpp"
#include "io/formats/raster/watched_files.hpp"

#include <cpl_conv.h>
#include <cpl_http.h>
#include <cpl_string.h>
#include <cpl_vsi.h>
#include <tiffio.h>

#include <sqlite3.h>
#include <array>
#include <mutex>
#include <regex>

namespace tessera::io::gdal {
namespace {

constexpr const char* only_local = "it refers to something on the network, and Tessera opens only local files";

void cut_off_network() {
  for (const std::string& prefix : strings_of(VSIGetFileSystemsPrefixes())) {
    if (!VSIIsLocal((prefix + "file").c_str())) VSIRemovePluginHandler(prefix.c_str());
  }
  CPLHTTPSetFetchCallback(
      [](const char*, CSLConstList, GDALProgressFunc, void*, CPLHTTPFetchWriteFunc, void*, void*) {
        auto* refusal = static_cast<CPLHTTPResult*>(CPLCalloc(1, sizeof(CPLHTTPResult)));
        refusal->nStatus = 1;
        refusal->pszErrBuf = CPLStrdup(only_local);
        return refusal;
      },
      nullptr);
  for (const char* name :
       {"HTTP", "WMS", "WMTS", "WCS", "WFS", "OAPIF", "OGCAPI", "STACIT", "STACTA", "GDALG", "GPSBabel"}) {
    if (GDALDriverH driver = GDALGetDriverByName(name)) GDALDeregisterDriver(driver);
  }
  OSRSetPROJEnableNetwork(FALSE);
}

}  // namespace

void start() {
  static std::once_flag started;
  std::call_once(started, [] {
    // Counting its memory would have all of SQLite's connections wait for one lock.
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    const Path root = installation_of(GDALAllRegister);
    const Path proj = root / "share/proj";
    const std::array<const char*, 2> paths{proj.c_str(), nullptr};
    OSRSetPROJSearchPaths(paths.data());
    CPLSetConfigOption("GDAL_DATA", (root / "share/gdal").c_str());
    CPLSetConfigOption("GDAL_DRIVER_PATH", (root / "lib/gdalplugins").c_str());
    // Otherwise reading a .tar.gz leaves a file beside it.
    CPLSetConfigOption("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO");
    CPLSetConfigOption("GDAL_NUM_THREADS", "ALL_CPUS");
    CPLSetConfigOption("GDAL_ERROR_ON_LIBJPEG_WARNING", "TRUE");
    CPLSetConfigOption("GDAL_NETCDF_ASSUME_LONGLAT", "YES");
    // GeoPandas would take a GeoParquet that names no system for another one than its GeoTIFF's.
    CPLSetConfigOption("OGR_PARQUET_CRS_OMIT_IF_WGS84", "NO");
    CPLSetErrorHandler(CPLQuietErrorHandler);
    // The watched files see a failed write, which libtiff would print.
    TIFFSetErrorHandler(nullptr);
    // Images are read once and whole, so a large cache would only hold a second copy.
    GDALSetCacheMax64(96 << 20);
    GDALAllRegister();
    cut_off_network();
    install_watched_files();
  });
  CPLErrorReset();
}

void require(bool success, const std::string& otherwise) {
  if (!success) throw Error(CPLGetLastErrorType() >= CE_Failure ? otherwise + ": " + CPLGetLastErrorMsg() : otherwise);
}

Dataset open(const std::string& name, unsigned kind, std::vector<const char*> options) {
  start();
  options.push_back(nullptr);
  Dataset dataset(GDALOpenEx(name.c_str(), kind | GDAL_OF_VERBOSE_ERROR, nullptr, options.data(), nullptr));
  for (const std::string& part :
       dataset ? strings_of(GDALGetFileList(dataset.get())) : std::vector<std::string>{CPLGetLastErrorMsg()}) {
    // HDF5 names its variables FILE://PATH, after a closing quote.
    static const std::regex url(R"([A-Za-z]://)");
    if (std::regex_search(part, url)) throw Error(only_local);
  }
  require(dataset != nullptr, "it cannot be read");
  return dataset;
}

std::string driver_for(const Path& path, unsigned kind) {
  start();
  GDALDriverH driver = GDALIdentifyDriverEx(std::filesystem::absolute(path).c_str(), kind, nullptr, nullptr);
  return driver ? GDALGetDriverShortName(driver) : "";
}

Dataset create(const char* driver, const std::string& name, int width, int height, int bands, GDALDataType type,
               std::vector<const char*> options) {
  start();
  options.push_back(nullptr);
  Dataset dataset(GDALCreate(GDALGetDriverByName(driver), name.c_str(), width, height, bands, type, options.data()));
  require(dataset != nullptr, "it cannot be written");
  return dataset;
}

void add_field(OGRLayerH layer, const std::string& name, OGRFieldType type) {
  const Owned<OGRFieldDefnH, OGR_Fld_Destroy> field(OGR_Fld_Create(name.c_str(), type));
  require(OGR_L_CreateField(layer, field.get(), TRUE) == OGRERR_NONE, "it cannot be written");
}

void finish(Dataset dataset) {
  CPLErrorReset();
  require(GDALClose(dataset.release()) == CE_None && CPLGetLastErrorType() < CE_Failure, "it cannot be written");
}

std::vector<std::string> strings_of(char** list) {
  std::vector<std::string> strings(list, list + CSLCount(list));
  CSLDestroy(list);
  return strings;
}

}  // namespace tessera::io::gdal
