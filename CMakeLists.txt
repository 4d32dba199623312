# Cargo does the building. This file adds installing, packaging, and the Whittle::whittle target.
cmake_minimum_required(VERSION 3.21)

file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(Whittle VERSION ${version} DESCRIPTION "LLVM passes that shrink, narrow, normalize and reduce IR" LANGUAGES NONE)

set(WHITTLE_PREBUILT "" CACHE PATH "A folder that holds libwhittle.so and whittle, to use in place of a build")
include(cmake/WhittleTarget.cmake)
include(cmake/Cargo.cmake)

if(PROJECT_IS_TOP_LEVEL)
  whittle_plan_build("$ENV{LLVM_CONFIG}" llvm-config-23 llvm-config-22 llvm-config-21 llvm-config-20 llvm-config-19
                     llvm-config)
  add_custom_target(
    whittle ALL
    COMMAND ${build_command}
    COMMAND "${built_dir}/whittle" manual "${PROJECT_BINARY_DIR}/manual"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" USES_TERMINAL VERBATIM)
  if(NOT WHITTLE_PREBUILT)
    add_custom_target(
      check
      COMMAND "${CMAKE_COMMAND}" -E env "LLVM_CONFIG=${LLVM_CONFIG}" "${WHITTLE_CARGO}" xtask test --llvm ${llvm_major}
      WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" USES_TERMINAL VERBATIM)
  endif()
  include(cmake/Install.cmake)
  include(cmake/Package.cmake)
else()
  # FetchContent or add_subdirectory. The flags hold the plugin's digest, so it is built now, at configure time.
  whittle_find_clang(clang major problem)
  if(NOT problem)
    whittle_build_for("${clang}" ${major} command)
    whittle_add_target("${command}" problem)
  endif()
  if(problem)
    message(FATAL_ERROR "${problem}")
  endif()
endif()
