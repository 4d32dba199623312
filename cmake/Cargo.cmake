# How Cargo builds the plugin and the command for one LLVM.

# Takes the names of llvm-config to try. Sets build_command, built_dir and llvm_major.
function(whittle_plan_build)
  if(WHITTLE_PREBUILT)
    set(build_command "${CMAKE_COMMAND}" -E true)
    set(built_dir "${WHITTLE_PREBUILT}")
    set(version_command "${built_dir}/whittle" --version)
  else()
    find_program(WHITTLE_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH)
    if(NOT WHITTLE_CARGO)
      message(FATAL_ERROR "Whittle is built by Cargo, which is not on PATH. Install Rust from https://rustup.rs.")
    endif()
    find_program(LLVM_CONFIG NAMES ${ARGN} DOC "The llvm-config of the LLVM to build for" NO_CMAKE_FIND_ROOT_PATH)
    if(NOT LLVM_CONFIG)
      message(FATAL_ERROR "Whittle found no llvm-config. Install LLVM with its headers (Debian's llvm-N-dev and "
                          "libclang-N-dev, for N from 19 to 23), or pass -DLLVM_CONFIG=PATH.")
    endif()
    # Flags in the environment are meant for the user's project, which may be for another machine.
    set(build_command
        "${CMAKE_COMMAND}" -E env --unset=CFLAGS --unset=CXXFLAGS --unset=RUSTFLAGS "LLVM_CONFIG=${LLVM_CONFIG}"
        "${WHITTLE_CARGO}" build --release --locked --target-dir "${PROJECT_BINARY_DIR}/cargo")
    set(built_dir "${PROJECT_BINARY_DIR}/cargo/release")
    set(version_command "${LLVM_CONFIG}" --version)
  endif()

  execute_process(COMMAND ${version_command} OUTPUT_VARIABLE version)
  if(NOT version MATCHES "(^|LLVM )([0-9]+)")
    list(GET version_command 0 program)
    message(FATAL_ERROR "${program} does not run, or reports no LLVM version.")
  endif()
  set(llvm_major ${CMAKE_MATCH_2} PARENT_SCOPE)
  set(build_command "${build_command}" PARENT_SCOPE)
  set(built_dir "${built_dir}" PARENT_SCOPE)
endfunction()

# Builds Whittle at once, for the LLVM of `clang`, and returns the path of its command.
function(whittle_build_for clang major command_out)
  execute_process(COMMAND "${clang}" -print-prog-name=llvm-config OUTPUT_VARIABLE beside_clang
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  whittle_plan_build(llvm-config-${major} "${beside_clang}")
  message(STATUS "Building Whittle for LLVM ${llvm_major}")
  execute_process(COMMAND ${build_command} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" COMMAND_ERROR_IS_FATAL ANY)
  set(${command_out} "${built_dir}/whittle" PARENT_SCOPE)
endfunction()
