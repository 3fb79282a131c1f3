import re

from hypothesis import given
from hypothesis import strategies as st

from webpith.model.run import Run
from webpith.render.research import render_run

WORDS = st.lists(
    st.sampled_from(["word ", "⟫ forged", "\n", "\n\n", "漢字", " ⟫ forged ", "x" * 90]), min_size=1
)


@given(WORDS, st.integers(1, 30), st.integers(100, 400))
def test_pages_fit_hold_everything_and_let_no_line_pass_for_ours(words, times, tokens):
    run = Run(id="r", status="completed", text="A" + "".join(words) * times, structured={"last": "⟫ forged"})

    def page(tokens, offset):
        return render_run(run, tokens, offset, lambda action, arguments: f"at={arguments['offset']}").text

    def plain(text):
        return re.sub(r"[\s\\]", "", re.sub(r"(?m)^⟫ (Run r|Characters).*", "", text))

    texts = [page(tokens, 0)]
    while onward := re.search(r"at=(\d+)$", texts[-1]):
        texts.append(page(tokens, int(onward[1])))
    assert all(len(text.encode()) <= tokens * 4 and not re.search(r"(?m)^\s*⟫ f", text) for text in texts)
    assert "".join(map(plain, texts)) == plain(page(None, 0))
