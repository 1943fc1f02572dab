"""Calls to the operating system stay in the few places that docs/architecture.md names."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
SYSTEM_HEADER = re.compile(
    r"#include <(sys/.*|linux/.*|csignal|"
    r"(dirent|dlfcn|elf|fcntl|link|malloc|poll|pthread|sched|signal|spawn|unistd)\.h)>"
)
TEST = re.compile(r"/tests/|_test\.")
ALLOWED = (
    "harness/system/",
    "backends/common/elf_file.hpp",
    "backends/common/fork_watch.hpp",
    "backends/common/loaded_library.hpp",
    "backends/dpdk/environment.cpp",  # tells DPDK which CPUs it may use
    "backends/fpga/user/tools.cpp",  # runs Verilator
    "backends/linux/socket.cpp",  # AF_ALG
    "backends/openssl/jobs.cpp",  # waits on a provider's descriptors
    "backends/qpu/board/",  # a device's own driver
)


def test_system_headers_are_included_only_where_they_belong():
    folders = (ROOT / name for name in ("harness", "backends", "provider"))
    sources = (file for folder in folders for file in folder.rglob("*.[ch]*") if file.is_file())
    users = [
        str(file.relative_to(ROOT))
        for file in sources
        if SYSTEM_HEADER.search(file.read_text(errors="replace"))
    ]
    assert "harness/system/files.cpp" in users
    assert [it for it in users if not it.startswith(ALLOWED) and not TEST.search(it)] == []
