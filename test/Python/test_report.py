"""`f.report()`."""

import re
import xml.etree.ElementTree as ElementTree
from html.parser import HTMLParser

import numpy as np
import pytest
import superopt
from superopt._program import Program

X = np.linspace(-3, 3, 50, dtype=np.float32)


@superopt.vectorize(rtol=1e-6, atol=1e-6)
def gelu(a):
    dt = np.float32  # </pre><blink>&amp; é
    inner = np.sqrt(dt(2) / dt(np.pi)) * (a + dt(0.044715) * a**3)
    return dt(0.5) * a * (dt(1) + np.tanh(inner))


@pytest.fixture(scope="module")
def report():
    return gelu.report(X, target="sm_90a")


class Page(HTMLParser):
    """Checks that elements nest, and collects the outermost ones and the text."""

    def __init__(self, html):
        super().__init__()
        self.open, self.outermost, self.text = [], [], ""
        self.feed(html)
        assert not self.open

    def handle_starttag(self, tag, attributes):
        if not self.open:
            self.outermost.append(tag)
        if tag not in ("br", "meta"):
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.text += data


def picture(report):
    return ElementTree.fromstring(
        re.search("<svg.*?</svg>", report._repr_html_(), re.DOTALL)[0]
    )


def mlir(body):
    return f"func.func @main(%x0: f32, %y: f32) -> f32 {{\n{body}\n}}"


def test_the_text_has_the_python_and_every_stage(report):
    text = str(report)
    assert text.startswith("gelu: compiled by superopt for sm_90a")
    assert "dt = np.float32  # </pre><blink>&amp; é" in text
    assert re.findall(r"^(.+)\n=+$", text, re.MULTILINE)[:10] == [
        "Source",
        "RVSDG",
        "E-graph",
        "Extracted form",
        "Cost",
        "Error and evidence",
        "Schedules",
        "Final MLIR",
        "PTX",
        "Time of each stage",
    ]


def test_it_describes_the_program_that_a_call_gets(report):
    specialization = gelu._specialize(X)
    options = {**specialization.options, "target": "sm_90a"}
    program = Program(specialization.source, options)
    text = Page(report._repr_html_()).text
    assert program.text("ptx").strip() in text
    assert program.text("schedules").strip() in text


def test_the_saved_page_keeps_the_users_text_as_text(report, tmp_path):
    report.save(tmp_path / "gelu.html")
    page = Page((tmp_path / "gelu.html").read_text(encoding="utf-8"))
    assert page.outermost == ["html"]
    assert "dt = np.float32  # </pre><blink>&amp; é" in page.text
    with pytest.raises(FileNotFoundError):
        report.save(tmp_path / "missing" / "gelu.html")


def test_its_style_stays_inside_it_in_a_notebook(report):
    html = report._repr_html_()
    assert Page(html).outermost == ["div"]
    (style,) = re.findall("<style>(.*?)</style>", html, re.DOTALL)
    depth, outside = 0, ""
    for character in re.sub(r"/\*.*?\*/", "", style, flags=re.DOTALL):
        depth += character == "{"
        outside += "" if depth else character
        depth -= character == "}"
    assert outside.strip() == ".superopt-report.superopt-report"


def test_boxes_lie_apart_and_inside_the_picture(report):
    svg = picture(report)
    _, _, width, height = map(float, svg.get("viewBox").split())
    boxes = [
        [float(group[0].get(key)) for key in ("x", "y", "width", "height")]
        for group in svg.iter("g")
        if "eclass" in group.get("class")
    ]
    assert len(boxes) > 10
    for index, (x, y, w, h) in enumerate(boxes):
        assert 0 <= x < x + w <= width and 0 <= y < y + h <= height
        for left, top, other_w, other_h in boxes[:index]:
            assert (
                x + w < left or left + other_w < x or y + h < top or top + other_h < y
            )


def test_without_arguments_it_is_of_the_latest_call():
    @superopt.vectorize
    def half(a):
        return a / 2

    with pytest.raises(TypeError, match="has not been called"):
        half.report()
    half(X.astype(np.float64))
    text = str(half.report())
    assert "tensor<?xf64>" in text and "Generate machine code" in text
    with pytest.raises(superopt.CompileError, match="pentium"):
        half.report(target="pentium")


def test_a_traced_function_has_one_too():
    @superopt.jit(fp="relaxed")
    def chain(a, b, v):
        return (a @ b) @ v

    a = np.zeros((512, 512), np.float32)
    text = str(chain.report(a, a, a[:, :1].copy(), target="sm_90a"))
    assert "\n    def chain(a, b, v):" in text
    assert re.search(r"relaxed, kept +contract\S*\(%arg0, contract", text)


def test_a_deep_graph_is_cut_down_and_says_so():
    steps = [f"%x{i + 1} = math.fma %x{i}, %y, %y : f32" for i in range(500)]
    report = superopt.compile(mlir("\n".join(steps) + "\nreturn %x500 : f32")).report()
    assert len(picture(report).findall("g")) < 150
    assert "the top of the extracted form" in report._repr_html_()


def test_huge_constants_are_elided():
    values = ",\n".join(map(str, range(100000, 120000)))
    function = superopt.compile(f"""
        func.func @main(%i: index) -> i32 {{
          %table = arith.constant dense<[{values}]> : tensor<20000xi32>
          %r = tensor.extract %table[%i] : tensor<20000xi32>
          return %r : i32
        }}""")
    report = function.report()
    assert "dense<… elided …> : tensor<20000xi32>" in str(report)
    assert len(report._repr_html_()) < 50000


def test_nothing_is_recorded_unless_it_is_asked_for():
    program = Program(mlir("return %y : f32"), {})
    with pytest.raises(Exception, match="needs the option report=true"):
        program.text("report.html")
