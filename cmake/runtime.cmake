# Installs into `home` all that some programs or modules need of the build environment, laid out as it is there: the
# libraries, their data and plug-ins, and their licences. PLUGINS are further ones, and SHIPPED other files whose
# packages must be credited, both by their places in the environment.
function(install_runtime home)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "PROGRAMS;MODULES;PLUGINS;SHIPPED")
  list(GET CMAKE_PREFIX_PATH 0 environment)
  file(GLOB dicom_data ${environment}/share/dcmtk-*)
  install(DIRECTORY ${environment}/share/gdal ${dicom_data} DESTINATION ${home}/share)
  install(FILES ${environment}/share/proj/proj.db ${environment}/share/proj/proj.ini DESTINATION ${home}/share/proj)
  install(CODE "set(home ${home})
    set(environment \"${environment}\")
    set(programs \"${given_PROGRAMS}\")
    set(modules \"${given_MODULES}\")
    set(plugins \"${given_PLUGINS}\")
    set(shipped \"${given_SHIPPED}\")")
  install(SCRIPT ${PROJECT_SOURCE_DIR}/installer/libraries.cmake)
endfunction()
