# shellcheck shell=bash
# Shared by the scripts here and in .ci.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

fail() {
  echo "error: $*" >&2
  exit 1
}

# What goes before a command that needs root.
as_root=()
((EUID == 0)) || as_root=(sudo)

# need_packages PACKAGE...: installs the missing ones on Debian and Ubuntu; elsewhere names them.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "Not Debian or Ubuntu, so nothing is installed. This needs the equivalents of: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
  echo "Installing with apt-get: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# kokkos_config PREFIX: prints the folder that holds its KokkosConfig.cmake, if there is one.
kokkos_config() {
  find "$1/" -maxdepth 5 -name KokkosConfig.cmake -printf '%h\n' -quit 2>/dev/null || true
}

# configure PRESET [CMAKE_ARGUMENT...]: configures against Kokkos_ROOT, or else the distribution's
# Kokkos, and sets $build. Each Kokkos gets a build folder of its own.
configure() {
  local preset=$1 tool kokkos=()
  shift
  need_packages g++ cmake ninja-build
  for tool in cmake ninja; do
    command -v $tool >/dev/null || fail "$tool is missing"
  done
  build=$root/build/$preset
  if [[ -n ${Kokkos_ROOT:-} ]]; then
    local prefix config
    prefix=$(realpath -m "$Kokkos_ROOT")
    config=$(kokkos_config "$prefix")
    [[ -n $config ]] || fail "Kokkos_ROOT is '$Kokkos_ROOT', which holds no KokkosConfig.cmake"
    build+=-$(basename "$prefix")-$(cksum <<<"$prefix" | cut -d' ' -f1)
    kokkos=("-DKokkos_DIR=$config")
  else
    need_packages libtrilinos-kokkos-dev
  fi
  cmake -S "$root" -B "$build" --preset "$preset" -DCMAKE_REQUIRE_FIND_PACKAGE_Kokkos=ON \
    "${kokkos[@]}" "$@"
}
