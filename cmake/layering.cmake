# usage: cmake -DROOT=CHECKOUT -P layering.cmake
# Fails, naming the file, if an include runs against the direction that docs/architecture.md gives, or if files are
# written, moved or removed in any other way than through io/file.
cmake_minimum_required(VERSION 3.28)

# Each of these may include itself and those before it.
set(core_order base cpu image labels task methods document view samples)
# The project's other folders that each part may include.
set(cuda_uses "cuda/|core/(base|cpu|image|labels|task|methods)/")
set(io_uses "io/|core/")
set(ui_uses "ui/|io/|core/(base|cpu|image|labels|task|document|view|samples)/")
set(app_uses "app/|ui/|io/|cuda/|core/")
# The libraries that a part must not know.
set(file_libraries "gdal|ogr|cpl_|dcmtk/|highfive/")
set(core_avoids "Q[A-Z]|vtk|cuda|cub/|${file_libraries}")
set(cuda_avoids "Q[A-Z]|vtk|${file_libraries}")
set(io_avoids "Q[A-Z]|vtk|cuda|cub/")
set(ui_avoids "cuda|cub/|${file_libraries}")
set(app_avoids "cub/")

function(check_folder folder allowed avoided)
  file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/${folder}/*.?pp ${ROOT}/${folder}/*.cu ${ROOT}/${folder}/*.cuh)
  foreach(file IN LISTS files)
    file(STRINGS ${ROOT}/${file} includes REGEX "^#include")
    foreach(include IN LISTS includes)
      if(include MATCHES "<(${avoided})" OR (include MATCHES "\"" AND NOT include MATCHES "\"(${allowed})"))
        message(SEND_ERROR "${file} may not have ${include}")
      endif()
    endforeach()
  endforeach()
endfunction()

set(so_far "")
foreach(folder IN LISTS core_order)
  list(APPEND so_far core/${folder}/)
  list(JOIN so_far | allowed)
  check_folder(core/${folder} "${allowed}" "${core_avoids}")
endforeach()
foreach(part cuda io ui app)
  check_folder(${part} "${${part}_uses}" "${${part}_avoids}")
endforeach()

# These remove only folders of Tessera's own: an empty one for results, an unpacked zip, and the backups.
set(own_folders "io/export/results_folder.cpp|io/raster/zip.cpp|io/workspace/workspace.cpp")
file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/core/*.?pp ${ROOT}/io/*.?pp ${ROOT}/ui/*.?pp ${ROOT}/app/*.?pp)
list(FILTER files EXCLUDE REGEX "^(io/file/|${own_folders})")
foreach(file IN LISTS files)
  file(STRINGS ${ROOT}/${file} lines REGEX "std::o?fstream|fopen\\(|QSaveFile|(fs|filesystem)::(rename|remove|copy)")
  foreach(line IN LISTS lines)
    message(SEND_ERROR "${file} must go through io/file: ${line}")
  endforeach()
endforeach()
