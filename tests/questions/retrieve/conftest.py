import polars as pl
import pytest
from news import NEWS

import termchurn


@pytest.fixture(scope="module")
def news_store(tmp_path_factory):
    news = pl.DataFrame({"text": NEWS, "number": range(len(NEWS))})
    return termchurn.run(news, store=tmp_path_factory.mktemp("news"))
