# usage: cmake -DROOT=CHECKOUT -P layering.cmake
# Fails, naming the file, if an include runs against the direction that docs/architecture.md gives, or if files are
# written, moved or removed in any other way than through io/file.
cmake_minimum_required(VERSION 3.28)

# Within a part, each folder or file may include itself and those before it. The longest name that fits counts.
set(core_order base/ cpu/ compute/ image/ labels/ task/ network/ methods/ document/ view/ samples/ catalogue)
set(io_order file/ networks/ formats/common/ formats/raw/ formats/nifti/ formats/raster/ formats/tables/ formats/dicom/
  formats/volumes/ formats/ultrasound/ formats/video/ formats/workspace/ formats/pictures/ formats/mesh/ formats/transform/
  formats/report/ formats/ pacs/ diagnosis jobs/text/ jobs/load/ jobs/results/ jobs/conversions/ jobs/streaming/
  jobs/runner jobs/recipe/ jobs/cases/ jobs/batch/ jobs/case_list)
set(ui_order signal preferences theme jobs model widgets/ dialogs/ views/ tools/ pdf_report workflows/ panels/ pacs/ help/ about welcome work_area
  main_window)
# The project's other folders that each part may include.
set(core_uses "core/")
set(cuda_uses "cuda/|core/(base|cpu|compute|image|labels|task|network|methods)/")
set(io_uses "io/|core/")
set(ui_uses "ui/|io/|core/(base/|cpu/|compute/|image/|labels/|task/|network/|document/|view/|samples/|catalogue)")
set(app_uses "app/|ui/|io/|cuda/|core/")
# The libraries that a part must not know.
set(file_libraries "gdal|ogr|cpl_|dcmtk/|highfive/|onnxruntime|curl/")
set(core_avoids "Q[A-Z]|vtk|cuda|cub/|${file_libraries}")
set(cuda_avoids "Q[A-Z]|vtk|${file_libraries}")
set(io_avoids "Q[A-Z]|vtk|cuda|cub/|CLI/")
set(ui_avoids "cuda|cub/|${file_libraries}")
set(app_avoids "cub/")

# Sets `rank` to the place of a file in its part's order, or to -1.
function(find_rank part file)
  set(rank -1)
  set(longest 0)
  foreach(start IN LISTS ${part}_order)
    string(LENGTH ${start} length)
    if(file MATCHES "^${part}/${start}" AND length GREATER longest)
      list(FIND ${part}_order ${start} rank)
      set(longest ${length})
    endif()
  endforeach()
  return(PROPAGATE rank)
endfunction()

function(check_file part file)
  find_rank(${part} ${file})
  set(own_rank ${rank})
  if(${part}_order AND own_rank EQUAL -1)
    message(SEND_ERROR "${file} has no place in ${part}_order")
  endif()
  file(STRINGS ${ROOT}/${file} includes REGEX "^#include")
  foreach(include IN LISTS includes)
    set(rank -1)
    if(include MATCHES "\"(${part}/.*)\"")
      find_rank(${part} ${CMAKE_MATCH_1})
    endif()
    if(rank GREATER own_rank OR include MATCHES "<(${${part}_avoids})"
       OR (include MATCHES "\"" AND NOT include MATCHES "\"(${${part}_uses})"))
      message(SEND_ERROR "${file} may not have ${include}")
    endif()
  endforeach()
endfunction()

foreach(part core cuda io ui app)
  file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/${part}/*.?pp ${ROOT}/${part}/*.cu ${ROOT}/${part}/*.cuh)
  foreach(file IN LISTS files)
    check_file(${part} ${file})
  endforeach()
endforeach()

# These remove only folders of Tessera's own: an empty one for results, an unpacked zip, and the backups; and the
# last keeps weights in Hugging Face's cache, by the rules of that.
set(own_folders "io/jobs/results/results_folder.cpp|io/formats/raster/zip.cpp|io/formats/workspace/workspace.cpp|io/networks/hub.cpp")
file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/core/*.?pp ${ROOT}/io/*.?pp ${ROOT}/ui/*.?pp ${ROOT}/app/*.?pp)
list(FILTER files EXCLUDE REGEX "^(io/file/|${own_folders})")
foreach(file IN LISTS files)
  file(STRINGS ${ROOT}/${file} lines REGEX "std::o?fstream|fopen\\(|QSaveFile|(fs|filesystem)::(rename|remove|copy)")
  foreach(line IN LISTS lines)
    message(SEND_ERROR "${file} must go through io/file: ${line}")
  endforeach()
endforeach()
