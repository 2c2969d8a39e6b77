# Removes the files that the last install from this build folder wrote.

if(NOT EXISTS "${MANIFEST}")
  message(FATAL_ERROR "Nothing was installed from this build folder")
endif()
file(STRINGS "${MANIFEST}" installed ENCODING UTF-8)
foreach(path IN LISTS installed)
  message(STATUS "Removing: $ENV{DESTDIR}${path}")
  file(REMOVE "$ENV{DESTDIR}${path}")
  if(EXISTS "$ENV{DESTDIR}${path}")
    message(FATAL_ERROR "Could not remove it")
  endif()

  get_filename_component(folder "$ENV{DESTDIR}${path}" DIRECTORY)
  file(GLOB left "${folder}/*")
  if(NOT left AND folder MATCHES "/(IBM MQ|wireshark-ibmmq)$")
    file(REMOVE_RECURSE "${folder}")
  endif()
endforeach()
