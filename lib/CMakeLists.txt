# What any code that includes MLIR's headers needs.
add_library(RefoldMLIR INTERFACE)
target_include_directories(RefoldMLIR SYSTEM INTERFACE
  ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_include_directories(RefoldMLIR INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
# The public headers ask no more of a compiler that embeds refold than MLIR's do.
target_compile_features(RefoldMLIR INTERFACE cxx_std_17)
set_target_properties(RefoldMLIR PROPERTIES EXPORT_NAME Headers)
# Headers must see the assertion setting that the libraries were built with.
target_compile_options(RefoldMLIR INTERFACE
  $<IF:$<BOOL:${LLVM_ENABLE_ASSERTIONS}>,-UNDEBUG,-DNDEBUG>
  $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>>:-fno-rtti>)

# What refold's own code needs beyond that.
add_library(RefoldInternal INTERFACE)
target_link_libraries(RefoldInternal INTERFACE RefoldMLIR)
target_include_directories(RefoldInternal INTERFACE .)
target_compile_options(RefoldInternal INTERFACE
  -Wall -Wextra -Wno-deprecated-declarations -fno-exceptions -fno-semantic-interposition
  -fno-plt $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
list(JOIN MLIR_INCLUDE_DIRS ":" mlir_includes)
target_compile_definitions(RefoldInternal INTERFACE
  REFOLD_VERSION="${PROJECT_VERSION}"
  REFOLD_MLIR_PDLL="$<TARGET_FILE:mlir-pdll>"
  REFOLD_MLIR_INCLUDE_DIRS="${mlir_includes}")

# The part that compiles rules, which the build itself runs.
file(GLOB natives CONFIGURE_DEPENDS Cost/*.cpp Natives/*.cpp Pipeline/*.cpp Terms/*.cpp)
add_library(RefoldCompiler OBJECT ${natives}
  Loading/Checks.cpp Loading/Compiler.cpp Loading/Declarations.cpp Loading/Format.cpp
  Loading/Image.cpp Loading/Link.cpp Loading/Outline.cpp Loading/Rule.cpp
  Loading/Schedule.cpp Loading/Source.cpp
  Loading/Translate.cpp Loading/TranslateCreate.cpp Loading/TranslateMatch.cpp)
target_link_libraries(RefoldCompiler PRIVATE RefoldInternal)
set(precompiled <mlir/IR/Builders.h> <mlir/IR/BuiltinOps.h> <mlir/IR/Matchers.h>
  <mlir/IR/PatternMatch.h>)
target_precompile_headers(RefoldCompiler PRIVATE ${precompiled})

file(GLOB_RECURSE shipped CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  "${PROJECT_SOURCE_DIR}/rules/*.pdll" "${PROJECT_SOURCE_DIR}/transforms/*.mlir")
list(TRANSFORM shipped PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE inputs)
set(declarations "${PROJECT_BINARY_DIR}/include/natives.pdll")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include")
add_custom_command(OUTPUT Embedded.cpp "${declarations}"
  COMMAND refold-embed Embedded.cpp "${declarations}" "${PROJECT_SOURCE_DIR}"
    ${shipped}
  DEPENDS refold-embed ${inputs}
  COMMENT "Compiling the rules" VERBATIM)
set_source_files_properties(Embedded.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

# What mlir-pdll-lsp-server needs to open the rules.
set(database "")
foreach(input IN LISTS inputs)
  if(input MATCHES "\\.pdll$")
    string(APPEND database "--- !FileInfo:\n  filepath: \"${input}\"\n  includes: "
      "\"${PROJECT_SOURCE_DIR}/rules;${PROJECT_BINARY_DIR}/include;${MLIR_INCLUDE_DIRS}\"\n")
  endif()
endforeach()
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/pdll_compile_commands.yml" CONTENT "${database}")

list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE tablegen_includes)
set(ops "${CMAKE_CURRENT_SOURCE_DIR}/Integration/TransformOps.td")
add_custom_command(OUTPUT TransformOps.h.inc TransformOps.cpp.inc
  COMMAND mlir-tblgen ${tablegen_includes} "${ops}" -gen-op-decls
    -o TransformOps.h.inc
  COMMAND mlir-tblgen ${tablegen_includes} "${ops}" -gen-op-defs
    -o TransformOps.cpp.inc
  DEPENDS "${ops}" VERBATIM)

file(GLOB engine CONFIGURE_DEPENDS Driver/*.cpp Integration/*.cpp)
add_library(RefoldEngine OBJECT ${engine}
  Loading/Library.cpp Loading/Migration.cpp Loading/RuleSet.cpp
  Embedded.cpp TransformOps.h.inc)
target_link_libraries(RefoldEngine PRIVATE RefoldInternal)
target_include_directories(RefoldEngine SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_precompile_headers(RefoldEngine PRIVATE ${precompiled})

# A program must have one copy of MLIR, so there is a library for each kind.
set(objects $<TARGET_OBJECTS:RefoldCompiler> $<TARGET_OBJECTS:RefoldEngine>)
add_library(RefoldStatic STATIC ${objects})
target_link_libraries(RefoldStatic PUBLIC RefoldMLIR ${refold_mlir_parts} ${CMAKE_DL_LIBS})
set_target_properties(RefoldStatic PROPERTIES EXPORT_NAME Static LINKER_LANGUAGE CXX)
add_library(Refold::Static ALIAS RefoldStatic)
if(TARGET MLIR)
  add_library(Refold SHARED ${objects})
  target_link_libraries(Refold PUBLIC RefoldMLIR MLIR LLVM)
  target_link_options(Refold PRIVATE LINKER:-Bsymbolic-functions)
  set_target_properties(Refold PROPERTIES LINKER_LANGUAGE CXX)
  add_library(Refold::Refold ALIAS Refold)
else()
  add_library(Refold::Refold ALIAS RefoldStatic)
endif()

if(REFOLD_PROOFS)
  add_subdirectory(Proofs)
endif()
