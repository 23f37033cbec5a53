find_package(CURL REQUIRED)
find_package(DCMTK REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(GDAL CONFIG REQUIRED)
find_package(GEOS CONFIG REQUIRED)
find_package(GIF REQUIRED)
find_package(HighFive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenJPEG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
find_package(zlib-ng REQUIRED)
find_library(isal_library isal REQUIRED)
find_library(matio_library matio REQUIRED)
find_library(sqlite_library sqlite3 REQUIRED)
# These two come with ITK but stand alone; its own package file would bring in all the rest.
find_library(nrrd_library ITKNrrdIO-5.4 REQUIRED)
find_library(metaio_library ITKMetaIO-5.4 REQUIRED)
find_path(itk_headers NrrdIO.h PATH_SUFFIXES ITK-5.4 REQUIRED)

# The raw format needs no file library, so the benchmark that reads it stays small enough to copy to a GPU host.
file(GLOB sources CONFIGURE_DEPENDS file/*.cpp formats/raw/*.cpp)
add_library(tessera_raw STATIC ${sources})
target_link_libraries(tessera_raw PUBLIC tessera_core PRIVATE nlohmann_json::nlohmann_json ${isal_library})
batch_by_folder(tessera_raw)

# Only the headers of ONNX Runtime are needed here. Its library is loaded when a network is asked for.
find_path(onnxruntime_headers onnxruntime_cxx_api.h PATH_SUFFIXES onnxruntime/core/session REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS networks/*.cpp)
add_library(tessera_networks STATIC ${sources})
target_include_directories(tessera_networks SYSTEM PRIVATE ${onnxruntime_headers})
target_compile_definitions(tessera_networks PRIVATE ORT_API_MANUAL_INIT)
target_link_libraries(tessera_networks PUBLIC tessera_raw PRIVATE CURL::libcurl OpenSSL::Crypto nlohmann_json::nlohmann_json)
batch_by_folder(tessera_networks)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/io/(file|networks|formats/raw)/[^/]*$")
# The shipped recipes are compiled in, so that every program finds them wherever it is installed.
file(GLOB recipes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/recipes/*.recipe)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${recipes})
foreach(recipe IN LISTS recipes)
  cmake_path(GET recipe STEM name)
  file(READ ${recipe} words)
  string(APPEND shipped "parse_recipe(R\"recipe(${words})recipe\", \"${name}\"),")
endforeach()
configure_file(jobs/recipe/shipped.cpp.in shipped.cpp @ONLY)

add_library(tessera_io STATIC ${sources})
target_link_libraries(tessera_io PUBLIC tessera_networks PRIVATE
  DCMTK::dcmdata DCMTK::dcmiod DCMTK::dcmjpeg DCMTK::dcmjpls DCMTK::dcmnet DCMTK::dcmrt DCMTK::dcmtls DCMTK::oficonv
  GIF::GIF OpenSSL::SSL Eigen3::Eigen GDAL::GDAL GEOS::geos_c HighFive::HighFive
  nlohmann_json::nlohmann_json openjp2 PNG::PNG TIFF::TIFF zlib-ng::zlib ${isal_library} ${sqlite_library}
  ${matio_library} ${nrrd_library} ${metaio_library})
batch_by_folder(tessera_io)
target_sources(tessera_io PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/shipped.cpp)
# That folder also has an OpenJPEG of its own, so nothing else may see it.
set_source_files_properties(formats/volumes/nrrd.cpp formats/volumes/metaimage.cpp
  PROPERTIES COMPILE_OPTIONS "-isystem;${itk_headers}")
