add_library(tessera_catalogue STATIC catalogue.cpp)
target_link_libraries(tessera_catalogue PUBLIC tessera_cuda tessera_networks)

if(TESSERA_PYTHON)
  add_subdirectory(python)
endif()
if(SKBUILD)
  return()
endif()

find_package(CLI11 REQUIRED)
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(tessera-cli ${cli_sources})
target_link_libraries(tessera-cli PRIVATE tessera_catalogue tessera_io CLI11::CLI11)

# CLI11 takes longer to compile than all the rest, so the files that use it go together.
set_target_properties(tessera-cli PROPERTIES UNITY_BUILD ${TESSERA_UNITY} UNITY_BUILD_BATCH_SIZE 0)

add_executable(tessera window_main.cpp)
target_link_libraries(tessera PRIVATE tessera_catalogue tessera_ui)
