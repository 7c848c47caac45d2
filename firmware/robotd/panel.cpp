#include "panel.h"

#include "hardware.h"
#include "pins.h"
#include "words.h"

namespace {

// Motors put spikes on nearby wires. A stop must be quick; a start must be certain.
constexpr uint8_t STOP_DEBOUNCE_MS = 2;
constexpr uint8_t START_DEBOUNCE_MS = 20;

int8_t lamp_pin = NO_PIN, start_pin = NO_PIN, stop_pin = NO_PIN;
uint8_t stop_down_ms, start_changed_ms, presses;
bool start_down;

bool is_down(int8_t pin) { return pin != NO_PIN && !hardware::read_pin(pin); }

}  // namespace

namespace panel {

Result set_up(const int32_t (&lamp_start_stop)[3]) {
  if (!pins::claim(lamp_start_stop, 3, 0)) return Result::pin;
  lamp_pin = lamp_start_stop[0];
  start_pin = lamp_start_stop[1];
  stop_pin = lamp_start_stop[2];
  if (lamp_pin != NO_PIN) hardware::drive_pin(lamp_pin, false);
  if (start_pin != NO_PIN) hardware::pull_pin_up(start_pin);
  if (stop_pin != NO_PIN) hardware::pull_pin_up(stop_pin);
  start_down = true;  // a button that is held from the beginning is no press
  start_changed_ms = START_DEBOUNCE_MS - 1;
  return Result::ok;
}

void forget() {
  lamp_pin = start_pin = stop_pin = NO_PIN;
  stop_down_ms = presses = 0;
}

Result set_lamp(int32_t on) {
  if (lamp_pin == NO_PIN) return Result::pin;
  if (!within(on, 0, 1)) return Result::range;
  hardware::drive_pin(lamp_pin, on);
  return Result::ok;
}

void tick() {
  if (!is_down(stop_pin)) {
    stop_down_ms = 0;
  } else if (stop_down_ms < STOP_DEBOUNCE_MS) {
    ++stop_down_ms;
  }
  if (is_down(start_pin) == start_down) {
    start_changed_ms = 0;
  } else if (++start_changed_ms == START_DEBOUNCE_MS) {
    start_changed_ms = 0;
    start_down = !start_down;
    if (start_down) ++presses;
  }
}

bool stop_pressed() { return stop_down_ms == STOP_DEBOUNCE_MS; }

uint8_t start_presses() { return presses; }

}  // namespace panel
