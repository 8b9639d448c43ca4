import pytest

from branchline.graph.models.thinking import ThinkingFilter


@pytest.mark.parametrize(
    ("text", "answer", "reasoning"),
    [
        ("<think>Spam? <b>No</b></think>\n\ngenuine", "genuine", "Spam? <b>No</b>"),
        ("\n<think>\n\n</think>\n\nHi", "Hi", ""),
        ("A\n<think>hm</think>and\n<think> so</think>B", "A\nand\nB", "hm so"),
        *(
            (text, text, "")
            for text in (
                "It wraps its reasoning in a <think> tag.",
                'Find the closing </think> tag, or "</think>".',
                "```xml\n<think>plan</think>\n```",
                '{"o": "Qwen emits <think>steps</think> first"}',
                "The tags are:\n<think>, and its end",
            )
        ),
        ("Write `<think>` and `</think>`.", "Write `<think>` and `</think>`.", ""),
        ("1 < 2 <th", "1 < 2 <th", ""),
    ],
)
def test_however_the_text_is_split_people_see_only_the_answer(text, answer, reasoning):
    for width in range(1, len(text) + 1):
        thinking = ThinkingFilter()
        shown = "".join(thinking.add(text[at : at + width]) for at in range(0, len(text), width)) + thinking.finish()
        assert (shown.strip(), thinking.answer, thinking.reasoning) == (answer, answer, reasoning)


def test_a_block_that_the_chat_template_opened():
    thinking = ThinkingFilter()
    for piece in ('Is it "spam"', "</think>", "\n\ngenuine"):
        thinking.add(piece)
    assert (thinking.answer, thinking.reasoning) == ("genuine", 'Is it "spam"')
