# A Python that has pytest: the one on PATH may be a private one that lacks Debian's modules.
foreach(candidate python3 /usr/bin/python3)
  execute_process(COMMAND ${candidate} -c "import pytest, xdist"
    RESULT_VARIABLE missing OUTPUT_QUIET ERROR_QUIET)
  set(python ${candidate})
  if(NOT missing)
    break()
  endif()
endforeach()

add_test(NAME suite
  COMMAND "${PROJECT_SOURCE_DIR}/scripts/with-plugin" ${python} -B -m pytest -q -n auto
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
set_tests_properties(suite PROPERTIES
  TIMEOUT 3000
  ENVIRONMENT "IBMMQ_BUILD_DIR=${PROJECT_BINARY_DIR}")

if(MQ_PUBLIC_ONLY)
  set_property(TEST suite APPEND PROPERTY ENVIRONMENT "IBMMQ_PUBLIC_ONLY=1")
endif()

if(IBMMQ_SANITIZE)
  # tshark is not built with the sanitizer, so the tests load its runtime first.
  execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=libasan.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  set_property(TEST suite APPEND PROPERTY ENVIRONMENT "IBMMQ_SANITIZER=${runtime}")
endif()

if(IBMMQ_FUZZ)
  add_subdirectory(fuzz)
endif()
