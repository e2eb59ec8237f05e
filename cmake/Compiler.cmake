set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "")
set(CMAKE_LINKER_TYPE LLD)
set(MILLRACE_SANITIZE "" CACHE STRING "The value of -fsanitize=, or empty for none")

add_compile_options(
  -Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers
  # Columns are untyped bytes that kernels view as numbers, and SQL's integer arithmetic wraps.
  -fno-strict-aliasing -fwrapv
  # A float result must not depend on whether the processor has fused multiply-add.
  -ffp-contract=off -fno-math-errno
  # The program, its tests and its modules share one precompiled header, so all are built alike.
  -fPIC -fno-semantic-interposition -fvisibility-inlines-hidden -ftls-model=initial-exec
  "SHELL:-Xclang -fno-pch-timestamp")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # Tuned for that baseline, the AVX2 kernels would split each unaligned load in two.
  add_compile_options(-march=x86-64-v2 -mtune=haswell)
endif()
add_link_options(LINKER:--as-needed)
include_directories(src cmake)

if(MILLRACE_SANITIZE)
  # These checks add much code, and the address sanitizer sees what they would.
  add_compile_options(-fsanitize=${MILLRACE_SANITIZE} -fno-sanitize=vptr,function,null,object-size -gline-tables-only)
  # Instrumented loops cannot always be unrolled as the standard library asks.
  add_compile_options(-Wno-pass-failed)
  if(MILLRACE_SANITIZE MATCHES address)
    # Locals stay on the thread's own stack, so that the limits on nesting are tested against it.
    add_compile_options(-fsanitize-address-use-after-return=never)
  endif()
  if(MILLRACE_SANITIZE MATCHES fuzzer)
    add_compile_options(-fno-sanitize-coverage=stack-depth,indirect-calls)
  endif()
  # A column's bytes are padded and often a slice of more, so only the span that views them knows where they end.
  add_compile_definitions(_GLIBCXX_ASSERTIONS NDEBUG_SANITIZER MILLRACE_SANITIZED)
  add_link_options(-fsanitize=${MILLRACE_SANITIZE})
  set(hot_options -O1)
else()
  add_compile_definitions(NDEBUG)
  set(hot_options -O2)
endif()
# Inlining only accessors compiles as fast as inlining nothing, into a third of the code.
set(cold_options -O1 "SHELL:-mllvm -inline-threshold=15" "SHELL:-mllvm -inlinehint-threshold=15")

# One precompiled header for each optimization level, shared by all targets at that level.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
foreach(heat hot cold)
  add_library(precompiled_${heat} OBJECT ${CMAKE_BINARY_DIR}/empty.cpp)
  target_compile_options(precompiled_${heat} PRIVATE ${${heat}_options})
  target_link_libraries(precompiled_${heat} PRIVATE libraries)
  target_precompile_headers(precompiled_${heat} PRIVATE <Precompiled.h>)
endforeach()
target_precompile_headers(precompiled_hot PRIVATE <PrecompiledHot.h>)
target_precompile_headers(precompiled_cold PRIVATE <PrecompiledCold.h>)

# Gives a target the project's libraries and precompiled header. `heat` is hot or cold.
function(millrace_configure target heat)
  target_compile_options(${target} PRIVATE ${${heat}_options})
  target_link_libraries(${target} PRIVATE libraries)
  target_precompile_headers(${target} REUSE_FROM precompiled_${heat})
endfunction()
