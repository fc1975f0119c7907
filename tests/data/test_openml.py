"""The real OpenML client and the real downloader, against a server on loopback."""

import os
import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import load_wine

from brainbench.data.readers import container
from brainbench.data.request import DatasetRequest, LocalCopy, SourceOptions, Unavailable
from brainbench.data.sources import load_all, load_one, network
from brainbench.errors import InputError
from brainbench.files import cache_folder, shipped_folder
from tests.data.loopback import API

WINE = (shipped_folder() / "datasets" / "wine.arff").read_bytes()
SHOP = """@relation r
@attribute row numeric
@attribute stars numeric
@attribute town string
@attribute open {TRUE,FALSE}
@attribute remark string
@data
1,5,Köln,FALSE,a
2,3,Århus,TRUE,b
3,5,Köln,TRUE,c
4,3,?,FALSE,d
""".encode()
DESCRIPTION, DATA = f"{API}/data/187", "/data/187.arff"


@pytest.fixture(autouse=True)
def datasets(server):
    server.add_dataset(187, "wine", WINE, default_target_attribute="class")
    server.add_dataset(
        7, "shop", SHOP, ["remark"], default_target_attribute="stars", row_id_attribute="row"
    )


def load(*paths, **keys):
    return load_all([*map(DatasetRequest, paths)], SourceOptions(), **keys)


def test_a_dataset_arrives_with_its_name_and_source():
    (wine,) = load("openml:187")
    assert (wine.name, wine.source) == ("wine", "openml:187")
    np.testing.assert_array_equal(wine.X, load_wine().data)
    np.testing.assert_array_equal(wine.y, load_wine().target)


def test_the_description_decides_the_target_and_the_unused_columns():
    (shop,) = load("openml:7")
    assert [(each.name, each.values) for each in (*shop.attributes, shop.target)] == [
        ("town", ("Köln", "Århus")),
        ("open", ("TRUE", "FALSE")),
        ("stars", ("3", "5")),
    ]


def test_the_config_may_choose_otherwise():
    request = DatasetRequest("openml:7", name="mine", target="open", drop=("town",), test=(4, 4))
    shop = load_one(request, SourceOptions())
    assert (shop.name, shop.target.name, shop.test_start) == ("mine", "open", 3)
    assert [each.name for each in shop.attributes] == ["stars"]
    with pytest.raises(InputError, match="Did you mean 'open'"):
        load_all([DatasetRequest("openml:7", target="opne")], SourceOptions())


def test_a_column_that_openml_ignores_may_have_a_role():
    shop = load_one(DatasetRequest("openml:7", group="remark", time="row"), SourceOptions())
    assert [each.name for each in shop.attributes] == ["town", "open"]
    assert (shop.group.values.tolist(), shop.time.values.tolist()) == ([0, 1, 2, 3], [1, 2, 3, 4])


def test_a_suite_works_offline_once_cached(server):
    server.add_suite(99, [7, 187, 7])
    shown = []
    first = load("openml-suite:99", progress=lambda *step: shown.append(step))
    assert [each.name for each in first] == ["shop", "wine"]
    assert shown == [("openml:7", 0, 2), ("openml:187", 1, 2)]
    server.asked.clear()
    assert [each.digest for each in load("openml-suite:99")] == [each.digest for each in first]
    assert server.asked == []


def test_without_fetch_nothing_is_asked_or_written(server):
    found = load("openml:187", "openml-suite:99", "uci263:adult", fetch=False)
    assert [type(each) for each in found] == [Unavailable] * 3
    assert server.asked == [] and not any(cache_folder().glob("[op]*"))


@pytest.mark.parametrize("has_checksum", [True, False])
def test_a_truncated_cached_file_is_fetched_again(server, has_checksum):
    if not has_checksum:
        server.add_dataset(187, "wine", WINE, md5_checksum=None)
    load("openml:187")
    (cached,) = cache_folder().rglob("187.arff")
    cached.write_bytes(b"".join(WINE.splitlines(keepends=True)[:100]))
    assert isinstance(load("openml:187", fetch=False)[0], Unavailable)
    assert len(load("openml:187")[0].y) == 178


@pytest.mark.parametrize(
    ("path", "fault", "words"),
    [
        (DESCRIPTION, "503", "down or overloaded (HTTP status 503)"),
        (DESCRIPTION, "tidy 503", "status 503"),
        (DESCRIPTION, "login page", "error page"),
        (DESCRIPTION, "busy", "Database connection error"),
        (DESCRIPTION, "busy under 200", "Database connection error"),
        (DESCRIPTION, "busy in plain words", "Database connection error"),
        (DATA, "busy under 200", "Database connection error"),
        (DESCRIPTION, "private", "is private"),
        (DESCRIPTION, "stall", "stalled"),
        (DESCRIPTION, "cut", "broke off"),
        (DATA, "503", "down or overloaded (HTTP status 503)"),
        (DATA, "404", "status 404"),
        (DATA, "stall", "stalled"),
        (DATA, "stall in body", "stalled"),
        (DATA, "cut", "broke off"),
        (DATA, "altered", "wrong checksum"),
    ],
)
def test_a_fault_costs_one_dataset_for_one_run(server, monkeypatch, path, fault, words):
    load("openml:7")
    server.fail(path, fault)
    with monkeypatch.context() as patch:
        patch.setattr(network, "STALL_SECONDS", 0.3 if "stall" in fault else 20)
        wine, shop = load("openml:187", "openml:7")
    assert words in wine.reason and len(shop.y) == 4
    tried_again = fault in ("503", "tidy 503", "cut", "altered") or "busy" in fault
    assert server.asked.count(path) == (3 if tried_again else 1)
    server.faults.clear()
    assert len(load("openml:187")[0].y) == 178


@pytest.mark.parametrize(
    ("path", "fault"),
    [(DESCRIPTION, each) for each in ("503", "cut", "busy", "busy under 200")]
    + [(DATA, each) for each in ("503", "cut", "altered")],
)
def test_a_passing_fault_is_outlasted(server, path, fault):
    server.fail(path, fault, times=2)
    assert len(load("openml:187")[0].y) == 178


def test_unknown_ids_do_not_stop_the_others(server):
    dataset, suite, wine = load("openml:404", "openml-suite:5", "openml:187")
    assert dataset == Unavailable("openml:404", "OpenML answered: Unknown dataset.")
    assert suite == Unavailable("openml-suite:5", "OpenML answered: Study does not exist.")
    assert wine.name == "wine" and server.asked.count(f"{API}/data/404") == 1


def test_a_regression_dataset_does_not_stop_the_others(server):
    server.add_dataset(8, "alcohol", WINE, default_target_attribute="alcohol")
    regression, wine = load("openml:8", "openml:187")
    assert "continuous" in regression.reason and wine.name == "wine"


def test_a_host_that_keeps_failing_is_left_alone(server, monkeypatch):
    monkeypatch.setattr(network, "PATIENCE_SECONDS", 1e-9)
    server.fail(DESCRIPTION, "503")
    assert "kept failing" in load("openml:187", "openml:7")[1].reason
    assert f"{API}/data/7" not in server.asked


@pytest.mark.parametrize("parquet_answers", [True, False])
def test_the_parquet_copy_is_offered_only_if_it_answers(server, parquet_answers):
    url = f"{server.url}/datasets/187.pq"
    server.add_dataset(187, "wine", WINE, parquet_url=url)
    server.fail(DATA, "404")
    if parquet_answers:
        server.files["/datasets/187.pq"] = b"PAR1"
    assert (f"download {url}" in load("openml:187")[0].reason) == parquet_answers


def test_the_parquet_host_is_probed_once(server, monkeypatch):
    monkeypatch.setattr(network, "CONNECT_SECONDS", 0.2)
    for number in 1, 2, 3:
        server.add_dataset(number, f"d{number}", WINE, parquet_url=f"{server.url}/{number}.pq")
        server.fail(f"/data/{number}.arff", "404")
        server.fail(f"/{number}.pq", "stall")
    assert all("404" in each.reason for each in load("openml:1", "openml:2", "openml:3"))
    assert [path for path in server.asked if path.endswith(".pq")] == ["/1.pq"]


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("path", [DESCRIPTION, DATA])
def test_openml_is_left_alone_for_as_long_as_it_asks(server, path, status):
    server.add_dataset(187, "wine", WINE, parquet_url=f"{server.url}/187.pq")
    server.fail(path, (status, {"Retry-After": "600"}))
    assert all("Run again after" in each.reason for each in load("openml:187", "openml:7"))
    assert server.asked[server.asked.index(path) :] == [path]


def test_a_deactivated_dataset_is_refused(server):
    server.add_dataset(1, "old", WINE, status="deactivated")
    server.add_dataset(2, "new", WINE, status="active")
    old, new = load("openml:1", "openml:2")
    assert "deactivated" in old.reason and f"{server.url}/data/1.arff" in old.reason
    assert len(new.y) == 178


def test_a_target_of_several_columns_needs_a_choice(server):
    server.add_dataset(7, "shop", SHOP, default_target_attribute="stars,open")
    assert "several columns (stars,open)" in load("openml:7")[0].reason
    shop = load_one(DatasetRequest("openml:7", target="open", drop=("stars",)), SourceOptions())
    assert shop.target.name == "open"


def test_local_files_need_no_network_library():
    script = (
        "import sys; from brainbench.data.request import *; from brainbench.data.sources import *;"
        "assert len(load_one(DatasetRequest('datasets/wine.arff'), SourceOptions()).y) == 178;"
        "assert not {'requests', 'urllib3', 'pooch', 'openml'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=shipped_folder(), check=True)


def test_bad_local_input_is_found_before_any_download(server, tmp_path):
    (tmp_path / "bad.arff").write_text("@relation r\n@attribute a nonsense\n@data\n")
    with pytest.raises(InputError, match=r"bad\.arff"):
        load("openml:187", str(tmp_path / "bad.arff"))
    assert server.asked == []


def test_a_name_that_openml_repeats_is_refused():
    with pytest.raises(InputError, match="name 'wine': openml:187 and "):
        load("openml:187", str(shipped_folder() / "datasets" / "wine.arff"))


def test_local_files_stand_in_for_row_ranges(server, tmp_path):
    header, rows = WINE.split(b"@DATA\n")
    lines = rows.splitlines(keepends=True)
    request = DatasetRequest(
        "openml:187", name="w", train=(1, 100), test=(151, 178), local=LocalCopy("first", "last")
    )
    options = SourceOptions(data_dir=tmp_path)
    downloaded = load_one(request, options)
    (tmp_path / "first.arff").write_bytes(b"".join([header, b"@DATA\n", *lines[:100]]))
    with pytest.raises(InputError, match="needs both 'first' and 'last'"):
        load_one(request, options)
    (tmp_path / "last.arff").write_bytes(b"".join([header, b"@DATA\n", *lines[150:]]))
    copy = load_one(request, options)
    assert (copy.name, copy.digest) == ("w", downloaded.digest)
    assert downloaded.source == "openml:187" and "first.arff" in copy.source


def test_the_users_own_openml_settings_are_neither_sent_nor_changed(server, monkeypatch):
    import openml

    monkeypatch.setattr(openml.config, "apikey", "private-key")
    monkeypatch.setattr(openml.config, "server", "http://127.0.0.1:9/theirs")
    assert load("openml:187")[0].name == "wine"
    assert "private-key" not in "".join(server.asked)
    assert openml.config.server == "http://127.0.0.1:9/theirs"


def test_runs_may_share_a_cache(tmp_path):
    (config := tmp_path / "study.yaml").write_text("datasets: [openml:187]\nmodels: [zero_r]")
    command = [sys.executable, "-m", "brainbench", "datasets", config, "--fetch"]
    environment = {**os.environ, "PYTHONPATH": str(shipped_folder())}
    runs = [subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) for _ in range(2)]
    assert all(b" 178 " in run.communicate()[0] for run in runs)


# A stalled body shows that an announced length is refused without waiting for it.
@pytest.mark.parametrize("fault", ["stall in body", "no length"])
def test_a_download_past_the_limit_is_given_up(server, monkeypatch, fault):
    monkeypatch.setattr(container, "MAX_BYTES", len(WINE) - 1)
    server.fail(DATA, fault)
    wine, shop = load("openml:187", "openml:7")
    assert wine.reason.startswith("The download is past the limit") and len(shop.y) == 4
    assert server.asked.count(DATA) == 1
    kept = {path.name for path in cache_folder().glob("openml/*/*")}
    assert kept - {".lock"} == {"7.arff", "7.json"}
