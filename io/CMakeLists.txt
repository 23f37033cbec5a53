find_package(DCMTK REQUIRED)
find_package(GDAL CONFIG REQUIRED)
find_package(HighFive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenJPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(zlib-ng REQUIRED)

# The raw format needs no file library, so the benchmark that reads it stays small enough to copy to a GPU host.
add_library(tessera_raw STATIC raw/raw.cpp atomic_file.cpp)
target_link_libraries(tessera_raw PUBLIC tessera_core PRIVATE nlohmann_json::nlohmann_json)

file(GLOB sources CONFIGURE_DEPENDS diagnosis.cpp open.cpp batch/*.cpp dicom/*.cpp export/*.cpp nifti/*.cpp raster/*.cpp ultrasound/*.cpp
  workspace/*.cpp)
add_library(tessera_io STATIC ${sources})
target_link_libraries(tessera_io PUBLIC tessera_raw PRIVATE
  DCMTK::dcmdata DCMTK::dcmiod DCMTK::dcmjpeg DCMTK::dcmjpls DCMTK::oficonv GDAL::GDAL HighFive::HighFive
  nlohmann_json::nlohmann_json openjp2 PNG::PNG zlib-ng::zlib)
# zlib-ng declares its gz functions only when asked.
target_compile_definitions(tessera_io PRIVATE WITH_GZFILEOP)
