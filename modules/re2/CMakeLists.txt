include(${PROJECT_SOURCE_DIR}/cmake/Module.cmake)
millrace_add_module(re2 COLD re2::re2)
