"""Numbers written as text, fractions and nulls, in an exported module."""

import pytest


@pytest.mark.parametrize(("room", "pauses"), [("101", 1), ("103", 0)])
def test_a_number_as_text_does_not_skip_an_approval(exported, room, pauses):
    plain = exported("""
tools: {book: {args: {room: any}, result: booked, approval: {if: "args.room in [101, 102]"}}}
nodes: {go: {type: tool, tool: book, args: {room: "{{ input }}"}}}
""")
    assert len(plain.act(room).pauses) == pauses


def test_null_leaves_a_field_empty_and_adds_nothing_to_a_reducer(exported):
    plain = exported("""
state:
  words: {type: integer, default: null}
  spent: {type: number, default: null, reducer: add}
  tags: {type: list, reducer: append}
nodes:
  one: {type: set, values: {words: 5, spent: 1.1}, next: two}
  two: {type: set, values: {spent: null}, next: form}
  form: {type: ask, fields: {words: integer, spent: number, tags: {default: null}}}
""")
    state = plain.act("go").act({"type": "answer", "args": {"words": None, "spent": 2.2}}).state
    assert (state["words"], state["spent"], state["tags"]) == (None, 3.3, [])


def test_model_options_are_sent_and_thinking_stays_out_of_the_state(exported, model, monkeypatch):
    monkeypatch.setenv("OPENAI_MODEL", "any")
    model.replies += ['<think>hm</think>```json\n{"route": "judge"}\n```', "<think>hm</think>\ngenuine"]
    plain = exported("""
state: {verdict: string}
nodes:
  pick: {type: router, system: Be fair., prompt: "About {{ input }}", temperature: 0, routes: {judge: always}}
  judge: {type: llm, max_tokens: 9, output: verdict}
""")
    assert plain.act("tea").state["verdict"] == "genuine"
    routing, judging = model.requests
    system, prompt = (message["content"] for message in routing["messages"])
    assert (system[:8], prompt, routing["temperature"]) == ("Be fair.", "About tea", 0)
    assert judging["max_completion_tokens"] == 9
    assert any(note.startswith("Allowances for models") for note in plain.notes)
