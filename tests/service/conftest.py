from tests.store.servers import url as url
