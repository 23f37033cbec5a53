# Runs at install time: copies the plug-ins and every library that they and the programs need, with the licences of
# the packages that those came in.
if(POLICY CMP0207)
  cmake_policy(SET CMP0207 NEW)
endif()
set(prefix "${CMAKE_INSTALL_PREFIX}/${home}")
set(plugins
  lib/gdalplugins/gdal_HDF5.so
  lib/gdalplugins/gdal_JP2OpenJPEG.so
  lib/gdalplugins/gdal_netCDF.so
  lib/qt6/plugins/iconengines/libqsvgicon.so
  lib/qt6/plugins/imageformats/libqsvg.so
  lib/qt6/plugins/platforminputcontexts/libcomposeplatforminputcontextplugin.so
  lib/qt6/plugins/platforms/libqoffscreen.so
  lib/qt6/plugins/platforms/libqxcb.so)
# Graphics drivers load these at run time.
file(GLOB for_drivers RELATIVE "${environment}" "${environment}/lib/libGL.so.?" "${environment}/lib/libX11-xcb.so.?"
  "${environment}/lib/libxcb-dri[23].so.?" "${environment}/lib/libxcb-glx.so.?" "${environment}/lib/libxcb-present.so.?")
list(TRANSFORM plugins PREPEND "${environment}/")
list(TRANSFORM for_drivers PREPEND "${environment}/")

set(CMAKE_GET_RUNTIME_DEPENDENCIES_COMMAND "${environment}/bin/x86_64-conda-linux-gnu-objdump")
file(GET_RUNTIME_DEPENDENCIES RESOLVED_DEPENDENCIES_VAR libraries EXECUTABLES ${programs} MODULES ${plugins} ${for_drivers}
  PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|dl|m|mvec|pthread|resolv|rt|util))\\.so")

set(shipped fonts/DejaVuSans.ttf)
foreach(library IN LISTS libraries plugins for_drivers)
  cmake_path(NORMAL_PATH library)
  cmake_path(RELATIVE_PATH library BASE_DIRECTORY "${environment}" OUTPUT_VARIABLE place)
  if(place MATCHES "^\\.\\.")
    message(FATAL_ERROR "${library} is not part of the build environment")
  endif()
  cmake_path(GET place PARENT_PATH folder)
  file(INSTALL "${library}" DESTINATION "${prefix}/${folder}" TYPE SHARED_LIBRARY FOLLOW_SYMLINK_CHAIN MESSAGE_NEVER)
  list(APPEND shipped ${place})
endforeach()

# These are compiled in, or hold the licence of a library from another package.
set(also_credited cli11 cuda-cccl_linux-64 cuda-cudart-static_linux-64 freetype highfive nlohmann_json)
set(notices "Tessera ships these packages from conda-forge. Each folder here holds the licence of one.\n\n")
file(GLOB records "${environment}/conda-meta/*.json")
foreach(record IN LISTS records)
  file(READ "${record}" json)
  string(REGEX REPLACE "^.*/(.+)-([^-]+)-[^-]+$" "\\1;\\2" package "${record}")
  list(POP_FRONT package name version)
  list(FIND also_credited ${name} found)
  foreach(place IN LISTS shipped)
    if(found EQUAL -1)
      string(FIND "${json}" "\"${place}\"" found)
    endif()
  endforeach()
  if(found EQUAL -1)
    continue()
  endif()
  string(JSON licence GET "${json}" license)
  string(JSON unpacked GET "${json}" extracted_package_dir)
  if(NOT EXISTS "${unpacked}")
    message(FATAL_ERROR "The licence of ${name} went with the package cache. Delete ${environment} and try again.")
  elseif(EXISTS "${unpacked}/info/licenses")
    file(INSTALL "${unpacked}/info/licenses/" DESTINATION "${prefix}/licences/${name}" MESSAGE_NEVER)
  elseif(EXISTS "${unpacked}/share/licenses")
    file(INSTALL "${unpacked}/share/licenses/" DESTINATION "${prefix}/licences/${name}" MESSAGE_NEVER)
  endif()
  string(APPEND notices "${name} ${version}: ${licence}\n")
endforeach()
file(WRITE "$ENV{DESTDIR}${prefix}/licences/NOTICES.txt" "${notices}")

file(MAKE_DIRECTORY "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin")
foreach(program tessera tessera-cli)
  # The toolchain adds its own folder to every program's search path.
  file(RPATH_SET FILE "$ENV{DESTDIR}${prefix}/bin/${program}" NEW_RPATH $ORIGIN/../lib)
  file(CREATE_LINK ../${home}/bin/${program} "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin/${program}" SYMBOLIC)
endforeach()
