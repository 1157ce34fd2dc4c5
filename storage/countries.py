"""Countries' public holidays."""

from datetime import date

from nncore.errors import SettingsError


def country_code(country: str) -> str:
    """An ISO code such as GR, or with a region, such as DE-BY."""
    import holidays

    code, _, region = str(country).strip().partition("-")
    try:
        holidays.country_holidays(code.upper(), subdiv=region.upper() or None)
    except (NotImplementedError, TypeError):
        raise SettingsError(
            f"No holidays are known for {country!r}. Give an ISO 3166 code such as 'US' or 'GR', "
            "or one with a region such as 'DE-BY'."
        ) from None
    return country.strip().upper()


def country_holidays(country: str, first_year: int, last_year: int) -> list[date]:
    import holidays

    code, _, region = country_code(country).partition("-")
    return sorted(
        holidays.country_holidays(code, subdiv=region or None, years=range(first_year, last_year + 1))
    )
