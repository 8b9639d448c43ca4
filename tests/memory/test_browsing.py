import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from branchline.errors import Conflict, Forbidden, InvalidValue, NotFound
from branchline.service.memory import MemoryService
from branchline.service.memory.editing import NEW
from branchline.service.memory.filters import parse_filter
from branchline.service.memory.names import labels_of, spell
from branchline.storage.connect import connect
from branchline.storage.memory.index import Index
from branchline.storage.memory.paths import to_namespace, to_path

on_one_database = pytest.mark.parametrize("shared_db", ["sqlite"], indirect=True)
ESCAPES = ["langgraph", "%6Canggraph", "%empty", "%2A", "%252A", "%25", "%2E", "%00", "%%2E", "%2."]
AWKWARD_USERS = [
    *("john_doe", "john-doe", "john_doe2", "John_Doe", "john%doe", "user_1", "user_12", "ann", "ann.lee@example.com"),
    *("ann%2Elee@example%2Ecom", "ann/lee", "*", "", "%", "张三", "langgraph", "[x]"),
]


def keys(found):
    return [item.key for item in found.items]


def tree(memory, under=()):
    return [(spell(child.labels), child.count) for child in memory.namespaces(under)]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.text('%.*/["\0 2E6Ca张') | st.sampled_from(ESCAPES), max_size=5))
def test_any_text_survives_as_a_label(labels):
    assert to_namespace(to_path(labels)) == labels
    assert labels_of(spell(labels)) == labels


def test_users_with_similar_names_see_only_their_own(memory_of):
    for number, user in enumerate(AWKWARD_USERS):
        memory_of(user).put(["users", user, "notes"], "seat", {"number": number})
    for number, user in enumerate(AWKWARD_USERS):
        own = memory_of(user)
        for namespace in ([], ["users"], ["users", user]):
            for found in (own.page(namespace), own.search(namespace, "seat")):
                assert [(item.namespace[1], item.value) for item in found.items] == [(user, {"number": number})]
        assert [child.labels for child in own.namespaces("users")] == [["users", user]]


@pytest.mark.parametrize(
    "attempt",
    [
        lambda memory: memory.get("users/bob", "k"),
        lambda memory: memory.page("users/bob"),
        lambda memory: memory.count("users/bob"),
        lambda memory: memory.search("users/bob", "k"),
        lambda memory: memory.namespaces("users/bob"),
        lambda memory: memory.put("users/bob", "k", 2),
        lambda memory: memory.put("users", "k", 2),
        lambda memory: memory.delete("users/bob", "k"),
        lambda memory: memory.restore("users/bob", "k", 1),
        lambda memory: memory.revert("users/bob", "k"),
        lambda memory: memory.versions("users/bob", "k"),
        lambda memory: memory.readers("users/bob", "k"),
        lambda memory: memory.deleted("users/bob"),
        lambda memory: memory.export("users/bob"),
        lambda memory: memory.import_file(b'{"namespace": "users/bob", "key": "k", "value": 2}'),
        lambda memory: memory.forget("bob"),
        lambda memory: memory.reindex(afresh=True),
    ],
)
@on_one_database
def test_another_users_memories_are_refused(memory_of, attempt):
    memory_of("bob").put("users/bob", "k", 1)
    with pytest.raises(Forbidden):
        attempt(memory_of("ann"))
    assert memory_of("bob").get("users/bob", "k").value == {"value": 1}


def test_namespaces_outside_users_are_shared_and_the_administrator_sees_all(memory, memory_of):
    memory_of("bob").put("users/bob/notes", "private", 1)
    memory_of("bob").put("team/faq", "shared", 2)
    memory_of("ann").put("users/ann", "mine", 3)
    assert keys(memory_of("ann").page()) == ["mine", "shared"]
    assert tree(memory_of("ann")) == [("users", 1), ("team", 1)]
    assert tree(memory) == [("users", 2), ("team", 1)]
    memory_of("bob").delete("users/bob/notes", "private")
    memory_of("bob").delete("team/faq", "shared")
    assert [deletion.key for deletion in memory_of("ann").deleted()] == ["shared"]


def test_pages_counts_and_search_follow_any_sequence_of_changes(memory, memory_db):
    dice, expected = random.Random(7), {}
    namespaces = ["a", "a/b", "a/b/c", "a/bc", "ab", "users/x", "users/x/y"]
    for _ in range(300):
        name = (dice.choice(namespaces), dice.choice("pqr"))
        if expected.pop(name, None) and dice.random() < 0.7:
            memory.delete(*name)
        else:
            expected[name] = dice.choice(["tea", "coffee"])
            memory.put(*name, expected[name])
        top = dice.choice(namespaces)
        inside = [name for name in reversed(expected) if f"{name[0]}/".startswith(f"{top}/")]
        page = memory.page(top, limit=3, offset=1)
        assert ([(spell(item.namespace), item.key) for item in page.items], page.total) == (inside[1:4], len(inside))
        found = {(spell(item.namespace), item.key) for item in memory.search(top, "tea", limit=50).items}
        assert found == {name for name in inside if expected[name] == "tea"}
    for name in expected:
        memory.delete(*name)
    for table in ("memory_index", "memory_words", "memory_members", "memory_namespaces", "store"):
        assert memory_db.rows(f"SELECT * FROM {table}") == []


@pytest.mark.parametrize(
    ("written", "found"),
    [
        ('{"m": {"a": 1}}', ["nested"]),
        ('{"t": ["a"]}', ["nested"]),
        ("m.a = 1", ["nested"]),
        ("n > 99", ["big"]),
        ('{"n": {"$gte": 9, "$lt": 100}}', ["small"]),
        ("城市=北京", ["small"]),
        ("n = true", []),
        ('{"m": {"a": true}}', []),
        ("n != 9", ["one", "big", "nested"]),
    ],
)
@on_one_database
def test_a_filter_tests_the_fields_of_values(memory, written, found):
    memory.put("x", "nested", {"m": {"a": 1}, "t": ["a"]})
    memory.put("x", "small", {"n": 9, "城市": "北京"})
    memory.put("x", "big", {"n": 100})
    memory.put("x", "one", {"n": 1})
    assert keys(memory.page(where=parse_filter(written))) == found
    assert set(keys(memory.search("x", "nested small big one", where=parse_filter(written)))) == set(found)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda memory: memory.put("", "k", 1), "needs a namespace"),
        (lambda memory: memory.put("a", " ", 1), "not blank"),
        (lambda memory: memory.put("a", "k" * 1001, 1), "limit is 1,000"),
        (lambda memory: memory.put("a/" * 17, "k", 1), "limit is 16"),
        (lambda memory: memory.put("\ud800", "k", 1), "not valid Unicode"),
        (lambda memory: memory.put("a", "k", "x" * 1_000_000), "limit is 1,000,000"),
        (lambda memory: memory.put("a", "k", "a\0"), "NUL"),
        (lambda memory: memory.put("a", "k", float("nan")), "nan"),
        (lambda memory: memory.put("a", "k", 1, expires_at=1), "future"),
        (lambda memory: memory.put("a", "k", 1, expires_at=1e300), "100 years"),
        (lambda memory: memory.page("[1]"), "must be text"),
        (lambda memory: memory.page(limit=0), "from 1 to"),
        (lambda memory: memory.page(where={"n": {"$gtt": 1}}), "did you mean '\\$gt'"),
        (lambda memory: parse_filter("Paris"), "city = Paris"),
        (lambda memory: memory.search("a", " "), "empty"),
    ],
)
@on_one_database
def test_bad_input_is_refused_with_the_reason(memory, attempt, message):
    with pytest.raises(InvalidValue, match=message):
        attempt(memory)
    assert memory.count() == 0


def test_a_value_comes_back_as_it_was_written(memory):
    value = {"zebra": 1e100, "a": [1.0, 1e22, 1.234567890123e18, -0.0, 5e-324, 2**63 - 1], "text": "\\u0000"}
    memory.put(["a\0b"], "k", value)
    assert repr(memory.get(["a\0b"], "k").value) == repr(value)
    assert [change.action for change in memory.versions(["a\0b"], "k")] == ["write"]


def test_a_misspelt_key_gets_the_nearest_one(memory):
    memory.put("a", "seating", 1)
    with pytest.raises(NotFound, match="did you mean 'seating'"):
        memory.get("a", "seeting")


def test_an_edit_of_a_stale_copy_is_refused(memory):
    first = memory.put("a", "k", 1, expect=NEW)
    second = memory.put("a", "k", 2, expect=first.version)
    for stale in (NEW, first.version):
        with pytest.raises(Conflict):
            memory.put("a", "k", 3, expect=stale)
    assert memory.get("a", "k") == second
    assert second.created_at == first.created_at < second.updated_at


def test_a_deletion_can_be_undone_and_any_earlier_value_restored(memory):
    berlin = memory.put("a", "city", "Berlin")
    paris = memory.put("a", "city", "Paris", expires_at=time.time() + 60)
    memory.delete("a", "city")
    assert [deletion.key for deletion in memory.deleted()] == ["city"]
    back = memory.restore("a", "city")
    assert (back.value, back.expires_at, memory.deleted()) == (paris.value, paris.expires_at, [])
    with pytest.raises(Conflict, match="not deleted"):
        memory.restore("a", "city")
    with pytest.raises(NotFound):
        memory.restore("a", "other", berlin.version)
    assert memory.restore("a", "city", berlin.version).value == berlin.value
    assert [change.action for change in memory.versions("a", "city")] == [
        *("restore", "restore", "delete", "write", "write")
    ]


@pytest.mark.parametrize(
    "look", [lambda memory: memory.page().items, lambda memory: memory.search("a", "code").items, MemoryService.count]
)
def test_an_expired_memory_is_gone_at_the_next_look(memory, memory_db, travel, look):
    memory.put("a", "code", "1234", expires_at=time.time() + 60)
    assert look(memory)
    travel(61)
    assert not look(memory)
    assert memory_db.store.get(("a",), "code") is None
    assert [deletion.action for deletion in memory.deleted()] == ["expire"]
    assert memory.restore("a", "code").expires_at is None


def test_langgraphs_store_is_the_truth(memory, memory_db):
    memory_db.store.put(("old",), "before", {"n": 0})
    assert keys(memory.page()) == ["before"]
    memory.put("users/a.b", "ours", {"n": 1})
    assert memory_db.store.get(("users", "a%2Eb"), "ours").value == {"n": 1}

    memory_db.store.put(("users", "a%2Eb"), "ours", {"n": 2})
    memory_db.store.delete(("old",), "before")
    assert [item.value for item in memory.page().items] == [{"n": 2}]
    assert [change.action for change in memory.versions("users/a.b", "ours")] == ["outside", "write"]

    memory_db.store.put(("new",), "theirs", {"drink": "tea"})
    assert memory.reindex().adopted == 1
    assert keys(memory.search("", "tea")) == ["theirs"]


def test_a_label_that_another_program_left_unescaped_can_still_be_opened(memory, memory_db):
    memory_db.store.put(("sale", "50%", "a*b"), "k", {"n": 1})
    (listed,) = memory.page().items
    assert listed.namespace == ["sale", "50%", "a*b"]
    assert memory.get(listed.namespace, "k") == listed


@pytest.mark.parametrize("dies_in", ["store", "index"])
def test_a_write_cut_short_is_finished_by_the_next_reader(memory, memory_db, monkeypatch, dies_in):
    def die(*arguments, **options):
        raise KeyboardInterrupt

    memory.put("a", "k", "old")
    with monkeypatch.context() as patch:
        patch.setattr(*((Index, "apply") if dies_in == "index" else ("langgraph.store.base.PutOp",)), die)
        with pytest.raises(KeyboardInterrupt):
            memory.put("a", "k", "new")
    assert keys(memory.search("a", "new")) == ["k"]
    assert memory_db.store.get(("a",), "k").value == {"value": "new"}
    assert [change.action for change in memory.versions("a", "k")] == ["write", "write"]


def test_writers_on_separate_connections_lose_nothing(shared_db):
    databases = [connect(shared_db) for _ in range(4)]

    def write(number):
        memory = MemoryService(databases[number % 4], "local")
        memory.put("a/b", f"own {number}", number)
        memory.put("a/b", "contested", number)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(24)))
    memory = MemoryService(databases[0], "local")
    assert memory.count("a") == len(memory.page().items) == 25
    assert [change.action for change in memory.versions("a/b", "contested")] == ["write"] * 24
    for db in databases:
        db.close()
