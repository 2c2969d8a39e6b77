# Finds what the project links against. Defines the target ibmmq::wireshark, WIRESHARK_RELEASE
# (such as 4.0) and WIRESHARK_PLUGIN_FOLDER, where this Wireshark loads plugins of that release from.

find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.74)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET icu-uc liblz4)
pkg_check_modules(PCAP REQUIRED IMPORTED_TARGET libpcap)

add_library(ibmmq::wireshark INTERFACE IMPORTED)
find_package(Wireshark CONFIG QUIET)
if(Wireshark_FOUND)
  target_link_libraries(ibmmq::wireshark INTERFACE epan)
  set(wireshark_version "${Wireshark_VERSION}")
  set(WIRESHARK_PLUGIN_FOLDER "${Wireshark_PLUGIN_INSTALL_DIR}")
else()
  pkg_check_modules(WIRESHARK REQUIRED IMPORTED_TARGET wireshark>=4.0)
  target_link_libraries(ibmmq::wireshark INTERFACE PkgConfig::WIRESHARK)
  set(wireshark_version "${WIRESHARK_VERSION}")
  pkg_get_variable(WIRESHARK_PLUGIN_FOLDER wireshark plugindir)
endif()

string(REGEX MATCH "^[0-9]+\\.[0-9]+" WIRESHARK_RELEASE "${wireshark_version}")
if(NOT WIRESHARK_PLUGIN_FOLDER MATCHES "${WIRESHARK_RELEASE}$")
  string(APPEND WIRESHARK_PLUGIN_FOLDER "/${WIRESHARK_RELEASE}")
endif()
