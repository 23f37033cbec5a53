find_package(Qt6 REQUIRED COMPONENTS Widgets)
set(vtk_modules CommonCore CommonDataModel CommonTransforms FiltersCore FiltersGeneral FiltersSources RenderingCore
  RenderingOpenGL2 RenderingVolume RenderingVolumeOpenGL2)
find_package(VTK REQUIRED COMPONENTS ${vtk_modules})
list(TRANSFORM vtk_modules PREPEND VTK::)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tessera_ui STATIC ${sources})
target_link_libraries(tessera_ui PUBLIC tessera_io Qt6::Widgets PRIVATE ${vtk_modules})
target_compile_definitions(tessera_ui PUBLIC QT_NO_KEYWORDS)
# Qt's headers take longer to compile than the code that uses them, so files are compiled in batches.
set_target_properties(tessera_ui PROPERTIES UNITY_BUILD ${TESSERA_UNITY} UNITY_BUILD_BATCH_SIZE 8)

file(GLOB_RECURSE resources CONFIGURE_DEPENDS ../resources/*.svg ../resources/*.qss)
qt_add_resources(tessera_ui resources PREFIX / BASE ../resources FILES ${resources})
file(GLOB_RECURSE manual CONFIGURE_DEPENDS ../docs/*)
qt_add_resources(tessera_ui manual PREFIX /manual BASE .. FILES ${manual} ../README.md ../CHANGELOG.md)
