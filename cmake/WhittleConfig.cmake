# find_package(Whittle). Plugins for several LLVM majors can share a prefix, so this picks the one for the compiler.
include("${CMAKE_CURRENT_LIST_DIR}/WhittleTarget.cmake")

function(_whittle_load problem_out)
  whittle_find_clang(clang major problem)
  # Through /lib -> /usr/lib, one plugin would have two paths.
  get_filename_component(lib "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../.." REALPATH)
  set(command "${lib}/whittle-${major}/whittle")
  if(NOT problem AND EXISTS "${command}")
    whittle_add_target("${command}" problem)
  elseif(NOT problem)
    file(GLOB installed RELATIVE "${lib}" "${lib}/whittle-*")
    list(JOIN installed ", " installed)
    string(CONCAT problem "${clang} is clang ${major}, but ${lib} has only ${installed}. "
                  "Use a matching clang, or install a Whittle built with -DLLVM_CONFIG=llvm-config-${major}.")
  endif()
  set(${problem_out} "${problem}" PARENT_SCOPE)
endfunction()

_whittle_load(Whittle_NOT_FOUND_MESSAGE)
if(Whittle_NOT_FOUND_MESSAGE)
  set(Whittle_FOUND FALSE)
endif()
