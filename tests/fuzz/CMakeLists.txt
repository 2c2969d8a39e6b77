# The harness starts epan by itself, as Wireshark 4.0 does.
add_library(fuzz_harness OBJECT harness.c)
target_link_libraries(fuzz_harness PUBLIC ibmmq_dissector)

foreach(target channel connections message folder copybook redaction)
  add_executable(fuzz_${target} ${target}.c)
  target_link_libraries(fuzz_${target} PRIVATE fuzz_harness ibmmq_dissector ibmmq_shared wiretap)
  target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
endforeach()
target_sources(fuzz_redaction PRIVATE channel.c)

add_executable(fuzz_files files.c)
target_link_libraries(fuzz_files PRIVATE ibmmq_tool_parts ibmmq_shared)
target_link_options(fuzz_files PRIVATE -fsanitize=fuzzer)
