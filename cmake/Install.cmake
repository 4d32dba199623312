# Every real file has the LLVM major in its path, so installs for several majors stand side by side. The plain names are
# relative links, so the tree can be moved.
include(CMakePackageConfigHelpers)

set(home lib/whittle-${llvm_major})
install(PROGRAMS "${built_dir}/whittle" DESTINATION ${home} COMPONENT versioned)
install(FILES "${built_dir}/libwhittle.so" DESTINATION ${home} COMPONENT versioned)
install(DIRECTORY "${PROJECT_BINARY_DIR}/manual" DESTINATION ${home} COMPONENT versioned)

set(version_file "${PROJECT_BINARY_DIR}/WhittleConfigVersion.cmake")
write_basic_package_version_file("${version_file}" COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES cmake/WhittleConfig.cmake cmake/WhittleTarget.cmake "${version_file}"
        DESTINATION lib/cmake/Whittle-${llvm_major} COMPONENT versioned)

function(whittle_install_link link file component)
  get_filename_component(folder ${link} DIRECTORY)
  file(RELATIVE_PATH target /${folder} /${home}/${file})
  set(staged "${PROJECT_BINARY_DIR}/links/${link}")
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/links/${folder}")
  file(CREATE_LINK ${target} "${staged}" SYMBOLIC)
  install(FILES "${staged}" DESTINATION ${folder} COMPONENT ${component})
endfunction()

whittle_install_link(bin/whittle-${llvm_major} whittle versioned)

set(plain_links bin/whittle share/man/man1/whittle.1 share/bash-completion/completions/whittle
                share/zsh/site-functions/_whittle share/fish/vendor_completions.d/whittle.fish)
set(plain_files whittle manual/whittle.1 manual/whittle.bash manual/_whittle manual/whittle.fish)
foreach(link file IN ZIP_LISTS plain_links plain_files)
  whittle_install_link(${link} ${file} plain-names)
endforeach()
