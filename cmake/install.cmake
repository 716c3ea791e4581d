# Installs tabgen's own files, in the components server, client, worker and library.
# packaging/install.sh adds the libraries that they load, as a conda environment in `runtime`.
include(CMakePackageConfigHelpers)
set(runtime libexec/tabgen)

foreach(component server client worker)
  set(program tabgen-${component})
  # CMake would otherwise reserve room with empty entries, which mean the current folder.
  set_target_properties(${program} PROPERTIES
    INSTALL_RPATH "$ORIGIN/../${runtime}/lib"
    INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS ${program} DESTINATION bin COMPONENT ${component})
  # conda's compiler adds its own folder to every program's search path.
  install(CODE "file(RPATH_SET FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/bin/${program}\"
                     NEW_RPATH [[$ORIGIN/../${runtime}/lib]])"
          COMPONENT ${component})
endforeach()

foreach(component server client worker library)
  install(FILES LICENSE DESTINATION share/doc/tabgen COMPONENT ${component})
endforeach()
install(DIRECTORY proto/tabgen DESTINATION share/tabgen/proto COMPONENT client)

add_custom_target(tabgen-library)
add_dependencies(tabgen-library tabgen_client)
set_target_properties(tabgen_client PROPERTIES EXPORT_NAME client)
install(TARGETS tabgen_client tabgen_core tabgen_grpc tabgen_proto EXPORT tabgenTargets
        ARCHIVE DESTINATION lib COMPONENT library
        INCLUDES DESTINATION include/tabgen)

install(FILES client/library/client.h client/library/input_file.h
        DESTINATION include/tabgen/client/library COMPONENT library)
install(FILES core/channel_options.h core/status_macros.h
        DESTINATION include/tabgen/core COMPONENT library)
install(DIRECTORY "${PROJECT_BINARY_DIR}/proto/tabgen" DESTINATION include/tabgen
        COMPONENT library FILES_MATCHING PATTERN "*.pb.h")

set(package lib/cmake/tabgen)
install(EXPORT tabgenTargets NAMESPACE tabgen:: DESTINATION ${package} COMPONENT library)
configure_package_config_file(cmake/tabgenConfig.cmake.in tabgenConfig.cmake
  INSTALL_DESTINATION ${package} PATH_VARS runtime
  NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(tabgenConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/tabgenConfig.cmake"
              "${PROJECT_BINARY_DIR}/tabgenConfigVersion.cmake"
        DESTINATION ${package} COMPONENT library)
