# Defines Whittle::whittle from what `whittle flags` prints. Both find_package and FetchContent come here.
#
#   WHITTLE_OPTIONS  options of the passes, like "whittle-shrink<skip=isr_*>"
#   WHITTLE_LTO      whether to link with lld and load the plugin there too; on by default for ELF targets

# Returns the project's clang and its major version, or else a problem.
function(whittle_find_clang clang_out major_out problem_out)
  set(problem "Whittle needs a project with C or CXX enabled.")
  foreach(language C CXX)
    if(NOT CMAKE_${language}_COMPILER_LOADED)
      continue()
    endif()
    set(compiler "${CMAKE_${language}_COMPILER}")
    set(found "${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION}")
    if(NOT found MATCHES "^Clang (19|20|21|22|23)\\.")
      string(CONCAT problem "Whittle needs clang 19 to 23, but the ${language} compiler is ${found} (${compiler}). "
                    "Configure a new build folder with -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22.")
      break()
    endif()
    set(problem "")
    set(${clang_out} "${compiler}" PARENT_SCOPE)
    set(${major_out} ${CMAKE_MATCH_1} PARENT_SCOPE)
  endforeach()
  set(${problem_out} "${problem}" PARENT_SCOPE)
endfunction()

# Sets `option` to a response file with the flags for `host`, or else sets `problem`. A file keeps CMake from splitting,
# merging or evaluating the flags. Its name follows its contents, so new flags cause a rebuild.
function(_whittle_flags command host)
  foreach(language C CXX)
    if(CMAKE_${language}_COMPILER_LOADED)
      execute_process(
        COMMAND "${command}" flags ${host} "--compiler=${CMAKE_${language}_COMPILER}" "--options=${WHITTLE_OPTIONS}"
        OUTPUT_VARIABLE flags ERROR_VARIABLE error RESULT_VARIABLE status ERROR_STRIP_TRAILING_WHITESPACE)
      if(NOT status EQUAL 0)
        set(problem "${error}\n(${command} ended with: ${status})" PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
  string(MD5 digest "${flags}")
  set(file "${CMAKE_BINARY_DIR}/CMakeFiles/whittle-${host}-${digest}.rsp")
  file(WRITE "${file}" "${flags}")
  set(option "@${file}" PARENT_SCOPE)
endfunction()

function(whittle_add_target command problem_out)
  set(problem "")
  _whittle_flags("${command}" clang)
  set(compile_option "$<$<COMPILE_LANGUAGE:C,CXX>:${option}>")

  set(link_option "")
  if(NOT DEFINED WHITTLE_LTO)
    string(COMPARE EQUAL "${CMAKE_EXECUTABLE_FORMAT}" ELF WHITTLE_LTO)
  endif()
  if(WHITTLE_LTO AND NOT problem)
    _whittle_flags("${command}" lto)
    set(link_option "${option}")
    if(problem)
      string(APPEND problem "\nA project without LTO can keep its own linker with -DWHITTLE_LTO=OFF.")
    endif()
  endif()

  set(${problem_out} "${problem}" PARENT_SCOPE)
  if(problem OR TARGET Whittle::whittle)
    return()
  endif()
  add_library(Whittle::whittle INTERFACE IMPORTED GLOBAL)
  set_target_properties(Whittle::whittle PROPERTIES INTERFACE_COMPILE_OPTIONS "${compile_option}"
                                                    INTERFACE_LINK_OPTIONS "${link_option}")
  add_executable(Whittle::command IMPORTED GLOBAL)
  set_target_properties(Whittle::command PROPERTIES IMPORTED_LOCATION "${command}")
  get_filename_component(folder "${command}" DIRECTORY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/libwhittle.so")
endfunction()
