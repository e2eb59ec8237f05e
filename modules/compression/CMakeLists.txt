include(${PROJECT_SOURCE_DIR}/cmake/Module.cmake)
millrace_add_module(compression brotlidec brotlienc bz2 lzma)
