"""What a user gets from outside the tree: the package, the library and the examples."""

import csv
import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["AESBENCH_PROGRAM"]).parent
SOURCE = Path(__file__).parent.parent


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), text=True, capture_output=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    (deb,) = folder.glob("*.deb")
    run("dpkg", "-x", deb, folder)
    return deb


def test_the_package_names_its_dependencies(package):
    depends = run("dpkg-deb", "--field", package, "Depends")
    for name in ("libssl3", "libbenchmark", "libfmt", "python3-matplotlib"):
        assert name in depends


def test_the_packaged_program_sweeps_and_reports_on_its_own(package, tmp_path):
    program = package.parent / "usr/bin/aesbench"
    run(program, "--backend", "openssl", "--sizes", "16", "--output", "run.csv", cwd=tmp_path)
    run(program, "report", "run.csv", "--output", "run.md", cwd=tmp_path)
    assert "openssl:evp" in (tmp_path / "run.md").read_text()
    assert str(SOURCE) not in run("readelf", "--dynamic", program)
    assert list(package.parent.glob("usr/lib/*-linux-*/ossl-modules/aesbench.so"))
    assert r"\-\-heatmap" in (package.parent / "usr/share/man/man1/aesbench.1").read_text()


@pytest.mark.parametrize(
    ("isa", "flags"),
    [
        ("ratified", "-march=rv32im_zicsr_zkne_zknd_zknh_zbkb"),
        ("paper", "-march=rv32im_zicsr -DVORTEX_PAPER_ISA"),
    ],
)
def test_the_packaged_vortex_kit_builds_a_kernel(package, tmp_path, isa, flags):
    program = package.parent / "usr/bin/aesbench"
    if "left out" in run(program, "list", "--backend", "vortex"):
        pytest.skip("this build has no vortex")
    elf = tmp_path / "mine.elf"
    words = f"{flags} -mabi=ilp32 -O3 -mno-relax -ffreestanding -nostdlib -static -T kernel.ld"
    kit = package.parent / "usr/share/aesbench/vortex"
    run("riscv64-unknown-elf-gcc", *words.split(), "start.S", "example.c", "-o", elf, cwd=kit)
    words = f"--backend vortex:program --sizes 1K --format csv --set vortex.isa={isa}"
    output = run(program, *words.split(), "--set", f"vortex.program={elf}")
    assert [row["status"] for row in csv.DictReader(output.splitlines())] == ["ok"]


def test_the_packaged_program_builds_the_packaged_fpga_core(package, tmp_path, monkeypatch):
    program = package.parent / "usr/bin/aesbench"
    if "left out" in run(program, "list", "--backend", "fpga"):
        pytest.skip("this build has no fpga")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    core = package.parent / "usr/share/aesbench/fpga/fpga_core.v"
    words = ["--backend", "fpga", "--sizes", "1K", "--format", "csv", "--set", f"fpga.core={core}"]
    rows = csv.DictReader(run(program, *words).splitlines())
    assert {row["kernel"]: row["status"] for row in rows} == {"pipelined": "ok", "core": "ok"}


@pytest.mark.parametrize("name", ["sodium", "bearssl"])
def test_the_packaged_plugins_build_and_conform(package, tmp_path, name):
    usr = package.parent / "usr"
    flags = ["-std=c99", "-O2", "-Wall", "-Wextra", "-pedantic", "-Werror", "-shared", "-fPIC"]
    source = usr / f"share/aesbench/plugins/{name}.c"
    run("cc", *flags, f"-I{usr}/include", source, f"-l{name}", "-o", tmp_path / "it.so")
    plugin = ["--backend", "plugin", "--set", f"plugin.library={tmp_path}/it.so"]
    if "no AES for this CPU" in run(usr / "bin/aesbench", "list", *plugin):
        pytest.skip("this libsodium has no AES for this CPU")
    nist = Path("/usr/lib/python3/dist-packages/cryptography_vectors/ciphers/AES")
    patterns = ["GCM/*256.rsp", "CBC/*MMT*.rsp", "../ChaCha20Poly1305/*.txt"]
    for files in [], [file for pattern in patterns for file in nist.glob(pattern)]:
        assert " 0 failed" in run(usr / "bin/aesbench", "verify", *plugin, *files)
    words = "--workload esp-imix --cipher aes-256-gcm --direction both --min-time 1ms --format csv"
    rows = csv.DictReader(run(usr / "bin/aesbench", *plugin, *words.split()).splitlines())
    assert [(row["kernel"], row["status"]) for row in rows] == [(name, "ok")] * 2


def test_a_library_whose_api_has_moved_on_is_left_out(tmp_path):
    (tmp_path / "nettle").mkdir()
    (tmp_path / "nettle/aes.h").write_text("#error another API")
    options = ["-DAESBENCH_BACKENDS=nettle", f"-Dnettle_INCLUDE_DIR={tmp_path}"]
    said = run("cmake", "-G", "Ninja", "-S", SOURCE, "-B", tmp_path / "build", *options)
    assert "Leaving out nettle: the installed nettle/aes.h has an API" in said


def share_the_compiler_cache(folder, monkeypatch):
    """ccache knows a file by its path from the build folder, so make those the main build's."""
    (folder / "_deps").mkdir()
    (folder / "_deps/aesbench-build").symlink_to(folder)
    monkeypatch.setenv("CCACHE_BASEDIR", str(folder))


@pytest.mark.parametrize("way", ["find_package", "FetchContent"])
def test_the_examples_build_and_run(way, package, tmp_path, monkeypatch):
    if way == "find_package":
        options = [f"-DCMAKE_PREFIX_PATH={package.parent}/usr"]
    else:
        options = [f"-DAESBENCH_SOURCE={SOURCE}", "-DAESBENCH_BACKENDS=openssl"]
        options += ["-DAESBENCH_WERROR=ON"]
        share_the_compiler_cache(tmp_path, monkeypatch)
    run("cmake", "-G", "Ninja", "-S", SOURCE / "examples", "-B", tmp_path, *options)
    run("cmake", "--build", tmp_path, "--parallel", "2")

    assert run(tmp_path / "encrypt", "openssl") == "69c4e0d86a7b0430d8cdb78070b4c55a\n"
    assert run(tmp_path / "packets", "openssl").count("packets a second, measured") == 2
    program = tmp_path / "own_backend"
    assert " 0 failed" in run(program, "verify", "--backend", "simple")
    run(
        program, "--backend", "simple,openssl", "--sizes", "64", "--output", "run.csv", cwd=tmp_path
    )
    with (tmp_path / "run.csv").open() as file:
        assert [row["status"] for row in csv.DictReader(file)] == ["ok", "ok"]
    run(program, "report", "run.csv", "--output", "run.md", cwd=tmp_path)
    assert "simple:bytes" in (tmp_path / "run.md").read_text()


FOLLOWS_THE_LOCALE = """
#include <aesbench/command_line.hpp>
#include <aesbench/target.hpp>
#include <locale>

int main(int argc, char** argv) {
  std::locale::global(std::locale(""));
  return aesbench::run_command_line(argc, argv, aesbench::builtin_backends());
}
"""


def test_a_programs_german_locale_changes_nothing(package, tmp_path):
    usr, program = package.parent / "usr", tmp_path / "program"
    if "left out" in run(usr / "bin/aesbench", "list", "--backend", "qpu"):
        pytest.skip("this build has no qpu")
    (library,) = usr.glob("lib/**/libaesbench.so")
    (tmp_path / "main.cpp").write_text(FOLLOWS_THE_LOCALE)
    flags = ["-std=c++20", f"-I{usr}/include", f"-Wl,-rpath,{library.parent}"]
    run("c++", *flags, tmp_path / "main.cpp", library, "-o", program)
    run("localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de")
    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de", "PATH": "/usr/bin"}
    assert run("locale", "decimal_point", env=german) == ",\n"

    sweep = [program, "--backend=qpu", "--set=qpu.device=emulator", "--sizes=1.5K"]
    sweep += ["--max-time=2.5", "--repetitions=1000"]
    assert run(*sweep, env=german) == run(*sweep, env={})
    (in_german,), (plain,) = (
        csv.DictReader(run(*sweep, "--format=csv", env=it).splitlines()) for it in (german, {})
    )
    assert (in_german["bytes"], in_german["seconds"]) == ("1536", plain["seconds"])
