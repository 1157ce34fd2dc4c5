from datetime import date

import pytest

from nncore.errors import SettingsError
from storage.countries import country_holidays


def test_country_holidays():
    assert date(2024, 5, 6) in country_holidays("gr", 2024, 2024)  # Orthodox Easter Monday
    assert date(2025, 1, 6) in set(country_holidays("DE-BY", 2024, 2025)) - set(
        country_holidays("DE", 2024, 2025)
    )


@pytest.mark.parametrize("country", ["Atlantis", "", "DE-XX", "utils"])
def test_an_unknown_country_is_named(country):
    with pytest.raises(SettingsError, match=f"{country!r}.*ISO 3166"):
        country_holidays(country, 2024, 2024)
