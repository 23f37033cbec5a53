#include "io/diagnosis.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcspchrs.h>
#include <dcmtk/dcmdata/dctag.h>
#include <dcmtk/dcmdata/dcuid.h>

#include "core/base/text.hpp"
#include "core/base/version.hpp"
#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "core/cpu/processor.hpp"
#include "io/formats/dicom/dataset.hpp"
#include "io/formats/format_table.hpp"
#include "io/formats/raster/gdal.hpp"
#include "io/networks/hub.hpp"
#include "io/networks/library.hpp"

namespace tessera::io {
namespace {

/// `parts` are what the formats need, each with whether it is there.
Finding finding_for(const char* topic, const std::string& found,
                    std::initializer_list<std::pair<const char*, bool>> parts) {
  std::string missing;
  for (const auto& [part, there] : parts) missing += there ? "" : text("{}{}", missing.empty() ? "" : ", ", part);
  return {topic, found,
          missing.empty() ? "" : text("Missing: {}. Install Tessera again, and keep its folder whole.", missing)};
}

Finding dicom_formats() {
  start_dcmtk();
  return finding_for("DICOM",
                     "DCMTK " OFFIS_DCMTK_VERSION_STRING
                     ": uncompressed, RLE, JPEG, JPEG-LS and JPEG 2000; SEG, RTSTRUCT; PACS",
                     {{"the data dictionary", DcmTag(DCM_PatientName).getEVR() == EVR_PN},
                      {"the character tables", DcmSpecificCharacterSet().selectCharacterSet("GB18030").good()}});
}

Finding map_formats() {
  gdal::start();
  const auto has = [](const char* driver) { return GDALGetDriverByName(driver) != nullptr; };
  const gdal::Crs crs(OSRNewSpatialReference(nullptr));
  return finding_for(
      "Maps",
      text("GDAL {}: GeoTIFF, JPEG 2000, netCDF and other rasters; GeoPackage, GeoParquet, GeoJSON, Shapefile",
           GDALVersionInfo("RELEASE_NAME")),
      {{"the JPEG 2000 plug-in", has("JP2OpenJPEG")},
       {"the netCDF and HDF5 plug-ins", has("netCDF") && has("HDF5")},
       {"the GeoPackage driver", has("GPKG")},
       {"the Parquet plug-in", has("Parquet")},
       {"PROJ's database", OSRImportFromEPSG(crs.get(), 32633) == OGRERR_NONE}});
}

/// Those that need nothing which could be missing.
Finding other_formats() {
  std::vector<std::string> names;
  for (const Format& format : formats()) {
    const Family family = format.family;
    if (family != Family::dicom && family != Family::raster && family != Family::polygons) names.push_back(format.name);
  }
  return {"Others", listed(names)};
}

Finding network_runtime(const GpuStatus& gpu) try {
  const std::string& objection = load_cuda_provider();
  const std::string found =
      text("ONNX Runtime {}, {} the CUDA provider", runtime_library().version, objection.empty() ? "with" : "without");
  return {"Networks", found, objection.empty() || !gpu.available ? "" : "They run on the CPU: " + objection};
} catch (const Error& error) {
  return {"Networks", "none", error.what()};
}

Finding pretrained_models() {
  std::vector<std::string> states;
  for (const network::Pretrained& weights : network::all_pretrained)
    states.push_back(text("{} {}", weights.title, state_of(weights)));
  const bool all_ready = std::ranges::all_of(network::all_pretrained, has_sound_weights);
  return {"Models", listed(states), all_ready ? "" : "They are fetched on first use, or by `tessera-cli models get`."};
}

}  // namespace

Finding opengl_finding(const std::string& renderer) {
  if (!renderer.empty()) return {"OpenGL", renderer};
  return {"OpenGL", "none that is usable, so there is no 3D view",
          "Install the GPU's driver or Mesa (libgl1-mesa-dri), which must offer OpenGL 3.2."};
}

std::vector<Finding> diagnose(const GpuStatus& gpu, const Finding& opengl) {
  return {
      {"Tessera", text("{}, for research; not a medical device", version())},
      {"CPU", text("{}, {} threads, {} free", processor_name(), hardware_threads(), bytes_text(available_memory()))},
      gpu.available
          ? Finding{"GPU", gpu.name + ", " + gpu.details}
          : Finding{"GPU", "none: " + gpu.reason,
                    "Tasks run on the CPU. A GPU must be an NVIDIA Turing card or later, with driver 580 or later."},
      opengl,
      dicom_formats(),
      map_formats(),
      other_formats(),
      network_runtime(gpu),
      pretrained_models()};
}

}  // namespace tessera::io
