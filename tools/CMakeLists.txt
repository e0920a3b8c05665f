add_executable(refold-embed refold-embed/refold-embed.cpp)
target_link_libraries(refold-embed PRIVATE RefoldCompiler RefoldInternal)

add_executable(refold-opt refold-opt/refold-opt.cpp)
target_link_libraries(refold-opt PRIVATE Refold RefoldInternal)

file(GLOB commands CONFIGURE_DEPENDS refold/*.cpp)
add_executable(refold ${commands})
target_link_libraries(refold PRIVATE Refold RefoldInternal)
