# What all sources may include. One that is slow to load, as re2 and Abseil's containers are, is used only in modules,
# and the linker leaves it out of the rest.
foreach(package absl fmt hwy mimalloc re2 roaring simdjson simdutf utf8proc Threads)
  find_package(${package} REQUIRED)
endforeach()

add_library(libraries INTERFACE)
target_link_libraries(libraries INTERFACE
  absl::flat_hash_map absl::strings absl::time fmt::fmt hwy::hwy hwy::hwy_contrib re2::re2 roaring::roaring
  simdjson::simdjson simdutf::simdutf utf8proc::utf8proc Threads::Threads
  lz4 sqlite3 xxhash z zstd ${CMAKE_DL_LIBS})
if(NOT MILLRACE_SANITIZE)
  target_link_libraries(libraries INTERFACE mimalloc)
endif()
