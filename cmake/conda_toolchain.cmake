# Builds with the compiler and libraries in .env/, and with nothing from the system.
cmake_path(SET env NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../.env")
cmake_path(SET checkout NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/..")

set(CMAKE_PREFIX_PATH "${env}")
set(CMAKE_C_COMPILER "${env}/bin/gcc")
set(CMAKE_CXX_COMPILER "${env}/bin/g++")
set(CMAKE_AR "${env}/bin/gcc-ar")
set(CMAKE_RANLIB "${env}/bin/gcc-ranlib")
set(CMAKE_LINKER_TYPE MOLD)

# The sloppiness lets ccache keep precompiled headers, and the files that use them.
set(CMAKE_CXX_COMPILER_LAUNCHER
    "${env}/bin/ccache" "base_dir=${checkout}" hash_dir=false compiler_check=content depend_mode=true
    "sloppiness=include_file_ctime,include_file_mtime,pch_defines,time_macros")
