// The terms that commands and motors share.
#pragma once

#include <stdint.h>

// What became of a command. reports.cpp has the words for these, in this order.
enum class Result : uint8_t { ok, syntax, unknown, state, pin, motor, range, speed, full };

// One motor's part in a move.
struct Motion {
  enum Kind : char { STEPS = 'S', UNTIL_CLOSED = 'C', UNTIL_OPEN = 'O', SERVO = 'V', END_OF_MOVE = 'E' };

  struct Leg {
    int16_t value;  // steps, or a pulse in microseconds
    uint16_t ms;    // 0 if there is no such leg
  };

  Kind kind;
  uint8_t motor;
  Leg legs[2];
};
