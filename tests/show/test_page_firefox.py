"""The pages work in a second browser."""

import pytest
from marionette_driver import By
from marionette_driver.keys import Keys


def find(firefox, selector):
    return firefox.find_element(By.CSS_SELECTOR, selector)


def middle(firefox, selector, which=0):
    script = "const box = document.querySelectorAll(arguments[0])[arguments[1]].getBoundingClientRect();"
    script += "return [box.x + box.width / 2, box.y + box.height / 2].map(Math.round)"
    return firefox.execute_script(script, [selector, which])


def drag(firefox, start, end):
    mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.pointer_move(*start).pointer_down().pointer_move(*end, duration=100).pointer_up().perform()


def test_the_replay_steps_and_its_line_can_be_dragged(cli, firefox, tmp_path):
    cli("gate", "and", "--rate", "0.1", "--html", path := tmp_path / "a.html")
    firefox.navigate(path.as_uri() + "#lang=en")
    find(firefox, "body").send_keys(Keys.ARROW_RIGHT * 4)
    assert "0.1×(1 − 0)×(1, 1) = (0.1, 0.1)" in find(firefox, "#arithmetic").text
    find(firefox, "#try").click()
    for dx, dy in [(40, -60), (-50, 30), (30, -40)]:
        x, y = middle(firefox, ".handle")
        drag(firefox, (x, y), (x + dx, y + dy))
        assert middle(firefox, ".handle") == pytest.approx([x + dx, y + dy], abs=2)


def test_the_live_page_learns_again_when_a_point_is_dragged(cli, firefox, tmp_path):
    cli("play", "xor", "--html", path := tmp_path / "a.html")
    firefox.navigate(path.as_uri())
    assert find(firefox, "#verdict").get_attribute("class") == "inseparable"
    (x0, y0), (x1, y1) = (middle(firefox, "#panels .point", row) for row in (0, 3))
    near = (x0 + (x1 - x0) // 4, y0 + (y1 - y0) // 4)
    for start, end, verdict in [((x1, y1), near, "separable"), (near, (x1, y1), "inseparable")]:
        drag(firefox, start, end)
        assert find(firefox, "#verdict").get_attribute("class") == verdict
        assert find(firefox, "#wrong").text.startswith("0 of 4") == (verdict == "separable")
