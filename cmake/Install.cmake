# What `cmake --install` puts in a prefix: the program, the library with its headers, and the modules.
include(CMakePackageConfigHelpers)

get_property(module_targets GLOBAL PROPERTY MILLRACE_MODULES)
# The build tree has the same layout. Otherwise CMake would pad its search paths with empty entries, which the loader
# takes for the current directory.
set_target_properties(millrace library ${module_targets} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
set_target_properties(millrace PROPERTIES INSTALL_RPATH $ORIGIN/../lib)

set_target_properties(library PROPERTIES EXPORT_NAME millrace)
target_compile_features(library INTERFACE cxx_std_20)
# An older compiler links against its own C++ runtime, which lacks symbols that the one beside the library has.
target_link_options(library INTERFACE $<INSTALL_INTERFACE:LINKER:--allow-shlib-undefined>)

install(TARGETS millrace RUNTIME DESTINATION bin)
install(TARGETS library EXPORT millrace LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(TARGETS ${module_targets} LIBRARY DESTINATION lib/millrace)
# This takes out the path that the compiler's own configuration adds, which is the build environment's.
install(CODE [[
  set(prefix $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})
  file(RPATH_SET FILE ${prefix}/bin/millrace NEW_RPATH $ORIGIN/../lib)
  file(RPATH_SET FILE ${prefix}/lib/libmillrace.so NEW_RPATH $ORIGIN)
  file(GLOB modules ${prefix}/lib/millrace/*.so)
  foreach(module IN LISTS modules)
    file(RPATH_SET FILE ${module} NEW_RPATH $ORIGIN/..)
  endforeach()
]])
install(DIRECTORY include/millrace DESTINATION include)
install(EXPORT millrace NAMESPACE millrace:: FILE millraceConfig.cmake DESTINATION lib/cmake/millrace)
write_basic_package_version_file(millraceConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_BINARY_DIR}/millraceConfigVersion.cmake DESTINATION lib/cmake/millrace)
install(DIRECTORY docs examples DESTINATION share/doc/millrace)
install(FILES README.md LICENSE DESTINATION share/doc/millrace)
install(DIRECTORY third_party/ DESTINATION share/doc/millrace/licenses/console FILES_MATCHING PATTERN *LICENSE*)
