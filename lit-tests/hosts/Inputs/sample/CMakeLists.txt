cmake_minimum_required(VERSION 3.21)
project(Sample C)

if(FROM_GIT)
  include(FetchContent)
  FetchContent_Declare(Whittle GIT_REPOSITORY "${FROM_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(Whittle)
else()
  find_package(Whittle 0.1 REQUIRED)
endif()

add_compile_options(-Oz -Werror)
add_executable(plain main.c keys.c names.c)
add_executable(whittled main.c keys.c names.c)
target_link_libraries(whittled PRIVATE Whittle::whittle)
# Whittle::whittle links with lld, and linkers differ in size.
target_link_options(plain PRIVATE -fuse-ld=lld)
