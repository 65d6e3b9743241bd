import pytest

from tests.review.office import Office
from tests.store.servers import url as url


@pytest.fixture
def office(url):
    opened = Office(url)
    yield opened
    opened.store.close()
