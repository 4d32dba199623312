# cpack reads this once for each format. The .deb leaves the plain names to its postinst script.
if(CPACK_GENERATOR STREQUAL DEB)
  list(TRANSFORM CPACK_INSTALL_CMAKE_PROJECTS REPLACE "^ALL$" versioned)
endif()
