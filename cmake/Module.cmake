include_guard()

# Builds the sources of the current folder into lib/millrace/NAME.so, with the libraries that follow the name.
function(millrace_add_module name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name}_module MODULE ${sources})
  millrace_configure(${name}_module hot)
  target_link_libraries(${name}_module PRIVATE ${ARGN})
  set_target_properties(${name}_module PROPERTIES
    OUTPUT_NAME ${name} PREFIX "" DEFINE_SYMBOL "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/millrace)
  add_dependencies(millrace ${name}_module)
endfunction()
