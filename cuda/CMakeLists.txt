if(NOT TESSERA_CUDA)
  add_library(tessera_cuda STATIC disabled.cpp)
  target_link_libraries(tessera_cuda PUBLIC tessera_core)
  return()
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE cards RESULT_VARIABLE no_card ERROR_QUIET)
  string(REPLACE "." "" cards "${cards}")
  # CUDA 13 starts at compute capability 7.5.
  string(REGEX MATCHALL "75|[89][0-9]|1[0-2][0-9]" cards "${cards}")
  list(REMOVE_DUPLICATES cards)
  if(TESSERA_EVERY_CARD)
    # Machine code for Turing, Ampere and Ada, and Hopper; the driver compiles the last one's PTX for newer cards.
    set(cards 75-real 80-real 90)
  elseif(no_card OR NOT cards)
    # The quickest build that still runs on any card, as after a cluster's login node: the driver compiles the PTX.
    set(cards 75-virtual 90-real)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${cards} CACHE STRING "The GPU generations to compile for")
endif()
if(NOT CMAKE_CUDA_HOST_COMPILER)
  set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
endif()
set(CMAKE_CUDA_STANDARD 20)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cu runtime/*.cpp)
add_library(tessera_cuda STATIC ${sources})
target_compile_definitions(tessera_cuda PUBLIC TESSERA_CUDA)
target_compile_options(tessera_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--fmad=false;-lineinfo;\
--Werror=all-warnings;-Xcompiler=-Wall,-Wextra,-Werror,-ffp-contract=off>")
# The static runtime lets the programs start on a machine with no driver.
target_link_libraries(tessera_cuda PUBLIC tessera_core PRIVATE CUDA::cudart_static)

# The floor of a whole command on the GPU, for the benchmark.
add_executable(tessera-empty-cuda ${PROJECT_SOURCE_DIR}/tests/bench/empty.cu)
