# refold_add_rules(<target> <file.pdll>...
#                  [PLUGINS <target>...] [IRDL_FILES <file>...]
#                  [ALLOW_UNREGISTERED] [INCLUDE_DIRS <folder>...])
#
# Compiles and checks each file, and lets <target> include "<stem>.rules.h". That
# header defines `<stem>_rules`, the bytes for `refold::RuleSet::load`. PLUGINS
# are dialect plugins with the dialects and natives that the rules name,
# and IRDL_FILES define further dialects.
function(refold_add_rules target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ALLOW_UNREGISTERED" ""
    "PLUGINS;IRDL_FILES;INCLUDE_DIRS")
  set(flags)
  foreach(plugin IN LISTS arg_PLUGINS)
    list(APPEND flags "--load-dialect-plugin=$<TARGET_FILE:${plugin}>")
  endforeach()
  set(dialects)
  foreach(file IN LISTS arg_IRDL_FILES)
    cmake_path(ABSOLUTE_PATH file)
    list(APPEND dialects "${file}")
    list(APPEND flags "--irdl-file=${file}")
  endforeach()
  if(arg_ALLOW_UNREGISTERED)
    list(APPEND flags --allow-unregistered-dialect)
  endif()
  foreach(folder IN LISTS arg_INCLUDE_DIRS)
    cmake_path(ABSOLUTE_PATH folder)
    list(APPEND flags "-I${folder}")
  endforeach()

  set(generated "${CMAKE_CURRENT_BINARY_DIR}/${target}.rules")
  file(MAKE_DIRECTORY "${generated}")
  target_include_directories(${target} PRIVATE "${generated}")
  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM stem)
    string(MAKE_C_IDENTIFIER "${stem}_rules" name)
    set(header "${generated}/${stem}.rules.h")
    add_custom_command(OUTPUT "${header}"
      COMMAND Refold::refold compile "${source}" ${flags} "--c-array=${name}"
        -o "${header}" "--depfile=${header}.d"
      DEPENDS "${source}" Refold::refold ${arg_PLUGINS} ${dialects}
      DEPFILE "${header}.d" VERBATIM)
    target_sources(${target} PRIVATE "${header}")
  endforeach()
endfunction()
