# `cpack` makes a .deb and a .tar.gz.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME whittle-${llvm_major})
set(CPACK_PACKAGE_CONTACT "The Whittle developers")
set(CPACK_PACKAGE_DESCRIPTION "A pass plugin for clang, lld, opt and rustc with LLVM ${llvm_major}, and its command.")
set(CPACK_PACKAGE_FILE_NAME ${CPACK_PACKAGE_NAME}-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_LIST_DIR}/PackageParts.cmake")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps misses this one: the command's run path leads it to a link that llvm-N-dev owns.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libllvm${llvm_major})
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-${llvm_major}, lld-${llvm_major}")

# Two .debs cannot both own the plain names, so update-alternatives gives them to the newest LLVM.
set(alternatives "")
set(folders "")
foreach(link file IN ZIP_LISTS plain_links plain_files)
  get_filename_component(name ${file} NAME)
  get_filename_component(folder ${link} DIRECTORY)
  string(APPEND folders " /usr/${folder}")
  if(alternatives)
    string(APPEND alternatives " \\\n    --slave /usr/${link} ${name} /usr/${home}/${file}")
  else()
    set(alternatives "--install /usr/${link} ${name} /usr/${home}/${file} ${llvm_major}")
  endif()
endforeach()
foreach(script postinst prerm)
  configure_file(cmake/${script}.sh debian/${script} @ONLY)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${PROJECT_BINARY_DIR}/debian/${script}")
endforeach()
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

include(CPack)
