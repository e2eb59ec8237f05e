include(${PROJECT_SOURCE_DIR}/cmake/Module.cmake)
millrace_add_module(sqlite)
