"""The dashboard, in Chromium, as the real server serves it."""

import contextlib
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.harness import BIN, Server, event

QUIET_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

expect.set_options(timeout=15_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_FLAGS)


@pytest.fixture
def dashboard(browser):
    """Opens a server's page, and afterwards checks that it logged no error and stayed at home."""

    @contextlib.contextmanager
    def visit(server, fragment="", failed_calls=False, **options):
        home = f"http://{server.http}/"
        errors, urls = [], []
        with browser.new_context(**options) as context:
            page = context.new_page()
            page.on("pageerror", lambda error: errors.append(error.message))
            page.on("console", lambda line: line.type == "error" and errors.append(line.text))
            page.on("request", lambda request: urls.append(request.url))
            page.goto(home + fragment)
            yield page
        assert [e for e in errors if not (failed_calls and "Failed to load resource" in e)] == []
        assert [url for url in urls if not url.startswith(home) or "?" in url] == []

    return visit


def listed(page):
    return page.locator("#list .name .clipped")


def choose_user(page, user):
    page.get_by_label("User", exact=True).fill(user)
    page.keyboard.press("Enter")
    expect(page.locator("#list")).to_have_attribute("aria-busy", "false")


def run_experiment(shop):
    """Of 100 visitors, one in four clicks under "old", and all do under "new"."""
    variants = [{"name": "old"}, {"name": "new", "budget": 0.2}]
    shop.call("UpdateScenario", scenario="trial", settings={"experiment": {"variants": variants}})
    clicks, visits = [], {"old": 0, "new": 0}
    for user in (f"u{n}" for n in range(100)):
        answer = shop.call("Recommend", user_id=user, scenario="trial", count=1)
        visits[answer.variant] += 1
        if answer.variant == "new" or visits["old"] % 4 == 0:
            clicks.append(event(user, answer.items[0].item_id, "click"))
    shop.feedback(*clicks)
    return visits


def test_an_empty_server_says_how_to_get_data_in_and_tenants_are_noticed(server, dashboard):
    with dashboard(server) as page:
        expect(page.get_by_text("longtail import events")).to_be_visible()
        server.feedback(event("ada", "teapot"), tenant="books")
        expect(page.locator("#totals")).to_have_text("1 user · 1 item · 1 event")
        expect(page.get_by_text("No data yet")).to_be_hidden()

        server.feedback(event("bo", "pan"), event("cy", "pan"))
        expect(page.locator("#tenant option")).to_have_text(["books", "default"])
        expect(page.get_by_label("Tenant")).to_have_value("books")
        page.reload()
        expect(page.locator("#totals")).to_have_text("2 users · 1 item · 2 events")
        page.get_by_label("Tenant").select_option("books")
        expect(page).to_have_url(re.compile("#tenant=books$"))
        page.reload()
        expect(page.get_by_label("User", exact=True)).to_have_value("ada")


def test_the_servers_advice_shows_until_it_is_followed(server, dashboard):
    server.call("UpsertItems", items=[{"item_id": "teapot"}])
    with dashboard(server) as page:
        advice = page.get_by_role("region", name="Worth a look")
        expect(advice).to_contain_text("No events have arrived")
        server.feedback(event("ada", "teapot"))
        expect(advice).to_be_hidden()


def test_figures_follow_the_traffic(shop, dashboard):
    with dashboard(shop) as page:
        expect(page.locator("#lists-rate")).to_have_text("0")
        lists = [shop.call("Recommend", user_id=f"u{n}") for n in range(4)]
        shop.feedback(
            event("u0", lists[0].items[0].item_id, "click"),
            event("u1", "1-1", "click", recommendation_id="never-served"),
        )
        expect(page.locator("#click-rate")).to_have_text("2.50%")
        expect(page.locator("#lists-rate")).not_to_have_text("0")
        expect(page.locator("#p99")).to_have_text(re.compile(r"^[\d.]+ m?s$"))
        expect(page.locator("#overall-click-rate")).to_have_text("2.50%")
        expect(page.locator("#unmatched")).to_have_text("1")
        stats = shop.stats()
        expect(page.locator("#gini")).to_have_text(f"{stats.gini:.2f}")
        expect(page.locator("#coverage")).to_have_text(f"{stats.coverage:.1%}")
        expect(page.locator("#budgets")).to_contain_text("budget 5.0%")
        expect(page.locator("#weights")).to_contain_text("purchase")


def test_rates_compare_each_replica_only_with_itself(server, dashboard):
    def answer(replica, lists, latencies):
        return {
            "scenarios": [{"decisions": str(lists)}],
            "events": "0",
            "impressions": str(10 * lists),
            "rewarded_impressions": str(lists),
            "server": {
                "id": replica,
                "latency_bounds_seconds": [1, 3],
                "latency_counts": latencies,
            },
        }

    answers = [
        answer("a", 0, ["0", "0", "0"]),
        answer("b", 50, ["0", "0", "9000"]),
        answer("a", 100, ["0", "100", "0"]),
    ]
    with dashboard(server) as page:
        rates = page.evaluate(
            """async (answers) => {
              const meter = new (await import("./assets/rates.js")).RateMeter();
              return answers.map((stats, second) => meter.read(stats, second)).pop();
            }""",
            answers,
        )
    assert rates == pytest.approx(
        {"lists": 50, "events": 0, "clickRate": 0.1, "p50": 2, "p99": 2.98}
    )


def test_looking_leaves_no_trace_and_a_click_changes_the_list(shop, dashboard):
    with dashboard(shop) as page:
        choose_user(page, "newcomer")
        expect(listed(page)).to_have_count(10)
        expect(page.locator("#history li")).to_have_count(0)
        expect(page.locator("#list small").first).to_contain_text(re.compile(r"\w+ \w+"))
        before = listed(page).all_inner_texts()
        assert (shop.stats().impressions, shop.stats().events) == (0, 1800)

        with page.expect_request("**/v1/recommend") as asked:
            listed(page).nth(4).click()
        assert asked.value.post_data_json["sync_token"]
        expect(page.locator("#history li")).to_have_text([re.compile(f"^{before[4]}click")])
        fresh = [item for item in listed(page).all_inner_texts() if item not in before]
        assert fresh
        expect(page.locator("#list .new .name .clipped")).to_have_text(fresh)
        assert (shop.stats().impressions, shop.stats().events) == (0, 1801)


def test_an_items_page_gives_its_exposure_reward_and_neighbours(shop, dashboard):
    shop.call("UpsertItems", items=[{"item_id": "3-17", "attributes": {"Description": "Teapot"}}])
    for user in ("u3", "u13", "u23"):
        shop.recommend(user, candidate_ids=["3-17"], allow_repeats=True)
        shop.feedback(event(user, "3-17", "click"))
    with dashboard(shop, "#item=3-17", failed_calls=True) as page:
        item = page.get_by_role("dialog", name="Teapot")
        expect(item).to_contain_text("recent showings3")
        expect(item).to_contain_text(re.compile(r"uncertainty[\d.]+ ± [\d.]+"))
        nearest = item.get_by_role("link").first
        neighbour = nearest.inner_text()
        assert neighbour.startswith("3-")
        nearest.click()
        expect(page.get_by_role("dialog", name=neighbour)).to_be_visible()
        page.go_back()
        item.get_by_role("button", name="Close").click()

        page.get_by_label("Item id").fill("unheard-of")
        page.get_by_role("button", name="Inspect").click()
        expect(page.get_by_role("dialog")).to_contain_text("Cannot be shown")


def test_an_experiment_shows_its_lift_and_interval(shop, dashboard):
    visits = run_experiment(shop)
    lift = visits["old"] / (visits["old"] // 4) - 1
    (trial,) = (each for each in shop.stats().scenarios if each.scenario == "trial")
    interval = trial.variants[1].click_lift
    with dashboard(shop) as page:
        control, new = page.locator(".variant").first, page.locator(".variant").last
        expect(control).to_contain_text(f"old control{visits['old']} lists")
        expect(new).to_contain_text(f"{lift:+.1%}, better")
        expect(new).to_contain_text(f"{interval.low:+.1%} to {interval.high:+.1%}")
        expect(new).to_contain_text("Too few results")


def test_markup_in_ids_titles_and_attributes_stays_text(server, dashboard):
    user, item, title, name = "<i>ada</i>", '"><i>#&item=%', "<i>Tea</i> &amp;", "<i>size</i>"
    server.call("UpsertItems", items=[{"item_id": item, "attributes": {"title": title, name: 3}}])
    server.feedback(event(user, item))
    with dashboard(server) as page:
        expect(page.get_by_label("User", exact=True)).to_have_value(user)
        page.locator("#history").get_by_role("link", name=title).click()
        dialog = page.get_by_role("dialog", name=title)
        expect(dialog).to_contain_text(f"Item id: {item}")
        expect(dialog).to_contain_text(name)
        assert page.locator("i").count() == 0


def test_the_playground_and_an_items_page_work_by_keyboard(shop, dashboard):
    with dashboard(shop) as page:
        choose_user(page, "newcomer")
        first = page.locator("#list button").first
        for _ in ("Show", "Random user", "Scenario", "the first item"):
            page.keyboard.press("Tab")
        expect(first).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.locator("#outcome")).to_contain_text("after the click")
        expect(first).to_be_focused()

        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.get_by_role("dialog")).to_be_visible()
        page.keyboard.press("Escape")
        expect(page).to_have_url(re.compile("#tenant=default$"))
        expect(page.locator("#list a").first).to_be_focused()


def test_a_user_who_is_drawn_late_does_not_spoil_what_is_about_to_be_typed(shop, dashboard):
    with dashboard(shop) as page:
        field, held = page.get_by_label("User", exact=True), []
        expect(field).not_to_have_value("")
        page.route("**/v1/inspect-user", lambda route: held.append(route))
        page.locator("#random-user").click()
        field.select_text()
        while not held:
            page.wait_for_timeout(10)
        held[0].continue_()
        expect(page.locator("#list")).to_have_attribute("aria-busy", "false")
        page.keyboard.insert_text("u1")
        assert field.input_value() == "u1"


def test_a_narrow_screen_does_not_scroll_sideways(shop, dashboard):
    long = "x" * 200
    shop.call("UpsertItems", items=[{"item_id": long, "attributes": {long: long}}])
    shop.feedback(event("u1", long))
    run_experiment(shop)
    overflow = "(element) => element.scrollWidth - element.clientWidth"
    with dashboard(shop, viewport={"width": 320, "height": 640}, color_scheme="dark") as page:
        choose_user(page, "u1")
        page.locator("#history").get_by_role("link", name=long).click()
        assert page.get_by_role("dialog").evaluate(overflow) == 0
        assert page.locator("html").evaluate(overflow) == 0


def test_the_page_outlives_a_restart(server, dashboard):
    server.feedback(event("ada", "teapot"))
    with dashboard(server, failed_calls=True) as page:
        expect(page.locator("#status")).to_have_text("Live")
        server.stop()
        expect(page.locator("#trouble")).to_contain_text("the server does not answer")
        # The harness would pick new ports.
        ports = ["--listen", server.address, "--http", server.http]
        command = [BIN / "longtail-server", "--data-dir", server.directory / "data", *ports]
        server.process = subprocess.Popen(command)
        expect(page.locator("#status")).to_have_text("Live")
        server.cli("feedback", "ada", "kettle", "view")
        expect(page.locator("#totals")).to_have_text("1 user · 2 items · 2 events")
        expect(page.locator("#trouble")).to_be_hidden()


def test_a_key_is_asked_for_and_kept_only_in_the_tab(tmp_path, dashboard):
    key = "a-key-for-the-dashboard"
    with Server(tmp_path, "--api-key", key) as server, dashboard(server, failed_calls=True) as page:
        field = page.get_by_label("API key")
        field.fill("not-the-right-key")
        field.press("Enter")
        expect(page.locator("#key-problem")).to_contain_text("Refused")
        field.fill(key)
        field.press("Enter")
        expect(page.get_by_text("No data yet")).to_be_visible()
        page.reload()
        expect(page.get_by_text("No data yet")).to_be_visible()
        assert key not in page.url
        assert page.evaluate("[localStorage.length, document.cookie]") == [0, ""]


def test_a_mistyped_scenario_is_warned_of(dashboard, shop):
    shop.call("UpdateScenario", scenario="home", preset="home")
    shop.recommend(scenario="hoem")
    with dashboard(shop) as page:
        page.locator("#scenario").select_option("hoem")
        expect(page.locator("#playground-warnings")).to_contain_text('Did you mean "home"?')
        page.locator("#scenario").select_option("home")
        expect(page.locator("#playground-warnings")).to_be_empty()
