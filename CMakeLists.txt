cmake_minimum_required(VERSION 3.18)
project(ibmmq VERSION 1.0.0 DESCRIPTION "IBM MQ dissector for Wireshark" LANGUAGES C)

option(IBMMQ_WERROR "Treat compiler warnings as errors" OFF)
option(IBMMQ_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(IBMMQ_COVERAGE "Build for gcov" OFF)
option(IBMMQ_FUZZ "Build the libFuzzer targets; needs clang" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/dependencies.cmake)
include(cmake/platform.cmake)
include(cmake/compiler.cmake)

add_compile_definitions(MQ_VERSION="${PROJECT_VERSION}")
include_directories(. plugin)

# What the plugin and mq2pcap share. It needs nothing from Wireshark.
file(GLOB shared_sources CONFIGURE_DEPENDS common/*.c fields/schema.c)
add_library(ibmmq_shared OBJECT ${shared_sources})
target_link_libraries(ibmmq_shared PUBLIC ibmmq::glib)

file(GLOB_RECURSE plugin_sources CONFIGURE_DEPENDS fields/*.c plugin/*.c)
list(REMOVE_ITEM plugin_sources ${shared_sources})
add_library(ibmmq_dissector OBJECT ${plugin_sources})
target_link_libraries(ibmmq_dissector
  PUBLIC ibmmq::wireshark ibmmq::glib ibmmq::codecs ${platform_libraries})

# Laid out so that WIRESHARK_PLUGIN_DIR can name build/plugins.
add_library(ibmmq MODULE)
target_link_libraries(ibmmq PRIVATE ibmmq_dissector ibmmq_shared)
set_target_properties(ibmmq PROPERTIES
  PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY "$<1:plugins/${plugin_release_folder}/epan>")

file(GLOB support_sources CONFIGURE_DEPENDS tools/support/*.c)
add_library(tool_support STATIC ${support_sources})
target_link_libraries(tool_support PUBLIC ibmmq::glib)

# The fuzzer has a main of its own.
foreach(tool mq2pcap mqredact)
  file(GLOB sources CONFIGURE_DEPENDS tools/${tool}/*.c)
  list(FILTER sources EXCLUDE REGEX "main\\.c$")
  add_library(${tool}_parts OBJECT ${sources})
  target_link_libraries(${tool}_parts PUBLIC tool_support)
  add_executable(${tool} tools/${tool}/main.c)
  target_link_libraries(${tool} PRIVATE ${tool}_parts)
  set_target_properties(${tool} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:bin>")
endforeach()
target_link_libraries(mq2pcap_parts PUBLIC ZLIB::ZLIB)
target_link_libraries(mq2pcap PRIVATE ibmmq_shared)

# The tools in Python, laid out as they are when installed.
set(python_tools mqcheck mqreport pcap2mq)
foreach(tool ${python_tools})
  configure_file(tools/launcher.py bin/${tool} COPYONLY)
endforeach()
file(GLOB python_modules CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/tools"
  tools/ibmmq_tools/*.*)
foreach(module ${python_modules})
  configure_file(tools/${module} share/ibmmq/${module} COPYONLY)
endforeach()

include(cmake/install.cmake)

enable_testing()
add_subdirectory(tests)
