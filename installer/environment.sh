# shellcheck shell=bash
# Installs the conda environments that ./run and .ci/run build with. Source it; it needs no root.

tessera_cache=${TESSERA_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tessera}
micromamba_release=https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0/micromamba-linux-64

say() { echo "tessera: $*" >&2; }
fail() {
  say "$@"
  exit 1
}

require_supported_system() {
  local system glibc
  system="$(uname -s) $(uname -m)"
  [ "$system" = "Linux x86_64" ] || fail "this is $system; Tessera builds on Linux x86_64 only."
  glibc=$(getconf GNU_LIBC_VERSION 2>/dev/null) || fail "this system has no glibc; Tessera needs glibc 2.34 or later."
  printf '2.34\n%s\n' "${glibc#glibc }" | sort -C -V || fail "this system has $glibc; Tessera needs 2.34 or later."
}

# Prints the path of micromamba, mamba or conda, fetching the first if there is none.
package_manager() {
  local fetched=$tessera_cache/bin/micromamba name
  for name in micromamba mamba conda "$fetched"; do
    command -v "$name" && return
  done
  say "found no micromamba, mamba or conda; fetching micromamba"
  mkdir -p "${fetched%/*}"
  if command -v curl >/dev/null; then
    curl -fsSL -o "$fetched.part" "$micromamba_release"
  else
    wget -q -O "$fetched.part" "$micromamba_release"
  fi || fail "could not download $micromamba_release; install micromamba or conda and try again."
  chmod +x "$fetched.part"
  mv "$fetched.part" "$fetched"
  echo "$fetched"
}

# Prints the folder of the environment that the file $1 describes, installing it first if need be.
# The folder is named after the file's content, so that every clone shares it.
environment_for() {
  local prefix manager
  prefix=$tessera_cache/env-$(sha256sum <"$1" | cut -c1-12)
  if [ ! -e "$prefix/.complete" ]; then
    mkdir -p "$tessera_cache"
    (
      flock 9
      [ ! -e "$prefix/.complete" ] || exit 0
      manager=$(package_manager) || exit
      say "installing the packages of ${1##*/} into $prefix (once; a few minutes)"
      rm -rf "$prefix"
      export MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$tessera_cache/mamba} CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true
      "$manager" env create --quiet --prefix "$prefix" --file "$1" >&2 || fail "${manager##*/} could not install $1."
      touch "$prefix/.complete"
    ) 9>"$tessera_cache/lock" || return
  fi
  echo "$prefix"
}

# Installs packages with apt. Fails, with nothing said, if there is no apt or that would take a password.
install_system_packages() {
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo -n)
  command -v apt-get >/dev/null && "${as_root[@]}" true 2>/dev/null || return
  say "installing $* for the tests"
  "${as_root[@]}" apt-get update -qq >&2 &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y "$@" >&2
}

# Makes sure that the window's tests have a virtual display with software OpenGL.
require_xvfb() {
  local packages=(xvfb xauth libgl1-mesa-dri)
  command -v xvfb-run >/dev/null && command -v xauth >/dev/null && return
  install_system_packages "${packages[@]}" && return
  fail "the window's tests need Xvfb and Mesa. Install ${packages[*]} (Debian, Ubuntu)" \
    "or xorg-x11-server-Xvfb mesa-dri-drivers (Fedora), and try again."
}
