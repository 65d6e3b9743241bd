import re
from datetime import timedelta

from gate.store import tokens
from gate.store.columns import now
from gate.web.app import create_app
from tests.review.office import AUDIT_ALL, bill

CONFIRM = {"confirmed": ["vendor", "total"]}


def log_in(served, name="reviewer-1"):
    """A client with a browser's cookie, and the CSRF header that its pages would send."""
    client = served.client()
    client.post("/api/session", json={"token": served.tokens[name]}).raise_for_status()
    return client, {"X-CSRF-Token": re.search(r'name="csrf" content="(\w+)"', client.get("/queue").text)[1]}


def test_nothing_but_the_login_page_answers_without_a_valid_token(served, office):
    [waiting] = office.route(bill(1))
    operations = [
        (method, path.format(decision_id=waiting, name=waiting, page=1))
        for path, methods in create_app(served.site).openapi()["paths"].items()
        for method in methods
    ]
    assert len(operations) > 10
    for client in (served.stranger, served.client("gate_not_a_token")):
        for method, path in [*operations, ("get", "/api/openapi.json"), ("delete", "/api/session")]:
            assert client.request(method, path, json={}).status_code == 401, path
        for path in ("/queue", "/dashboard", f"/review/{waiting}", "/explain?id=bill-1"):
            assert client.get(path).headers["location"].startswith("/login?next=")
        assert client.post("/api/session", json={"token": "gate_not_a_token"}).status_code == 401


def test_only_an_admin_submits_reveals_and_lifts(served, office):
    office.route(bill(1), **AUDIT_ALL)
    for path, body in (
        ("/api/extractions", bill(2)),
        ("/api/reveals", {"id": "bill-1"}),
        ("/api/lifts", None),
    ):
        assert served.reviewer.post(path, json=body).status_code == 403
        assert served.admin.post(path, json=body).status_code == 200


def test_tokens_and_sessions_are_stored_only_as_hashes(served, office):
    client, _ = log_in(served)
    stored = office.everything_stored()
    assert "reviewer-1" in stored
    assert not any(secret in stored for secret in [*served.tokens.values(), *client.cookies.values()])


def test_a_session_ends_by_logging_out_by_revoking_its_token_and_with_time(served, office, monkeypatch):
    (leaving, csrf), (revoked, _), (idle, _) = (log_in(served, name) for name in served.tokens)
    cookie = "=".join(*leaving.cookies.items())
    leaving.delete("/api/session", headers=csrf).raise_for_status()
    assert served.stranger.get("/api/queue", headers={"Cookie": cookie}).status_code == 401
    with office.store.write() as connection:
        tokens.revoke_token(connection, "reviewer-1")
    assert [each.get("/api/queue").status_code for each in (revoked, served.reviewer, idle)] == [
        401,
        401,
        200,
    ]
    monkeypatch.setattr(tokens, "now", lambda: now() + timedelta(days=8))
    assert idle.get("/api/queue").status_code == 401


def test_a_browsers_cookie_changes_nothing_without_its_own_csrf_token_from_this_site(served, office):
    [waiting] = office.route(bill(1))
    (client, csrf), (_, anothers) = log_in(served), log_in(served, "reviewer-2")
    for headers in ({}, anothers, csrf | {"Origin": "http://other.example"}, csrf | {"Origin": "null"}):
        assert client.post(f"/api/reviews/{waiting}", json=CONFIRM, headers=headers).status_code == 403
    assert office.reviews() == []
    assert client.post(
        f"/api/reviews/{waiting}", json=CONFIRM, headers=csrf | {"Origin": served.url}
    ).is_success


def test_scripts_cannot_read_the_cookie(served):
    cookie = served.stranger.post("/api/session", json={"token": served.tokens["admin"]}).headers[
        "set-cookie"
    ]
    assert {"HttpOnly", "SameSite=lax"} <= set(cookie.split("; "))


def test_a_request_under_another_host_name_is_refused(served):
    def status(host):
        return served.admin.get("/queue", headers={"Host": host}).status_code

    assert {status(host) for host in ("localhost", "LOCALHOST:8000", "[::1]:8000")} == {200}
    others = ["other.example", "localhost.other.example", "other.example@localhost", "localhost/x", "["]
    assert {status(host) for host in [*others, "localhost:port", "localhost:99999"]} == {400}


def test_a_request_over_the_size_limit_is_refused_with_or_without_a_length(served):
    for path, size in (("/api/session", 2**16), ("/api/reviews/x", 8 * 2**20), ("/api/extractions", 2**25)):
        body = b" " * (size + 1)
        for content in (body, iter([body])):
            answer = served.admin.post(path, content=content)
            assert (answer.status_code, "over the limit" in answer.text) == (413, True)


def test_an_image_path_cannot_reach_outside_the_folder(served, office, images):
    outside = images.parent / "outside.png"
    for path in (outside, images / "page.png", images / "drawing.svg"):
        path.write_bytes(path.name.encode())
    (images / "link.png").symlink_to(outside)
    (images / "up").symlink_to(images.parent)
    refused = [
        "../outside.png",
        str(outside),
        "link.png",
        "up/outside.png",
        "drawing.svg",
        "\0.png",
        "",
        "x" * 999,
    ]
    record = bill(1)
    record["source"]["images"] = ["page.png", *refused]
    [name] = office.route(record)
    assert served.reviewer.get(f"/api/images/{name}/1").content == b"page.png"
    for page in (-1, 0, *range(2, len(refused) + 3)):
        assert served.reviewer.get(f"/api/images/{name}/{page}").status_code == 404
    assert served.reviewer.get("/explain?id=bill-1").text.count("<img") == 1


def test_pages_run_only_their_own_scripts_and_are_never_cached(served):
    for answer in (
        served.admin.get("/queue"),
        served.admin.get("/nowhere"),
        served.stranger.get("/api/queue"),
    ):
        assert "default-src 'none'; script-src 'self';" in answer.headers["content-security-policy"]
        assert answer.headers["cache-control"] == "no-store"
    assert {served.admin.get(path).status_code for path in ("/docs", "/redoc")} == {404}
