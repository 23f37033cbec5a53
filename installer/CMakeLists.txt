# Everything private goes into lib/tessera, laid out as in the build environment, so that each library finds its
# neighbours and its data. Only links, the desktop entry and the manual go where other programs have theirs.
set(home lib/tessera)
set(environment ${CMAKE_PREFIX_PATH})

set_target_properties(tessera tessera-cli PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS tessera tessera-cli DESTINATION ${home}/bin)
install(FILES qt.conf DESTINATION ${home}/bin)
install(FILES fonts.conf ${environment}/fonts/DejaVuSans.ttf DESTINATION ${home}/fonts)
# Graphics drivers load these at run time.
file(GLOB for_drivers RELATIVE ${environment} ${environment}/lib/libGL.so.? ${environment}/lib/libX11-xcb.so.?
  ${environment}/lib/libxcb-dri[23].so.? ${environment}/lib/libxcb-glx.so.? ${environment}/lib/libxcb-present.so.?)
install_runtime(${home} PROGRAMS $<TARGET_FILE:tessera> $<TARGET_FILE:tessera-cli>
  PLUGINS ${for_drivers}
    lib/qt6/plugins/iconengines/libqsvgicon.so
    lib/qt6/plugins/imageformats/libqsvg.so
    lib/qt6/plugins/platforminputcontexts/libcomposeplatforminputcontextplugin.so
    lib/qt6/plugins/platforms/libqoffscreen.so
    lib/qt6/plugins/platforms/libqxcb.so
  SHIPPED fonts/DejaVuSans.ttf)
install(SCRIPT links.cmake)

install(FILES tessera.desktop DESTINATION share/applications)
install(FILES tessera.xml DESTINATION share/mime/packages)
install(FILES ../resources/icons/tessera.svg DESTINATION share/icons/hicolor/scalable/apps)
install(PROGRAMS tessera-batch.sbatch DESTINATION share/tessera)
install(DIRECTORY ../resources/recipes DESTINATION share/tessera)
install(FILES ../README.md ../CHANGELOG.md DESTINATION share/doc/tessera)
install(DIRECTORY ../docs DESTINATION share/doc/tessera)

set(CPACK_PACKAGE_NAME tessera)
set(CPACK_PACKAGE_FILE_NAME tessera-${PROJECT_VERSION}-linux-x86_64)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Fast analysis of scans, satellite scenes and ultrasound, for research")
set(CPACK_PACKAGE_DESCRIPTION "Segmentation, registration and sound-speed estimation on the GPU or the CPU, in a
window or from the command line. It is not a medical device.")
set(CPACK_PACKAGE_CONTACT "The Tessera project")
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE amd64)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.34)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libglx-mesa0, libgl1-mesa-dri, ffmpeg")
include(CPack)
