add_executable(sampled_program sampled_program.cpp)
target_compile_options(sampled_program PRIVATE -fomit-frame-pointer -fno-optimize-sibling-calls
  -fno-ipa-icf -mbranch-protection=standard)
