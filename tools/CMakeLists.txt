add_executable(refold-embed refold-embed/refold-embed.cpp)
target_link_libraries(refold-embed PRIVATE
  RefoldCompiler RefoldInternal ${refold_all_of_mlir})

add_executable(refold-opt refold-opt/refold-opt.cpp)
target_link_libraries(refold-opt PRIVATE
  Refold::Refold RefoldInternal ${refold_all_of_mlir})

add_executable(refold refold/Compile.cpp refold/Editor.cpp refold/Explain.cpp
  refold/List.cpp refold/Output.cpp refold/refold.cpp refold/Request.cpp)
target_link_libraries(refold PRIVATE
  Refold::Refold RefoldInternal ${refold_all_of_mlir})
add_executable(Refold::refold ALIAS refold)
if(REFOLD_PROOFS)
  target_sources(refold PRIVATE refold/Report.cpp refold/Verify.cpp)
  target_link_libraries(refold PRIVATE RefoldProofs)
  target_compile_definitions(refold PRIVATE REFOLD_PROOFS)
endif()

add_executable(refold-api-timer EXCLUDE_FROM_ALL bench/api-timer.cpp)
target_link_libraries(refold-api-timer PRIVATE
  Refold::Refold RefoldInternal ${refold_all_of_mlir})

# Built here so that it is linted; the benchmarks compile their own copy.
add_executable(refold-timer EXCLUDE_FROM_ALL bench/timer.c)
