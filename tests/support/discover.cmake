# Run by CTest: adds a test for each case of `program`, with `properties` and `labels`.

execute_process(COMMAND "${program}" --list OUTPUT_VARIABLE cases RESULT_VARIABLE failed)
string(REGEX MATCHALL "[^\n]+" cases "${cases}")
if(failed OR NOT cases)
  set(cases "*")  # A program that is missing or broken must show as a test that fails.
  set(prefix "${program}/")
endif()

foreach(case IN LISTS cases)
  add_test("${prefix}${case}" ${launcher} "${program}" "--run_test=${case}")
  set_tests_properties("${prefix}${case}" PROPERTIES ${properties} LABELS "${labels}")
endforeach()
unset(prefix)
