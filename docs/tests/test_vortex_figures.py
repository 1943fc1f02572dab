"""The simulated figures of Vortex's pages."""

import pytest
from manual import ROOT, blocks, holds, simulated

long = pytest.mark.long
MODEL = "backends/vortex/model.md"
PLAIN_CASES = {
    "ECB encryption": "--cipher aes-256-ecb --sizes 2M",
    "ECB decryption": "--cipher aes-256-ecb --sizes 2M --direction decrypt",
    "CBC decryption": "--cipher aes-256-cbc --sizes 2M --direction decrypt",
    "CTR": "--cipher aes-256-ctr --sizes 2M",
    "CBC encryption (extrapolated)": "--cipher aes-256-cbc --sizes 2M",
}
KERNEL_COLUMNS = [
    ("tuned", "ratified"),
    ("tuned", "paper"),
    ("native", "paper"),
    ("ttable", "ratified"),
    ("software", "ratified"),
]
LONG_GCM = "--cipher aes-256-gcm --sizes 2M"
PACKETS = "--workload esp-imix --keys 1024 --burst 4096"
GHASH_COLUMNS = [{"isa": "zbkc"}, {"isa": "ratified"}, {"isa": "ratified", "ghash": "table"}]


def vortex(kernel, options, **settings):
    return simulated(f"vortex:{kernel}", options, **{"isa": "ratified"} | settings)


def cell(label, column):
    return f"| {label} |" + "{*}|" * column + " {} |"


def kernel_cells():
    for label in PLAIN_CASES:
        for column, (kernel, _) in enumerate(KERNEL_COLUMNS):
            is_quick = kernel == "tuned" or (label == "ECB encryption" and kernel != "software")
            yield pytest.param(label, column, marks=[] if is_quick else long)


@pytest.mark.parametrize(("label", "column"), list(kernel_cells()))
def test_the_kernels(label, column):
    kernel, isa = KERNEL_COLUMNS[column]
    row = vortex(kernel, PLAIN_CASES[label], isa=isa)
    holds("vortex.md", cell(label, column), row.kilocycles)
    if label == "ECB encryption":
        per_block = row.counter("instructions") / (int(row["bytes"]) / 16)
        holds("vortex.md", cell("Instructions a block, ECB encryption", column), per_block)


@pytest.mark.parametrize(
    ("label", "options"),
    [
        pytest.param("XTS, `--sizes 2M`", "--cipher aes-256-xts --sizes 2M", marks=long),
        ("`dm-crypt`, 2 MiB in one burst", "--workload dm-crypt --burst 4096"),
        pytest.param("`pages`, two bursts of 256", "--workload pages --burst 256", marks=long),
    ],
)
def test_what_the_modes_cost(label, options):
    ours = vortex("tuned", options)
    ecb = vortex("tuned", PLAIN_CASES["ECB encryption"])
    holds(
        "vortex.md",
        f"| {label} | {{}} | {{}} | {{}} | {{}} |",
        vortex("tuned", options, isa="paper").kilocycles,
        ours.kilocycles,
        ours.cycles_per_byte / ecb.cycles_per_byte,
        vortex("ttable", options).kilocycles,
    )


@long
@pytest.mark.parametrize(
    ("label", "options", "isa"),
    [
        ("`dm-crypt`", "--workload dm-crypt", "ratified"),
        ("`pages`", "--workload pages", "ratified"),
        ("`esp-imix`, 1,024 keys, `zbkc`", "--workload esp-imix --keys 1024", "zbkc"),
    ],
)
def test_short_bursts(label, options, isa):
    rows = [vortex("tuned", f"{options} --burst {it}", isa=isa) for it in (1, 32, 256, 4096)]
    passage = f"| {label} | {{}} | {{}} | {{}} | {{}} |"
    holds("vortex.md", passage, *(row.cycles_per_byte for row in rows))


def test_ghash_on_our_kernel():
    cycles = [vortex("tuned", LONG_GCM, **it).kilocycles for it in GHASH_COLUMNS]
    ctr = vortex("tuned", PLAIN_CASES["CTR"]).kilocycles
    passage = "| `tuned` | {} | {} | {} | | The same, as a multiple of CTR | {} | {} | {} |"
    holds("vortex.md", passage, *cycles, *(it / ctr for it in cycles))
    packets = [vortex("tuned", PACKETS, **it).cycles_per_byte for it in GHASH_COLUMNS]
    holds("vortex.md", "a byte** | | | | | `tuned` | {} | {} | {} |", *packets)


@long
def test_ghash_on_the_baselines():
    paper = [vortex("tuned", LONG_GCM, isa="paper", ghash=it) for it in ("multiply", "table")]
    tables = [vortex("ttable", LONG_GCM, **it) for it in GHASH_COLUMNS]
    passage = "| `tuned`, `paper` | | {} | {} | | `ttable` | {} | {} | {} |"
    holds("vortex.md", passage, *(row.kilocycles for row in paper + tables))
    packets = [vortex("ttable", PACKETS, **it).cycles_per_byte for it in GHASH_COLUMNS]
    holds("vortex.md", "| `ttable` | {} | {} | {} | - Once", *packets)


@long
def test_what_the_instructions_buy():
    ecb = PLAIN_CASES["ECB encryption"]
    without = vortex("ttable", ecb).cycles
    gains = [without / vortex("tuned", ecb, isa=it).cycles for it in ("paper", "ratified")]
    holds("vortex.md", "make ECB {} times as fast, and the ratified ones {} times", *gains)
    clmul = vortex("tuned", LONG_GCM, isa="zbkc").cycles
    holds("vortex.md", "makes GCM {} times as fast", vortex("tuned", LONG_GCM).cycles / clmul)
    slower = vortex("tuned", LONG_GCM, isa="zbkc", clmul_latency=32).cycles
    holds("vortex.md", "`vortex.clmul_latency=32` adds {}%", 100 * (slower / clmul - 1))


def in_flight(workload, depth):
    """A sweep's depths share one pass, of eight times the most messages in flight."""
    return vortex("tuned", f"--workload {workload} --burst 32 --depth {depth} --messages 8192")


@pytest.mark.parametrize(("workload", "target_mbps"), [("esp-imix", 65), ("dm-crypt", 270)])
def test_bursts_of_32_meet_their_target_at_depth_32(workload, target_mbps):
    row = in_flight(workload, 32)
    assert row["timing"] == "simulated"
    assert row.rate >= target_mbps


@pytest.mark.parametrize("workload", ["esp-imix", "dm-crypt"])
@pytest.mark.parametrize("depth", [pytest.param(1, marks=long), 32])
def test_bursts_in_flight(workload, depth):
    row = in_flight(workload, depth)
    passage = f"| `{workload}` | {depth} | {{}} | {{}} | {row['bound_by']} |"
    holds("vortex.md", passage, row.rate, float(row["latency_p50_seconds"]) * 1e6)


@pytest.mark.parametrize("file", ["isa/extensions.cpp", "kernels/field.h"])
def test_the_example_instruction_is_printed_as_it_is_built(file):
    path = f"backends/vortex/{file}"
    (listing,) = [block for lead, block in blocks("vortex.md") if f"`{path}`" in lead]
    assert "".join(listing.split()) in "".join((ROOT / path).read_text().split())


def test_what_the_example_instruction_buys():
    before, after = (vortex("tuned", LONG_GCM, isa=it) for it in ("zbkc", "custom"))
    saved = 100 * (1 - after.cycles / before.cycles)
    holds("vortex.md", "takes {} thousand cycles. That is {}% fewer", after.kilocycles, saved)


def one_core(kernel, mode, isa):
    options = f"--cipher aes-256-{mode} --sizes 128K"
    return vortex(kernel, options, isa=isa, cores=1, dram_latency=24)


def test_the_model_beside_the_rtl():
    for mode in ("ecb", "ctr"):
        cycles = [one_core(it, mode, "paper").kilocycles for it in ("software", "native")]
        holds(MODEL, f"| {mode.upper()} |{{*}}, {{}} |{{*}}, {{}} |", *cycles)
    tuned = one_core("tuned", "ecb", "ratified")
    holds(MODEL, "| `tuned`, cycles |{*}| {} |", tuned.cycles)


@long
@pytest.mark.parametrize("latency", [24, 120])
def test_how_much_the_fit_matters(latency):
    options = PLAIN_CASES["ECB encryption"]
    rows = [vortex(it, options, isa="paper", dram_latency=latency) for it in ("tuned", "native")]
    holds(MODEL, f"| {latency} | {{}} | {{}} |", *(row.kilocycles for row in rows))


@long
@pytest.mark.parametrize("label", PLAIN_CASES)
def test_the_papers_speed_ups(label):
    software, native = (
        vortex(it, PLAIN_CASES[label], isa="paper") for it in ("software", "native")
    )
    name = label.removesuffix(" (extrapolated)")
    holds(
        MODEL,
        f"| {name} |{{*}}|{{*}}%{{*}}|{{*}}| {{}}",
        software.cycles / native.cycles,
    )
