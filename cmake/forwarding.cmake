# Programs written against an earlier release include headers by the paths of that time. Each header that has moved
# since gets a one-line stand-in under the build folder, so the source tree holds only today's layout.
set(forwarding_folder ${PROJECT_BINARY_DIR}/forwarding)

function(forward_header old new)
  file(CONFIGURE OUTPUT ${forwarding_folder}/${old} CONTENT "#include \"${new}\"\n")
endfunction()

foreach(part core cuda)
  foreach(method bcfcm fluid grow multires soundspeed watershed)
    set(folder ${PROJECT_SOURCE_DIR}/${part}/methods/${method})
    file(GLOB headers RELATIVE ${folder} ${folder}/*.hpp ${folder}/*.cuh)
    foreach(header IN LISTS headers)
      forward_header(${part}/${method}/${header} ${part}/methods/${method}/${header})
    endforeach()
  endforeach()
endforeach()

foreach(workflow editing exports saving transfers files)
  forward_header(ui/${workflow}.hpp ui/workflows/${workflow}.hpp)
endforeach()
forward_header(core/image/memory_pool.hpp core/cpu/memory_pool.hpp)
forward_header(core/task/catalogue.hpp core/samples/catalogue.hpp)
