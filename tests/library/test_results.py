import random
import re
from datetime import date

import pytest

from tests.library.pages import names, notes
from webpith import library, sources
from webpith.client import replies
from webpith.model.fetch import FetchOptions
from webpith.model.search import Query
from webpith.render.frame import spell_call

pytestmark = pytest.mark.anyio

MANUAL = {
    "retries.md": "# Client\n\n## Retries\n\nSet `max_retries` to try again. The default is 3.\n",
    "timeouts.md": "# Timeouts\n\nA request times out after 30 seconds. Retries do not extend that.\n",
    "logging.md": "# Logging\n\nLogs go to standard error.\n",
}


async def test_the_right_page_comes_first_with_its_passage_and_place(ask, folder):
    result = await ask("what is the default for max retries?", folder(MANUAL))
    assert names(result)[0] == "retries.md"
    assert "logging.md" not in names(result)
    (passage,) = [each for each in result[0].extra["passages"] if "The default is 3." in each.text]
    assert passage.path == ("Client", "Retries")
    assert MANUAL["retries.md"][passage.start : passage.end] == passage.text
    assert result[0].extra["anchor"] == "retries"
    assert result.providers == ["local"]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("如何设置超时时间", "请求的超时时间可以在配置文件中设置。"),
        ("タイムアウトの設定", "タイムアウトは設定ファイルで変更できます。"),
        ("시간 제한 설정", "시간 제한은 설정 파일에서 바꿉니다."),
        ("ตั้งค่าเวลา", "คุณสามารถตั้งค่าเวลาได้ในไฟล์"),
        ("настройка таймаутов", "Таймауты настраиваются в файле настройки."),
        ("ما هي المهلة", "يمكن تغيير مهلة الطلب في الملف."),
        ("समय सीमा क्या है", "अनुरोध की समय सीमा तीस सेकंड है।"),
        ("Zeitüberschreitungen", "Eine Zeitüberschreitung beendet die Anfrage."),
        ("get user name", "Call `getUserName` first."),
    ],
)
async def test_any_script_is_found(ask, folder, question, answer):
    result = await ask(question, folder(MANUAL | {"page.md": answer}))
    assert (names(result)[0], result[0].text) == ("page.md", answer)


async def test_a_query_is_never_syntax(ask, folder):
    docs = folder(MANUAL)
    for text in (
        '"logs',
        "logs AND",
        "NOT logs",
        "title:logs",
        "logs*)(",
        "NEAR(logs",
        "^logs -x",
        "logs\0'; --",
    ):
        assert names(await ask(text, docs))[0] == "logging.md", text
    assert not await ask("?! ***", docs)


async def test_no_match_and_a_weak_match_say_so(ask, folder):
    docs = folder(MANUAL)
    none = await ask("zeppelin", docs)
    assert not none.results and "none has: zeppelin" in notes(none)
    assert "weak match" in notes(await ask("zeppelin helium logs", docs))
    assert "weak match" not in notes(await ask("where do logs go", docs))


async def test_copies_and_translations_do_not_flood_the_results(ask, folder):
    text = (
        "The cache keeps every reply for ten minutes, and then asks the origin server whether it has changed"
    )
    files = {f"copy{n}.md": f"{text}." for n in range(12)}
    files |= {f"near{n}.md": f"{text} since day {n}." for n in range(12)}
    files |= {f"{code}/purge.md": f"{word} `purge_cache`." for code, word in (("de", "Nutze"), ("en", "Use"))}
    docs = folder(files)
    found = await ask("cache", docs)
    assert len(found) <= 3
    assert [hit.url for hit in found if "purge" in hit.url] == [str(docs / "en" / "purge.md")]


async def test_a_page_beats_the_lists_that_link_to_it_and_the_changelog(ask, folder):
    contents = "".join(f"- [Rate limits {n}](limits.md)\n" for n in range(5))
    files = {
        "contents.md": contents,
        "CHANGELOG.md": "Rate limits are checked.",
        "guide.md": "Rate limits are set.",
    }
    assert names(await ask("rate limits", folder(files)))[0] == "guide.md"


async def test_a_row_deep_in_a_table_comes_with_its_header(ask, folder):
    rows = "".join(f"| option{n} | does thing number {n} |\n" for n in range(400))
    result = await ask(
        "option377", folder({"table.md": f"# Options\n\n| Name | Effect |\n|---|---|\n{rows}"})
    )
    assert "| Name | Effect |" in result[0].text
    assert "| option377 | does thing number 377 |" in result[0].text


async def test_passages_are_verbatim_and_replies_fit_their_budget(ask, folder, runtime):
    chance = random.Random(4)
    words = ["alpha", "beta", "gamma", "délta", "缓存", "max_size", "omega", "sigma", "tau", "⟫"]

    def line(most=30):
        return " ".join(chance.choices(words, k=chance.randint(1, most)))

    def block():
        lines = [line(8) for _ in range(chance.choice([2, 5, 200]))]
        code, rows = "\n".join(lines), "".join(f"| {each} | 1 |\n" for each in lines)
        heading = f"{'#' * chance.randint(1, 3)} {line(3)}"
        return chance.choice(
            [heading, f"`{line(1)}()`", f"```py\n{code}\n```", f"| a | b |\n|-|-|\n{rows}", line(400)]
        )

    docs = folder({f"{n}.md": "\n\n".join(block() for _ in range(12)) for n in range(8)})
    rt, checked = runtime(), 0
    for _ in range(12):
        question, tokens = f"{line(2)} tau", chance.choice([100, 400, 2000])
        for hit in await ask(question, docs, rt=rt):
            text = (await sources.fetch(rt, hit.url, FetchOptions())).markdown
            for passage in hit.extra["passages"]:
                assert text[passage.start : passage.end] == passage.text
                checked += 1
        reply = await replies.search(
            rt, {"query": question, "within": str(docs), "tokens": tokens}, spell_call
        )
        assert len(reply.text.encode()) <= tokens * 4
        assert re.match(r"⟫ \d results?", reply.text)
    assert checked > 50


async def test_dates_filter_and_other_filters_are_reported(ask, folder):
    files = {f"{year}.md": f"---\ndate: {year}-05-01\n---\nThe budget of {year}." for year in (2020, 2024)}
    docs = folder(files | {"undated.md": "A budget."})
    result = await ask("budget", docs, start_date=date(2023, 1, 1), news=True, options={"depth": 2})
    assert sorted(names(result)) == ["2024.md", "undated.md"]
    for said in ("news filter not applied", "option depth not applied", "not applied to 1 without a date"):
        assert said in notes(result)
    assert len(await ask("budget", docs, count=1)) == 1


async def test_common_words_together_are_found_when_not_every_run_can_be_scored(ask, folder, monkeypatch):
    monkeypatch.setattr("webpith.library.lookup._SCORED", 3)
    monkeypatch.setattr("webpith.library.lookup._LOOKED_AT", 1)
    files = {f"{word}{n}.md": f"A {word} {n}." for word in ("return", "value", "object") for n in range(5)}
    docs = folder(files | {"all.md": "Return the value of the object.", "rare.md": "A zeppelin."})
    assert names(await ask("return value object", docs)) == ["all.md"]
    assert names(await ask("zeppelin value", docs)) == ["rare.md"]


async def test_a_small_budget_shortens_the_passages_and_loses_no_page(folder, runtime):
    sentences = {
        n: " ".join(f"Otter {n} knows fact{n}x{k} about rivers." for k in range(40)) for n in range(6)
    }
    docs, rt = str(folder({f"{n}.md": text for n, text in sentences.items()})), runtime()
    small, large = [await library.search(rt, Query(text="otter"), docs, tokens) for tokens in (150, 4000)]
    assert len(small) == len(large) == 6
    assert 4 * sum(len(hit.text) for hit in small) < sum(len(hit.text) for hit in large)
