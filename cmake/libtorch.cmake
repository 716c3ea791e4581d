# Defines the target `libtorch`, from a conda environment or a PyTorch wheel on CMAKE_PREFIX_PATH.
# libtorch's own package file is not used: for a CUDA build it demands a CUDA compiler, and tabgen
# has no CUDA source.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_path(LIBTORCH_INCLUDE_DIR ATen/ATen.h REQUIRED)
foreach(name torch torch_cpu c10)
  find_library(LIBTORCH_${name} ${name} REQUIRED)
endforeach()

add_library(libtorch INTERFACE IMPORTED GLOBAL)
target_include_directories(libtorch INTERFACE "${LIBTORCH_INCLUDE_DIR}")
# Nothing is called in libtorch.so itself, but loading it registers the CUDA kernels.
target_link_libraries(libtorch INTERFACE
  "-Wl,--push-state,--no-as-needed" "${LIBTORCH_torch}" "-Wl,--pop-state"
  "${LIBTORCH_torch_cpu}" "${LIBTORCH_c10}" OpenMP::OpenMP_CXX)
