"""What must hold for both HTML reports, in Chromium."""

import re

HOSTILE = '<img src=x onerror="alert(1)">'
JAPANESE, ARABIC = "台所と食堂", "غرفة المعيشة"
A4_WIDTH = 703  # CSS pixels between the margins

# The elements that reach beyond the window, but for those in a box that scrolls.
_OVERFLOWING = """() => {
  const scrolls = each => each && (getComputedStyle(each).overflowX == "auto"
    || scrolls(each.parentElement));
  return [...document.body.querySelectorAll("*")]
    .filter(each => each.getBoundingClientRect().right > innerWidth + 1 && !scrolls(each))
    .map(each => each.outerHTML.slice(0, 80));
}"""
# Where on the screen a part of an element's text begins.
_LEFT_OF = """(element, text) => {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
  while (!walker.nextNode().data.includes(text));
  const at = walker.currentNode.data.indexOf(text);
  range.setStart(walker.currentNode, at), range.setEnd(walker.currentNode, at + text.length);
  return range.getBoundingClientRect().left;
}"""


def open_report(page, path):
    """Return a list that collects script errors, alerts, and requests for anything but files."""
    problems = []
    page.on("pageerror", problems.append)
    page.on("dialog", problems.append)
    page.on("console", lambda each: "Security Policy" in each.text and problems.append(each.text))
    page.on("request", lambda each: each.url.startswith("file:") or problems.append(each.url))
    page.goto(path.as_uri())
    return problems


def reads_in_order(locator, *texts):
    lefts = [locator.evaluate(_LEFT_OF, text) for text in texts]
    return lefts == sorted(lefts)


def check_phone_dark_and_print(page):
    """It leaves the page as it is printed."""
    page.set_viewport_size({"width": 360, "height": 740})
    assert not (wide := page.evaluate(_OVERFLOWING)), wide
    assert _brightness(page, "color") < 60 < 200 < _brightness(page, "backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert _brightness(page, "backgroundColor") < 60 < 200 < _brightness(page, "color")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_WIDTH, "height": 1000})
    assert not (wide := page.evaluate(_OVERFLOWING)), wide
    assert page.evaluate("document.documentElement.scrollWidth") <= A4_WIDTH
    assert _brightness(page, "color") < 60
    card = page.locator(".card").first.evaluate("each => ({...getComputedStyle(each)})")
    assert (card["breakInside"], card["printColorAdjust"]) == ("avoid", "exact")


def _brightness(page, name):
    return max(
        map(int, re.findall(r"\d+", page.evaluate(f"getComputedStyle(document.body).{name}")))
    )
