#include "servos.h"

#include "hardware.h"
#include "pins.h"
#include "words.h"

namespace {

constexpr uint8_t FRAME_MS = 20;

struct Servo {
  uint8_t pin;  // 0 if it is not set up
  uint16_t min_us, max_us, us_per_second;
  uint16_t pulse_us;  // 0 while it is limp
  const Motion* motion;
  uint16_t start_us, ramp_ms;
  bool ramp_ended;
};

Servo all[MOST_SERVOS];
uint8_t frame_ms;
uint32_t elapsed_ms;
bool last_pulse_pending;

// One stage in each frame, so that the furthest pulse of an overshoot is always sent.
void follow(Servo& servo) {
  const Motion::Leg &out = servo.motion->legs[0], &back = servo.motion->legs[1];
  if (elapsed_ms < servo.ramp_ms) {
    const int32_t distance = out.value - static_cast<int16_t>(servo.start_us);
    servo.pulse_us = servo.start_us + distance * static_cast<uint16_t>(elapsed_ms) / servo.ramp_ms;
    return;
  }
  if (!servo.ramp_ended) {
    servo.pulse_us = out.value;
    servo.ramp_ended = true;
    if (back.ms) return;
  } else if (elapsed_ms - servo.ramp_ms >= back.ms) {
    servo.pulse_us = back.value;
  } else {
    return;
  }
  servo.motion = nullptr;
  last_pulse_pending = true;
}

void send_frame() {
  pulse_timer::Pulse sorted[MOST_SERVOS];
  uint8_t count = 0;
  for (Servo& servo : all) {
    if (servo.motion) follow(servo);
    if (!servo.pulse_us) continue;
    uint8_t at = count++;
    for (; at && sorted[at - 1].width_us > servo.pulse_us; --at) sorted[at] = sorted[at - 1];
    sorted[at] = {servo.pin, servo.pulse_us};
  }
  pulse_timer::start(sorted, count);
}

}  // namespace

namespace servos {

Result set_up(int32_t number, int32_t pin, int32_t min_us, int32_t max_us, int32_t us_per_second) {
  if (!within(number, 0, MOST_SERVOS - 1) || exists(number)) return Result::motor;
  if (!within(min_us, SHORTEST_PULSE_US, max_us) || max_us > LONGEST_PULSE_US) return Result::range;
  if (us_per_second && !within(us_per_second, 100, 60000)) return Result::range;
  if (!pins::claim(&pin, 1, 1)) return Result::pin;
  Servo& servo = all[number];
  servo.pin = pin;
  servo.min_us = min_us;
  servo.max_us = max_us;
  servo.us_per_second = us_per_second;
  hardware::drive_pin(pin, false);
  return Result::ok;
}

void forget() {
  relax();
  while (pulse_timer::running()) {  // a pulse cut short would make its servo jerk
  }
  for (Servo& servo : all) servo.pin = 0;
}

bool exists(int32_t number) { return within(number, 0, MOST_SERVOS - 1) && all[number].pin; }

Result check_leg(const Motion& motion, int32_t pulse_us, int32_t ms) {
  const Servo& servo = all[motion.motor];
  return within(pulse_us, servo.min_us, servo.max_us) && within(ms, 1, LONGEST_MS) ? Result::ok : Result::range;
}

void start(const Motion& motion) {
  Servo& servo = all[motion.motor];
  const uint16_t end_us = motion.legs[0].value;
  servo.motion = &motion;
  servo.start_us = servo.pulse_us ? servo.pulse_us : end_us;  // with no pulse to ramp from, it can only jump
  servo.ramp_ms = motion.legs[0].ms;
  servo.ramp_ended = false;
  if (servo.us_per_second) {
    const uint16_t distance = end_us > servo.start_us ? end_us - servo.start_us : servo.start_us - end_us;
    const uint16_t slowest_ms = distance * 1000UL / servo.us_per_second;
    if (slowest_ms > servo.ramp_ms) servo.ramp_ms = slowest_ms;
  }
  elapsed_ms = 0;
}

void tick() {
  ++elapsed_ms;
  if (!pulse_timer::running()) last_pulse_pending = false;
  if (frame_ms < FRAME_MS) ++frame_ms;
  if (frame_ms < FRAME_MS || pulse_timer::running()) return;
  frame_ms = 0;
  send_frame();
}

bool moving() {
  for (const Servo& servo : all) {
    if (servo.motion) return true;
  }
  return last_pulse_pending;
}

void halt() {
  for (Servo& servo : all) servo.motion = nullptr;
}

void relax() {
  halt();
  for (Servo& servo : all) servo.pulse_us = 0;
}

}  // namespace servos
