import pytest
from compatibility import sample


@pytest.fixture(scope="package")
def new_store(own_environment, tmp_path_factory):
    return sample.build(tmp_path_factory.mktemp("new"))
