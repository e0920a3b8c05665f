# Only the `refold` tool links this, so the plugin does not need Z3.
find_package(PkgConfig REQUIRED)
pkg_check_modules(Z3 REQUIRED IMPORTED_TARGET z3)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(RefoldProofs STATIC ${sources})
target_link_libraries(RefoldProofs PRIVATE RefoldInternal PkgConfig::Z3)
target_precompile_headers(RefoldProofs PRIVATE
  <mlir/Dialect/Vector/IR/VectorOps.h> <z3++.h>)
