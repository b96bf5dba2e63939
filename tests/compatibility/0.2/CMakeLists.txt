# What release 0.2 added. Change nothing here.

set(CMAKE_UNITY_BUILD OFF)

papiary_add_compatibility(0.2_additions additions.cpp papiary::papiary RANKS 2)

papiary_add_compatibility(0.2_annotations annotations.cpp papiary::annotate)
set_target_properties(compatibility_0.2_annotations PROPERTIES CXX_STANDARD 17)
target_compile_options(compatibility_0.2_annotations PRIVATE -fno-exceptions)

add_library(compatibility_0.2_declarations OBJECT forward_declarations.cpp)
target_link_libraries(compatibility_0.2_declarations PRIVATE papiary::papiary)
if(TARGET PAPI::SDE)
  target_sources(compatibility_0.2_declarations PRIVATE sde_value.cpp)
  target_link_libraries(compatibility_0.2_declarations PRIVATE papiary::sde)
endif()

add_executable(compatibility_0.2_stored_reports stored_reports.cpp)
target_link_libraries(compatibility_0.2_stored_reports PRIVATE papiary::json)
papiary_add_command(compatibility/0.2_stored_reports
  COMMAND compatibility_0.2_stored_reports "${CMAKE_CURRENT_SOURCE_DIR}")

papiary_add_command(compatibility/0.2_samples_are_unchanged COMMAND
  "${CMAKE_COMMAND}" -E chdir "${CMAKE_CURRENT_SOURCE_DIR}" sha256sum --check --strict samples.sha256)
