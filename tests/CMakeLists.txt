find_package(Catch2 3 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(DCMTK REQUIRED)
find_package(GDAL CONFIG REQUIRED)
find_package(HighFive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Test Widgets)
include(Catch)

set(TESSERA_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Real images for the tests; those that need them skip without")

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(tessera_test_support STATIC ${sources})
target_link_libraries(tessera_test_support PUBLIC tessera_catalogue Catch2::Catch2)
set_source_files_properties(support/places.cpp PROPERTIES COMPILE_DEFINITIONS TESSERA_DATA="${TESSERA_DATA}")

# Under the sanitizers, registration runs over ten times as long.
set(test_seconds 600)
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize")
  set(test_seconds 3600)
endif()

function(add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "FOLDERS;LIBRARIES;PROPERTIES")
  list(TRANSFORM given_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${given_FOLDERS})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE tessera_test_support ${given_LIBRARIES})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${TESSERA_UNITY} UNITY_BUILD_BATCH_SIZE 6)
  catch_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT ${test_seconds} ${given_PROPERTIES})
endfunction()

# Every build compiles the fuzzer's entry points, and only that of ./run fuzz can link them.
add_library(tessera_parsers STATIC fuzz/parsers.cpp fuzz/libfuzzer.cpp)
target_link_libraries(tessera_parsers PUBLIC tessera_catalogue tessera_io)
set(fixtures TESSERA_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
target_compile_definitions(tessera_parsers PUBLIC ${fixtures})
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "fuzzer")
  add_executable(tessera-fuzz fuzz/libfuzzer.cpp)
  target_link_libraries(tessera-fuzz PRIVATE tessera_parsers -fsanitize=fuzzer)
endif()

# The first program and the benchmark link hardly any file library, so that they are small enough to copy to a GPU host.
add_test_program(tessera-method-tests FOLDERS core cuda reference LIBRARIES Catch2::Catch2WithMain)
add_test_program(tessera-file-tests FOLDERS io app release
  LIBRARIES tessera_parsers Catch2::Catch2WithMain DCMTK::dcmdata DCMTK::dcmjpeg DCMTK::dcmjpls GDAL::GDAL HighFive::HighFive
  nlohmann_json::nlohmann_json ${sqlite_library})
add_library(kill_at_rename MODULE preload/kill_at_rename.cpp)
add_dependencies(tessera-file-tests tessera-cli kill_at_rename)
target_compile_definitions(tessera-file-tests PRIVATE TESSERA_KILL_AT_RENAME="$<TARGET_FILE:kill_at_rename>")

# Two windows on one display would take the keyboard from each other.
add_test_program(tessera-window-tests FOLDERS ui LIBRARIES tessera_ui Qt6::Test DCMTK::dcmdata GDAL::GDAL HighFive::HighFive
  PROPERTIES RESOURCE_LOCK display)
target_compile_definitions(tessera-window-tests PRIVATE ${fixtures})

file(GLOB sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(tessera-bench ${sources})
set_source_files_properties(bench/ceilings.cpp PROPERTIES COMPILE_OPTIONS -mprefer-vector-width=512)
target_link_libraries(tessera-bench PRIVATE tessera_catalogue tessera_raw CLI11::CLI11 nlohmann_json::nlohmann_json
  ${sqlite_library})
add_dependencies(tessera-bench tessera-cli)
if(TESSERA_CUDA)
  add_dependencies(tessera-bench tessera-empty-cuda)
endif()
