import json
import sys
from importlib.util import find_spec

import pytest

from branchline.errors import ModelError
from branchline.graph.memories import Origin
from branchline.service.memory import rank_by_keywords_only
from branchline.service.memory.embeddings import LocalModel
from support.model_server import ModelServer
from support.running_app import require

STEP = Origin("thread", "main", "checkpoint", "load", "task")
NOTES = {
    "n1": "I am allergic to peanuts",
    "n2": "I always book a window seat on planes",
    "n3": "My daughter plays the violin",
    "n4": "我喜欢靠窗的座位",
    "n5": "我对花生过敏",
    "n6": "Café near the Zürich office",
}


def keys(found):
    return [item.key for item in found.items]


def fill(memory, notes, namespace="notes"):
    lines = [json.dumps({"key": key, "value": value}) for key, value in notes.items()]
    memory.import_file("\n".join(lines).encode(), into=namespace)


@pytest.fixture
def server(monkeypatch):
    """Embeds a text as whether it is about food, about travel, or neither."""
    topics = [("peanuts", "snack"), ("planes", "flight")]
    with ModelServer() as server:
        server.embed = lambda text: [*(float(any(word in text for word in topic)) for topic in topics), 0.1]
        for name, value in (server.env | {"BRANCHLINE_EMBEDDING_MODEL": "first"}).items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("which seats do I like?", "n2"),
        ("BOOKING", "n2"),
        ("peanut allergy", "n1"),
        ("我想要什么座位？", "n4"),
        ("窗", "n4"),
        ("他对什么过敏", "n5"),
        ("cafe zurich", "n6"),
        ("ｖｉｏｌｉｎ", "n3"),
        ("n3", "n3"),
        ('violin\' OR "1"=1; -- %', "n3"),
    ],
)
def test_keywords_rank_the_right_memory_first(memory, query, best):
    fill(memory, NOTES)
    found = memory.search("notes", query)
    assert (found.method, found.items[0].key, found.items[0].value) == ("keywords", best, {"value": NOTES[best]})


def test_a_changed_memory_is_no_longer_found_by_its_old_words(memory):
    memory.put("a", "city", "Berlin")
    memory.put("a", "city", "Paris")
    assert (keys(memory.search("a", "Berlin")), keys(memory.search("a", "Paris"))) == ([], ["city"])


def test_the_one_old_memory_with_both_common_words_is_found_first(memory):
    fill(memory, {"both": "red wine"} | {f"k{n}": ("red car", "white wine")[n % 2] for n in range(900)})
    assert memory.search("notes", "red wine").items[0].key == "both"
    assert len(memory.search("notes", "car", limit=1000).items) == 450


def test_recall_puts_matches_first_and_then_the_newest(memory):
    fill(memory, NOTES)
    assert [key for key, _ in memory.find(["notes"], "peanuts", 3, STEP)] == ["n1", "n6", "n5"]
    assert [key for key, _ in memory.find(["notes"], None, 2, STEP)] == ["n6", "n5"]


def test_the_configured_server_ranks_by_meaning_and_embeds_each_memory_once(memory, memory_of, server):
    fill(memory, NOTES)
    memory.put("users/bob", "secret", "peanuts")
    assert server.embedded == []
    found = memory_of("ann").search("", "a snack")
    assert (found.method, found.items[0].key) == ("meaning", "n1")
    assert "secret" not in keys(found) and "first" in found.model
    assert memory.find(["notes"], "my flight", 1, STEP) == [("n2", {"value": NOTES["n2"]})]
    assert len(server.embedded) == len(NOTES) + 2
    assert memory.search("notes", "a snack", keywords=True).items == []


def test_a_changed_memory_is_no_longer_scored_by_its_old_meaning(memory, server):
    memory.put("a", "note", "peanuts")
    assert memory.search("a", "snack").items[0].score == pytest.approx(1)
    memory.put("a", "note", "planes")
    assert memory.search("a", "snack").items[0].score < 0.1


def test_a_new_model_reindexes_with_progress_and_carries_on_after_a_break(memory, memory_db, server, monkeypatch):
    def vectors():
        rows = memory_db.rows("SELECT count(*) AS n FROM memory_vectors GROUP BY model ORDER BY n")
        return [row["n"] for row in rows]

    def stop(done, total):
        if done:
            raise KeyboardInterrupt

    fill(memory, NOTES | {f"k{n}": n for n in range(94)})
    before = memory.export()
    assert memory.reindex().embedded == 100
    monkeypatch.setenv("BRANCHLINE_EMBEDDING_MODEL", "second")
    with pytest.raises(KeyboardInterrupt):
        memory.reindex(progress=stop)
    assert vectors() == [64, 100]
    seen = []
    memory.reindex(progress=lambda *step: seen.append(step))
    assert (seen, vectors(), memory.export()) == ([(0, 36), (36, 36)], [100], before)
    assert (memory.reindex().embedded, memory.reindex(afresh=True).embedded) == (0, 100)


def test_a_model_that_changes_size_under_one_name_still_searches(memory, server):
    fill(memory, NOTES)
    memory.search("notes", "snack")
    small = server.embed
    server.embed = lambda text: [*small(text), 0.0, 0.0]
    assert memory.search("notes", "snack").items[0].key == "n1"


@pytest.mark.parametrize("shared_db", ["postgres"], indirect=True)
def test_pgvector_takes_over_once_installed_and_ranks_the_same(memory, memory_of, memory_db, server):
    if not memory_db.row("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"):
        pytest.skip("needs a PostgreSQL with pgvector")

    def scores():
        return {item.key: item.score for item in memory_of("ann").search("", "a snack").items}

    fill(memory, NOTES)
    memory.put("users/bob", "secret", "peanuts")
    memory.put("users/ann", "mine", "planes")
    plain, embedded = scores(), len(server.embedded)
    memory_db.execute("CREATE EXTENSION vector")
    assert list(scores()) == list(plain) and scores() == pytest.approx(plain, abs=1e-6)
    assert server.embedded[embedded:] == ["a snack"] * 2
    memory.put("notes", "n1", "planes")
    assert scores()["n1"] < 0.1
    memory.forget("ann")
    assert len(memory_db.rows("SELECT version FROM memory_pgvectors")) == len(NOTES)


def test_a_database_kept_offline_never_calls_the_embedding_server(memory, memory_db, server):
    fill(memory, NOTES)
    rank_by_keywords_only(memory_db)
    assert (memory.find(["notes"], "violin", 1, STEP)[0][0], server.embedded) == ("n3", [])


def test_a_failing_embedding_server_is_an_error_for_search_but_not_for_writes(memory, server):
    server.key = "another key"
    memory.put("a", "k", "peanuts")
    with pytest.raises(ModelError, match="key"):
        memory.search("a", "peanuts")


def test_forgetting_a_user_leaves_no_row_about_them(memory, memory_of, memory_db, server):
    ann = memory_of("ann.lee")
    ann.put("users/ann.lee/notes", "allergy", "peanuts")
    ann.put("users/ann.lee/notes", "allergy", "peanuts and kiwi")
    ann.put("users/ann.lee", "gone", "kiwi")
    ann.delete("users/ann.lee", "gone")
    ann.put("team", "rule", "planes")
    ann.find([], "snack", 5, STEP)
    memory_db.store.put(("users", "ann%2Elee", "raw"), "unindexed", {"fruit": "kiwi"})
    memory.put("users/ann.lee2", "kept", 1)

    assert ann.forget("ann.lee") == 2
    tables = ("versions", "reads", "index", "namespaces", "words")
    left = str([memory_db.rows(f"SELECT * FROM {table}") for table in ("store", *(f"memory_{t}" for t in tables))])
    assert not [word for word in ("peanut", "kiwi", "allerg", "ann.lee", "Elee'", "Elee.") if word in left]
    assert len(memory_db.rows("SELECT * FROM memory_vectors")) == 1
    assert (keys(memory.page()), memory.deleted()) == (["kept", "rule"], [])


@pytest.mark.parametrize("shared_db", ["sqlite"], indirect=True)
class TestTheRealLocalModel:
    @pytest.fixture(autouse=True)
    def local_model(self, monkeypatch, shared_db):
        require(find_spec("onnxruntime"), "the embeddings extra")
        monkeypatch.setenv("BRANCHLINE_EMBEDDING_MODEL", "local")

    @pytest.mark.parametrize(
        ("query", "best"),
        [("food that makes me ill", "n1"), ("where to sit when flying", "n2"), ("musical children", "n3")],
    )
    def test_finds_a_memory_that_shares_no_word_with_the_query(self, memory, query, best):
        fill(memory, NOTES)
        assert best not in keys(memory.search("notes", query, keywords=True))
        found = memory.search("notes", query)
        assert (found.method, found.items[0].key) == ("meaning", best)

    def test_leaves_chinese_to_keywords_and_says_so(self, memory):
        fill(memory, NOTES)
        found = memory.search("notes", "我想要什么座位？")
        assert (found.method, found.items[0].key) == ("keywords", "n4")

    def test_a_folder_without_a_model_is_named(self, tmp_path):
        with pytest.raises(ModelError, match=r"has no tokenizer\.json"):
            LocalModel(str(tmp_path))
        for name in ("tokenizer.json", "model.onnx"):
            (tmp_path / name).write_text("junk")
        with pytest.raises(ModelError, match="cannot load"):
            LocalModel(str(tmp_path))


def test_a_local_model_without_the_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ModelError, match=r'pip install "\.\[embeddings\]"'):
        LocalModel("any")
