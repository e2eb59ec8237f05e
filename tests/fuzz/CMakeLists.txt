# fuzzer searches for new inputs, which takes the asan preset's instrumentation. fuzz_replay runs the known ones.
add_library(fuzz_targets OBJECT FormatTargets.cpp Harness.cpp PartTarget.cpp SqlTarget.cpp WireTarget.cpp)
millrace_configure(fuzz_targets cold)

add_executable(fuzzer Fuzzer.cpp)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
add_executable(fuzz_replay Replay.cpp)
foreach(program fuzzer fuzz_replay)
  millrace_configure(${program} cold)
  target_link_libraries(${program} PRIVATE fuzz_targets library)
  add_dependencies(${program} millrace)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
endforeach()
