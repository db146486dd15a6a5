"""Settings under today's token rules, or under those that an old run had."""

from termchurn.settings import Settings
from termchurn.settings.recorded import Recorded


def settings_of(token_rules=Settings.token_rules, **options):
    return Recorded(**Settings(**options).as_dict(), token_rules=token_rules)
