cmake_minimum_required(VERSION 4.4)
project(Toy LANGUAGES C CXX)

set(REFOLD_GIT_URL "" CACHE STRING "Build refold from here, and not use an installed one")
if(REFOLD_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Refold GIT_REPOSITORY "${REFOLD_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(Refold)
else()
  find_package(Refold REQUIRED)
endif()

# The dialect and the native. It is a plugin too, for mlir-opt and for refold.
add_library(ToyDialect SHARED ToyDialect.cpp)
target_link_libraries(ToyDialect PUBLIC Refold::Refold)

add_executable(toyc toyc.cpp)
target_link_libraries(toyc PRIVATE ToyDialect)
refold_add_rules(toyc toy.pdll PLUGINS ToyDialect)
