set(Python_EXECUTABLE ${TESSERA_PYTHON}/bin/python)
find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)
find_package(TBB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE tessera_catalogue tessera_io TBB::tbb)
# Nothing of ours or of the CUDA runtime is to be seen by other modules, or taken from them.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(_core PROPERTIES UNITY_BUILD ${TESSERA_UNITY})
# nanobind's own sources are not held to our warnings, nor linted.
target_compile_options(nanobind-static-abi3 PRIVATE -w)
set_target_properties(nanobind-static-abi3 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
if(NOT SKBUILD)
  return()
endif()

install(TARGETS _core DESTINATION tessera)
install(DIRECTORY tessera DESTINATION . PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/resources/recipes DESTINATION tessera)
install(FILES ${nanobind_ROOT}/../../nanobind-${nanobind_VERSION}.dist-info/licenses/LICENSE
  DESTINATION tessera/runtime/licences/nanobind)
install_runtime(tessera/runtime MODULES $<TARGET_FILE:_core>)
install(CODE "set(package \"\${CMAKE_INSTALL_PREFIX}/tessera\")
  execute_process(COMMAND \"${Python_EXECUTABLE}\" \"${PROJECT_SOURCE_DIR}/installer/isolate.py\"
    \"\${package}/$<TARGET_FILE_NAME:_core>\" \"\${package}/runtime/lib\" COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND \"${Python_EXECUTABLE}\" -B -m tessera._stubs OUTPUT_FILE \"\${package}/tasks.pyi\"
    WORKING_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}\" COMMAND_ERROR_IS_FATAL ANY)")
