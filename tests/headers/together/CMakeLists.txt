# All public headers in one file, as C++20 and as C++23. Linking the two finds a definition that lacks
# `inline`.

set(include "${PROJECT_SOURCE_DIR}/include")
file(GLOB_RECURSE headers RELATIVE "${include}" CONFIGURE_DEPENDS "${include}/*.hpp")
list(REMOVE_ITEM headers papiary/profile/read_json.hpp)  # conda's GCC cannot see nlohmann-json.
list(FILTER headers EXCLUDE REGEX "/detail/|/compiled")
list(TRANSFORM headers REPLACE ".+" "#include <\\0>\n")
list(JOIN headers "" text)
file(CONFIGURE OUTPUT all.cpp CONTENT "${text}")
file(CONFIGURE OUTPUT main.cpp CONTENT "int main() {}\n")

set(CMAKE_UNITY_BUILD OFF)
add_executable(headers_together "${CMAKE_CURRENT_BINARY_DIR}/main.cpp")
foreach(CMAKE_CXX_STANDARD 20 23)
  add_library(headers_${CMAKE_CXX_STANDARD} OBJECT "${CMAKE_CURRENT_BINARY_DIR}/all.cpp")
  target_link_libraries(headers_${CMAKE_CXX_STANDARD} PRIVATE papiary::papiary)
  target_link_libraries(headers_together PRIVATE headers_${CMAKE_CXX_STANDARD})
endforeach()
papiary_add_command(headers/together COMMAND headers_together)

# As C++23, where a range such as Counts has a formatter of the standard library's too.
add_executable(headers_format format.cpp)
set_target_properties(headers_format PROPERTIES CXX_STANDARD 23)
target_link_libraries(headers_format PRIVATE papiary::papi)
papiary_add_command(headers/format COMMAND headers_format)
