# Runs at install time: links the programs into bin.
set(prefix "${CMAKE_INSTALL_PREFIX}/${home}")
file(MAKE_DIRECTORY "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin")
foreach(program tessera tessera-cli)
  # The toolchain adds its own folder to every program's search path.
  file(RPATH_SET FILE "$ENV{DESTDIR}${prefix}/bin/${program}" NEW_RPATH $ORIGIN/../lib)
  file(CREATE_LINK ../${home}/bin/${program} "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin/${program}" SYMBOLIC)
endforeach()
