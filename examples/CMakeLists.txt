cmake_minimum_required(VERSION 3.20)
project(millrace_examples LANGUAGES CXX)

find_package(millrace REQUIRED)

foreach(example queries processor)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE millrace::millrace)
endforeach()
