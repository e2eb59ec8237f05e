include_guard()

# Builds the sources of the current folder into lib/millrace/NAME.so, with the libraries that follow the name.
# COLD among them marks one that does not handle rows, and is built for a quick compile.
function(millrace_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module COLD "" "")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name}_module MODULE ${sources})
  if(module_COLD)
    millrace_configure(${name}_module cold)
  else()
    millrace_configure(${name}_module hot)
  endif()
  target_link_libraries(${name}_module PRIVATE ${module_UNPARSED_ARGUMENTS})
  set_target_properties(${name}_module PROPERTIES
    OUTPUT_NAME ${name} PREFIX "" DEFINE_SYMBOL "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/millrace)
  add_dependencies(millrace ${name}_module)
  set_property(GLOBAL APPEND PROPERTY MILLRACE_MODULES ${name}_module)
endfunction()
