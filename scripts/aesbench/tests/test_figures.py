"""A figure's scales, colours and legend, and the columns of a data frame."""

import aesbench
import pandas
import pytest
from conftest import line, save

CORES = (1, 2, 4, 8, 16, 32, 64)


def space(cores=CORES, warps=(1,), gain=lambda cores: cores):
    return [
        line(
            "vortex",
            "tuned",
            rate=1e6 * gain(n) * w,
            timing="simulated",
            spread=0,
            settings=f"vortex.cores={n};vortex.warps={w};vortex.isa=zbkc",
            counters=f"stalls={n};cycles=5;why=idle",
        )
        for n in cores
        for w in warps
    ]


def scales(figure):
    return figure.axes[0].get_xscale(), figure.axes[0].get_yscale()


@pytest.mark.parametrize(
    ("rows", "options", "kind"),
    [
        (space(), {}, "linear"),
        (space(gain=lambda cores: 9 + cores), {}, "linear"),
        (space(cores=(1, 2, 4), warps=(1, 200)), {}, "log"),
        (space(cores=(1, 32, 1024), gain=lambda _: 1), {}, "log"),
        (space(), {"x_scale": "log"}, "log"),
    ],
)
def test_straight_scaling_looks_straight(rows, options, kind):
    assert scales(aesbench.plot(rows, x="cores", **options)) == (kind, kind)


def test_scales_and_titles_can_be_set():
    titles = {"title": "Ours", "x_title": "Cores", "y_title": "Speed"}
    figure = aesbench.plot(
        space(), x="cores", x_scale="linear", y_scale="log", y_range=[1e5, 1e9], **titles
    )
    (axes,) = figure.axes
    assert scales(figure) == ("linear", "log") and axes.get_ylim() == (1e5, 1e9)
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("Cores", "Speed")
    assert axes.get_title().startswith("Ours") and axes.get_title().endswith("simulated")
    with pytest.raises(aesbench.Error, match="log cannot show zero"):
        aesbench.plot(space(), x="cores", y_scale="log", y_range="0..1e9")


def test_no_colour_repeats_and_the_legend_holds_only_what_differs():
    figure = aesbench.plot(space(cores=(1, 2), warps=range(1, 31)), x="cores")
    assert len({line.get_color() for line in figure.axes[0].lines}) == 30
    labels = [text.get_text() for text in figure.legends[0].get_texts()]
    assert labels == [f"warps={n}" for n in range(1, 31)]
    assert "vortex:tuned isa=zbkc at 1 KiB" in figure.axes[0].get_title()


def test_settings_and_counters_become_columns(tmp_path):
    file = save(tmp_path / "run.csv", [*space((1, 2), (2, 4)), line(settings="fpga.isa=x")])
    frame = pandas.DataFrame(aesbench.expand(file))
    table = frame.pivot_table(index="cores", columns="warps", values="bytes_per_second")
    assert table.to_numpy().flatten().tolist() == pytest.approx([2e6, 4e6, 4e6, 8e6])
    first = frame.iloc[0]
    assert (first.stalls, first.why, first["counters.cycles"]) == (1, "idle", 5)
    assert (first["vortex.isa"], first["fpga.isa"]) == ("zbkc", None)
    assert aesbench.expand(pandas.read_csv(file))[0]["cores"] == 1


def test_a_plot_takes_the_users_own_columns():
    frame = pandas.DataFrame(aesbench.expand(space((1, 2, 4), (2, 3))))
    frame["Lanes; all"] = frame.cores * frame.warps
    frame["stalls"] *= 10  # the frame's column comes before the counter
    figure = aesbench.plot(frame, x="Lanes; all", y="stalls")
    assert [line.get_xydata().tolist() for line in figure.axes[0].lines] == [
        [[2, 10], [4, 20], [8, 40]],
        [[3, 10], [6, 20], [12, 40]],
    ]
    assert figure.axes[0].get_xlabel() == "Lanes; all"
    assert list(aesbench.plot(frame, x="cores").axes[0].lines[0].get_xdata()) == [1, 2, 4]
    with pytest.raises(aesbench.Error, match="`why` holds no number"):
        aesbench.plot(frame, y="why")
