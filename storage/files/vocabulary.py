"""What columns are called, in any letter case and several languages. Compare through `key`."""

import re
import unicodedata
from functools import lru_cache

_UNIT = re.compile(r"(?<=\S)\s*[(\[].*[)\]]$")
_CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_ACCENT = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")


def _words(text: str) -> tuple[str, ...]:
    return tuple(key(word) for word in text.split())


@lru_cache(maxsize=100_000)
def words_of(name: str) -> tuple[str, ...]:
    """`<Close> (USD)` gives `close`; `dayOfWeek` gives `day`, `of`, `week`."""
    name = _UNIT.sub("", name[:200].strip())
    name = unicodedata.normalize("NFKD", _CAMEL_HUMP.sub(" ", name).casefold())
    return tuple(_WORD.findall(_ACCENT.sub("", name)))


def key(name: str) -> str:
    return "".join(words_of(name))


DATE = _words("date ds datum data fecha дата ημερομηνία tarih 日期 日付 datetime timestamp day time period")
# These always name series; the earlier wins.
TICKER = _words("unique_id ticker symbol series series_id item_id")
# These do when they hold text, or when dates repeat: `store` may as well be a column of sales.
ENTITY = _words("id name code store shop branch item sku product account atm site location region variable")
_LABELS = _words("id name code no nr nbr num number type key")
VALUE = _words("value y target obs_value")
CLOSE = _words(
    "close closing close/last close_price closing_price zamknięcie schluss schlusskurs clôture cierre"
    " chiusura fechamento закрытие κλείσιμο kapan\u0131ş 收盘 收盘价 终值 終値 adj_close adjusted_close"
)
# The close only when open, high and low stand beside it.
LAST = _words("last last_price px_last price settle zuletzt dernier último ostatnio цена")
RANGE = _words(
    "open high low open_price high_price low_price px_open px_high px_low otwarcie najwyższy najniższy"
    " eröffnung eröffn erster hoch tief ouverture ouv haut bas plus_haut plus_bas apertura abertura máximo"
    " mínimo máxima mínima massimo открытие откр макс мин 开盘 最高 最低 始値 高値 安値"
)
VOLUME = _words("volume vol wolumen volumen объём 成交量")
NOMINAL = _words("nominal номинал")
GENERIC = frozenset(VALUE + CLOSE + LAST + _words("values rate curs курс kurs wert valor valeur"))
ROW_NUMBER = frozenset(("", *_words("instant index idx id row row_id rownum no nr n t unnamed_0 level_0")))
SUMMARY = re.compile(r"\b((sub|grand )?totals?|sum|summe|gesamt|average|mean|итого|всего)\b", re.IGNORECASE)

# The largest number that such a column holds. Hours come summed over a day, too.
_CALENDAR = {
    **dict.fromkeys(_words("year yr jahr"), 2200),
    **dict.fromkeys(_words("quarter qtr season"), 4),
    **dict.fromkeys(_words("month mnth monat"), 12),
    **dict.fromkeys(_words("week weekofyear"), 53),
    **dict.fromkeys(_words("weekday dow wday dayofweek"), 7),
    **dict.fromkeys(_words("day doy dayofyear dayofmonth hour hr minute"), 366),
    **dict.fromkeys(_words("time"), 240_000),
}
_FILLERS = _words("record calendar fiscal iso of number num nbr no name")


def calendar_ceiling(name: str) -> int | None:
    """For the name of a part of a date, the largest value that part takes."""
    words = [word for word in words_of(name) if word not in _FILLERS]
    if words and all(word in _CALENDAR for word in words):
        return _CALENDAR[words[0]]
    return None


def names_dates(name: str) -> bool:
    return key(name) in DATE or "date" in words_of(name)


def names_series(name: str) -> bool:
    words = words_of(name)
    labelled = len(words) > 1 and words[-1] in _LABELS and (words[-1] in ENTITY or words[0] in ENTITY)
    return key(name) in TICKER + ENTITY or labelled


def names_quotes(name: str) -> bool:
    return key(name) in CLOSE + RANGE + VOLUME


def closes_among(names: list[str]) -> list[str]:
    """The best candidates for the close, if these are the columns of a table of quotes."""
    keys = [key(name) for name in names]
    ranges = len(set(keys) & set(RANGE))
    candidates = [word for word in CLOSE if word in keys]
    if ranges >= 2:
        candidates += [word for word in LAST if word in keys]
    elif not (ranges or len(candidates) > 1 or set(keys) & set(VOLUME)):
        return []
    return [name for name, word in zip(names, keys, strict=True) if word in candidates[:1]]
