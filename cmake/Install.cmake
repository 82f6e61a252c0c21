# What `cmake --install` and the Debian package hold: both programs, the API's protos, and the C++
# client as Longtail::client.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(LONGTAIL_ARCHIVE_DIR ${CMAKE_INSTALL_LIBDIR}/longtail)

# The programs bring GCC 16's libstdc++, which Debian's libraries in their process then use too.
# Linking it statically would leave two copies, with objects passing between them.
install(TARGETS longtail-server longtail)
# The second path is the package's, for a chroot without /proc, where $ORIGIN is not known.
set_target_properties(longtail-server longtail PROPERTIES
                      INSTALL_RPATH "$ORIGIN/../${LONGTAIL_ARCHIVE_DIR};/usr/${LONGTAIL_ARCHIVE_DIR}")
add_custom_command(OUTPUT runtime/libstdc++.so.6 DEPENDS ${LONGTAIL_LIBSTDCXX}
                   COMMAND ${CMAKE_STRIP} -o runtime/libstdc++.so.6 ${LONGTAIL_LIBSTDCXX})
add_custom_target(longtail_libstdcxx DEPENDS runtime/libstdc++.so.6)
add_dependencies(longtail-server longtail_libstdcxx)
install(FILES ${PROJECT_BINARY_DIR}/runtime/libstdc++.so.6 DESTINATION ${LONGTAIL_ARCHIVE_DIR})

install(DIRECTORY proto/longtail/v1 DESTINATION ${CMAKE_INSTALL_DATADIR}/longtail/proto/longtail
        FILES_MATCHING PATTERN *.proto)

# The client and the libraries of ours that it uses, each before those that it needs.
set(pending longtail_cpp)
while(pending)
  list(POP_FRONT pending library)
  list(REMOVE_ITEM LONGTAIL_ARCHIVES ${library})
  list(APPEND LONGTAIL_ARCHIVES ${library})
  get_target_property(used ${library} LINK_LIBRARIES)
  list(FILTER used INCLUDE REGEX "^longtail_")
  list(REMOVE_ITEM used longtail_options)
  list(APPEND pending ${used})
endwhile()

install(TARGETS ${LONGTAIL_ARCHIVES} DESTINATION ${LONGTAIL_ARCHIVE_DIR})
install(FILES client/cpp/client.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/longtail)
# The headers that client.h includes, under their paths in the checkout.
install(DIRECTORY proto/wire DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/longtail/detail/proto
        FILES_MATCHING PATTERN *.h)
install(DIRECTORY ${PROJECT_BINARY_DIR}/proto/generated/longtail/v1
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/longtail FILES_MATCHING PATTERN *.h)

# Not install(EXPORT), which would hand users our warning flags and all that the core depends on.
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Longtail)
configure_package_config_file(cmake/LongtailConfig.cmake.in find_package/LongtailConfig.cmake
                              INSTALL_DESTINATION ${package_dir}
                              PATH_VARS LONGTAIL_ARCHIVE_DIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(find_package/LongtailConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/find_package/ DESTINATION ${package_dir})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME longtail)
set(CPACK_PACKAGE_CONTACT "The Longtail maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Recommendation server that learns from each event")
set(CPACK_PACKAGE_DESCRIPTION "The server, its command line, the API's protos and the C++ client.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libabsl-dev, libgrpc++-dev, libprotobuf-dev, libxxhash-dev, pkg-config")
include(CPack)
