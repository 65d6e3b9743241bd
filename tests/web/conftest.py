import pytest

from gate.web.site import Site
from tests.review.conftest import office as office
from tests.web.serving import serving


@pytest.fixture
def url(tmp_path):
    return f"sqlite:///{tmp_path}/gate.db"


@pytest.fixture
def images(tmp_path):
    (tmp_path / "images").mkdir()
    return tmp_path / "images"


@pytest.fixture
def served(office, images):
    with serving(Site(office.store, office.recorder(), images)) as running:
        yield running
