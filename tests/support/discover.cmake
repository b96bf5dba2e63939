# Run by CTest: adds a test for each case of `program`, with `properties` and `labels`.
#
# On a CPU that libpfm4 does not know, papiary counts directly. If `through_papi` names that
# launcher, each case then runs in each of the two ways in which it can, and is skipped at most once.

function(papiary_list_cases variable)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE lines RESULT_VARIABLE failed)
  string(REGEX MATCHALL "[^\n]+" lines "${lines}")
  list(FILTER lines EXCLUDE REGEX "^SKIPPED: ")
  if(failed)
    set(lines "")
  endif()
  set(${variable} "${lines}" PARENT_SCOPE)
endfunction()

function(papiary_add_cases cases prefix)
  foreach(case IN LISTS cases)
    add_test("${prefix}${case}" ${ARGN} "${program}" "--run_test=${case}")
    set_tests_properties("${prefix}${case}" PROPERTIES ${properties} LABELS "${labels}")
  endforeach()
endfunction()

papiary_list_cases(cases "${program}" --list)
if(NOT cases)
  papiary_add_cases("*" "${program}/")  # A program that is missing or broken must fail a test.
  return()
endif()

if(through_papi)
  execute_process(COMMAND "${through_papi}" RESULT_VARIABLE cpu_is_known)
  if(cpu_is_known STREQUAL "0")
    papiary_list_cases(direct "${program}" --list-runnable)
    papiary_list_cases(by_papi "${through_papi}" "${program}" --list-runnable)
    papiary_add_cases("${by_papi}" through_papi/ "${through_papi}")
    list(REMOVE_ITEM cases "" ${by_papi} ${direct})
    list(PREPEND cases ${direct})
  endif()
endif()
papiary_add_cases("${cases}" "" ${launcher})
