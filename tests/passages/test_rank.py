import pytest

from tests.render.calls import page
from webpith.passages.choose import best_of, choose
from webpith.passages.rank import rank
from webpith.passages.terms import query_terms, terms

# A question, the paragraph that answers it in other forms of its words, and two that do not.
LANGUAGES = {
    "arabic": (
        "ما هي مكتبة اسكندرية؟",
        "اشتهرت بالمَكْتَبات القديمة مدينةُ الإسكندرية.",
        "ما زالت الأنهار هي مصدر الماء في البلاد.",
        "يزرع الفلاحون القمح في الشتاء.",
    ),
    "hindi": (
        "लड़कियों की किताब कहाँ है?",
        "लड़की ने किताबें मेज़ पर रखीं।",
        "नदी कहाँ से निकलती है, यह कोई नहीं जानता।",
        "किसान खेत में काम करते हैं।",
    ),
    "thai": (
        "เมืองหลวงของประเทศชื่ออะไร",
        "กรุงเทพเป็นเมืองหลวงที่ใหญ่ที่สุด",
        "ไม่มีอะไรอยู่ในกล่องใบนั้น",
        "ชาวนาปลูกข้าวในฤดูฝน",
    ),
    "greek": (
        "Πότε χτίστηκε ο ΝΑΟΣ;",
        "Η κατασκευή του ναού κράτησε δέκα χρόνια.",
        "Κανείς δεν ξέρει πότε θα βρέξει.",
        "Οι αγρότες σπέρνουν σιτάρι.",
    ),
    "turkish": (
        "istanbul kütüphanesi nerede?",
        "İSTANBUL'un kütüphaneleri bu yakada ve bir tepede durur.",
        "Nerede olduğunu bir kişi bile bilmiyor ve sormuyor.",
        "Çiftçiler bu yıl için buğday ekti.",
    ),
    "vietnamese": (
        "thu do Ha Noi",
        "Hà Nội là thủ đô của Việt Nam.",
        "Những con sông này chảy ra biển.",
        "Nông dân trồng lúa trong mùa mưa.",
    ),
    "japanese": (
        "設定ファイルはどこですか",
        "設定ファイルはホームにあります。",
        "雨がどこかで降る。",
        "米を育てる。",
    ),
    "korean": (
        "수도는 어디입니까",
        "서울이 한국의 수도이다.",
        "강물이 바다로 흐른다.",
        "농부가 쌀을 심는다.",
    ),
    "german": (
        "Wie lang ist die Brücke?",
        "Die Eisenbahnbrücke misst 300 Meter.",
        "Wie der Fluss heißt, ist nicht bekannt.",
        "Die Bauern säen im Herbst.",
    ),
    "names": ("user name", "Call getUserName first.", "Rivers flow to the sea.", "Farmers sow wheat."),
    "words": ("maxRetries", "Set max\\_retries to 3.", "The max is 9.", "Farmers sow wheat."),
    "typing slip": ("configuraton", "The configuration is read once.", "Rivers flow.", "Farmers sow wheat."),
    "keyword": ("what does `with` do", "Use with to close it.", "What rivers do is flow.", "Farmers sow."),
}


def best(ranking):
    passage = ranking.passages[ranking.order[ranking.relevance.index(1.0)]]
    return ranking.documents[0].markdown[passage.start : passage.end]


@pytest.mark.parametrize("name", LANGUAGES)
def test_a_question_finds_other_forms_of_its_words(name):
    question, wanted, decoy, other = LANGUAGES[name]
    assert best(rank([page("\n\n".join([decoy, other, other, wanted, other]))], question)) == wanted


@pytest.mark.parametrize("name", ["arabic", "hindi", "thai", "greek", "japanese", "names", "words"])
def test_the_terms_for_an_index_meet_those_of_the_question(name):
    question, wanted, _, other = LANGUAGES[name]
    asked = set(query_terms(question))
    assert len(asked & set(terms(wanted))) > len(asked & set(terms(other)))


@pytest.mark.parametrize("query", ["what is the zebra", "", "?!", "量子力学", "example"])
def test_function_words_stray_letters_and_link_addresses_are_no_match(query):
    text = "What is the algebra of [sets](https://example.org/a)? 力是矢量。"
    assert rank([page(text)], query).order == []


def test_a_heading_lends_its_words_to_its_section():
    text = "# Retries\n\nThe default is 3.\n\n# Timeouts\n\nThe default is 30.\n\n# Proxies\n\nNo default."
    assert best(rank([page(text)], "default timeout")) == "The default is 30."


SAID = "The pool keeps at most 20 idle connections open for each of the hosts that it has talked to."


def test_what_another_document_already_said_is_left_out_unless_it_disagrees():
    copies = [SAID, SAID.replace("The pool", "Also, the pool"), SAID.replace("20", "50")]
    ranking = rank(list(map(page, copies)), "idle connections", weights=[1, 0.9, 0.9])
    assert [len(found) for found in choose(ranking, 1000).excerpts] == [1, 0, 1]


def test_a_text_is_cut_to_what_matters_with_its_gaps_marked():
    filler = "Rivers flow down to the sea all year. " * 20
    assert best_of(page(f"{filler}{SAID} {filler}"), "idle connections", 110) == f"… {SAID} …"
    assert best_of(page(filler), "idle connections", 110) is None
