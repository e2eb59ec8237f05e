include(${PROJECT_SOURCE_DIR}/cmake/Module.cmake)
millrace_add_module(orc orc protobuf absl::log_internal_check_op absl::log_internal_message)
