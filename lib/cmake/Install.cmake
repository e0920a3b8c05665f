# The installed tree and its Debian package.
include(CMakePackageConfigHelpers)

set_target_properties(refold refold-opt ${refold_libraries} PROPERTIES
  INSTALL_RPATH "$ORIGIN/../lib;${LLVM_LIBRARY_DIR}")
install(TARGETS ${refold_libraries} RefoldMLIR refold refold-opt EXPORT Refold
  LIBRARY DESTINATION lib ARCHIVE DESTINATION lib RUNTIME DESTINATION bin)
install(EXPORT Refold FILE RefoldTargets.cmake NAMESPACE Refold::
  DESTINATION lib/cmake/Refold)
configure_file(lib/cmake/RefoldConfig.cmake.in RefoldConfig.cmake @ONLY)
write_basic_package_version_file(RefoldConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES lib/cmake/RefoldRules.cmake "${PROJECT_BINARY_DIR}/RefoldConfig.cmake"
  "${PROJECT_BINARY_DIR}/RefoldConfigVersion.cmake" DESTINATION lib/cmake/Refold)
install(DIRECTORY lib/include/ DESTINATION include)
install(DIRECTORY rules transforms DESTINATION share/refold)
install(FILES "${PROJECT_BINARY_DIR}/include/natives.pdll"
  DESTINATION share/refold/rules)
# Beside the rules, to which the manual links.
install(DIRECTORY docs DESTINATION share/refold)
install(FILES README.md CHANGELOG.md DESTINATION share/refold)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME refold)
set(CPACK_PACKAGE_CONTACT "The refold maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# mlir-pdll compiles rules on demand, and users' rules include MLIR's .td files.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "mlir-22-tools, libmlir-22-dev, llvm-22-dev")
include(CPack)
