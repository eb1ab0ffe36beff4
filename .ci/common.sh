# shellcheck shell=bash
# Shared by the steps. A step that cannot run here says why through `skip`.
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"
cd "$root" || exit
cache=${XDG_CACHE_HOME:-$HOME/.cache}/floatomic

skip() {
  echo "Skipped: $*"
  exit 77
}

# need_conda NAME PACKAGE...: sets $conda_prefix to an environment of conda-forge's packages.
need_conda() {
  conda_prefix=$cache/$1
  shift
  [[ $(cat "$conda_prefix/.packages" 2>/dev/null) == "$*" ]] && return
  command -v micromamba >/dev/null || skip "micromamba is needed to install $*"
  echo "Installing from conda-forge: $*"
  rm -rf "$conda_prefix"
  micromamba create -q -y -p "$conda_prefix" -c conda-forge "$@"
  echo "$*" >"$conda_prefix/.packages"
}

# Puts CUDA 13's nvcc on the PATH.
need_nvcc() {
  PATH+=:/usr/local/cuda/bin
  command -v nvcc >/dev/null && return
  need_conda cuda-13 cuda-version=13.0 cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static
  PATH+=:$conda_prefix/bin
}
