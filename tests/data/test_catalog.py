"""The uci263 catalog, its recipes, and `brainbench datasets`."""

import gzip
import io
import shutil
import socket
import ssl
import subprocess
import time
import zipfile
from email.utils import formatdate

import numpy as np
import pytest
import urllib3
from click.testing import CliRunner

from brainbench.cli import main
from brainbench.data.request import DatasetRequest, SourceOptions, Unavailable
from brainbench.data.sources import catalog, load_all, load_one, network
from brainbench.data.sources.rows import stratified_sample
from brainbench.errors import InputError
from brainbench.files import cache_folder, shipped_folder
from tests.data.loopback import Loopback

BUNDLED = shipped_folder() / "datasets"
DIABETES = (BUNDLED / "diabetes.arff").read_bytes()
PIMA_ON_OPENML = {"id": 37, "rows": 768, "attributes": 9, "classes": 2}
PAIRS = b"AB,1\nBA,-1\nAC,1\nCC,-1\n"


@pytest.fixture
def add_entry(server, monkeypatch):
    """Replace the catalog by entries whose files the server has."""
    entries = {}
    monkeypatch.setattr(catalog, "entries", lambda: entries)

    def add(name, body, shape, openml=None, **recipe):
        file = {"url": f"https://pinned.invalid/{name}", "sha256": server.add_pinned(body)}
        file |= dict(zip(("rows", "attributes", "classes"), shape, strict=True)) | recipe
        entries[name] = catalog.parse_entry(
            {"name": name, "file": file, "openml": openml and {**openml}}
        )
        return f"/{entries[name].pinned.sha256}"

    return add


@pytest.fixture
def add_entries(add_entry):
    def add(count):
        bodies = (f"x,y\n{number},a\n-1,b\n".encode() for number in range(count))
        return [
            add_entry(f"d{at}", body, (2, 2, 2), format="csv") for at, body in enumerate(bodies)
        ]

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
    recipes = [entry.openml.recipe for entry in entries.values() if entry.openml]
    assert all(recipe.target is not None or recipe.majority for recipe in recipes)
    assert {entry.same_as for entry in entries.values()} <= {None, *entries}


def test_the_order_is_data_dir_then_openml_then_pinned(server, add_entry, tmp_path):
    add_entry("pima", DIABETES, (768, 9, 2), openml=PIMA_ON_OPENML)
    server.add_dataset(37, "diabetes", DIABETES, default_target_attribute="class")
    found = [*load("uci263", data_dir=tmp_path), *load("uci263", source="pinned")]
    (copy := tmp_path / "pima.arff.gz").write_bytes(gzip.compress(DIABETES))
    found += load("uci263", data_dir=tmp_path, source="pinned")
    assert [e.source for e in found] == ["openml:37", "https://pinned.invalid/pima", str(copy)]
    assert len({(each.name, each.digest) for each in found}) == 1


def test_a_failing_source_is_not_swapped_for_the_other(server, add_entry):
    path = add_entry("pima", DIABETES, (768, 9, 2), openml=PIMA_ON_OPENML)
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


@pytest.mark.parametrize(
    ("name", "target", "words"),
    [
        ("iris", "sepallength", "35 classes"),
        ("breast-cancer", "breast", "largest class has 152 rows"),  # two classes, as it should be
        ("breast-cancer", "breast,Class", "several columns"),
    ],
)
def test_an_edited_default_target_is_refused_until_it_is_put_back(server, name, target, words):
    number, arff = catalog.entries()[name].openml.id, (BUNDLED / f"{name}.arff").read_bytes()
    server.add_dataset(number, name, arff, default_target_attribute=target)
    (refused,) = load(f"uci263:{name}")
    assert words in refused.reason and target in refused.reason
    (own,) = load(str(BUNDLED / f"{name}.arff"))
    server.add_dataset(number, name, arff, default_target_attribute=own.target.name)
    assert load(f"uci263:{name}")[0].classes == own.classes


def test_a_declared_class_without_rows_is_no_other_target(server):
    arff = (BUNDLED / "glass.arff").read_bytes()
    server.add_dataset(41, "glass", arff, default_target_attribute="Type")
    assert catalog.entries()["glass"].openml.recipe.shape.classes == 6
    assert load("uci263:glass")[0].n_classes == 7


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


NOW = 1_800_000_000
IN_AN_HOUR = time.strftime("Run again after %H:%M on %Y-%m-%d", time.localtime(NOW + 3660))


@pytest.mark.parametrize(
    ("status", "headers", "pauses", "words"),
    [
        (429, {"Retry-After": "3600"}, [], IN_AN_HOUR),
        (429, {"Retry-After": formatdate(NOW + 3600, usegmt=True)}, [], IN_AN_HOUR),
        (403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": NOW + 3600}, [], IN_AN_HOUR),
        (429, {"Retry-After": "9" * 400}, [], "Run again after"),
        (429, {"Retry-After": "3"}, [3, 3], "Run again after"),
        (429, {}, [5, 10], "run again in an hour"),
        (429, {"Retry-After": "soon"}, [5, 10], "run again in an hour"),
    ],
)
def test_a_host_that_limits_us_is_left_alone(
    server, add_entries, monkeypatch, status, headers, pauses, words
):
    monkeypatch.setattr(time, "time", lambda: NOW)
    paths = add_entries(5)
    for path in paths[2:]:
        server.fail(path, (status, headers))
    (reason,) = {each.reason for each in load("uci263")[2:]}
    assert "is limiting our downloads" in reason and words in reason
    assert server.asked == paths[:3] + [paths[2]] * len(pauses) and server.pauses == pauses
    server.faults.clear()
    server.asked.clear()
    assert [len(each.y) for each in load("uci263")] == [2] * 5 and server.asked == paths[2:]


@pytest.mark.parametrize("status", [403, 429, 503])
def test_a_short_pause_is_sat_out(server, add_entries, status):
    server.fail(add_entries(2)[0], (status, {"Retry-After": "7"}), times=1)
    assert [len(each.y) for each in load("uci263")] == [2, 2] and server.pauses == [7]


def test_a_forbidden_file_is_no_limit(server, add_entries):
    server.fail(add_entries(2)[0], (403, {}))
    forbidden, other = load("uci263")
    assert "answered with HTTP status 403" in forbidden.reason and len(other.y) == 2


def test_only_real_addresses_are_asked_and_they_may_be_slow(server, add_entries, monkeypatch):
    paths = add_entries(1)
    monkeypatch.setattr(network, "CONNECT_SECONDS", 0.1)
    monkeypatch.setattr(server, "verify_request", lambda *_: not server.stopped.wait(0.3))
    assert len(load("uci263")[0].y) == 2 and server.asked == paths


def fail_connections(monkeypatch, errors):
    """Have the first connections end in `errors`, and return the list of those that are left."""
    connect, left = urllib3.util.connection.create_connection, list(errors)

    def create_connection(*arguments, **options):
        if left:
            raise left.pop()
        return connect(*arguments, **options)

    monkeypatch.setattr(urllib3.util.connection, "create_connection", create_connection)
    return left


@pytest.mark.parametrize(("failures", "lost"), [(1, 0), (2, 1)])
def test_a_failed_connection_does_not_cost_the_host(add_entries, monkeypatch, failures, lost):
    add_entries(3)
    fail_connections(monkeypatch, [socket.gaierror()] * failures)
    assert sum(isinstance(each, Unavailable) for each in load("uci263")) == lost


def test_a_silent_host_is_waited_for_once(add_entries, monkeypatch):
    add_entries(3)
    monkeypatch.setattr(network, "CONNECT_SECONDS", 1e-9)
    left = fail_connections(monkeypatch, [TimeoutError()] * 6)
    assert ["no network" in each.reason for each in load("uci263")] == [True] * 3
    assert len(left) == 4


def test_without_a_network_nothing_is_waited_for(server):
    server.stop()
    found = load("uci263")
    assert len(found) == 263 and server.pauses == []
    assert all("no network" in each.reason and "run quick" in each.reason for each in found)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_an_untrusted_certificate_is_named_with_a_remedy_that_works(
    server, add_entries, monkeypatch, tmp_path
):
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem "
        "-out own.pem -subj /CN=own -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "own.pem", tmp_path / "key.pem")
    accept = server.get_request

    def get_request():
        connection, address = accept()
        return context.wrap_socket(connection, server_side=True), address

    monkeypatch.setattr(server, "get_request", get_request)
    monkeypatch.setenv("BRAINBENCH_PINNED_MIRROR", server.url.replace("http", "https"))
    add_entries(1)
    (untrusted,) = load("uci263")
    assert "is not trusted" in untrusted.reason and "REQUESTS_CA_BUNDLE" in untrusted.reason
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "misspelt.pem"))
    assert "certificates is missing" in load("uci263")[0].reason
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "own.pem"))
    assert len(load("uci263")[0].y) == 2


@pytest.mark.parametrize(("running", "words"), [(True, "status 407"), (False, "cannot be used")])
def test_a_failing_proxy_is_named(server, add_entries, monkeypatch, running, words):
    add_entries(1)
    proxy = Loopback()
    monkeypatch.setenv("BRAINBENCH_PINNED_MIRROR", server.url.replace("http", "https"))
    monkeypatch.setenv("https_proxy", proxy.url.replace("//", "//me:secret@"))
    monkeypatch.setenv("no_proxy", "other.invalid")
    if not running:
        proxy.stop()
    (found,) = load("uci263")
    proxy.stop()
    assert words in found.reason and "HTTPS_PROXY" in found.reason and "secret" not in found.reason


def test_the_command_lists_and_fetches(server, tmp_path):
    server.add_dataset(37, "diabetes", DIABETES, default_target_attribute="class")
    config = tmp_path / "study.yaml"
    config.write_text(f"models: [j48]\ndatasets: [uci263:pima, '{BUNDLED}/vote.arff', openml:5]")

    def listing(*options):
        result = CliRunner().invoke(main, ["datasets", str(config), *options])
        return result, [" ".join(line.split()) for line in result.stdout.splitlines()]

    result, lines = listing()
    assert result.exit_code == 0 and server.asked == [] and "--fetch" in result.stderr
    assert lines[1] == "pima 768 8 2 ? ? ? ? no openml:37"
    assert lines[2] == f"vote 435 16 2 392 21.4% 1.6:1 Class local {BUNDLED}/vote.arff"
    result, lines = listing("--fetch")
    assert result.exit_code == 1 and "openml:5. OpenML answered: Unknown dataset" in result.stderr
    assert lines[1] == listing()[1][1] == "pima 768 8 2 0 0.0% 1.9:1 class yes openml:37"
    assert lines[-1].startswith("pima: It has the data and task of diabetes")


@pytest.mark.parametrize(("config", "entry"), [("uci263", "abalone"), ("cc18", "openml-suite:99")])
def test_the_shipped_configs_list_offline(config, entry):
    result = CliRunner().invoke(main, ["datasets", config])
    assert result.exit_code == 0 and result.stdout.splitlines()[1].startswith(entry)
