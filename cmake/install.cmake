# The install rules and the archive. Nothing installed names its prefix, so it can be moved.

include(GNUInstallDirs)

install(DIRECTORY include/papiary TYPE INCLUDE)
if(PROJECT_IS_TOP_LEVEL)
  install(FILES LICENSE TYPE DOC)
else()
  # The folder of documents is the parent's, which may have a LICENSE of its own.
  install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/papiary")
endif()

set(package_folder "${CMAKE_INSTALL_DATADIR}/cmake/papiary")
install(TARGETS papiary_annotate papiary_papi papiary_mpi papiary_sde papiary_json papiary_papiary
  EXPORT papiaryTargets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT papiaryTargets NAMESPACE papiary:: DESTINATION "${package_folder}")
configure_file(cmake/papiaryConfigVersion.cmake.in papiaryConfigVersion.cmake @ONLY)
install(FILES cmake/papiaryConfig.cmake cmake/papiaryCompiled.cmake cmake/papiaryDependencies.cmake
  cmake/FindPAPI.cmake "${PROJECT_BINARY_DIR}/papiaryConfigVersion.cmake"
  DESTINATION "${package_folder}")

file(RELATIVE_PATH pc_to_include
  "${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/papiary.pc.in papiary.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/papiary.pc" DESTINATION "${CMAKE_INSTALL_DATADIR}/pkgconfig")

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME papiary-${PROJECT_VERSION})
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "/[.]build/" "^${PROJECT_BINARY_DIR}/")
include(CPack)
