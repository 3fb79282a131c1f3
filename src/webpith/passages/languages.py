"""The words of a language that say nothing of a question's subject, and telling languages apart by them."""

from collections import Counter
from collections.abc import Iterable

# Question words matter most here: a page seldom holds them, so rarity alone would rate them highly.
# The keys are the names of Snowball's stemmers, but for Vietnamese, which needs none.
_LATIN = {
    "english": """the of and to in a an is are was were be been being am it its this that these those for on
        with as by at from or i me my we our you your he his she her they their them there do does did can
        could should would will may might must has have had what which who whom whose when where why how
        many much about into than then so if some any such s t please tell""",
    "german": """der die das den dem des ein eine einer eines einem einen und oder in im an am auf aus bei
        mit nach von vom zu zum zur für über ist sind war waren wird werden wurde wurden hat haben hatte es
        ich man sie er sich als dass kann was wer wen wem wessen wann wo warum wie viel viele welche welcher
        welches welchem welchen wodurch womit wofür worauf woher""",
    "french": """le la les l un une des de du d et ou à au aux en dans sur pour par avec est sont était été a
        ont ce cette ces il elle ils je on se s ne que qu qui quoi quel quelle quels quelles quand où
        comment pourquoi combien""",
    "spanish": """el la los las un una de del y o a al en con por para es son era fue fueron ha han se su sus
        lo que como qué quién quiénes cuál cuáles cuándo dónde cómo cuánto cuánta cuántos cuántas""",
    "portuguese": """o a os as um uma de do da dos das e ou em no na nos nas ao com por para é são foi foram
        se seu sua não que quem qual quais quando onde como quanto quanta quantos quantas""",
    "italian": """il lo la i gli le l un una di del della dei delle e o a al alla in nel nella con per da è
        sono era si non che chi cosa quale quali qual quando dove come perché quanto quanti quante""",
    "dutch": """de het een van en of in op aan met voor door is zijn was werd wordt heeft dat die te ik je er
        niet wat wie welk welke wanneer waar waarom hoe hoeveel""",
    "swedish": """och att det som en ett är av för på med till den har de i om jag inte vad vem vilken vilket
        vilka när var varför hur""",
    "danish": """og at det som en et er af for på med til den har de i om jeg ikke hvad hvem hvilken hvilket
        hvilke hvornår hvor hvorfor hvordan""",
    "finnish": "ja on oli ovat että ei se kun tai myös mikä mitä kuka milloin missä miksi miten kuinka",
    "polish": "i w z na do się że jest są od po dla oraz nie co kto jaki jaka jakie kiedy gdzie jak ile",
    "romanian": """și şi de la în din pe cu un o a al ale ai au este sunt era fost se să că pentru lui ce
        cine care când unde cum cât câtă câți câţi câte cui""",
    "turkish": """ve bir bu şu da de ile için olarak olan veya ise gibi en daha mi mı mu mü ne nedir neydi
        neyi neler nelerdir kim kimdir kimdi kimin hangi hangisi hangisidir nerede nereye nereden neden niçin
        nasıl kaç kaçtır kadar""",
    "indonesian": """yang dan di ke dari untuk dengan pada ini itu adalah dalam oleh atau apa apakah siapa
        kapan mana mengapa bagaimana berapa""",
    "vietnamese": "là của và các những được có trong cho với một đã này để ở bị gì nào ai đâu sao bao nhiêu",
}
_OTHER_SCRIPTS = """и в во на с со по к о об от из за для у а но или что это был была было были есть ли я он
    она они его их кто кого кому кем чем чего чему какой какая какое какие какого каких каком какую каким
    каков какова каково каковы когда где куда откуда почему зачем как сколько
    ο η το οι τα του της των τον την τους τις και σε στο στη στην στον στα από με για που να θα είναι ήταν
    ένα μια τι ποιος ποια ποιο ποιοι ποιες ποιον ποιου ποιους πότε πού πώς γιατί πόσο πόσα πόσοι πόσες
    πόσους ποιας ποιων
    في من على إلى الى عن مع أن ان أو و هو هي هذا هذه التي الذي الذين كان كانت تم ما ماذا متى أين اين كيف كم
    لماذا هل أي اي ماهو ماهي بماذا
    का की के को में से पर ने और या है हैं था थी थे एक यह लिए किया गया जाता क्या कौन किस किसे किसने किसका किसकी
    किसके किसको किन कब कहाँ कहां क्यों कैसे कितना कितने कितनी सा सी कौनसा कौनसी
    של את על עם הוא היא מה מי מתי איפה איך למה כמה"""

UNSPACED_QUESTION_WORDS = (
    "为什么|為什麼|什么时候|什么|什麼|怎么|怎麼|如何|多少|哪些|哪个|哪里|哪|谁|誰|吗|嗎|ですか|ますか|なぜ|どこ|"
    "อะไร|ใคร|เมื่อไหร่|เมื่อไร|เมื่อใด|ที่ไหน|ไหน|เท่าไหร่|เท่าไร|เท่าใด|อย่างไร|ทำไม|ใด|무엇|어떻게|언제|어디|누구"
)
ASKS_FOR_NUMBER = (
    r"\b(?:how (?:many|much|long|old|large|big|often)|when|year|percent|percentage|wann|wie ?viele?|jahr|"
    r"quand|combien|cuándo|cuánt\w+|año|quando|quant\w+|când|câ[tțţ]\w*|kaç|bao nhiêu|năm nào|"
    r"когда|сколько|году|πότε|πόσ\w+|متى|كم)\b|कब|कितन|多少|哪一?年|时候|いつ|เท่า|กี่|เมื่อ|ปีใด"
)

_WORDS = {language: frozenset(words.casefold().split()) for language, words in _LATIN.items()}
_ANYWHERE = frozenset(_OTHER_SCRIPTS.casefold().split())


def language_of(words: Iterable[str]) -> str:
    """The language of the Latin-script `words`. A page's own claim is too often its template's."""
    counts = Counter(map(str.casefold, words))
    # The cap keeps one word, such as a variable `i` or a `de` in names, from deciding.
    cap = max(counts.total() // 50, 2)
    found = {name: sum(min(counts[word], cap) for word in _WORDS[name] if word[1:]) for name in _WORDS}
    best = max(found, key=found.__getitem__)
    # Code, lists and other scripts have few such words of any language, and their Latin words are English.
    return best if found[best] >= max(counts.total() // 25, 2) else "english"


def is_stop_word(word: str, language: str) -> bool:
    word = word.casefold()
    return word in _WORDS[language] or word in _ANYWHERE
