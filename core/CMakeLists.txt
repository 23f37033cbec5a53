find_package(Eigen3 REQUIRED NO_MODULE)
find_package(TBB REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(xgboost_library xgboost REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tessera_core STATIC ${sources})
target_include_directories(tessera_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(tessera_core PRIVATE Eigen3::Eigen TBB::tbb hwy::hwy nlohmann_json::nlohmann_json ${xgboost_library})
batch_by_folder(tessera_core)
# Highway includes these in themselves, once for each instruction set.
set_source_files_properties(labels/bit_volume.cpp methods/bcfcm/vector_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Hot loops are compiled for the baseline, AVX2 and AVX-512. More targets cost build time and gain nothing here.
target_compile_definitions(tessera_core PRIVATE
  "HWY_DISABLED_TARGETS=(~(HWY_SSE2|HWY_AVX2|HWY_AVX3|HWY_NEON_WITHOUT_AES|HWY_EMU128|HWY_SCALAR))")
set_source_files_properties(base/version.cpp PROPERTIES COMPILE_DEFINITIONS TESSERA_VERSION="${PROJECT_VERSION}")
