import json


def test_the_bare_list_fits_one_screen_and_names_every_backend_and_preset(aesbench):
    lines = aesbench("list").stdout.decode().splitlines()
    assert len(lines) <= 40
    assert max(map(len, lines)) <= 80
    whole = json.loads(aesbench("list --format json").stdout)
    states = dict(line.split()[:2] for line in lines if line[:1].islower())
    assert {name: state != "unavailable" for name, state in states.items()} == {
        backend["name"]: backend["available"] for backend in whole["backends"]
    }
    assert {preset["name"] for preset in whole["workloads"]} < set(" ".join(lines).split())


def test_each_backends_own_list_has_its_kernels_and_settings(aesbench):
    whole = json.loads(aesbench("list --format json").stdout)
    for backend in whole["backends"]:
        text = aesbench(f"list {backend['name']}").stdout.decode()
        assert text.startswith(f"{backend['name']}: ")
        for kernel in backend["kernels"]:
            assert f"\n  {kernel['name']} " in text
        for setting in backend["settings"] + whole["settings"]:
            assert f"\n  --set {setting['name']}=" in text


def test_a_name_means_what_the_option_does(aesbench):
    both = aesbench("list --backend openssl,native").stdout
    for words in ("OpenSSL,native", "openssl native", "--backend openssl --backend native"):
        assert aesbench(f"list {words}").stdout == both
    assert aesbench("list --set message.tag=16").stdout == aesbench("list all").stdout
    assert b"did you mean 'openssl'" in aesbench("list opensl", status=2).stderr
