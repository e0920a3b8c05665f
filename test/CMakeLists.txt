find_package(Python3 REQUIRED COMPONENTS Interpreter)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_executable(refold-c-api-test EXCLUDE_FROM_ALL embedding/Inputs/c-api.c)
target_link_libraries(refold-c-api-test PRIVATE
  Refold::Static MLIRCAPIIR MLIRCAPIRegisterEverything)
add_library(OtherLLVM SHARED EXCLUDE_FROM_ALL embedding/Inputs/other-llvm.c)

add_executable(refold-drivers EXCLUDE_FROM_ALL harness/drivers.cpp)
target_link_libraries(refold-drivers PRIVATE Refold::Refold ${refold_all_of_mlir})

# A test builds the example against an installed tree. This target only puts it
# into the compilation database, for the linter.
set(example "${PROJECT_SOURCE_DIR}/docs/example-compiler")
add_library(ToyDialect SHARED EXCLUDE_FROM_ALL "${example}/ToyDialect.cpp")
target_link_libraries(ToyDialect PUBLIC Refold::Refold)
add_executable(toyc EXCLUDE_FROM_ALL "${example}/toyc.cpp")
target_link_libraries(toyc PRIVATE ToyDialect)
refold_add_rules(toyc "${example}/toy.pdll" PLUGINS ToyDialect)

add_custom_target(check-refold
  COMMAND "${LLVM_TOOLS_BINARY_DIR}/lit" -sv "${CMAKE_CURRENT_BINARY_DIR}"
  DEPENDS Refold RefoldStatic refold refold-opt refold-c-api-test refold-drivers
    OtherLLVM
  USES_TERMINAL VERBATIM)

add_executable(refold-plugin-host EXCLUDE_FROM_ALL harness/plugin-host.cpp)
target_link_libraries(refold-plugin-host PRIVATE RefoldMLIR ${refold_all_of_mlir})
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  set_target_properties(refold-plugin-host PROPERTIES OUTPUT_NAME mlir-opt)
  add_dependencies(check-refold refold-plugin-host)
endif()

if(REFOLD_PROOFS)
  add_executable(refold-laws EXCLUDE_FROM_ALL proofs/Inputs/laws.cpp)
  target_link_libraries(refold-laws PRIVATE RefoldProofs Refold::Refold ${refold_all_of_mlir})
  add_dependencies(check-refold refold-laws)
endif()
