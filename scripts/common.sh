# shellcheck shell=bash
# Shared by the scripts in this folder.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() { echo "aesbench: $*" >&2; }

# Copies its input. At the first line it says the headline, if there is one, and on a terminal it
# shows each line in place of the last. Until then it draws nothing, so a password prompt stays whole.
show_progress() {
  local headline=$1 line drawn=
  while IFS= read -r line || [[ -n $line ]]; do
    printf '%s\n' "$line"
    if [[ -n $headline ]]; then say "$headline"; fi
    headline=
    if [[ -t 2 && ${TERM:-dumb} != dumb && -n $line ]]; then
      # Wrapping is off meanwhile, so that a long line keeps to one row.
      printf '\r\e[K\e[?7l%s\e[?7h' "${line//[[:cntrl:]]/ }" >&2
      drawn=yes
    fi
  done
  if [[ -n $drawn ]]; then printf '\r\e[K' >&2; fi
}

# with_progress HEADLINE COMMAND...: prints the command's output only if it fails.
with_progress() {
  local log status=0
  log=$(set -o pipefail && "${@:2}" 2>&1 </dev/null | show_progress "$1") || status=$?
  if ((status != 0)); then printf '%s\n' "$log" >&2; fi
  return $status
}

# The words of those files that exist.
listed_in() {
  local file
  for file in "$@"; do
    if [[ -f $file ]]; then cat "$file"; fi
  done
}

missing_packages() {
  local package
  for package in "$@"; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null ||
      echo "$package"
  done
}

# Installs the Debian packages that are missing. One that this release or architecture does not have
# is passed over: its backend is then left out, and `aesbench list` says so.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "this is not a Debian system; see scripts/packages.txt for what to install"
    return
  fi
  local -a missing offered as_root=()
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  local -a apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=600)

  # Without package lists nothing seems to be on offer, not even the compiler.
  if [[ $(apt-cache madison g++) != *Packages* ]]; then
    say "fetching Debian's package lists"
    with_progress "" "${apt[@]}" update || return
  fi
  mapfile -t offered < <(apt-cache madison "${missing[@]}" | awk '/Packages$/ { print $1 }' | sort -u)
  ((${#offered[@]} > 0)) || return 0
  say "installing ${offered[*]}"
  with_progress "" "${apt[@]}" update &&
    with_progress "" "${apt[@]}" install -y --no-install-recommends "${offered[@]}"
}

# What scripts/portable builds for. Each has a file in cmake/toolchains.
architectures=(x86-64 arm64 armhf armv6 riscv64)

is_architecture() { [[ -n $1 && " ${architectures[*]} " == *" $1 "* ]]; }

# toolchain_value ARCHITECTURE NAME: what its toolchain file sets that variable to.
toolchain_value() { sed -n "s/^set($2 \(.*\))$/\1/p" "$root/cmake/toolchains/$1.cmake"; }

# cross_packages ARCHITECTURE: what builds and runs programs for it. Nothing for another word.
cross_packages() {
  is_architecture "$1" || return 0
  printf '%s\n' "g++-$(toolchain_value "$1" triplet | tr _ -)" qemu-user
}

# private_apt FOLDER [SOURCE]: sets the array `apt_options` for apt-get and apt-cache, and fetches package
# lists into that folder, so that the system's own are left alone. SOURCE is a line to use in place of
# the system's sources. Options that the array holds already stay.
private_apt() {
  mkdir -p "$1/lists/partial" "$1/no-parts"
  touch "$1/status"
  apt_options+=(-o "Dir::State::Lists=$1/lists" -o "Dir::State::status=$1/status" -o "Dir::Cache=$1"
    -o "APT::Sandbox::User=$(id -un)")
  if (($# > 1)); then
    echo "$2" >"$1/sources.list"
    apt_options+=(-o "Dir::Etc::SourceList=$1/sources.list" -o "Dir::Etc::SourceParts=$1/no-parts")
  fi
  apt-get -qq "${apt_options[@]}" update
}

# debian_source SUITE [TYPE]: a source line for private_apt, with the mirror that this machine uses.
debian_source() {
  local mirror
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sort -u | head -n 1)
  echo "${2:-deb} [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $1 main"
}

# As many compilers as there are cores, and memory for.
build_jobs() {
  local by_memory
  by_memory=$(awk '/^MemAvailable/ { print int($2 / 900000) }' /proc/meminfo)
  ((by_memory > 0)) || by_memory=1
  echo "${AESBENCH_JOBS:-$((by_memory < $(nproc) ? by_memory : $(nproc)))}"
}

# configure_for_tests FOLDER [CMAKE OPTIONS...]
configure_for_tests() {
  cmake -S "$root" -B "$1" -G Ninja --log-level=WARNING -DAESBENCH_TESTS=ON -DAESBENCH_WERROR=ON "${@:2}"
}

# build FOLDER [TARGETS...]: prints only what went wrong.
build() { ninja -C "$1" -j "$(build_jobs)" --quiet "${@:2}"; }

# run_tests FOLDER [CTEST OPTIONS...]
run_tests() {
  ctest --test-dir "$1" -j "$(build_jobs)" --output-on-failure --no-tests=error --timeout 1200 "${@:2}"
}

# A format for dpkg: a package's name, then the name and version of its source.
# shellcheck disable=SC2016,SC2034
package_and_source='${Package} ${source:Package} ${source:Version}\n'
