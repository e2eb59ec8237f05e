cmake_minimum_required(VERSION 3.28)
project(millrace VERSION 0.1.0 LANGUAGES CXX)

include(cmake/Compiler.cmake)
include(cmake/Libraries.cmake)

# The layers, lowest first. A folder includes only from those before it.
set(layers base sql types columns expression functions pipeline processors formats protocol storage planner interpreter api server cli)
# These handle a statement once, not each of its rows, so they are built for a quick compile.
set(cold_layers sql planner interpreter api server cli)
# A program that embeds the library has its own main and allocator.
set(program_sources ${PROJECT_SOURCE_DIR}/src/cli/Main.cpp ${PROJECT_SOURCE_DIR}/src/cli/Allocator.cpp)
# Functions such as normalizeQuery scan SQL for each row, so these are built with a layer that is not cold.
set(scanning_sources ${PROJECT_SOURCE_DIR}/src/sql/Lexer.cpp ${PROJECT_SOURCE_DIR}/src/sql/Normalization.cpp)

# Functions, formats and engines register themselves, so layers are object libraries: an archive would drop them.
foreach(layer IN LISTS layers)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.cpp)
  list(REMOVE_ITEM sources ${program_sources} ${scanning_sources})
  add_library(${layer} OBJECT ${sources})
  if(layer IN_LIST cold_layers)
    millrace_configure(${layer} cold)
  else()
    millrace_configure(${layer} hot)
  endif()
endforeach()

target_sources(base PRIVATE ${scanning_sources})
target_include_directories(api PUBLIC include)

# All of Millrace is in the library, which the program, the modules and programs that embed it call.
add_library(library SHARED)
target_link_libraries(library PRIVATE ${layers} libraries)
# Binding its own symbols when it is linked spares the loader that work at each start.
target_link_options(library PRIVATE LINKER:-Bsymbolic)
set_target_properties(library PROPERTIES OUTPUT_NAME millrace LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)

add_executable(millrace ${program_sources})
millrace_configure(millrace cold)
target_link_libraries(millrace PRIVATE library)
if(NOT MILLRACE_SANITIZE)
  # The loader searches libraries in this order for each symbol, which is much of start-up, and these define the most.
  target_link_options(millrace PRIVATE LINKER:--push-state,--no-as-needed,-lmimalloc,-lstdc++,-lm,-lc,--pop-state)
endif()
set_target_properties(millrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

file(GLOB modules CONFIGURE_DEPENDS modules/*/CMakeLists.txt)
foreach(module IN LISTS modules)
  cmake_path(GET module PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

include(cmake/Install.cmake)
add_subdirectory(tests/unit EXCLUDE_FROM_ALL)
add_subdirectory(tests/fuzz EXCLUDE_FROM_ALL)

# The examples are built against the installed package. This gives linters and editors their flags.
file(GLOB sources CONFIGURE_DEPENDS examples/*.cpp)
add_library(examples OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(examples PRIVATE include)
