"""The uci263 catalog, its recipes, and `brainbench datasets`."""

import gzip
import io
import zipfile

import numpy as np
import pytest
from click.testing import CliRunner

from brainbench.cli import main
from brainbench.data.request import DatasetRequest, SourceOptions, Unavailable
from brainbench.data.sources import catalog, load_all, load_one, network
from brainbench.data.sources.rows import stratified_sample
from brainbench.errors import InputError
from brainbench.files import cache_folder, shipped_folder

BUNDLED = shipped_folder() / "datasets"
DIABETES = (BUNDLED / "diabetes.arff").read_bytes()
PAIRS = b"AB,1\nBA,-1\nAC,1\nCC,-1\n"


@pytest.fixture
def add_entry(server, monkeypatch):
    """Replace the catalog by entries whose files the server has."""
    entries = {}
    monkeypatch.setattr(catalog, "entries", lambda: entries)

    def add(name, body, shape, openml=None, **recipe):
        file = {"url": f"https://pinned.invalid/{name}", "sha256": server.add_pinned(body)}
        file |= dict(zip(("rows", "attributes", "classes"), shape, strict=True)) | recipe
        entries[name] = catalog.parse_entry({"name": name, "file": file, "openml": openml})
        return f"/{entries[name].pinned.sha256}"

    return add


def load(path, **options):
    return load_all([DatasetRequest(path)], SourceOptions(**options))


def zipped(member, text):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("other.csv", "a,b\n1,2\n")
        archive.writestr(member, text)
    return buffer.getvalue()


def test_the_catalog_is_whole():
    entries = catalog.entries()
    pinned = [entry.pinned for entry in entries.values() if entry.pinned]
    assert len(entries) == 263 and sum(bool(each.openml) for each in entries.values()) == 116
    assert sum(bool(copy.sha256) for copy in pinned) == 260
    assert all(copy.url.startswith("https://") for copy in pinned)
    assert all(entry.pinned or entry.openml for entry in entries.values())
    assert {entry.same_as for entry in entries.values()} <= {None, *entries}


def test_the_order_is_data_dir_then_openml_then_pinned(server, add_entry, tmp_path):
    add_entry("pima", DIABETES, (768, 9, 2), openml={"id": 37, "rows": 768, "attributes": 9})
    server.add_dataset(37, "diabetes", DIABETES, default_target_attribute="class")
    found = [*load("uci263", data_dir=tmp_path), *load("uci263", source="pinned")]
    (copy := tmp_path / "pima.arff.gz").write_bytes(gzip.compress(DIABETES))
    found += load("uci263", data_dir=tmp_path, source="pinned")
    assert [e.source for e in found] == ["openml:37", "https://pinned.invalid/pima", str(copy)]
    assert len({(each.name, each.digest) for each in found}) == 1


def test_a_failing_source_is_not_swapped_for_the_other(server, add_entry):
    path = add_entry("pima", DIABETES, (768, 9, 2), openml={"id": 37, "rows": 768, "attributes": 9})
    assert "--source pinned" in load("uci263")[0].reason
    assert path not in server.asked


def test_notes_and_duplicates_reach_the_dataset(server, tmp_path):
    server.add_dataset(37, "diabetes", DIABETES, default_target_attribute="class")
    (pima,) = load("uci263:pima")
    assert pima.same_as == "diabetes" and "diabetes" in pima.notes[0]
    (tmp_path / "pharynx.csv").write_text("class,size,sex\na,1,f\nb,2,m\nb,3,f\na,4,m\n")
    (pharynx,) = load("uci263:pharynx", data_dir=tmp_path)
    assert pharynx.target.name == "sex" and "survival time" in pharynx.notes[0]


def test_the_config_may_change_a_catalog_dataset(add_entry):
    add_entry("pima", DIABETES, (768, 9, 2))
    pima = load_one(DatasetRequest("uci263:pima", name="p", drop=("age",)), SourceOptions())
    assert pima.name == "p" and pima.X.shape == (768, 7)
    with pytest.raises(InputError, match="Did you mean 'age'"):
        load_all([DatasetRequest("uci263:pima", drop=("agee",))], SourceOptions())


@pytest.mark.parametrize("shape", [(767, 9, 2), (768, 10, 2), (768, 9, 3)])
def test_a_download_of_another_shape_is_refused(add_entry, shape):
    add_entry("pima", DIABETES, shape)
    assert "768 rows, 9 columns and 2 classes" in load("uci263")[0].reason


def test_an_openml_copy_of_another_shape_is_refused(server):
    server.add_dataset(1557, "abalone", DIABETES, default_target_attribute="class")
    assert "4,177 rows" in load("uci263:abalone")[0].reason


@pytest.mark.parametrize("fault", ["503", "404", "cut", "altered", "login page", "stall in body"])
def test_a_faulty_pinned_download_leaves_nothing_behind(server, add_entry, monkeypatch, fault):
    server.fail(add_entry("pima", DIABETES, (768, 9, 2)), fault)
    with monkeypatch.context() as patch:
        patch.setattr(network, "STALL_SECONDS", 0.3)
        assert isinstance(load("uci263")[0], Unavailable)
    assert list((cache_folder() / "pinned").iterdir()) == []
    server.faults.clear()
    assert len(load("uci263")[0].y) == 768


@pytest.mark.parametrize("fault", ["503", "cut", "altered"])
def test_a_pinned_download_outlasts_a_passing_fault(server, add_entry, fault):
    path = add_entry("pima", DIABETES, (768, 9, 2))
    server.fail(path, fault, times=2)
    assert len(load("uci263")[0].y) == 768
    assert not server.faults[path]


def test_a_damaged_pinned_file_is_fetched_again(server, add_entry):
    path = add_entry("pima", DIABETES, (768, 9, 2))
    (sound,) = load("uci263")
    (cached,) = (cache_folder() / "pinned").iterdir()
    cached.write_bytes(DIABETES.replace(b"148", b"149"))
    assert load("uci263")[0].digest == load("uci263")[0].digest == sound.digest
    assert server.asked.count(path) == 2


def test_a_file_without_a_checksum_is_kept_only_if_its_shape_is_right(server):
    rows = "".join(f"+,-,+,-,+,-,{'+-'[row % 2]},{'PQR'[row % 3]}\n" for row in range(14))
    header = "A01,A02,A03,A04,A05,A06,A07,Categories\n"
    for wrong in b"<html>Sign in</html>", zipped("Surveillance.csv", header + rows[16:]):
        server.files["/covid-19"] = wrong
        assert isinstance(load("uci263:covid-19")[0], Unavailable)
    server.files["/covid-19"] = zipped("Surveillance.csv", header + rows)
    assert load("uci263:covid-19")[0].X.shape == load("uci263:covid-19")[0].X.shape == (14, 7)
    assert server.asked.count("/covid-19") == 3


def test_letters_become_one_attribute_each(add_entry):
    add_entry("pairs", PAIRS, (4, 3, 2), format="csv", header=False, letters=0)
    (pairs,) = load("uci263")
    assert [each.values for each in pairs.attributes] == [("A", "B", "C"), ("B", "A", "C")]
    assert pairs.frame().astype(str).agg("".join, axis=1).tolist() == ["AB", "BA", "AC", "CC"]
    assert pairs.classes == ("-1", "1")


def test_positions_count_in_the_source_file_and_the_last_column_is_the_default(add_entry):
    text = b"id,class,size,kind\n1,a,5,x\n2,b,6,y\n3,a,7,z\n4,b,5,x\n"
    add_entry("first", text, (4, 3, 2), format="csv", drop=[0], target=1, nominal=[2])
    add_entry("last", text, (4, 4, 3), format="csv")
    first, last = load("uci263")
    assert (first.target.name, last.target.name) == ("class", "kind")
    assert first.attributes[0].values == ("5", "6", "7")


def test_a_sample_is_stratified_ordered_and_the_same_in_every_version():
    glass = load_one(DatasetRequest("glass.arff"), SourceOptions(BUNDLED))
    glass.X[:, 0] = np.arange(214)
    sample = stratified_sample(glass, 10)
    # Of 70, 76, 17, 0, 13, 9 and 29 rows: 3.27, 3.55, 0.79, 0, 0.61, 0.42 and 1.36.
    assert np.bincount(sample.y, minlength=7).tolist() == [3, 4, 1, 0, 1, 0, 1]
    # From Collections.shuffle of each class's rows in turn, with one java.util.Random(1).
    assert sample.X[:, 0].tolist() == [12, 25, 43, 44, 46, 69, 99, 131, 156, 186]
    assert sample.row_numbers.tolist() == (sample.X[:, 0] + 1).tolist()


@pytest.mark.parametrize("silence", ["refused", "stalled"])
def test_without_a_network_each_host_is_tried_once(server, monkeypatch, silence):
    if silence == "refused":
        server.stop()
    monkeypatch.setattr(network, "FIRST_ANSWER_SECONDS", 0.3)
    server.fail("/", "stall")
    found = load("uci263")
    assert len(found) == 263 and len(server.asked) <= 1
    assert all("no network" in each.reason and "run quick" in each.reason for each in found)


def test_the_command_lists_and_fetches(server, tmp_path):
    server.add_dataset(37, "diabetes", DIABETES, default_target_attribute="class")
    config = tmp_path / "study.yaml"
    config.write_text(f"models: [j48]\ndatasets: [uci263:pima, '{BUNDLED}/vote.arff', openml:5]")

    def listing(*options):
        result = CliRunner().invoke(main, ["datasets", str(config), *options])
        return result, [" ".join(line.split()) for line in result.stdout.splitlines()]

    result, lines = listing()
    assert result.exit_code == 0 and server.asked == [] and "--fetch" in result.stderr
    assert lines[1] == "pima 768 8 ? ? ? ? ? no openml:37"
    assert lines[2] == f"vote 435 16 2 392 21.4% 1.6:1 Class local {BUNDLED}/vote.arff"
    result, lines = listing("--fetch")
    assert result.exit_code == 1 and "openml:5. OpenML answered: Unknown dataset" in result.stderr
    assert lines[1] == listing()[1][1] == "pima 768 8 2 0 0.0% 1.9:1 class yes openml:37"
    assert lines[-1].startswith("pima: It has the data and task of diabetes")


@pytest.mark.parametrize(("config", "entry"), [("uci263", "abalone"), ("cc18", "openml-suite:99")])
def test_the_shipped_configs_list_offline(config, entry):
    result = CliRunner().invoke(main, ["datasets", config])
    assert result.exit_code == 0 and result.stdout.splitlines()[1].startswith(entry)
