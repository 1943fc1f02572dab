"""`report` on the profiles of several machines."""

from pathlib import Path

from conftest import save, workload

GCM, CHACHA = "aes-128-gcm", "chacha20-poly1305"


def both_ways(rates, board, cipher=GCM, **more):
    versions = f"method=1;profile=1;board={board}"
    return [
        workload(cipher=cipher, direction=direction, rate=rate, versions=versions, **more)
        for direction, rate in zip(("encrypt", "decrypt"), rates, strict=True)
    ]


def table_of(page):
    lines = Path(page).read_text().partition("## Machines")[2].partition("\n## ")[0].splitlines()
    header, _, *rows = ([cell.strip() for cell in it.split("|")[1:-1]] for it in lines if "|" in it)
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_machines_stand_in_the_order_of_their_best_cipher_on_one_core(aesbench):
    pi = [
        *both_ways((5e7, 5e7), "Pi"),
        *both_ways((2e8, 6e8), "Pi", CHACHA, backend="gcrypt"),
        *both_ways((3e8, 3e8), "Pi", CHACHA, backend="gcrypt", threads=4),
    ]
    router = [*both_ways((2e8, 2e8), "Router"), *both_ways((9e8, 9e8), "Router", backend="native")]
    pc = both_ways((4e9, 4e9), "PC", counters="contended=1")
    for name, rows in {"pi": pi, "router": router, "pc": pc}.items():
        save(f"{name}.csv", rows)
    said = aesbench("report pi.csv router.csv pc.csv --output all.md")
    assert f"2. Pi (pi.csv): 300 MB/s in {CHACHA}, with gcrypt." in said
    first, second, third = table_of("all.md")
    assert (first["Machine"], first["Conditions"]) == ("PC", "contended")
    assert second["Packets, GCM-128"] == "50 MB/s openssl"
    assert second["Packets, on all cores"] == "1.2 GB/s gcrypt"
    assert (third["Machine"], third["Packets, GCM-128"]) == ("Router", "200 MB/s openssl")


def test_neither_an_emulator_nor_a_library_that_failed_is_ranked(aesbench):
    wrong = both_ways((9e9, 9e9), "One", backend="gcrypt")
    wrong += both_ways((9e9, 9e9), "One", CHACHA, backend="gcrypt", status="failed")
    save("one.csv", [*both_ways((1e8, 1e8), "One"), *wrong])
    save("two.csv", both_ways((2e8, 2e8), "Two"))
    save("qemu.csv", both_ways((8e9, 8e9), "Qemu", timing="emulated"))
    said = aesbench("report one.csv two.csv qemu.csv --output all.md")
    assert [it["Machine"] for it in table_of("all.md")] == ["Two", "One"]
    assert "gcrypt:evp failed 2 cases" in said
    assert "qemu.csv" in said


def test_ordinary_sweeps_keep_their_answers(aesbench):
    save("profile.csv", both_ways((1e8, 1e8), "One"))
    save("sweep.csv", [workload(cipher=GCM, host="cpu=other")])
    aesbench("report profile.csv sweep.csv --output all.md")
    assert "## Machines" not in Path("all.md").read_text()
