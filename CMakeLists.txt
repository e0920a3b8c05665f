cmake_minimum_required(VERSION 4.4)
project(Refold VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "A declarative rewrite-rule pack for MLIR")

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "refold needs GCC 16, but ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_VERSION}. Set CXX.")
endif()

option(REFOLD_PROOFS "Build `refold verify`, which needs Z3" ${PROJECT_IS_TOP_LEVEL})

# Inside another project's build, use the MLIR that it has.
if(NOT TARGET MLIRIR)
  find_package(MLIR REQUIRED CONFIG GLOBAL HINTS /usr/lib/llvm-22/lib/cmake/mlir)
endif()
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "refold needs MLIR 22, but ${MLIR_DIR} has "
    "${LLVM_PACKAGE_VERSION}. Set MLIR_DIR.")
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

set(refold_mlir_parts MLIRAffineDialect MLIRArithValueBoundsOpInterfaceImpl
  MLIRAsmParser MLIRBufferizationDialect
  MLIRBytecodeReader MLIRBytecodeWriter MLIRControlFlowDialect MLIRDLTIDialect
  MLIRLinalgDialect MLIRParser MLIRPass MLIRPDLDialect MLIRShapeDialect
  MLIRTransformDialect MLIRTransformUtils MLIRUBDialect MLIRVectorDialect)
if(TARGET MLIR)
  set(refold_libraries Refold RefoldStatic)
  set(refold_all_of_mlir MLIR LLVM)
else()
  set(refold_libraries RefoldStatic)
  set(refold_all_of_mlir ${refold_mlir_parts} MLIRIRDL MLIROptLib MLIRRegisterAllDialects
    MLIRRegisterAllExtensions MLIRRegisterAllPasses)
endif()

include(lib/cmake/RefoldRules.cmake)
add_subdirectory(lib)
add_subdirectory(tools)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(test)
  include(lib/cmake/Install.cmake)
endif()
