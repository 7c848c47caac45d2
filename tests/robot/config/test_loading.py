import re
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from robot.config import ConfigError, preset_text, reference_names
from robot.control.assembly import load_machine, parse_machine, update_config
from tests.robot.config.variations import on_faces, setting, varied_text, wrists
from vision.cameras import open_cameras

FLIPPER, MOTORS = preset_text("flipper"), preset_text("six-motor")
RELEASED = Path(__file__).with_name("format-1.yaml").read_text()


def refusal(text):
    with pytest.raises(ConfigError) as caught:
        parse_machine(text, source="my.yaml")
    return str(caught.value)


def line_of(text, words):
    return text[: text.index(words)].count("\n") + 1


def test_the_reference_presets_load_under_their_own_names():
    assert [load_machine(name).name for name in reference_names()] == [
        "claws-2x2x2",
        "claws-4x4x4",
        "claws-5x5x5",
        "five-motor",
        "flipper",
        "four-gripper",
        "six-motor",
        "two-gripper",
    ]


def tabs(text):
    return re.sub(r"(?m)^(  )+", lambda spaces: "\t" * (len(spaces[0]) // 2), text)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: ("# 90° für Jörg\n" + text).encode("cp1252"),
        lambda text: tabs(text).encode(),
        lambda text: text.replace(": ", ":\t").encode(),
        lambda text: text.replace("  ", "\u00a0 ").encode(),
        lambda text: f"---\n{text}...\n---\n".encode(),
        lambda text: text.replace("reversed: false", "reversed: off").encode(),
        lambda text: text.replace("reversed: false", "reversed: No").encode(),
        lambda text: text.replace("0.048", "48e-3").replace("1600", "1600.0").encode(),
        lambda text: text.replace("{pin: 3}", "{pin: 03}").replace("lamp_pin: 9", "lamp_pin: D9").encode(),
        lambda text: f"```yaml\n{text}```\n".encode(),
        lambda text: text.replace("type: mega", "type: Mega").replace("width: 640", 'width: "640"').encode(),
        lambda text: text.replace("puzzle: 3x3x3", "puzzle: 3x3").replace("U: white", "u: White").encode(),
    ],
)
def test_files_load_as_people_save_them(tmp_path, save):
    path = tmp_path / "robot.yaml"
    path.write_bytes(save(MOTORS))
    assert load_machine(path) == load_machine("six-motor").model_copy(update={"path": path})


def test_off_is_a_word_where_a_word_is_expected_and_a_switch_elsewhere():
    machine = parse_machine(MOTORS.replace("name: six-motor", "name: off").replace("reversed: false", "reversed: on"))
    assert machine.name == "off"
    assert all(joint.stepper.reversed is True for joint in machine.joints.values())


def test_a_machine_without_a_name_takes_its_familys():
    assert parse_machine(MOTORS.replace("name: six-motor", "")).name == "motors"


def test_aliases_and_merges_share_settings():
    text = FLIPPER.replace("  top:", "  top: &camera") + "  spare:\n    <<: *camera\n    source: 1\n"
    top, spare = parse_machine(text).cameras.values()
    assert spare == top.model_copy(update={"source": 1})


@pytest.mark.parametrize(
    ("old", "new", "key", "mend"),
    [
        ("  quarter_seconds:", "  quater_seconds:", "joints.base.quater_seconds", "did you mean quarter_seconds?"),
        ("  home: 0", "  hone: 0", "joints.base.hone", "did you mean home?"),
        ("family: flipper", "family: fliper", "family", "did you mean flipper?"),
        ("type: uno", "type: unno", "boards.arduino.type", "did you mean uno?"),
        ("baud: 115200", "baud: 9600", "boards.arduino.baud", "choose from 115200, 250000"),
        ("home: open", "home: opne", "joints.cover.home", "did you mean open?"),
        ("home: 0", "home: 45", "joints.base.home", "choose from -90, 0, 90"),
        ("seconds: 0.7", "seconds: 0,7", "joints.base.quarter_seconds", "a number with a decimal point"),
        ("seconds: 0.7", "seconds: -0.7", "joints.base.quarter_seconds", "write 0.001 or more"),
        ("seconds: 0.7", "seconds: 700", "joints.base.quarter_seconds", "or less, in seconds"),
        ("0: 1500", "0: 90", "joints.base.servo.pulse_us.0", "400 or more, in microseconds"),
        (" 0: 1500", " 0:1500", "joints.base.servo.pulse_us.0:1500", "space after the colon"),
        ("seconds: 0.7", "seconds: .nan", "joints.base.quarter_seconds", "a number"),
        ("open-flip: 0.5", "open-flop: 0.5", "joints.cover.stroke_seconds.open-flop", "did you mean open-flip?"),
        ("open-flip: 0.5", "open-flip: fast", "joints.cover.stroke_seconds.open-flip", "a number"),
        ("[-90, 0, 90]", "[-90, 0, 100]", "joints.base.positions", "every multiple of 90"),
        ("pin: 3", "pin: 2 # again", "joints.cover.servo.pin", "already used by joints.base.servo.pin"),
        ("0: 1500, 90", "0: 15000, 90", "joints.base.servo.pulse_us.0", "or less"),
        ("  baud: 115200", "  search_seconds: 1", "boards.arduino.search_seconds", "belongs at the top level"),
        ("pin: 3", "pin: 'ardwino:3'", "joints.cover.servo.pin", "did you mean arduino?"),
        ("      overshoot_falling", "    overshoot_falling", "joints.base.overshoot_falling_us", "belongs under servo"),
        ("  cover:", "  lid:", "joints.lid", "choose from base, cover"),
        ("format: 2", "format: 3", "format", "upgrade robotd"),
        ("  baud: 115200", "  type: mega", "boards.arduino.type", "given twice, first on line"),
    ],
)
def test_a_mistake_is_named_with_file_line_key_and_mend(old, new, key, mend):
    text = FLIPPER.replace(old, new)
    (message,) = refusal(text).splitlines()
    assert message.startswith(f"my.yaml, line {line_of(text, new)}: {key}: ")
    assert mend in message


@pytest.mark.parametrize(
    ("old", "new", "mend"),
    [
        ("    home: 0", "\thome: 0", "both tabs and spaces"),
        ("[-90, 0, 90]", "[-90, 0, 90", "close every ["),
        ("port: auto", 'port: "auto', "close the quote"),
        ("  baud: 115200", "  baud:115200", "a space after the colon"),
        ("port: auto", "port: !!python/name:os.system", "tags are not supported"),
        ("port: auto", "port: *nothing", "define it first"),
        ("port: auto", "port: a\x07", "control character"),
    ],
)
def test_broken_yaml_names_the_line(old, new, mend):
    text = FLIPPER.replace(old, new)
    assert re.match(rf"my.yaml, line {line_of(text, new)}: .*{re.escape(mend)}", refusal(text))


def test_several_mistakes_are_listed_together():
    text = FLIPPER.replace("baud:", "bauds:").replace("width: 640", "width: wide")
    assert [line.split(": ")[1] for line in refusal(text).splitlines()] == ["boards.arduino.bauds", "cameras.top.width"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "not a machine file"),
        ("- a list", "not a machine file"),
        (FLIPPER + "---\n" + FLIPPER, "one machine in a file"),
        ("#" * 300_000, "larger than the limit"),
        ("a: " + "[" * 50_000, "nested deeper"),
        ("a: " + "[" * 20 + "]" * 20, "nested deeper"),
        ("a: &a [*a]", "no finished anchor"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)), "aliases expanded"),
    ],
    ids=range(8),
)
def test_limits(text, reason):
    assert reason in refusal(text)


@pytest.mark.parametrize(
    ("preset", "change", "reason"),
    [
        ("five-motor", on_faces(B=None), "cannot solve a 3x3x3: it can never turn U, B"),
        ("four-gripper", on_faces(F=None, B=None), "cannot solve a 3x3x3: it can never turn U, F, D, B"),
        ("claws-2x2x2", on_faces(F=None, B=None), "cannot solve a 2x2x2"),
        ("flipper", setting("puzzle", to="4x4x4"), "cannot turn the inner layers"),
        ("six-motor", lambda data: data["cameras"].pop("lower"), "no camera ever sees D1, D2"),
        ("six-motor", lambda data: data.pop("centres"), "the shafts hide the centres"),
        ("flipper", setting("cameras", "top", "adjust", to={"U5": []}), "no camera ever sees U5, R5"),
        ("claws-4x4x4", on_faces(B=None), "add a claw on B"),
        ("two-gripper", setting("joints", "D.grip", "load", to="out"), "would drop the cube"),
        ("two-gripper", wrists(90, 180), "cannot stop at 0"),
        ("flipper", setting("joints", "base", "home", to="0"), "without quotes"),
        ("two-gripper", lambda data: data["joints"].pop("R.grip"), "joints.R.grip: missing"),
        ("six-motor", setting("joints", "U", "positions", to=[0, 90]), "cannot unwind"),
        ("claws-4x4x4", setting("joints", "R.slide", "home", to=3), "both at most 4"),
    ],
)
def test_a_machine_that_cannot_do_its_job_is_refused_with_the_reason(preset, change, reason):
    assert reason in refusal(varied_text(preset, change))


def test_names_and_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").write_text(FLIPPER)
    assert load_machine("mine").family == load_machine("Flipper").family == "flipper"
    with pytest.raises(InputError, match="did you mean six-motor"):
        load_machine("six-motors")
    with pytest.raises(InputError, match="does not exist"):
        load_machine("gone.yaml")


@pytest.mark.parametrize("config", ["robot.yaml", "mine/robot.yaml"])
def test_pictures_are_found_beside_the_file(tmp_path, monkeypatch, config):
    monkeypatch.chdir(tmp_path)
    Path(config).with_name("shots").mkdir(parents=True)
    cv2.imwrite(str(Path(config).with_name("shots") / "1.png"), np.full((48, 64, 3), 99, np.uint8))
    Path(config).write_text(FLIPPER.replace("source: 0", "source: shots"))
    machine = load_machine(config)
    assert open_cameras(machine.cameras, machine.path.parent)["top"].frame_after(0).image.max() == 99


@given(st.data())
def test_any_wrong_value_loads_or_is_refused_cleanly(data):
    rows = preset_text(data.draw(st.sampled_from(["flipper", "two-gripper", "claws-2x2x2"]))).split("\n")
    number = data.draw(st.sampled_from([n for n, row in enumerate(rows) if re.match(r" *[\w.]+:", row)]))
    value = data.draw(st.sampled_from(["", "0", "-1", "1e999", "x", "true", "[]", "[[1]]", "{}", "{1: 2}", "[a, b]"]))
    rows[number] = f"{rows[number].split(':')[0]}: {value}"
    try:
        assert parse_machine("\n".join(rows), source="my.yaml").joints
    except ConfigError as error:
        assert str(error).startswith("my.yaml, line ")


def test_a_file_of_format_1_is_one_board_with_no_name():
    old, new = parse_machine(RELEASED.replace("port: auto", "port: COM3")), load_machine("flipper")
    assert (old.joints, old.cameras) == (new.joints, new.cameras)
    assert old.boards == {"": new.boards["arduino"].model_copy(update={"port": "COM3"})}
    text = RELEASED.replace("lamp_pin: 10", "lamp_pin: 3")
    assert refusal(text).startswith(f"my.yaml, line {line_of(text, 'lamp_pin')}: board.lamp_pin: pin 3 is already used")


def test_a_pin_may_name_its_board_and_a_lone_board_takes_the_port():
    machine = parse_machine(FLIPPER.replace("pin: 3", 'pin: "arduino:D3"') + "port: COM7\n")
    board = machine.boards["arduino"]
    assert (board.pin_number(machine.joints["cover"].servo.pin), board.port) == (3, "COM7")
    assert "format: 2" in refusal(FLIPPER.replace("format: 2", "format: 1"))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("'the club’s robot'", "the club’s robot"),
        ("the club’s robot", "the club’s robot"),
        ('"the “fast” one − mk\u00a02"', "the “fast” one − mk\u00a02"),
        ("“the club’s robot”", "the club’s robot"),
        ("“club: one”", "club: one"),
    ],
)
@pytest.mark.parametrize("save", [str, tabs, lambda text: text.replace("-90", "−90")])
def test_text_is_kept_as_typed_even_in_a_file_that_needs_mending(tmp_path, typed, meant, save):
    path = tmp_path / "robot.yaml"
    text = FLIPPER.replace("name: flipper", f"name: {typed}").replace("source: 0", "source: Jo’s/shots")
    path.write_text(save(text), encoding="utf-8")
    for machine in (load_machine(path), update_config(path, {("search_seconds",): 1.5})):
        assert machine.cameras["top"].source == "Jo’s/shots"
        assert machine.name == (meant if save is str else meant.replace("\u00a0", " "))


def test_mistakes_of_every_kind_come_at_once():
    text = preset_text("four-gripper")
    for old, new in [
        ("baud: 115200", "baud: 9600"),
        ("overshoot_rising_us: 0", "overshot_rising_us: 0"),
        ("pin: 7", "pin: 6"),
        ("pin: 9\n      pulse_us: {in: 1900, out: 1100}", "pin: 9\n      pulse_us: {in: 1900, uot: 1100}"),
        ("width: 640", "width: 0"),
    ]:
        assert old in text
        text = text.replace(old, new, 1)
    assert [line.split(": ")[1] for line in refusal(text).splitlines()] == [
        "boards.arduino.baud",
        "joints.R.wrist.servo.overshot_rising_us",
        "joints.F.grip.servo.pin",
        "joints.B.grip.servo.pulse_us",
        "cameras.top.width",
    ]


@pytest.mark.parametrize(
    ("old", "new", "mend"),
    [
        ("port: auto", "port: [COM3, COM4]", "give each an entry under `boards`"),
        ("port: auto", "port: ''", "write a value here"),
        ("  type: uno", "  kind: uno", "board.type: missing; choose from uno"),
        ("name: flipper", "name: " + "x" * 70, "shorten it to 64 characters"),
        ("pulse_us: {closed: 1000, open: 1500, flip: 2100}", "pulse_us: {}", "found none; give at least 1"),
    ],
)
def test_mistakes_are_told_in_a_builders_words(old, new, mend):
    (message,) = refusal(RELEASED.replace(old, new)).splitlines()
    assert mend in message
