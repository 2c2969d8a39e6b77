# Shared by the scripts. Sets $root and $build.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${IBMMQ_BUILD_DIR:-$root/build}

BUILD_PACKAGES=(cmake make gcc libc6-dev pkgconf tshark libwireshark-dev libwsutil-dev
    libwiretap-dev libglib2.0-dev zlib1g-dev liblz4-dev libicu-dev libpcap-dev)
TEST_PACKAGES=(python3 python3-pytest python3-pytest-xdist jq openssl parallel gnucobol3)

die() {
    echo "${0##*/}: $*" >&2
    exit 2
}

as_root() {
    if [[ $EUID -eq 0 ]]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        die "ask an administrator to run: $*"
    fi
}

# Installs those of the named Debian packages that are missing.
need_packages() {
    local missing=() package
    command -v dpkg-query >/dev/null || return 0
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    as_root sh -c "apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
apt-get install -qq -y --no-install-recommends ${missing[*]}" >&2 </dev/null
}

# Configures and builds in a folder, and speaks only if that fails. Further arguments go to CMake.
build_in() {
    local folder=$1 log
    shift
    log=$({ cmake -S "$root" -B "$folder" "$@" &&
        cmake --build "$folder" --parallel "$(nproc)"; } 2>&1) || die "the build failed: $log"
}
