# All that differs between compilers and between systems. Sets platform_libraries for the plugin, and
# plugin_release_folder.

if(MSVC)
  add_compile_options(/W3 /utf-8 $<$<BOOL:${IBMMQ_WERROR}>:/WX>)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
    $<$<BOOL:${IBMMQ_WERROR}>:-Werror>)
  set(platform_libraries m)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_compile_options(-fno-plt)
  add_compile_definitions(_FILE_OFFSET_BITS=64)
endif()

# Wireshark for macOS has a hyphen where the release has its dot.
set(plugin_release_folder "${WIRESHARK_RELEASE}")
if(APPLE)
  string(REPLACE "." "-" plugin_release_folder "${WIRESHARK_RELEASE}")
endif()

# Under MinGW, ICU and the runtimes that it needs go into the plugin, which then asks only for DLLs
# that Wireshark and Windows have.
if(MINGW)
  add_compile_definitions(U_STATIC_IMPLEMENTATION)
  # Data of Wireshark's must be declared as imported, as MSVC needs it, and not be patched in at load.
  add_link_options(-static-libgcc -Wl,--disable-auto-import)
  string(PREPEND CMAKE_C_STANDARD_LIBRARIES "-Wl,-Bstatic -lstdc++ -lwinpthread -Wl,-Bdynamic ")
  # Debian's winpthread was built for the old C runtime, whose setjmp has another name.
  list(APPEND platform_libraries -Wl,-u,__intrinsic_setjmp,--defsym=_setjmp=__intrinsic_setjmp)
endif()
