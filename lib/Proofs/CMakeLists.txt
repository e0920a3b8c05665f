# Only the `refold` tool links this, so the plugin does not need Z3.
find_package(PkgConfig REQUIRED)
pkg_check_modules(Z3 REQUIRED IMPORTED_TARGET GLOBAL z3)

# The tests of the rules are the examples that `verify --all` varies.
file(GLOB_RECURSE examples CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  "${PROJECT_SOURCE_DIR}/test/rules/*.mlir")
set(entries "")
foreach(example IN LISTS examples)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${example}")
  file(READ "${PROJECT_SOURCE_DIR}/${example}" text)
  string(APPEND entries "{\"${example}\", R\"mlir(${text})mlir\"},\n")
endforeach()
file(CONFIGURE OUTPUT Examples.inc CONTENT "@entries@" @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(RefoldProofs STATIC ${sources})
target_link_libraries(RefoldProofs PUBLIC RefoldInternal PkgConfig::Z3)
target_include_directories(RefoldProofs SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_precompile_headers(RefoldProofs PRIVATE
  <mlir/Dialect/Vector/IR/VectorOps.h> <z3++.h>)
