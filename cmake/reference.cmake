# The target `reference`: Doxygen's pages, in <build folder>/reference. Any warning fails it.

find_package(Doxygen QUIET)
if(DOXYGEN_FOUND)
  set(DOXYGEN_HTML_OUTPUT reference)
  set(DOXYGEN_FILE_PATTERNS *.hpp)
  set(DOXYGEN_PREDEFINED PAPIARY_COMPILED)  # The interface, without the bodies.
  set(DOXYGEN_EXCLUDE_PATTERNS */detail/*)
  set(DOXYGEN_EXCLUDE_SYMBOLS papiary::detail std)
  set(DOXYGEN_STRIP_FROM_PATH "${PROJECT_SOURCE_DIR}/include")
  set(DOXYGEN_STRIP_FROM_INC_PATH "${PROJECT_SOURCE_DIR}/include")
  set(DOXYGEN_JAVADOC_AUTOBRIEF YES)
  set(DOXYGEN_DISTRIBUTE_GROUP_DOC YES)
  set(DOXYGEN_HAVE_DOT NO)
  set(DOXYGEN_QUIET YES)
  set(DOXYGEN_WARN_AS_ERROR FAIL_ON_WARNINGS)
  doxygen_add_docs(reference include)
endif()
