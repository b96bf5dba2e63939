# The command `papiary`, and the two libraries that `papiary run` preloads. The build tree has the
# layout of a prefix, so the command finds its libraries in the same way in both.

include(GNUInstallDirs)
find_package(CLI11 2.1 CONFIG QUIET)
if(NOT CLI11_FOUND)
  message(FATAL_ERROR "The command papiary needs CLI11 2.1 or newer: install libcli11-dev or \
cli11-devel, or set CLI11_ROOT to its prefix")
endif()

find_path(DW_INCLUDE_DIR elfutils/libdw.h)
find_library(DW_LIBRARY dw)
find_library(ELF_LIBRARY elf)
if(NOT (DW_INCLUDE_DIR AND DW_LIBRARY AND ELF_LIBRARY))
  message(FATAL_ERROR "The command papiary needs elfutils' libdw: install libdw-dev or \
elfutils-devel, or add its prefix to CMAKE_PREFIX_PATH")
endif()

set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(libraries "${CMAKE_INSTALL_LIBDIR}/papiary")
file(RELATIVE_PATH from_command "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/papiary")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${from_command}")
add_compile_definitions(OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
include_directories(.)

# The program's LD_LIBRARY_PATH may lead to an older C++ run time, and its modules may need a newer.
add_link_options(-static-libstdc++ -static-libgcc)

# A profiler without optimisation would measure itself.
foreach(library IN ITEMS papiary_compiled papiary_compiled_sets papiary_compiled_papi
    papiary_compiled_mpi)
  if(TARGET ${library})
    target_compile_options(${library} PRIVATE $<$<CONFIG:>:-O2>)
  endif()
endforeach()

add_executable(papiary_command main.cpp compare.cpp doctor.cpp doctor_details.cpp elf_file.cpp
  events.cpp run.cpp scale.cpp stored.cpp sampling/sampler.cpp sampling/symbol_names.cpp)
target_include_directories(papiary_command SYSTEM PRIVATE "${DW_INCLUDE_DIR}")
target_link_libraries(papiary_command PRIVATE papiary::compiled_papi papiary::json CLI11::CLI11
  "${DW_LIBRARY}" "${ELF_LIBRARY}")
target_compile_options(papiary_command PRIVATE $<$<CONFIG:>:-O2>)
target_compile_definitions(papiary_command PRIVATE "PRELOADED_FOLDER=\"${from_command}\"")
set_target_properties(papiary_command PROPERTIES OUTPUT_NAME papiary)

# These share most of their headers. clang-tidy's analyser would pass over them in a unity source.
if(NOT CMAKE_EXPORT_COMPILE_COMMANDS)
  set_target_properties(papiary_command PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_property(SOURCE compare.cpp doctor.cpp doctor_details.cpp events.cpp scale.cpp stored.cpp
    PROPERTY UNITY_GROUP verbs)
endif()

# A preloaded library must bring the program no symbols but those of its list.
function(add_preloaded name)
  add_library(${name} MODULE preload/own_run_time.cpp ${ARGN})
  set(list "${CMAKE_CURRENT_SOURCE_DIR}/preload/exported.map")
  target_compile_options(${name} PRIVATE $<$<CONFIG:>:-O2>)
  target_link_options(${name} PRIVATE LINKER:--as-needed,--gc-sections,-z,now,-Bsymbolic-functions
    "LINKER:--version-script=${list}")
  set_target_properties(${name} PROPERTIES LINK_DEPENDS "${list}")
  add_dependencies(papiary_command ${name})
  if(PAPIARY_TOOL)
    install(TARGETS ${name} DESTINATION "${libraries}")
  endif()
endfunction()

add_preloaded(papiary_core preload/definitions.cpp preload/mpi_start.cpp preload/recorder.cpp)
target_link_libraries(papiary_core PRIVATE papiary::compiled_papi)
# The core is there from the process's start, so its threads' variables can be reached directly.
target_compile_options(papiary_core PRIVATE -ftls-model=initial-exec)
if(TARGET MPI::MPI_CXX)
  # The core takes the names of the calls from mpi.h, and links no MPI.
  target_sources(papiary_core PRIVATE preload/mpi_forwarders.cpp)
  target_include_directories(papiary_core SYSTEM PRIVATE
    $<TARGET_PROPERTY:MPI::MPI_CXX,INTERFACE_INCLUDE_DIRECTORIES>)
  add_preloaded(papiary_wrappers preload/job.cpp preload/wrappers.cpp)
  target_link_libraries(papiary_wrappers PRIVATE papiary::compiled)
endif()

if(PAPIARY_TOOL)
  install(TARGETS papiary_command)
endif()
