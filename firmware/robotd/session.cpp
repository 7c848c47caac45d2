// sim/board/virtual_commands.py does the same, and one test suite holds them together.
#include "session.h"

#include "moves.h"
#include "panel.h"
#include "pins.h"
#include "reports.h"
#include "servos.h"
#include "steppers.h"
#include "words.h"

namespace {

using session::Mode;

session::Session current;

void begin(uint16_t id) {
  moves::begin_session(id);
  steppers::forget();
  servos::forget();
  panel::forget();
  pins::free_all();
  current = {id, 0, Result::ok, Mode::setup};
}

Result set_up_stepper(Words& words) {
  int32_t n[8];
  if (!words.take_arguments(n, 8)) return Result::syntax;
  if (current.mode != Mode::setup) return Result::state;
  return steppers::set_up({n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7]});
}

Result set_up_servo(Words& words) {
  int32_t n[5];
  if (!words.take_arguments(n, 5)) return Result::syntax;
  return current.mode == Mode::setup ? servos::set_up(n[0], n[1], n[2], n[3], n[4]) : Result::state;
}

Result set_up_panel(Words& words) {
  int32_t pins[3];
  if (!words.take_arguments(pins, 3)) return Result::syntax;
  return current.mode == Mode::setup ? panel::set_up(pins) : Result::state;
}

Result get_ready(Words& words) {
  if (!words.at_end()) return Result::syntax;
  current.mode = panel::stop_pressed() ? Mode::button : Mode::ready;
  return Result::ok;
}

Result limit_travel(Words& words) {
  int32_t n[3];
  if (!words.take_arguments(n, 3)) return Result::syntax;
  return current.mode == Mode::ready ? steppers::limit_travel(n[0], n[1], n[2]) : Result::state;
}

Result set_lamp(Words& words) {
  int32_t on;
  return words.take_arguments(&on, 1) ? panel::set_lamp(on) : Result::syntax;
}

void disable_steppers() {
  steppers::halt();
  steppers::enable(false);
}

Result while_at_rest(Words& words, void (*action)()) {
  if (!words.at_end()) return Result::syntax;
  if (moves::queued()) return Result::state;
  action();
  return Result::ok;
}

Result execute(Words& words) {
  if (words.take_word(PSTR("MOVE"))) return current.mode == Mode::ready ? moves::add(words) : Result::state;
  if (words.take_word(PSTR("STEPPER"))) return set_up_stepper(words);
  if (words.take_word(PSTR("SERVO"))) return set_up_servo(words);
  if (words.take_word(PSTR("PANEL"))) return set_up_panel(words);
  if (words.take_word(PSTR("READY"))) return get_ready(words);
  if (words.take_word(PSTR("RANGE"))) return limit_travel(words);
  if (words.take_word(PSTR("LAMP"))) return set_lamp(words);
  if (words.take_word(PSTR("DISABLE"))) return while_at_rest(words, disable_steppers);
  if (words.take_word(PSTR("RELAX"))) return while_at_rest(words, servos::relax);
  return Result::unknown;
}

reports::Kind answer_query(Words& words) {
  int32_t id;
  if (words.take_word(PSTR("HELLO"))) return words.at_end() ? reports::IDENTITY : reports::STATE;
  if (words.take_word(PSTR("LAST"))) return words.at_end() ? reports::LAST_MOVE : reports::STATE;
  if (!words.take_word(PSTR("BEGIN")) || !words.take_arguments(&id, 1)) return reports::STATE;
  if (within(id, 1, 65535) && id != current.id) begin(id);
  return reports::IDENTITY;
}

}  // namespace

namespace session {

const Session& get() { return current; }

void handle(const char* text) {
  Words words(text);
  int32_t sequence;
  if (!words.take_number(sequence) || !words.at_word_end()) sequence = -1;
  words.take(' ');
  if (sequence == 0) return reports::request(answer_query(words));
  if (current.id && sequence == current.sequence % 255 + 1) {
    current.sequence = sequence;
    current.result = execute(words);
  }
  reports::request(reports::STATE);
}

void halt(Mode reason) {
  if (current.mode != Mode::ready) return;
  moves::halt();
  current.mode = reason;
}

}  // namespace session
