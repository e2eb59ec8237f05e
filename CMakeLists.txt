cmake_minimum_required(VERSION 3.28)
project(millrace LANGUAGES CXX)

include(cmake/Compiler.cmake)
include(cmake/Libraries.cmake)

# The layers, lowest first. A folder includes only from those before it.
set(layers base sql types columns expression functions pipeline processors formats protocol storage planner interpreter server cli)
# These handle a statement once, not each of its rows, so they are built for a quick compile.
set(cold_layers sql planner interpreter server cli)

# Functions, formats and engines register themselves, so layers are object libraries: an archive would drop them.
foreach(layer IN LISTS layers)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  add_library(${layer} OBJECT ${sources})
  if(layer IN_LIST cold_layers)
    millrace_configure(${layer} cold)
  else()
    millrace_configure(${layer} hot)
  endif()
  list(APPEND built_layers ${layer})
endforeach()

add_executable(millrace)
target_link_libraries(millrace PRIVATE ${built_layers} libraries)
if(NOT MILLRACE_SANITIZE)
  # The loader searches libraries in this order for each symbol, which is much of start-up, and these define the most.
  target_link_options(millrace PRIVATE LINKER:--push-state,--no-as-needed,-lmimalloc,-lstdc++,-lm,-lc,--pop-state)
endif()
# Modules call back into the program that loads them.
set_target_properties(millrace PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

file(GLOB modules CONFIGURE_DEPENDS modules/*/CMakeLists.txt)
foreach(module IN LISTS modules)
  cmake_path(GET module PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

add_subdirectory(tests/unit EXCLUDE_FROM_ALL)
