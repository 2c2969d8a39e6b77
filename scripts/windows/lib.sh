# Shared by the scripts for Windows. Sets $build, $cache, $sdk, $host, $interface and $wireshark.
# shellcheck shell=bash disable=SC2034
# shellcheck source=scripts/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

cache=${IBMMQ_WINDOWS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ibmmq/windows}
sdk=$cache/sdk
host=x86_64-w64-mingw32
wireshark_from=${IBMMQ_WIRESHARK_FROM:-trixie}
build=$root/build-windows/$wireshark_from
interface=$cache/interface-$wireshark_from
wireshark=$cache/wireshark-$wireshark_from

CROSS_PACKAGES=(gcc-mingw-w64-x86-64-posix g++-mingw-w64-x86-64-posix libgcrypt-mingw-w64-dev
    libgpg-error-mingw-w64-dev libz-mingw-w64-dev gcc libc6-dev make cmake meson ninja-build pkgconf
    flex bison perl python3 dpkg-dev binutils debian-archive-keyring icu-devtools)
