"""Which frame is the user's, which sites belong together, and which remedy fits."""

import json

import pytest

import jfr
from jfr.events.jdk import JVMInformation
from jfr.model.query import GROUPINGS
from jfr.stacks.frames import label
from tests.support import jfr_json, jfr_read
from tests.support.synthetic import KIB, MIB, Script, stack

SECONDS = 60
DRIVER = ("libdb.so!run", "net.dbco.Native.run", "net.dbco.sql.Query.execute:148")
HANDLER = ("com.shop.data.Orders.load:30", "org.springframework.web.Dispatcher.serve:9")


def script(command=None):
    made = Script(SECONDS)
    made.add(JVMInformation(0, "VM", "17", "", "", command, 0, 100))
    return made


def leak(made, frames, size=MIB, step=0.5, begin=0, end=None, life=None, thread="main"):
    for time in made.every(step, begin, end):
        address = made.malloc(time, size, stack(*frames), thread=thread)
        if life:
            made.free(time + life, address)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out.jfr"


def places(site):
    return tuple(frame and label(frame) for frame in (site.place, site.library_frame))


def flat(text):
    return " ".join(text.split())


@pytest.mark.parametrize(
    "command",
    ["com.shop.Main --port 80", "shop/com.shop.app.Main", "com.shop.Main lib/plugin.jar"],
)
def test_the_main_class_tells_the_users_code_from_an_unknown_library(path, command):
    made = script(command)
    leak(made, DRIVER + HANDLER)
    [site] = jfr.leaks(made.write(path)).sites
    assert places(site) == ("com.shop.data.Orders.load:30", "net.dbco.sql.Query.execute:148")


@pytest.mark.parametrize("command", ["shop.jar", "apps/my shop/shop.jar -v", None])
def test_the_main_class_of_a_jar_is_found_in_the_stacks(path, command):
    made = script(command)
    leak(made, DRIVER + HANDLER)
    launcher = "org.springframework.boot.loader.JarLauncher.main:58"
    leak(made, ("com.shop.Main.main:5", "java.lang.reflect.Method.invoke:568", launcher), life=0.1)
    assert places(jfr.leaks(made.write(path)).sites[0])[0] == "com.shop.data.Orders.load:30"


@pytest.mark.parametrize(
    ("main", "own", "other"),
    [
        ("io.github.ann.Main", "io.github.ann.io.Files", "io.github.bob.Codec"),
        ("uk.co.shop.Main", "uk.co.shop.Files", "uk.co.vendor.Codec"),
        ("shop.app.Main", "shop.store.Files", "shopping.Codec"),
        ("Main", "Files", "vendor.Codec"),
    ],
)
def test_a_neighbours_package_is_not_the_users(path, main, own, other):
    made = script(main)
    leak(made, (f"{other}.encode:1", f"{own}.save:2"))
    assert places(jfr.leaks(made.write(path)).sites[0]) == (f"{own}.save:2", f"{other}.encode:1")


def test_under_a_frameworks_launcher_known_libraries_and_bindings_are_passed_over(path):
    made = script("org.apache.catalina.startup.Bootstrap start")
    inner = ("net.dbco.Native.run", "net.dbco.Db.get:4", "org.hibernate.Loader.load:7")
    leak(made, ("libdb.so!run", *inner, *HANDLER))
    assert places(jfr.leaks(made.write(path)).sites[0])[0] == "com.shop.data.Orders.load:30"


def test_a_stack_without_own_code_gives_the_librarys_frame_and_says_so(path):
    made = script("com.shop.Main")
    leak(made, ("org.apache.kafka.Fetcher.poll:7", "java.lang.Thread.run:840"))
    [site] = jfr.leaks(made.write(path)).sites
    assert places(site) == ("org.apache.kafka.Fetcher.poll:7", None)
    assert "No frame of this stack is known to be your own" in site.details[0]


@pytest.mark.parametrize(
    "own", ["net.dbco.sql", "net.dbco.sql.*", " net/dbco/sql/", "a.b,net.dbco"]
)
def test_named_packages_override_the_main_class(path, own):
    made = script("com.shop.Main")
    leak(made, DRIVER + HANDLER)
    assert places(jfr.leaks(made.write(path), own=own).sites[0])[0] == DRIVER[2]


def test_the_command_shows_both_frames_however_deep_and_names_an_unused_package(path):
    made = script("org.junit.Runner")
    between = [f"net.dbco.pool.Layer{n}.call:{n}" for n in range(1, 40)]
    leak(made, (*DRIVER, *between, *HANDLER))
    arguments = made.write(path), "--leaks", "--own", "com.shop", "--own", "com.shoq"
    text = jfr_read(*arguments).stdout
    assert f"It comes from {HANDLER[0]}, through {DRIVER[2]}." in flat(text)
    assert f"> {HANDLER[0]}" in text
    assert "No frame is in com.shoq" in text
    [site] = jfr_json(*arguments)["sites"]
    assert site["place"] == site["stack"][site["own_frame"]]
    assert (site["place"]["line"], site["library_frame"]["line"], site["related"]) == (30, 148, [])
    with pytest.raises(jfr.UsageError, match="no Java package"):
        jfr.leaks(path, own="com shop")


MEMTABLE = ("librocks.so!rocksdb::MemTable::Add", "org.rocksdb.RocksDB.put:9", "Shop.save:1")
ITERATOR = ("org.rocksdb.RocksDB.iterator", "org.rocksdb.RocksDB.newIterator:3", "Shop.scan:2")


def test_a_handle_leads_the_text_and_json_stays_largest_first(path):
    made = script("Shop")
    leak(made, MEMTABLE)
    leak(made, ITERATOR, KIB)
    report = jfr.leaks(made.write(path))
    headline, first, _ = flat(jfr.text_report(report)).replace("#2", "#1").split("#1")
    assert "It comes from Shop.scan:2" in headline
    assert "> Shop.scan:2" in first
    held, handle = json.loads(jfr.json_report(report))["sites"]
    assert (held["held_by"], held["related"]) == (handle["place"], [handle["place"]])
    assert (handle["held_by"], handle["related"]) == (None, [held["place"]])
    for options in ({"top": 1}, {"group_by": "code"}):
        assert "It comes from Shop.scan:2" in jfr.text_report(jfr.leaks(path, **options))
    assert "> Shop.scan:2" in jfr.text_report(jfr.leaks(path, group_by="code")).split("#2")[0]


@pytest.mark.parametrize(
    ("frames", "when"),
    [
        (("org.rocksdb.WriteBatch.<init>:3", "Shop.scan:2"), {}),
        (ITERATOR, {"life": 1.2}),
        (ITERATOR, {"end": 10, "step": 0.1}),
    ],
    ids=["another leak", "closed iterators", "at another time"],
)
def test_growing_together_is_no_link(path, frames, when):
    made = script("Shop")
    leak(made, MEMTABLE)
    leak(made, frames, KIB, **when)
    report = jfr.leaks(made.write(path))
    assert [site.related for site in report.sites] == [(), ()]
    assert "Close" not in report.sites[0].cause.remedy


@pytest.mark.parametrize(("born", "is_linked"), [(20, True), (SECONDS - 0.1, False)])
def test_a_rarely_sampled_handle_counts_only_if_it_is_old(path, born, is_linked):
    made = script("Shop")
    made.settings["nativemem"] = str(512 * KIB)
    leak(made, MEMTABLE)
    made.malloc(born, 600, stack(*ITERATOR), weight=870)
    text = flat(jfr.text_report(jfr.leaks(made.write(path))))
    assert ("which seems to keep alive what Shop.save:1" in text) == is_linked
    conclusion = text.split("#1")[0]
    assert conclusion.startswith("Leak" if is_linked else "Undecided")
    assert ("or be held by open handles" in conclusion) != is_linked


def stream(method, *callers):
    native = ("libcodec.so!take", "net.codec.Jni.call", "net.codec.Jni.checked:3")
    return (*native, f"net.codec.Stream.{method}:5", *callers)


def test_a_lazily_filled_stream_leads_to_the_constructor_with_the_same_callers(path):
    made = script("Shop")
    leak(made, stream("read", "Shop.parse:8", "Shop.upload:21", "Shop.main:1"))
    leak(made, stream("<init>", "Shop.open:4", "Shop.upload:20", "Shop.main:1"), KIB)
    leak(made, stream("<init>", "Shop.other:6", "Shop.main:2"), 2 * KIB)
    used, other, opened = jfr.leaks(made.write(path)).sites
    assert (used.held_by.place, other.related) == (opened.place, ())
    assert "Each Stream from Shop.open:4" in opened.cause.remedy


def test_a_method_that_leaks_far_more_blocks_than_there_are_objects_stands_alone(path):
    made = script("Shop")
    leak(made, stream("read", "Shop.main:2"), step=0.05)
    leak(made, stream("<init>", "Shop.main:1"), KIB, step=2)
    assert [site.related for site in jfr.leaks(made.write(path)).sites] == [(), ()]


@pytest.mark.parametrize("is_closed", [True, False])
def test_a_part_that_outlives_its_closed_owner_is_the_librarys_leak(path, is_closed):
    made = script("Shop")
    opening = ("net.db.Db.open:2", "Shop.main:1")
    leak(made, ("net.db.Options.create", "net.db.Options.<init>:3", "net.db.Db.<init>:7", *opening))
    leak(made, ("net.db.Db.open0", *opening), KIB, life=0.1 if is_closed else None)
    cause = jfr.leaks(made.write(path)).sites[0].cause
    assert bool(cause and "net.db.Db.<init>:7 makes this Options" in cause.remedy) == is_closed


def test_a_site_that_frees_its_blocks_is_not_told_to_close_them(path):
    made = script("Shop")
    leak(made, ("java.util.zip.Deflater.<init>:1", "Shop.main:1"), life=3)
    [site] = jfr.leaks(made.write(path)).sites
    assert (site.cause.name, site.cause.remedy) == ("zlib streams", "")


@pytest.mark.parametrize("group_by", GROUPINGS)
def test_grouping_changes_no_verdict(path, group_by):
    made = script("Shop")
    # One line, caller and library has a small leak, and far more that comes and goes.
    leak(made, ("liba.so!take", "Shop.run:1", "Shop.leak:2"), 64 * KIB, thread="one")
    leak(made, ("liba.so!take", "Shop.run:1", "Shop.leak:2"), 64 * KIB, thread="two")
    leak(made, ("liba.so!take", "Shop.run:1", "Shop.work:3"), 9 * MIB, 0.1, life=5, thread="one")
    by_stack, grouped = jfr.leaks(made.write(path)), jfr.leaks(path, group_by=group_by)
    assert sum(site.bytes_judged("growing") for site in grouped.sites) == 240 * 64 * KIB
    assert jfr.text_report(grouped).split("\n")[0] == jfr.text_report(by_stack).split("\n")[0]


LIBRARIES = """\
packages: [net.dbco]  # our driver
causes:
  pages: {name: Größe, frames: net.dbco.*.execute, held_by: cursors}
  cursors:
    frames: [net.dbco.Cursor.]
    remedy: Close the cursor.
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_users_file_adds_packages_causes_and_links(path, tmp_path, encoding):
    made = script()
    leak(made, DRIVER + HANDLER)
    leak(made, ("net.dbco.Cursor.open:1", "com.shop.Report.rows:2"), KIB)
    file = tmp_path / "libraries.yaml"
    file.write_text(LIBRARIES, encoding, newline="\r\n")
    pages, cursors = jfr_json(made.write(path), "--leaks", "--libraries", file)["sites"]
    assert (pages["cause"], pages["place"]["line"]) == ("Größe", 30)
    assert (pages["held_by"], cursors["remedy"]) == (cursors["place"], "Close the cursor.")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("package: [a]", "has the key 'package'; use packages"),
        ("- a", "key: value"),
        ("packages: [a b]", "no Java package"),
        ("causes: {a: {held_by: b}}", "no cause has that code"),
        ("causes: {a: {frames: [{b: c}]}}", "in quotes"),
        ("causes: {a: {bounded: 1g}}", "true or false"),
        ("causes: [", "line 2"),
        ("\0", "no YAML file"),
    ],
)
def test_a_wrong_file_of_libraries_is_explained(tmp_path, text, said):
    (tmp_path / "wrong.yaml").write_text(text + "\n")
    with pytest.raises(jfr.JfrError, match=said):
        jfr.read_libraries(tmp_path / "wrong.yaml")
